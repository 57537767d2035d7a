// Turns a cell's calls of helpers into steps of its journal.
import type { CallClock } from "../../base/call-clock.ts";
import { ignore } from "../../base/errors.ts";
import { isRecord } from "../../base/text.ts";
import type { Deed } from "../../protocol/journal.ts";
import type { DurableTarget, ElementNames, TargetNote } from "../../protocol/page/elements.ts";
import { fingerprintOf, isRead } from "../../saving/steps.ts";
import type { HelperContext } from "../step/context.ts";
import { type StepFunction, targetsOf } from "../step/helper.ts";
import { toJson } from "../step/plain.ts";

const LARGEST_ARGUMENTS = 1_000_000;

/** These are steps too, though they neither act nor navigate. */
const isKept = (action: string) => isRead({ action }) || action === "webmcp.invokeTool";

/** Other commands only ask, or set state that a tool does not need. */
const ACTING_COMMAND =
  /^(Input\.|Page\.(navigate|reload|handleJavaScriptDialog)|Runtime\.(evaluate|callFunctionOn)|DOM\.set)/;

/** The caller's own target, if it can be written down. */
function lasting(target: unknown): DurableTarget | undefined {
  if (typeof target === "string")
    return target.startsWith("@")
      ? undefined
      : target.startsWith("text=")
        ? { text: target.slice(5).replace(/^(["'])(.*)\1$/s, "$2") }
        : target;
  if (!isRecord(target) || "backendNodeId" in target) return undefined;
  const within = lasting(target.within);
  return target.within && !within ? undefined : ({ ...target, within } as DurableTarget);
}

const namesOf = ({ given, names }: TargetNote): ElementNames => ({ ...names, given: lasting(given) });

function argumentsOf(action: string, rest: unknown[]): unknown[] {
  const [first, second] = rest;
  if (action === "js") return [{ source: String(first), isFunction: typeof first === "function" }, second ?? {}];
  if (action === "look") return [{ ...(isRecord(first) && first), within: undefined }];
  if (action === "gotoUrl" || action === "newTab") return [String(first).replace(/^(\w+:\/\/)[^/?#]*@/, "$1")];
  // How long the caller was willing to wait says nothing of the task.
  return rest.map((arg) => (isRecord(arg) ? { ...arg, timeoutSec: undefined } : arg));
}

function whyUnsavable(action: string, args: unknown[], lacksElement: boolean): string | undefined {
  if (action === "invokeTool") return "a tool cannot call another tool";
  if (action === "cdp") return "it is a raw debugger command";
  if (lacksElement) return "it went by a point, where something else may be next time";
  return action === "js" && isRecord(args[1]) && args[1].targetId
    ? "it names a frame by an id that does not last"
    : undefined;
}

function deedOf(helper: StepFunction, args: unknown[], notes: TargetNote[], inPassword: boolean): Deed {
  const action = helper.name.replace("webmcp.", "");
  const targets = targetsOf(helper);
  const elements = notes.map(namesOf);
  const unsaved = (why: string) => ({ action, elements, args: [], unsavable: why });
  const unsavable = whyUnsavable(action, args, args.slice(0, targets).filter(Boolean).length > notes.length);
  if (unsavable) return unsaved(unsavable);
  const rest = argumentsOf(action, args.slice(targets));
  while (rest.length > 0 && (rest.at(-1) ?? undefined) === undefined) rest.pop();
  if (action === "pageText" && elements.length === 0 && rest.length > 0) rest.unshift(null);
  if (inPassword && action === "pressKey") return unsaved("it typed a password key by key");
  if (inPassword) {
    const [, password = "", enter = ""] = /^(.*?)(\n?)$/s.exec(String(rest[0])) ?? [];
    return { action, elements, args: [enter, ...rest.slice(1)], secret: fingerprintOf(password) };
  }
  try {
    const json = toJson(rest) ?? "[]";
    return json.length > LARGEST_ARGUMENTS
      ? unsaved("its arguments are over 1 MB")
      : { action, elements, args: JSON.parse(json) };
  } catch {
    return unsaved("its arguments cannot be written as JSON");
  }
}

function isStep({ name, effect }: StepFunction, [first]: unknown[]): boolean {
  if (name === "cdp") return ACTING_COMMAND.test(String(first));
  if (name === "newTab") return typeof first === "string" && !first.startsWith("about:");
  return effect === "acts" || effect === "navigates" || isKept(name);
}

const typesAtFocus = (name: string, [key]: unknown[]) =>
  name === "typeText" || (name === "pressKey" && /^(Shift\+)?.$/su.test(String(key)));

async function noteWait(helper: StepFunction, context: HelperContext, args: unknown[]): Promise<unknown> {
  const came = await helper.run(context, ...args);
  const [given, options] = args;
  const target = lasting(given);
  const forShowing = !isRecord(options) || [undefined, "visible", "attached"].includes(options.state as string);
  if (came && target && forShowing) await context.ask("noteWait", { target }).catch(ignore);
  return came;
}

/** Each cell's last step, until the journal has taken it. */
const unnoted = new WeakMap<CallClock, Promise<unknown>>();

/** Runs a helper, and if it is a step and succeeds, tells the journal. */
export async function runNoted(helper: StepFunction, context: HelperContext, args: unknown[]): Promise<unknown> {
  const { name } = helper;
  // The next helper waits for the journal, not the action, whose events would pass before a wait could be armed.
  if (name !== "waitForEvent" && unnoted.has(context.clock)) await unnoted.get(context.clock);
  if (name === "waitForElement") return noteWait(helper, context, args);
  if (!isStep(helper, args)) return helper.run(context, ...args);
  const began = Date.now();
  const notes: TargetNote[] = [];
  // In doubt it is a password. Not awaited yet: helpers that are not awaited must keep their order.
  const atPassword = typesAtFocus(name, args) && context.ask("typingPassword", {}).catch(() => true);
  // A helper that tries again finds its target again.
  const noteTarget = (note: TargetNote) => {
    const known = notes.findIndex(({ given }) => given === note.given);
    notes[known < 0 ? notes.length : known] = note;
  };
  const value = await helper.run({ ...context, noteTarget }, ...args);
  if (name === "gotoUrl" && isRecord(value) && value.errorText && !value.isDownload) return value;
  const inPassword = (await atPassword) || (name === "fillInput" && notes[0]?.password === true);
  const moment = notes[0]?.moment ?? { at: began };
  const noted = context.ask("noteStep", { deed: deedOf(helper, args, notes, inPassword), moment }).catch(ignore);
  unnoted.set(context.clock, noted);
  void noted.then(() => unnoted.get(context.clock) === noted && unnoted.delete(context.clock));
  return value;
}
