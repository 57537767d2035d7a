import { tryParseJson } from "../../base/text.ts";
import type { FrameApi, FrameHostApi } from "../../protocol/page/frame.ts";
import { type Channel, Peer, trusting } from "../../protocol/rpc.ts";
import { returned } from "./outcome.ts";
import { SiteTools } from "./site-tools.ts";
import { Stubs } from "./stubs.ts";
import { ask, hear } from "./worlds.ts";

/** The document's JSON-LD, which is how a page answers the form that led to it. */
async function linkedData(): Promise<unknown> {
  if (document.readyState === "loading") await new Promise((done) => addEventListener("DOMContentLoaded", done));
  const scripts = [...document.querySelectorAll('script[type="application/ld+json" i]')];
  const values = scripts.map(({ textContent }) => tryParseJson(textContent)).filter(Boolean);
  return values.length > 1 ? values : values[0];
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
    runSiteTool: (run, { signal }) =>
      siteTools.run(run, signal, (outcome) => engine?.notify("formSettled", { call: run.call, outcome })),
    async answer() {
      const outcome = returned(await linkedData());
      siteTools.expectChange();
      return outcome;
    },
    runPageTool(run, { signal }) {
      const ended = new AbortController();
      hear("print", (line) => line.call === run.call && engine?.notify("print", line), ended.signal);
      return ask("run", run, signal).finally(() => ended.abort());
    },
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
