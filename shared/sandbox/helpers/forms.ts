import { hasCode } from "../../base/errors.ts";
import fieldCode from "../../page/runtime/field.ts?bundle";
import readyCode from "../../page/runtime/ready.ts?bundle";
import { flagArg, optionsArg, secondsArg, textArg } from "./arguments.ts";
import { type HelperContext, send } from "./context.ts";
import { lostDocument } from "./evaluate.ts";
import { type InputCommand, insertion, keystroke, sendInput, typing } from "./keyboard.ts";
import type { FieldState, Purpose } from "./page-protocol.ts";
import { type Handle, type PageCall, Target } from "./target.ts";
import { findKey, type Key } from "./us-layout.ts";
import { Deadline } from "./waiting.ts";

const WANTED = {
  fill: "one visible, enabled and editable field",
  select: "one visible and enabled <select> with that option",
};

/** Waits, which may be repeated, then acts. `act` gives `null` if the page replaced the element before it did anything. */
async function withReady<T>(
  target: Target,
  deadline: Deadline,
  purpose: Purpose,
  act: (element: Handle) => Promise<T | null>,
): Promise<T> {
  const wanted = WANTED[purpose.use];
  do {
    const element = target.handleOf(
      await target.require(deadline, wanted, [readyCode, "waitUntilReady", purpose], true),
    );
    const result = await element.during(() => act(element));
    if (result !== null) return result;
  } while (deadline.leftMs > 0);
  throw deadline.timedOut(wanted, "the page kept replacing it, or taking the focus from it");
}

/** Sets a value and fires its events; `false` if the element had gone. A dialog that they open is no failure of that. */
async function change(element: Handle, call: PageCall): Promise<boolean> {
  try {
    return (await element.call(call)).value;
  } catch (error) {
    if (hasCode(error, "dialog_open")) return true;
    throw error;
  }
}

export async function fillInput(
  context: HelperContext,
  what: unknown,
  value: unknown,
  options?: unknown,
): Promise<void> {
  const target = new Target(context, what);
  const text = textArg(typeof value === "number" ? `${value}` : value, "text");
  const given = optionsArg(options, ["clearFirst", "timeoutSec", "keys"]);
  const clearFirst = flagArg(given.clearFirst, "clearFirst", true);
  const byKeys = flagArg(given.keys, "keys", true);
  const deadline = new Deadline(context, secondsArg(given.timeoutSec, "timeoutSec", 10));

  await withReady(target, deadline, { use: "fill" }, async (field) => {
    const state: FieldState = (await field.call([fieldCode, "focusField", clearFirst, text])).value;
    if (state === "gone") return null;
    if (state === "untyped") return (await change(field, [fieldCode, "setDirectly", text])) || null;
    const commands: InputCommand[] = byKeys ? typing(text) : text ? [insertion(text)] : [];
    // Only if there is something to clear: in an empty field, pages give this key other meanings.
    const mustClear = clearFirst && state === "filled" && (byKeys || !text);
    const clearing = mustClear ? keystroke(findKey("Backspace") as Key) : [];
    await sendInput(context, [...clearing, ...commands], field.sessionId);
    await field.call([fieldCode, "announceChange"]).catch((error: Error) => {
      // The text is in. The last key may have sent the form or opened a dialog, which is no failure of the fill.
      const movedOn = lostDocument(error) || /Could not find object/.test(error.message);
      if (!movedOn && !hasCode(error, "dialog_open", "site_not_granted", "site_not_allowed")) throw error;
    });
    return true;
  });
}

export function selectOption(
  context: HelperContext,
  what: unknown,
  choice: unknown,
  options?: unknown,
): Promise<string[]> {
  const target = new Target(context, what);
  const choices = [choice].flat().map((each) => textArg(typeof each === "number" ? `${each}` : each, "valueOrLabel"));
  const deadline = new Deadline(context, secondsArg(optionsArg(options, ["timeoutSec"]).timeoutSec, "timeoutSec", 10));
  return withReady<string[]>(target, deadline, { use: "select", choices }, async (select) => {
    // Read first, since a dialog would hold up the reply.
    const values: string[] | null = (await select.call([fieldCode, "valuesOf", choices])).value;
    return values && (await change(select, [fieldCode, "chooseOptions", choices])) ? values : null;
  });
}

export async function uploadFile(context: HelperContext, what: unknown, paths: unknown): Promise<void> {
  const target = new Target(context, what);
  const files = [paths].flat().map((path) => textArg(path, "path"));
  const input = target.handleOf(await target.call([fieldCode, "fileInput", files.length], { handle: true }));
  const { objectId, sessionId } = input;
  await input.during(() => send(context, "DOM.setFileInputFiles", { objectId, files }, { sessionId }));
}
