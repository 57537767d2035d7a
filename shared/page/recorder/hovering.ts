// Menus and buttons that show only under the pointer. A replay has to point at the same thing first.
import { rowOf } from "../runtime/dom/rows.ts";
import { lineage } from "../runtime/dom/tree.ts";
import { isVisible } from "../runtime/dom/visible.ts";
import { controlOf } from "./elements.ts";

const CONTROLS = "a[href], button, input, [role], [onclick]";
/** What appears this soon after a click or a key is that gesture's doing. */
const AFTER_GESTURE_MS = 300;
const REVEAL_MS = 400;

const isShown = (element: Element) => element.checkVisibility({ visibilityProperty: true });

export class Hovering {
  /** For each control, what the pointer had just reached when it appeared. */
  readonly #revealers = new WeakMap<Element, Element>();
  #hidden = new Set<Element>();
  #arrival: { at: number; on: Element; near: Element } | undefined;
  #gestureAt = 0;

  gesture(): void {
    this.#gestureAt = Date.now();
    this.#arrival = undefined;
  }

  arrive(hit: Element, event: PointerEvent): void {
    if (Date.now() - this.#gestureAt < AFTER_GESTURE_MS) return;
    const before = event.relatedTarget instanceof Element ? lineage(event.relatedTarget) : [];
    const entered = lineage(hit).findLast((each) => !before.includes(each)) ?? hit;
    const on = controlOf(hit, event) ?? rowOf(hit)?.element ?? hit;
    // A script's menu stands beside its button.
    const near = entered.contains(on.parentElement) ? entered : (on.parentElement ?? on);
    this.#arrival = { at: Date.now(), on, near };
    for (const control of near.querySelectorAll(CONTROLS)) this.#check(control);
  }

  /** Often, since by the time that the pointer's arrival is told, the page has already changed. */
  sample(): void {
    for (const control of this.#hidden) this.#check(control);
    this.#hidden = new Set([...document.querySelectorAll(CONTROLS)].filter((control) => !isShown(control)));
    for (const control of this.#hidden) this.#revealers.delete(control);
  }

  /** What has to be pointed at, outermost first, for the control to show. */
  pathTo(control: Element): Element[] {
    const revealer = this.#revealers.get(control);
    this.#revealers.delete(control);
    return revealer && revealer !== control && isVisible(revealer) ? [...this.pathTo(revealer), revealer] : [];
  }

  #check(control: Element): void {
    if (!this.#hidden.has(control) || !isShown(control)) return;
    this.#hidden.delete(control);
    const arrival = this.#arrival;
    if (arrival && Date.now() - arrival.at < REVEAL_MS && arrival.near.contains(control))
      this.#revealers.set(control, arrival.on);
  }
}
