// The hit test while a press happens: the element gets it, or nothing in this document does.
import type { Point, Press } from "../../../protocol/page/acting.ts";
import { elementAt, isFrame, lineage } from "../dom/tree.ts";
import { listenFirst } from "../early.ts";
import { mention } from "../targets/refs.ts";
import { obstacleAt, receives } from "./aim.ts";
import { requireEnabled } from "./control.ts";

const PRESSING = /^(pointer(down|up)|mouse(down|up)|(aux|dbl)?click|contextmenu)$/;
/** A guard whose helper was cancelled must not take the user's own clicks for long. */
const EXPIRY_MS = 10_000;

interface Guard {
  point: Point;
  press: Press;
  pointerId?: number;
  stop: () => void;
}

let guard: Guard | undefined;

/** For a frame on the way to the element, any press that arrives in this document has missed. */
export function guardPress(element: Element, point: Point, anyState: boolean): void {
  guard?.stop();
  if (!anyState) requireEnabled(element);
  if (!receives(element, elementAt(point.x, point.y))) throw obstacleAt([point]);
  const stop = listenFirst((event) => {
    if (!event.isTrusted || !PRESSING.test(event.type)) return;
    const { clientX, clientY, pointerId } = event as PointerEvent;
    if (event.type === "pointerdown" && armed.press === "unseen") {
      const hit = elementAt(clientX, clientY);
      const arrived = !isFrame(element) && receives(element, hit);
      armed.press = arrived ? "hit" : { stoppedAt: mention(hit ?? document.documentElement) };
      armed.pointerId = pointerId;
    }
    if (typeof armed.press === "string") return;
    event.stopImmediatePropagation();
    // Without its default, a pointerdown has no mousedown, whose default is the one that moves the focus.
    if (event.type !== "pointerdown") event.preventDefault();
    if (event.type === "pointerup") setTimeout(stop);
  });
  const armed: Guard = { point, press: "unseen", stop };
  guard = armed;
  setTimeout(stop, EXPIRY_MS);
}

/** For what comes under the pointer in the moment before the release, when it is too late to capture the pointer. */
function guardRelease(element: Element, pressed: Element): void {
  let missed = false;
  const stop = listenFirst((event) => {
    if (!event.isTrusted || !PRESSING.test(event.type)) return;
    if (event.type === "pointerdown") return stop();
    const release = event as PointerEvent;
    if (event.type === "pointerup") {
      setTimeout(stop);
      const under = elementAt(release.clientX, release.clientY);
      const isCaptured = lineage(pressed).some((each) => each.hasPointerCapture(release.pointerId));
      missed = pressed.isConnected && !isCaptured && !receives(element, under);
    }
    if (!missed) return;
    event.stopImmediatePropagation();
    event.preventDefault();
    pressed.dispatchEvent(new (event instanceof PointerEvent ? PointerEvent : MouseEvent)(event.type, release));
  });
  setTimeout(stop, EXPIRY_MS);
}

/** Asked while the button is down. With `holdOn`, the release goes to the element too, wherever that now is. */
export function pressOutcome(element: Element, holdOn: boolean): Press {
  if (!guard) return "unseen";
  const { point, press, pointerId, stop } = guard;
  if (typeof press !== "string") return press;
  stop();
  if (isFrame(element)) return "unseen";
  // The page's own listeners are ahead of ours if the debugger came after the load, and may have kept the event.
  if (press === "unseen") return element.matches(":active") ? "hit" : "unseen";
  // A press takes the focus from a field, whose message may then push the button from under the pointer.
  const slipped = element.isConnected && !receives(element, elementAt(point.x, point.y));
  if (holdOn && slipped && pointerId !== undefined) element.setPointerCapture(pointerId);
  else if (holdOn && !slipped && element.isConnected) guardRelease(element, elementAt(point.x, point.y) ?? element);
  return "hit";
}

let lastDragOver: Event | undefined;

function noteDrag(event: Event): void {
  if (event.type === "dragover") lastDragOver = event;
  else if (!(event as DragEvent).relatedTarget) lastDragOver = undefined;
}

export function watchDrag(): void {
  lastDragOver = undefined;
  for (const type of ["dragover", "dragleave"]) addEventListener(type, noteDrag, true);
}

/** What an HTML drag now hangs over, if that takes no drop. A drag by pointer events has no way to refuse. */
export function dropRefuser(): string | null {
  for (const type of ["dragover", "dragleave"]) removeEventListener(type, noteDrag, true);
  if (!lastDragOver || lastDragOver.defaultPrevented) return null;
  const { clientX, clientY } = lastDragOver as DragEvent;
  const under = elementAt(clientX, clientY) ?? document.documentElement;
  return under.matches(":read-write") ? null : mention(under);
}
