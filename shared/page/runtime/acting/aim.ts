// Where the pointer must be to reach an element.
import type { AimOptions, Point } from "../../../protocol/page/acting.ts";
import { contentOf, labelsOf } from "../dom/names.ts";
import { elementAt, isTag, lineage } from "../dom/tree.ts";
import { boxesOf, isVisible } from "../dom/visible.ts";
import { NotYet } from "../outcome.ts";
import { mention } from "../targets/refs.ts";
import { requireEnabled } from "./control.ts";
import { nextFrame } from "./time.ts";

/** Fractions of a box to try: its middle, then the parts that a badge, a link or a sticky bar may have left free. */
const SPOTS = [
  [0.5, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.03, 0.5],
  [0.97, 0.5],
] as const;
const BUTTONS = "button, input, select, textarea, [role=button]";
const FOLLOWED_FRAMES = 10;
const OUT_OF_VIEW = "is outside the viewport";

/** Whether a click on `hit` is a click on `element`. */
export function receives(element: Element, hit: Element | null): boolean {
  const line = lineage(hit);
  if (line.includes(element)) return true;
  // A label passes a click on, unless a link or a button in it takes it.
  const taker = line.find((each) => each.matches(`label, a[href], ${BUTTONS}`));
  if (isTag(taker, "label") && taker.control === element) return true;
  // The inside of a control often lets clicks through to it, and slotted text is reported as its host.
  const control = lineage(element).find((each) => each.matches("button, a[href], [role=button], [role=link]"));
  const slotsText = lineage(element).some((each) => (each.getRootNode() as ShadowRoot).host === hit);
  return hit === control || (slotsText && element.querySelector("slot") !== null);
}

/** Such as a row's Delete button, or the link in a checkbox's label, which may happen to lie in the middle. */
function isOtherControl(element: Element, hit: Element | null): boolean {
  const line = lineage(hit);
  const inner = line.slice(0, Math.max(0, line.indexOf(element)));
  const other = inner.find((each) => each.matches(isTag(element, "label") ? `a[href], ${BUTTONS}` : BUTTONS));
  return other !== undefined && contentOf(other) !== contentOf(element);
}

/** The spots of its boxes that lie in the viewport. */
function spotsOf(element: Element): Point[] {
  return [...boxesOf(element).slice(0, 4), element.getBoundingClientRect()].flatMap((box) => {
    const left = Math.max(box.left, 0);
    const top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left;
    const height = Math.min(box.bottom, innerHeight) - top;
    return width > 0 && height > 0 ? SPOTS.map(([x, y]) => ({ x: left + width * x, y: top + height * y })) : [];
  });
}

/** A checkbox that is hidden, or drawn over, is reached through its label. */
const surfacesOf = (element: Element) => [element, ...labelsOf(element)].filter(isVisible);

function freeSpots(element: Element, spots = surfacesOf(element).flatMap(spotsOf)): Point[] {
  const free = spots.filter(({ x, y }) => receives(element, elementAt(x, y)));
  const own = free.filter(({ x, y }) => !isOtherControl(element, elementAt(x, y)));
  return own.length > 0 ? own : free;
}

export function obstacleAt(spots: Point[]): NotYet {
  const cover = spots.map(({ x, y }) => elementAt(x, y)).find(Boolean);
  return new NotYet(cover ? `is covered by ${mention(cover)}` : OUT_OF_VIEW);
}

function scrollTo(element: Element, block: ScrollLogicalPosition = "center"): void {
  element.scrollIntoView({ block, inline: "center", behavior: "instant" });
}

function placeOf(element: Element): string {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x, y, width, height].join();
}

function unfinishedAnimations(element: Element): Animation[] {
  return lineage(element)
    .flatMap((each) => each.getAnimations())
    .filter(({ playState, effect }) => playState === "running" && effect?.getTiming().iterations !== Infinity);
}

async function standStill(element: Element): Promise<void> {
  for (let frame = 0; frame < FOLLOWED_FRAMES; frame++) {
    const before = placeOf(element);
    const timeBefore = document.timeline.currentTime;
    const painted = await nextFrame();
    // The same place proves nothing if an animation has only just begun, or the clock of animations stood still.
    const advanced = painted && document.timeline.currentTime !== timeBefore;
    const undecided = unfinishedAnimations(element).some(({ currentTime }) => !advanced || !(Number(currentTime) > 0));
    if (!undecided && placeOf(element) === before) return;
    if (!painted) break;
  }
  throw new NotYet("is still moving");
}

/** The points of this frame's viewport that reach the element, best first. */
export async function aim(element: Element, { anyState, scroll }: AimOptions): Promise<Point[]> {
  if (!anyState) requireEnabled(element);
  const surface = surfacesOf(element).at(-1) ?? element;
  if (scroll) scrollTo(surface);
  // A sticky bar may cover the middle of the viewport, and leave an edge free.
  for (const block of ["center", "end", "start", "center"] as const) {
    if (freeSpots(element).length > 0) break;
    scrollTo(surface, block);
  }
  await standStill(surface);
  if (!anyState) requireEnabled(element);
  const free = freeSpots(element);
  if (free.length === 0) throw obstacleAt(surfacesOf(element).flatMap(spotsOf));
  return free;
}

/** Where points of a frame's viewport lie in the document that holds it; `null` for one that is covered there. */
export async function aimThrough(frame: HTMLElement, points: Point[], covered: boolean): Promise<(Point | null)[]> {
  // What a frame of another process scrolled into view arrives here later.
  await nextFrame();
  await standStill(frame);
  const box = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const outer = points.map(({ x, y }) => ({
    x: box.left + ((frame.clientLeft + Number.parseFloat(paddingLeft) + x) * box.width) / frame.offsetWidth,
    y: box.top + ((frame.clientTop + Number.parseFloat(paddingTop) + y) * box.height) / frame.offsetHeight,
  }));
  const free = outer.map((point) => (covered || elementAt(point.x, point.y) === frame ? point : null));
  if (!free.some(Boolean)) throw obstacleAt(outer);
  return free;
}

export const placeInView = (element: Element): Point | null => spotsOf(element)[0] ?? null;

/** For the end of a drag, where the dragged thing itself may be the cover. */
export async function middleOf(element: Element): Promise<Point[]> {
  const [before] = spotsOf(element);
  // A list that scrolls by itself may hide it, although it lies in the viewport.
  const isDrawn = before && document.elementsFromPoint(before.x, before.y).some((hit) => receives(element, hit));
  if (!isDrawn) scrollTo(element);
  await nextFrame();
  const [middle] = spotsOf(element);
  if (!middle) throw new NotYet(OUT_OF_VIEW);
  return [middle];
}

export async function bringIntoView(element: Element): Promise<void> {
  const surface = surfacesOf(element)[0] ?? element;
  scrollTo(surface);
  // Scroll listeners, and with them lazy lists, run with the next frame.
  await nextFrame();
  if (element.isConnected && spotsOf(surface).length === 0) throw new NotYet(`${OUT_OF_VIEW}, and no scrolling helps`);
}
