import { CodedError, hasCode } from "../../../base/errors.ts";
import type { FillOptions, FillStep, Keys } from "../../../protocol/page/acting.ts";
import type { Located } from "../../../protocol/page/elements.ts";
import { flagArg, optionsArg, textArg } from "../../step/arguments.ts";
import type { HelperContext } from "../../step/context.ts";
import type { Helper } from "../../step/helper.ts";
import { PageElement } from "../targets/element.ts";
import { Target } from "../targets/target.ts";
import { insertion, keystroke, sendInput, typing } from "./keyboard.ts";
import { deadlineOf, inTurn, movedOn, notYetIfStale, retrying } from "./turns.ts";
import { findKey, type Key } from "./us-layout.ts";

const WANTED = "one visible, enabled and editable field that keeps the focus";

export function sendKeys(context: HelperContext, { press, type = "", insert }: Keys, sessionId: string): Promise<void> {
  const commands = [...(press ? keystroke(findKey(press) as Key) : []), ...typing(type)];
  return sendInput(context, insert ? [...commands, insertion(insert)] : commands, sessionId);
}

/** Sends the keys, and tells whether the page had begun to leave before the last of them. */
async function leavesDuring(context: HelperContext, { frameId, sessionId }: PageElement, keys: Keys): Promise<boolean> {
  const characters = Array.from(keys.type ?? "");
  if (characters.length < 2) return sendKeys(context, keys, sessionId).then(() => false);
  let leaves = false;
  const stop = context.events.watch(({ method, params }) => {
    leaves ||= method === "Page.frameRequestedNavigation" && params.frameId === frameId;
  });
  await sendKeys(context, { ...keys, type: characters.slice(0, -1).join("") }, sessionId).finally(stop);
  // The last key would be held until the next page came, and go to that.
  if (!leaves) await sendKeys(context, { type: characters.at(-1) }, sessionId);
  return leaves;
}

/** The page runtime leads the fill, and asks for the keys that only the debugger can press. */
async function fill(context: HelperContext, field: PageElement, text: string, options: FillOptions) {
  let step = await field.call<FillStep>("startFill", text, options).catch(notYetIfStale);
  while (!("value" in step)) {
    const keys: Keys = step;
    let isWhole = false;
    try {
      isWhole = !(await leavesDuring(context, field, keys));
      step = await field.held<FillStep>("continueFill");
    } catch (error) {
      if (isWhole && keys.completes && movedOn(error)) return keys.completes;
      if (!hasCode(error, "stale_target")) throw error;
      throw new CodedError("input_mismatch", "The page left before all the text was typed. See where to with look().");
    }
  }
  return step;
}

export const fillHelpers: Helper[] = [
  {
    name: "fillInput",
    parameters: "target, text, {clearFirst = true, verify = true, keys = true, timeoutSec = 10}",
    types: [
      "target: $Target, text: string, options?: { clearFirst?: boolean; verify?: boolean; keys?: boolean; timeoutSec?: number }",
      "{ value: string }",
    ],
    description:
      "Leaves `text` in an input, a textarea or an editor and returns `{value}`, or throws `input_mismatch`. A textarea or editor then holds exactly that, line breaks too. A one-line field may format or complete it; there a last line break presses Enter, and any other is refused. Date, time, colour and range inputs take their standard format, such as `2030-01-31`. Only xwebmcp has `verify: false`, which accepts what the page makes of the text, and `keys: false`, which inserts it in one step.",
    effect: "acts",
    run(context, what: unknown, value: unknown, options?: unknown): Promise<{ value: string }> {
      const target = new Target(context, what);
      const text = textArg(typeof value === "number" ? `${value}` : value, "text").replace(/\r\n?/g, "\n");
      const { timeoutSec, ...flags } = optionsArg(options, ["clearFirst", "verify", "keys", "timeoutSec"]);
      const flag = (name: keyof FillOptions) => flagArg(flags[name], name, true);
      const how = { clearFirst: flag("clearFirst"), verify: flag("verify"), keys: flag("keys") };
      const deadline = deadlineOf(context, { timeoutSec });
      return retrying(deadline, WANTED, async () => {
        const found = await target.until<{ field: Located; isOneLine: boolean }>(deadline, WANTED, "fieldFor", text);
        const field = new PageElement(context, found.value.field);
        const submits = found.value.isOneLine && text.endsWith("\n");
        if (submits && context.literalText)
          throw new CodedError("input_mismatch", "The field takes one line, and the text ends with a line break.");
        return inTurn(context, async () => {
          const filled = await fill(context, field, submits ? text.slice(0, -1) : text, how);
          if (submits) await sendKeys(context, { press: "Enter" }, field.sessionId);
          return filled;
        });
      });
    },
  },
];
