import type { FrameApi, FrameHostApi, PageOutcome } from "../../protocol/frame.ts";
import { type Channel, Peer, trusting } from "../../protocol/rpc.ts";
import { failure } from "./outcome.ts";
import { SiteTools } from "./site-tools.ts";
import { Stubs } from "./stubs.ts";
import { hear, tell } from "./worlds.ts";

function runInMainWorld(
  run: Parameters<FrameApi["runPageTool"]>[0],
  signal: AbortSignal,
  print: (line: { call: string; level: string; text: string }) => void,
): Promise<PageOutcome> {
  const listening = new AbortController();
  return new Promise<PageOutcome>((resolve) => {
    hear("print", (line) => line.call === run.call && print(line), listening.signal);
    hear("ran", ({ call, outcome }) => call === run.call && resolve(outcome), listening.signal);
    signal.addEventListener("abort", () => {
      tell("abort", { call: run.call });
      resolve({ state: "canceled" });
    });
    if (!tell("run", run)) resolve(failure("This page has not loaded our script, so nothing ran. Reload the tab."));
  }).finally(() => listening.abort());
}

/** Runs in an isolated world of each granted document, and is the engine's only view of it without the debugger. */
export function startFrameScript(connect: () => Channel): { reconnect(): void; retire(): void } {
  let engine: Peer<FrameHostApi> | undefined;
  const life = new AbortController();
  const stubs = new Stubs(async (id, input, signal) => {
    if (!engine) throw new Error("xwebmcp is not connected.");
    return (await engine.call("callStub", { id, input }, { signal })).output;
  });
  const siteTools = new SiteTools(
    () => stubs.names(),
    () => engine?.notify("toolsChanged", {}),
  );
  const dispatch = trusting<FrameApi>({
    report: async () => ({ ...(await siteTools.report()), url: location.href }),
    setStubs: (params) => stubs.set(params.stubs),
    runSiteTool: ({ call, name, input }, { signal }) =>
      siteTools.run(name, input, signal, (outcome) => engine?.notify("formSettled", { call, outcome })),
    runPageTool: (run, { signal }) => runInMainWorld(run, signal, (line) => engine?.notify("print", line)),
  });

  function reconnect(): void {
    const prerendering = (document as { prerendering?: boolean }).prerendering;
    if (life.signal.aborted || prerendering || (engine && !engine.closed)) return;
    siteTools.forget();
    engine = new Peer(connect(), dispatch);
    // Stubs would outlive the extension, and block their names.
    engine.onClose = () => void stubs.set([]);
    // The browser may know only the address that this document was loaded from.
    if (document.readyState !== "loading") reportMove();
  }

  function reportMove(): void {
    engine?.notify("moved", { url: location.href });
  }

  const options = { signal: life.signal };
  (window as { navigation?: EventTarget }).navigation?.addEventListener("currententrychange", reportMove, options);
  document.addEventListener("prerenderingchange", reconnect, options);
  // The back/forward cache kills a connection without telling this side.
  addEventListener("pagehide", (event) => event.isTrusted && engine?.close(), options);
  addEventListener("pageshow", (event) => event.persisted && reconnect(), options);
  reconnect();
  return {
    reconnect,
    retire() {
      life.abort();
      engine?.close();
    },
  };
}
