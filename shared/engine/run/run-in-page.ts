import type { Protocol } from "devtools-protocol";
import { within } from "../../base/waiting.ts";
import { permits } from "../../policy/sites.ts";
import { type PageOutcome, pageOutcomeSchema } from "../../protocol/page/frame.ts";
import { ChannelClosed } from "../../protocol/rpc.ts";
import type { Call } from "../call/call.ts";
import { CANCELED, type Ending, returned, staleRef, threw, unknownOutcome } from "../call/endings.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { LiveTool } from "../catalog/live-tools.ts";
import { dialogRefusal } from "../tab/dialogs.ts";
import { runPageTool } from "./page-tool.ts";

const MOST_LINGER_MS = 300;
/** From a timer's firing until its navigation is reported. */
const LINGER_MARGIN_MS = 40;
/** Less than the shortest deadline, which would turn a known failure into an unknown outcome. */
const CONSOLE_MS = 500;

const WITHHELD: Ending = {
  status: "error",
  code: "site_not_granted",
  text: "The tool ran, but its site's grant was revoked meanwhile, so its result is withheld.",
};

export interface PageRun {
  live: LiveTool;
  input: unknown;
  /** Gets the real end of a tool whose call ended first: at a form that was only filled, or at a dialog. */
  onLater: (ending: Ending) => void;
}

function endingOf(outcome: PageOutcome): Ending {
  if ("json" in outcome) return returned(outcome.json);
  if ("error" in outcome) return threw(outcome.error, outcome.code);
  if (outcome.state === "awaiting_submission") return { status: "awaiting_submission" };
  if (outcome.state === "canceled") return { ...CANCELED, text: "The page cancelled this call." };
  throw staleRef();
}

function consoleText({ args }: Protocol.Runtime.ConsoleAPICalledEvent): string {
  return args
    .map(({ value, description, type }) =>
      typeof value === "string" ? value : (description ?? JSON.stringify(value) ?? type),
    )
    .join(" ");
}

/** A dialog pauses the tool, perhaps for ever. A site's own tool has no console but its page's. */
function watchTab(call: Call, { tab, document, custom }: LiveTool): void {
  call.enter(tab);
  const startedAt = Date.now();
  const stop = tab.debugger.events.on(({ method, params, session }) => {
    const { page } = tab;
    if (method === "Page.javascriptDialogOpening" && page?.dialog) {
      const { code, message } = call.refuse(dialogRefusal(call.rights(), page.dialog));
      const text = `${message} The tool has started, and goes on once it is answered; get_invocation will have its result.`;
      call.end({ status: "error", code, text });
    }
    if (method !== "Runtime.consoleAPICalled" || custom) return;
    const event = params as unknown as Protocol.Runtime.ConsoleAPICalledEvent;
    const context = page?.context(session, event.executionContextId);
    const own = context?.isDefault && context.description.origin === document.url.origin;
    if (own && event.timestamp >= startedAt)
      call.trace.print(event.type.replace("warning", "warn"), consoleText(event));
  });
  call.defer(stop);
}

/** Runs a site's own tool or a `page` tool. */
export async function runInPage(catalog: Catalog, call: Call, { live, input, onLater }: PageRun): Promise<Ending> {
  const { tab, document, custom, spec } = live;
  const judge = (outcome: PageOutcome) => (permits(call.rights(), document.url.href) ? endingOf(outcome) : WITHHELD);
  const pausedByDialog = () => call.ending?.code === "dialog_open";
  const cancel = new AbortController();
  const { signal } = cancel;
  call.signal.addEventListener("abort", () => pausedByDialog() || cancel.abort());
  watchTab(call, live);
  document.listeners.set(call.id, {
    print: (level, text) => call.trace.print(level, text),
    formSettled(outcome) {
      document.listeners.delete(call.id);
      onLater(judge(outcome));
    },
  });
  call.defer(() => call.ending?.status === "awaiting_submission" || document.listeners.delete(call.id));
  let ending: Ending;
  try {
    const outcome = custom
      ? await runPageTool(catalog, call, live, custom, input, signal)
      : pageOutcomeSchema.parse(
          await document.peer.call("runSiteTool", { call: call.id, name: spec.name, input }, { signal }),
        );
    if ("json" in outcome && outcome.lingerMs) {
      tab.turn.linger(Math.min(outcome.lingerMs, MOST_LINGER_MS) + LINGER_MARGIN_MS);
    }
    const { connection } = tab;
    // A site tool's console comes by the debugger, which its failure can overtake.
    if ("error" in outcome && !custom && connection && !connection.page.navigating())
      await within(connection.caughtUp(), { ms: CONSOLE_MS });
    ending = judge(outcome);
  } catch (error) {
    if (!(error instanceof ChannelClosed)) throw error;
    if (!error.sent) throw staleRef();
    ending = unknownOutcome("The tool's document went away before it replied.");
  }
  if (pausedByDialog()) onLater(ending);
  return ending;
}
