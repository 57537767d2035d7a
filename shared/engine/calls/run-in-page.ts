import type { Protocol } from "devtools-protocol";
import { CodedError } from "../../api/errors.ts";
import { type CompiledEvent, type PageOutcome, pageOutcomeSchema } from "../../api/frame.ts";
import { ChannelClosed } from "../../api/rpc.ts";
import { originOf } from "../../policy/sites.ts";
import type { CustomTool } from "../catalog.ts";
import { dialogRefusal } from "../dialogs.ts";
import type { Frame } from "../frames.ts";
import type { LiveTool } from "../live-tools.ts";
import { ANSWER_MS } from "../navigation.ts";
import type { Services } from "../services.ts";
import { until } from "../waiting.ts";
import { CANCELED, type Call, type Ending, unknownOutcome } from "./call.ts";
import { returned, threw } from "./endings.ts";

const COMPILED: CompiledEvent = "xwebmcp:compiled";
const MOST_LINGER_MS = 300;
/** From a timer's firing until its navigation is reported. */
const LINGER_MARGIN_MS = 40;

/** The tool never started, though that was learned only from the page. */
export class NotStarted extends CodedError {}

export function staleRef(): NotStarted {
  return new NotStarted(
    "tool_not_found",
    "That tool is gone: its page or its definition has changed. Call list_tools again.",
  );
}

/** An expression for the tool's factory, padded so that a stack gives the lines and columns of its own file. */
async function factoryCode({ catalog }: Services, tool: CustomTool): Promise<string> {
  const { body } = tool.entry;
  if (!body) throw new NotStarted("invalid_tool", `${tool.fullName} has no body. Install it again.`);
  const source = body.text === undefined ? await catalog.sourceOf(tool) : "";
  const before = source.slice(0, body.start);
  const lineStart = before.lastIndexOf("\n") + 1;
  const padding = before.slice(0, lineStart).replace(/[^\n]+/g, "") + " ".repeat(before.length - lineStart);
  const text = padding + (body.text ?? source.slice(body.start, body.end));
  const execute = body.form === "method" ? `Object.values({${text}\n})[0]` : `(${text}\n)`;
  return `((console,setTimeout)=>${execute})\n//# sourceURL=${encodeURI(tool.file.file)}\n`;
}

/** For a page whose policy forbids `eval`. */
async function compileByDebugger(call: Call, frame: Frame, id: string, code: string): Promise<void> {
  const tab = call.enter(frame.tabId);
  const connection = await tab.attach();
  const { page } = connection;
  const find = () => page.defaultContext(page.mainFrame());
  const context = await until(tab.changes, find, { ms: ANSWER_MS, signal: call.signal });
  if (!context || frame.peer.closed || originOf(page.siteOfContext(context)) !== frame.url.origin) throw staleRef();
  const expression = `performance.dispatchEvent(new CustomEvent("${COMPILED}",{detail:{id:"${id}",factory:${code}}}))`;
  await connection.send("Runtime.evaluate", { expression, uniqueContextId: context.description.uniqueId });
}

async function runPageTool(services: Services, call: Call, frame: Frame, tool: CustomTool, input: unknown) {
  const { id } = tool.entry;
  const run = async (code?: string) =>
    pageOutcomeSchema.parse(
      await frame.peer.call("runPageTool", { call: call.id, id, input, code }, { signal: call.signal }),
    );
  const is = (outcome: PageOutcome, state: string) => "state" in outcome && outcome.state === state;
  // Each further try follows the page's word that nothing ran. One that we have given the code to needs no more.
  if (frame.compiled.has(id)) {
    const outcome = await run();
    if (!is(outcome, "needs_code")) return outcome;
  }
  const code = await factoryCode(services, tool);
  frame.compiled.add(id);
  const outcome = await run(code);
  if (!is(outcome, "eval_refused")) return outcome;
  await compileByDebugger(call, frame, id, code);
  return run();
}

function endingOf(call: Call, live: LiveTool, outcome: PageOutcome): Ending {
  if ("json" in outcome) return returned(call, live, outcome.json);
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
function watchTab({ access }: Services, call: Call, { frame, custom }: LiveTool): void {
  const tab = call.enter(frame.tabId);
  const startedAt = Date.now();
  const stop = tab.events.on(({ method, params, session }) => {
    const page = tab.connection?.page;
    if (method === "Page.javascriptDialogOpening" && page?.dialog) {
      const { code, message } = dialogRefusal(access.rights, page.dialog);
      call.trace.warn(code, message);
      call.end({ status: "error", code, text: `${message} The tool has started, and goes on once it is answered.` });
    }
    if (method !== "Runtime.consoleAPICalled" || custom) return;
    const event = params as unknown as Protocol.Runtime.ConsoleAPICalledEvent;
    const context = page?.context(session, event.executionContextId);
    const own = context?.isDefault && context.description.origin === frame.url.origin;
    if (own && event.timestamp >= startedAt)
      call.trace.print(event.type.replace("warning", "warn"), consoleText(event));
  });
  call.defer(stop);
}

/** Runs a site's own tool or a `page` tool. `onLater` gets the real end of a form that was only filled. */
export async function runInPage(
  services: Services,
  call: Call,
  live: LiveTool,
  input: unknown,
  onLater: (ending: Ending) => void,
): Promise<Ending> {
  const { frame, custom, spec } = live;
  watchTab(services, call, live);
  frame.listeners.set(call.id, {
    print: (level, text) => call.trace.print(level, text),
    formSettled(outcome) {
      frame.listeners.delete(call.id);
      if (services.access.granted(frame.url.href)) onLater(endingOf(call, live, outcome));
    },
  });
  call.defer(() => call.ending?.status === "awaiting_submission" || frame.listeners.delete(call.id));
  try {
    const outcome = custom
      ? await runPageTool(services, call, frame, custom, input)
      : pageOutcomeSchema.parse(
          await frame.peer.call("runSiteTool", { call: call.id, name: spec.name, input }, { signal: call.signal }),
        );
    if (!services.access.granted(frame.url.href)) {
      return {
        status: "error",
        code: "site_not_granted",
        text: "The tool ran, but its site's grant was revoked meanwhile, so its result is withheld.",
      };
    }
    if ("json" in outcome && outcome.lingerMs) {
      services.turns.linger(frame.tabId, Math.min(outcome.lingerMs, MOST_LINGER_MS) + LINGER_MARGIN_MS);
    }
    return endingOf(call, live, outcome);
  } catch (error) {
    if (!(error instanceof ChannelClosed)) throw error;
    if (!error.sent) throw staleRef();
    return unknownOutcome("The tool's document went away before it replied.");
  }
}
