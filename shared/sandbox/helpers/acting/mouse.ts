import type { Helper } from "../../step/helper.ts";
import type { Protocol } from "devtools-protocol";
import { isRecord } from "../../../base/text.ts";
import { choiceArg, numberArg, optionsArg, secondsArg } from "../../step/arguments.ts";
import { type HelperContext, send } from "../../step/context.ts";
import type { ClickPoint } from "../page-protocol.ts";
import { type Handle, Target } from "../target.ts";
import { Deadline } from "../../step/deadline.ts";

const BUTTON_BITS = { left: 1, right: 2, middle: 4, back: 8, forward: 16 };
const MAX_CLICKS = 10;

interface Aim {
  x: number;
  y: number;
  sessionId?: string;
}

/** Chrome gives a node's boxes in the coordinates that input uses, whatever frames and transforms lie between. */
async function throughFrames(context: HelperContext, node: Handle, place: Required<ClickPoint>["inFrame"]) {
  const { objectId, sessionId } = node;
  const { quads } = await node.during(() =>
    send<Protocol.DOM.GetContentQuadsResponse>(context, "DOM.getContentQuads", { objectId }, { sessionId }),
  );
  const quad = quads[place.box] ?? quads[0];
  if (!quad) throw new Error("The element's frame is not visible.");
  const [left = 0, top = 0, rightX = 0, rightY = 0, , , bottomX = 0, bottomY = 0] = quad;
  return {
    x: left + (rightX - left) * place.across + (bottomX - left) * place.down,
    y: top + (rightY - top) * place.across + (bottomY - top) * place.down,
  };
}

async function aimAt(context: HelperContext, target: Target, timeoutMs: number): Promise<Aim> {
  const wanted = "one visible, enabled, still and uncovered element to click";
  const found = await target.require(new Deadline(context, timeoutMs), wanted, [
    context.pageCode.click,
    "waitForClickPoint",
  ]);
  const point: ClickPoint = found.value;
  const { node } = target;
  const { x, y } =
    point.inFrame && node ? await throughFrames(context, await target.resolve(node), point.inFrame) : point;
  return { x, y, sessionId: target.sessionId };
}

export const mouseHelpers: Helper[] = [
  {
    name: "click",
    parameters: 'targetOrPoint, {button = "left", clickCount = 1, timeoutSec = 10}',
    types: [
      'targetOrPoint: $Target | { x: number; y: number }, options?: { button?: "left" | "right" | "middle" | "back" | "forward"; clickCount?: number; timeoutSec?: number }',
      "void",
    ],
    description:
      "Waits until one match is visible, enabled, still and uncovered, scrolls to it and clicks with trusted events. Hidden matches do not count; two visible ones are an error. A point `{x, y}` is clicked at once.",
    effect: "acts",
    async run(context, what: unknown, options?: unknown): Promise<void> {
      const given = optionsArg(options, ["button", "clickCount", "timeoutSec"]);
      const button = choiceArg(given.button, "button", ["left", "right", "middle", "back", "forward"]);
      const clicks = numberArg(given.clickCount ?? 1, "clickCount");
      if (!Number.isInteger(clicks) || clicks < 1 || clicks > MAX_CLICKS) {
        throw new TypeError(`clickCount must be a whole number from 1 to ${MAX_CLICKS}.`);
      }
      const timeoutMs = secondsArg(given.timeoutSec, "timeoutSec", 10);
      const { x, y, sessionId }: Aim =
        isRecord(what) && "x" in what && !("backendNodeId" in what)
          ? { x: numberArg(what.x, "x"), y: numberArg(what.y, "y") }
          : await aimAt(context, new Target(context, what), timeoutMs);

      const events: object[] = [{ type: "mouseMoved" }];
      for (let clickCount = 1; clickCount <= clicks; clickCount++) {
        events.push({ type: "mousePressed", button, buttons: BUTTON_BITS[button], clickCount, force: 0.5 });
        events.push({ type: "mouseReleased", button, buttons: 0, clickCount });
      }
      await Promise.all(
        events.map((event) => send(context, "Input.dispatchMouseEvent", { ...event, x, y }, { sessionId })),
      );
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
