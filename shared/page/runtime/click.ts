import type { ClickPoint, Problem } from "../../sandbox/helpers/page-protocol.ts";
import { boxesOf, isDisabled, lineage, nameOf, oneVisible } from "./element.ts";
import type { Target } from "./find.ts";
import { watch } from "./watch.ts";

/** Fractions of a box to try: its middle, then the parts that a badge or a sticky bar may have left free. */
const SPOTS = [
  [0.5, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.15, 0.5],
  [0.85, 0.5],
] as const;
const MOVING = "is still moving";
const NO_FRAME_MS = 500;

/** Ends with the next frame, or with `false` if the document is not being painted. */
function nextFrame(): Promise<boolean> {
  return new Promise((resolve) => {
    setTimeout(resolve, NO_FRAME_MS, false);
    requestAnimationFrame(() => resolve(true));
  });
}

function unfinishedAnimations(element: Element): Animation[] {
  return lineage(element)
    .flatMap((each) => each.getAnimations())
    .filter(({ playState, effect }) => playState === "running" && effect?.getTiming().iterations !== Infinity);
}

/** The innermost element at a point, as far as `element`'s own roots and the open ones show it. */
function elementAt(element: Element, x: number, y: number): Element | null {
  const ownRoots = lineage(element).map((each) => each.getRootNode());
  let hit = element.ownerDocument.elementFromPoint(x, y);
  for (;;) {
    const root = hit?.shadowRoot ?? ownRoots.find((each) => (each as ShadowRoot).host === hit);
    const inner = (root as ShadowRoot | undefined)?.elementFromPoint(x, y);
    if (!inner || inner === hit) return hit;
    hit = inner;
  }
}

/** Whether a click on `hit` is a click on `element`. */
function receives(element: Element, hit: Element): boolean {
  if (lineage(hit).some((each) => each === element || (each as HTMLLabelElement).control === element)) return true;
  // The inside of a control often lets clicks through to it, and slotted text is reported as its host.
  const control = lineage(element).find((each) => each.matches("button, a[href], [role=button], [role=link]"));
  const slotsText = lineage(element).some((each) => (each.getRootNode() as ShadowRoot).host === hit);
  return hit === control || (slotsText && element.querySelector("slot") !== null);
}

/** What lies over the point in the documents around this one, as far up as they are of the same origin. */
function coverOfFrame(view: Window, x: number, y: number): Element | "outside" | null {
  const frame = view.frameElement;
  if (!frame) return null;
  const box = frame.getBoundingClientRect();
  const scale = box.width / (frame as HTMLElement).offsetWidth;
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const outerX = box.left + (frame.clientLeft + Number.parseFloat(paddingLeft) + x) * scale;
  const outerY = box.top + (frame.clientTop + Number.parseFloat(paddingTop) + y) * scale;
  const hit = elementAt(frame, outerX, outerY);
  return hit === frame ? coverOfFrame(view.parent, outerX, outerY) : (hit ?? "outside");
}

function freePoint(element: Element): ClickPoint | Problem {
  let cover: Element | undefined;
  for (const [box, rect] of [...boxesOf(element), element.getBoundingClientRect()].entries()) {
    const left = Math.max(rect.left, 0);
    const top = Math.max(rect.top, 0);
    const width = Math.min(rect.right, innerWidth) - left;
    const height = Math.min(rect.bottom, innerHeight) - top;
    if (width <= 0 || height <= 0) continue;
    for (const [across, down] of SPOTS) {
      const x = left + width * across;
      const y = top + height * down;
      const hit = elementAt(element, x, y);
      const obstacle = hit && receives(element, hit) ? coverOfFrame(window, x, y) : (hit ?? "outside");
      if (obstacle === null) {
        const inFrame = { box, across: (x - rect.left) / rect.width, down: (y - rect.top) / rect.height };
        return window === window.top ? { x, y } : { x, y, inFrame };
      }
      if (obstacle !== "outside") cover ??= obstacle;
    }
  }
  return cover ? `is covered by ${nameOf(cover)}` : "is outside the viewport";
}

function placeOf(element: Element): string {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x, y, width, height].join();
}

async function clickPoint(element: Element): Promise<ClickPoint | Problem> {
  if (isDisabled(element)) return "is disabled";
  // A frame of another origin cannot tell whether it is in view.
  const blind = window !== window.top && !window.frameElement;
  if (blind || typeof freePoint(element) === "string") {
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  }
  // The document around such a frame scrolls later, in its own process.
  if (blind) await nextFrame();
  const before = placeOf(element);
  const timeBefore = document.timeline.currentTime;
  const painted = await nextFrame();
  // The same place proves nothing if an animation has only just begun, or the clock of animations stood still.
  const advanced = painted && document.timeline.currentTime !== timeBefore;
  const undecided = unfinishedAnimations(element).some(({ currentTime }) => !advanced || !(Number(currentTime) > 0));
  if (undecided || placeOf(element) !== before) return MOVING;
  return isDisabled(element) ? "is disabled" : freePoint(element);
}

export function waitForClickPoint(target: Target, timeoutMs: number): Promise<ClickPoint | Problem> {
  const end = performance.now() + timeoutMs;
  return watch(target, timeoutMs, async () => {
    // Movement ends without an event, so it is followed frame by frame.
    for (;;) {
      const element = oneVisible(target);
      if (typeof element === "string") return element;
      const point = await clickPoint(element);
      if (typeof point !== "string") return point;
      if (point !== MOVING || performance.now() >= end) return `${nameOf(element)} ${point}`;
    }
  });
}
