// Bringing the pointer to an element, through every frame round it, and pressing it there or nowhere.
import type { Point, Press } from "../../../protocol/page/acting.ts";
import { ignore } from "../../../base/errors.ts";
import { isRecord } from "../../../base/text.ts";
import { numberArg } from "../../step/arguments.ts";
import { type HelperContext, send } from "../../step/context.ts";
import type { Deadline } from "../../step/deadline.ts";
import { ElementNotReady, onDocument, type PageElement } from "../targets/element.ts";
import { Target } from "../targets/target.ts";
import { afterwards, inTurn, notYetIfStale, retrying } from "./turns.ts";

const BUTTON_BITS = { left: 1, right: 2, middle: 4, back: 8, forward: 16 };
export type Button = keyof typeof BUTTON_BITS;

/** A point as the debugger takes it. */
export interface Aim extends Point {
  sessionId?: string;
  /** The element and the frames round it, each with the same point in its own document. Empty for a bare point. */
  path: { element: PageElement; point: Point }[];
}

export const CLICKABLE = "one visible, enabled, still and uncovered element to click";

export function pointOrTarget(context: HelperContext, what: unknown): Point | Target {
  const isPoint = isRecord(what) && "x" in what && !("backendNodeId" in what);
  return isPoint ? { x: numberArg(what.x, "x"), y: numberArg(what.y, "y") } : new Target(context, what);
}

/** Chrome would take a point outside the viewport, and nothing would get the click. */
export async function aimAtPoint(context: HelperContext, { x, y }: Point): Promise<Aim> {
  const { width, height } = await onDocument<{ width: number; height: number }>(context, undefined, "describeView");
  if (x >= 0 && y >= 0 && x < width && y < height) return { x, y, path: [] };
  throw new Error(
    `The point is outside the viewport of ${width} by ${height} CSS pixels. Scroll first, or name the element.`,
  );
}

/** Takes the first of an element's points that nothing covers in the documents round its own. */
export async function aimOutwards(element: PageElement, points: Point[], covered = false): Promise<Aim> {
  let paths = points.map((point) => ({ ...point, sessionId: element.sessionId, path: [{ element, point }] }));
  for (let frame = await element.frameOwner(); frame; frame = await frame.frameOwner()) {
    const owner = frame;
    const inner = paths.map(({ x, y }) => ({ x, y }));
    const outer = await owner.held<(Point | null)[]>("aimThrough", inner, covered);
    paths = paths.flatMap(({ path }, index) => {
      const point = outer[index];
      return point ? { ...point, sessionId: owner.sessionId, path: [...path, { element: owner, point }] } : [];
    });
  }
  return paths[0] as Aim;
}

export async function mouse(context: HelperContext, { x, y, sessionId }: Aim, event: object): Promise<void> {
  await send(context, "Input.dispatchMouseEvent", { ...event, x, y }, { sessionId });
}

export const MOVE = { type: "mouseMoved" };
export const DRAG = { ...MOVE, button: "left", buttons: BUTTON_BITS.left, force: 0.5 };
export const down = (button: Button, clickCount: number) =>
  ({ type: "mousePressed", button, buttons: BUTTON_BITS[button], clickCount, force: 0.5 }) as const;
export const up = (button: Button, clickCount: number) =>
  ({ type: "mouseReleased", button, buttons: 0, clickCount }) as const;

/** Leaves the button down on the element, or up again with nothing pressed. `holdOn`: see `pressOutcome`. */
export async function press(context: HelperContext, aim: Aim, button: Button, holdOn: boolean): Promise<void> {
  // What the pointer's arrival brings up is there before the guard looks.
  await mouse(context, aim, MOVE);
  const guard = ({ element, point }: Aim["path"][number], index: number) =>
    index === 0 ? element.call("guardPress", point, !holdOn) : element.held("guardPress", point, true);
  const outcomes = () =>
    Promise.all(aim.path.map(({ element }) => afterwards<Press>(element.held("pressOutcome", holdOn), "hit")));
  const guarded = await Promise.allSettled(aim.path.map(guard));
  const refusal = guarded.find((each) => each.status === "rejected");
  if (refusal) {
    await outcomes();
    notYetIfStale(refusal.reason);
  }
  await mouse(context, aim, down(button, 1)).catch(async (error: unknown) => {
    // Asking also stands the guards down.
    await outcomes().catch(ignore);
    throw error;
  });
  const [own = "hit", ...outer] = await outcomes();
  const stopped = [own, ...outer].find((each) => typeof each === "object");
  // The engine plays the middle button in the page, since the real one pastes on Linux.
  if (own === "hit" || (button === "middle" && !stopped)) return;
  // A release that counts as no click makes none, even where we have no guard.
  await mouse(context, aim, up(button, 0));
  if (stopped) throw new ElementNotReady(`${stopped.stoppedAt} came under the pointer, and was kept from the click`);
  throw new Error(
    "The press did not reach the element: a frame came over it, or its own frame is rotated. No click was made. See the page with look().",
  );
}

/** `points` are what `aim` gave for the element. */
async function wayTo(element: PageElement, points: Point[]): Promise<Aim> {
  try {
    return await aimOutwards(element, points);
  } catch (error) {
    if (!(error instanceof ElementNotReady)) throw error;
    // A frame cannot tell that it is scrolled out of view itself.
    return aimOutwards(element, await element.call<Point[]>("aim", { scroll: true, anyState: true }));
  }
}

/** Runs `act` with the pointer's way to a point or a target, again whenever that turns out to be barred. */
export async function withAim(
  context: HelperContext,
  what: Point | Target,
  { deadline, wanted, anyState }: { deadline: Deadline; wanted: string; anyState?: boolean },
  act: (aim: Aim) => Promise<void>,
): Promise<void> {
  if (!(what instanceof Target)) return inTurn(context, async () => act(await aimAtPoint(context, what)));
  await retrying(deadline, wanted, async () => {
    const { element, value } = await what.until<Point[]>(deadline, wanted, "aim", { anyState });
    await inTurn(context, async () => act(await wayTo(element, value).catch(notYetIfStale)));
  });
}

export async function clickAt(context: HelperContext, aim: Aim, button: Button = "left", clicks = 1): Promise<void> {
  await press(context, aim, button, true);
  const events: object[] = [up(button, 1)];
  for (let count = 2; count <= clicks; count++) events.push(down(button, count), up(button, count));
  await afterwards<unknown>(Promise.all(events.map((event) => mouse(context, aim, event))), undefined);
}

/** One try at clicking an element that a helper found by itself. */
export async function clickElement(context: HelperContext, element: PageElement): Promise<void> {
  const aiming = element.call<Point[]>("aim", {}).then((points) => wayTo(element, points));
  await clickAt(context, await aiming.catch(notYetIfStale));
}
