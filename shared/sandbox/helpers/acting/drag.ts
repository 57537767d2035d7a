import { ignore } from "../../../base/errors.ts";
import type { Point } from "../../../protocol/page/acting.ts";
import type { HelperContext } from "../../step/context.ts";
import type { Helper } from "../../step/helper.ts";
import { ElementNotReady, onDocument, type PageElement } from "../targets/element.ts";
import { Target } from "../targets/target.ts";
import { keystroke, sendInput } from "./keyboard.ts";
import { type Aim, aimAtPoint, aimOutwards, DRAG, mouse, pointOrTarget, press, up, withAim } from "./pointer.ts";
import { afterwards, deadlineOf, WAITING, WAITING_TYPE } from "./turns.ts";
import { findKey, type Key } from "./us-layout.ts";

/** Past the distance within which Chrome and libraries still take a press for a click. */
const START_PX = 12;
const STEPS = 8;
const STEP_MS = 16;
/** Sortable lists look at the pointer in a timer, and not while their last swap is being animated. */
const DWELL_MS = 120;
const DWELLS = 3;

/** Chrome turns the same mouse events into an HTML drag if the element is draggable. */
async function carry(context: HelperContext, start: Aim, destination: Point | PageElement): Promise<void> {
  const frameId = "frameId" in destination ? destination.frameId : undefined;
  const aimAtEnd = async () =>
    "frameId" in destination
      ? aimOutwards(destination, await destination.call<Point[]>("middleOf"), true)
      : aimAtPoint(context, destination);
  const moveTo = async (aim: Aim, restMs: number) => {
    await mouse(context, aim, DRAG);
    await onDocument(context, frameId, "pause", restMs);
  };
  const between = (from: Aim, to: Point, part: number): Aim => ({
    ...from,
    x: from.x + (to.x - from.x) * part,
    y: from.y + (to.y - from.y) * part,
  });
  const towards = "frameId" in destination ? await destination.call<Point | null>("placeInView") : destination;
  const inFrame = start.path[0]?.point ?? start;
  const [dx, dy] = towards ? [towards.x - inFrame.x, towards.y - inFrame.y] : [0, START_PX];
  const share = Math.min(1, START_PX / (Math.hypot(dx, dy) || 1));
  const begun = between(start, { x: start.x + dx, y: start.y + dy }, share);

  await onDocument(context, frameId, "watchDrag");
  await press(context, start, "left", false);
  let end = start;
  try {
    for (const part of [0.5, 1]) await moveTo(between(start, begun, part), STEP_MS);
    // Only now, since bringing the end into view may scroll the start out of it.
    end = await aimAtEnd();
    for (let step = 1; step <= STEPS; step++) await moveTo(between(begun, end, step / STEPS), STEP_MS);
    for (let dwell = 0; dwell < DWELLS; dwell++) await moveTo(end, DWELL_MS);
    const refuser = await onDocument<string | null>(context, frameId, "dropRefuser");
    if (refuser) throw new Error(`${refuser} takes no drop, so the drag was cancelled. Drag to another place.`);
  } catch (error) {
    await sendInput(context, keystroke(findKey("Escape") as Key), start.sessionId).catch(ignore);
    await Promise.all([mouse(context, start, DRAG), mouse(context, start, up("left", 0))]).catch(ignore);
    // The page has seen a drag, so it is not tried again.
    throw error instanceof ElementNotReady ? new Error(`The drag was cancelled: ${error.message}.`) : error;
  }
  await afterwards(mouse(context, end, up("left", 1)), undefined);
}

export const dragHelpers: Helper[] = [
  {
    name: "drag",
    parameters: `from, to, ${WAITING}`,
    types: [`from: $Target | $Point, to: $Target | $Point, ${WAITING_TYPE}`, "void"],
    description:
      "Drags from one target or point to the middle of another, by pointer events or as an HTML drag, whichever the page uses. It throws if an HTML drag finds nothing that takes the drop.",
    effect: "acts",
    oursOnly: true,
    async run(context, from: unknown, to: unknown, options?: unknown): Promise<void> {
      const [source, goal] = [pointOrTarget(context, from), pointOrTarget(context, to)];
      const deadline = deadlineOf(context, options);
      const wanted = "one visible, still and uncovered element to drag";
      const found = async (end: Target, what: string) => (await end.until(deadline, what, "placeInView")).element;
      // Both ends are known to be there before anything is pressed.
      if (source instanceof Target) await found(source, wanted);
      const destination =
        goal instanceof Target ? await found(goal, "one visible element to drop on") : await aimAtPoint(context, goal);
      await withAim(context, source, { deadline, wanted }, (start) => carry(context, start, destination));
    },
  },
];
