import { choiceArg, numberArg, optionsArg } from "../../step/arguments.ts";
import { send } from "../../step/context.ts";
import type { Helper } from "../../step/helper.ts";
import { Target } from "../targets/target.ts";
import { CLICKABLE, clickAt, MOVE, mouse, pointOrTarget, withAim } from "./pointer.ts";
import { deadlineOf, WAITING, WAITING_TYPE } from "./turns.ts";

const MAX_CLICKS = 10;

export const mouseHelpers: Helper[] = [
  {
    name: "click",
    parameters: 'targetOrPoint, {button = "left", clickCount = 1, timeoutSec = 10}',
    types: [
      'targetOrPoint: $Target | $Point, options?: { button?: "left" | "right" | "middle" | "back" | "forward"; clickCount?: number; timeoutSec?: number }',
      "void",
    ],
    description:
      "Waits until one match is visible, enabled, still and uncovered, scrolls to it and clicks with trusted events. Whatever comes under the pointer meanwhile is kept from the click. A point `{x, y}` of the viewport or of a screenshot is clicked at once.",
    effect: "acts",
    run(context, what: unknown, options?: unknown): Promise<void> {
      const {
        button: buttonName,
        clickCount,
        ...waiting
      } = optionsArg(options, ["button", "clickCount", "timeoutSec"]);
      const button = choiceArg(buttonName, "button", ["left", "right", "middle", "back", "forward"]);
      const clicks = numberArg(clickCount ?? 1, "clickCount");
      if (!Number.isInteger(clicks) || clicks < 1 || clicks > MAX_CLICKS) {
        throw new TypeError(`clickCount must be a whole number from 1 to ${MAX_CLICKS}.`);
      }
      const wait = { deadline: deadlineOf(context, waiting), wanted: CLICKABLE };
      return withAim(context, pointOrTarget(context, what), wait, (aim) => clickAt(context, aim, button, clicks));
    },
  },
  {
    name: "hover",
    parameters: `targetOrPoint, ${WAITING}`,
    types: [`targetOrPoint: $Target | $Point, ${WAITING_TYPE}`, "void"],
    description: "Moves the pointer onto an element, as `click` would, and leaves it there.",
    effect: "acts",
    oursOnly: true,
    run(context, what: unknown, options?: unknown): Promise<void> {
      const wanted = "one visible, still and uncovered element to hover over";
      const wait = { deadline: deadlineOf(context, options), wanted, anyState: true };
      return withAim(context, pointOrTarget(context, what), wait, (aim) => mouse(context, aim, MOVE));
    },
  },
  {
    name: "scrollTo",
    parameters: `target, ${WAITING}`,
    types: [`target: $Target, ${WAITING_TYPE}`, "void"],
    description:
      "Scrolls the page, and any list or frame on the way, until the element is in the middle. Do so with the last row of a list to make it load more.",
    effect: "acts",
    oursOnly: true,
    async run(context, what: unknown, options?: unknown): Promise<void> {
      const target = new Target(context, what);
      await target.until(deadlineOf(context, options), "one visible element to scroll to", "bringIntoView");
    },
  },
  {
    name: "scroll",
    parameters: "x, y, dy = -300, dx = 0",
    types: ["x: number, y: number, dy?: number, dx?: number", "void"],
    description: "Turns the mouse wheel once over a point. A positive `dy` scrolls down.",
    effect: "acts",
    async run(context, x: unknown, y: unknown, dy?: unknown, dx?: unknown): Promise<void> {
      await send(context, "Input.dispatchMouseEvent", {
        type: "mouseWheel",
        x: numberArg(x, "x"),
        y: numberArg(y, "y"),
        deltaY: numberArg(dy ?? -300, "dy"),
        deltaX: numberArg(dx ?? 0, "dx"),
      });
    },
  },
];
