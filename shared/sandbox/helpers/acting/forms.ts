import type { Helper } from "../../step/helper.ts";
import { hasCode } from "../../../base/errors.ts";
import { flagArg, optionsArg, secondsArg, textArg } from "../../step/arguments.ts";
import { type HelperContext, send } from "../../step/context.ts";
import { lostDocument } from "../../step/evaluate.ts";
import { type InputCommand, insertion, keystroke, sendInput, typing } from "./keyboard.ts";
import type { FieldState, Purpose } from "../page-protocol.ts";
import { type Handle, type PageCall, Target } from "../target.ts";
import { findKey, type Key } from "./us-layout.ts";
import { Deadline } from "../../step/deadline.ts";

const WANTED = {
  fill: "one visible, enabled and editable field",
  select: "one visible and enabled <select> with that option",
};

/** Waits, which may be repeated, then acts. `act` gives `null` if the page replaced the element before it did anything. */
async function withReady<T>(
  context: HelperContext,
  target: Target,
  deadline: Deadline,
  purpose: Purpose,
  act: (element: Handle) => Promise<T | null>,
): Promise<T> {
  const wanted = WANTED[purpose.use];
  do {
    const element = target.handleOf(
      await target.require(deadline, wanted, [context.pageCode.ready, "waitUntilReady", purpose], true),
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

export const formHelpers: Helper[] = [
  {
    name: "fillInput",
    parameters: "target, text, {clearFirst = true, timeoutSec = 10, keys = true}",
    types: [
      "target: $Target, text: string, options?: { clearFirst?: boolean; timeoutSec?: number; keys?: boolean }",
      "void",
    ],
    description:
      "Waits for an input, a textarea or an editor, focuses it once, clears it, types, then fires `input` and `change`. A line break presses Enter. `keys: false`, which only xwebmcp has, inserts the text in one step. Date, time, colour and range inputs take their standard format, such as `2030-01-31`.",
    effect: "acts",
    async run(context, what: unknown, value: unknown, options?: unknown): Promise<void> {
      const target = new Target(context, what);
      const text = textArg(typeof value === "number" ? `${value}` : value, "text");
      const given = optionsArg(options, ["clearFirst", "timeoutSec", "keys"]);
      const clearFirst = flagArg(given.clearFirst, "clearFirst", true);
      const byKeys = flagArg(given.keys, "keys", true);
      const deadline = new Deadline(context, secondsArg(given.timeoutSec, "timeoutSec", 10));

      await withReady(context, target, deadline, { use: "fill" }, async (field) => {
        const state: FieldState = (await field.call([context.pageCode.field, "focusField", clearFirst, text])).value;
        if (state === "gone") return null;
        if (state === "untyped") return (await change(field, [context.pageCode.field, "setDirectly", text])) || null;
        const commands: InputCommand[] = byKeys ? typing(text) : text ? [insertion(text)] : [];
        // Only if there is something to clear: in an empty field, pages give this key other meanings.
        const mustClear = clearFirst && state === "filled" && (byKeys || !text);
        const clearing = mustClear ? keystroke(findKey("Backspace") as Key) : [];
        await sendInput(context, [...clearing, ...commands], field.sessionId);
        await field.call([context.pageCode.field, "announceChange"]).catch((error: Error) => {
          // The text is in. The last key may have sent the form or opened a dialog, which is no failure of the fill.
          const movedOn = lostDocument(error) || /Could not find object/.test(error.message);
          if (!movedOn && !hasCode(error, "dialog_open", "site_not_granted", "site_not_allowed")) throw error;
        });
        return true;
      });
    },
  },
  {
    name: "selectOption",
    parameters: "target, valueOrLabel, {timeoutSec = 10}",
    types: ["target: $Target, valueOrLabel: string | string[], options?: { timeoutSec?: number }", "string[]"],
    description:
      "Waits for a `<select>` to have the option, chooses it and returns the chosen values. Pass an array to choose several.",
    effect: "acts",
    oursOnly: true,
    run(context, what: unknown, choice: unknown, options?: unknown): Promise<string[]> {
      const target = new Target(context, what);
      const choices = [choice]
        .flat()
        .map((each) => textArg(typeof each === "number" ? `${each}` : each, "valueOrLabel"));
      const deadline = new Deadline(
        context,
        secondsArg(optionsArg(options, ["timeoutSec"]).timeoutSec, "timeoutSec", 10),
      );
      return withReady<string[]>(context, target, deadline, { use: "select", choices }, async (select) => {
        // Read first, since a dialog would hold up the reply.
        const values: string[] | null = (await select.call([context.pageCode.field, "valuesOf", choices])).value;
        return values && (await change(select, [context.pageCode.field, "chooseOptions", choices])) ? values : null;
      });
    },
  },
  {
    name: "uploadFile",
    parameters: "target, pathOrPaths",
    types: ["target: $Target, pathOrPaths: string | string[]", "void"],
    description:
      "Gives files to the first matching file input, visible or not, without waiting. They must be in the scratch folder or an allowed one.",
    effect: "acts",
    async run(context, what: unknown, paths: unknown): Promise<void> {
      const target = new Target(context, what);
      const files = [paths].flat().map((path) => textArg(path, "path"));
      const input = target.handleOf(
        await target.call([context.pageCode.field, "fileInput", files.length], { handle: true }),
      );
      const { objectId, sessionId } = input;
      await input.during(() => send(context, "DOM.setFileInputFiles", { objectId, files }, { sessionId }));
    },
  },
];
