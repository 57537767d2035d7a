// Clicks, ticks and drags. The element is named as the button goes down, before the page can change it.
import { roleOf } from "../runtime/dom/roles.ts";
import { rowOf } from "../runtime/dom/rows.ts";
import { checkedOf, isDisabled } from "../runtime/dom/states.ts";
import { elementAt, isTag } from "../runtime/dom/tree.ts";
import { controlOf, fieldOf, headlineOf, isBackground } from "./elements.ts";
import type { Hovering } from "./hovering.ts";
import { deedOn, namesFor, type Note, type Notes } from "./notes.ts";
import type { Typing } from "./typing.ts";

/** Less is a shaky click. */
const DRAG_PX = 12;
const BY_POSITION = "it depends on a place in a drawing, which has no name";

const isOnScrollBar = (hit: Element, { target, offsetX, offsetY }: PointerEvent) =>
  hit === target &&
  hit.clientWidth > 0 &&
  (offsetX > hit.clientWidth || offsetY > hit.clientHeight) &&
  !isTag(hit, "html", "body");

export class Pointer {
  readonly #notes: Notes;
  readonly #typing: Typing;
  readonly #hovering: Hovering;
  #press:
    | { x: number; y: number; element: Element; note: Note | undefined; dragging?: true; over?: Element }
    | undefined;

  constructor(notes: Notes, typing: Typing, hovering: Hovering) {
    this.#notes = notes;
    this.#typing = typing;
    this.#hovering = hovering;
  }

  down(event: PointerEvent): void {
    const hit = elementAt(event.x, event.y);
    this.#press = undefined;
    if (!hit || event.button > 1 || isOnScrollBar(hit, event)) return;
    const control = fieldOf(hit) ?? controlOf(hit, event);
    if (control && this.#typing.isIn(control)) return;
    const wasTyping = this.#notes.last?.deed.action === "fillInput";
    this.#typing.leave();
    let note: Note | undefined;
    if (control) note = this.activate(control);
    else if (!isBackground(hit)) note = this.#notes.addIfEffective(hit, deedOn(hit, "click"));
    else note = this.#notes.addIfEffective(undefined, deedOn(undefined, "pressKey", wasTyping ? "Tab" : "Escape"));
    if (note && isTag(hit, "canvas")) this.#notes.amend(note, { unsavable: BY_POSITION });
    const newTab = isTag(control, "a") && (event.button === 1 || event.ctrlKey || event.metaKey);
    if (note && newTab) this.#notes.amend(note, { args: [{ button: "middle" }] });
    if (control && fieldOf(control)) this.#typing.enter(control);
    this.#press = { x: event.x, y: event.y, element: control ?? hit, note };
  }

  /** By the pointer or by a key. */
  activate(control: Element): Note | undefined {
    if (isDisabled(control)) return undefined;
    for (const revealer of this.#hovering.pathTo(control)) this.#notes.add(revealer, deedOn(revealer, "hover"));
    // These tell of what was chosen by an event of their own.
    if (control.closest("select") || (isTag(control, "input") && /^(file|range|color)$/.test(control.type)))
      return undefined;
    const before = checkedOf(control);
    if (before === undefined || !/^(checkbox|radio|switch)$/.test(roleOf(control)))
      return this.#notes.add(control, deedOn(headlineOf(control) ?? control, "click"));
    return this.#notes.add(control, deedOn(control, "setChecked", before !== true || roleOf(control) === "radio"));
  }

  up(event: MouseEvent): void {
    const press = this.#press;
    if (!press?.note || Math.hypot(event.x - press.x, event.y - press.y) < DRAG_PX) return;
    const selected = !press.dragging && (fieldOf(press.element) || getSelection()?.type === "Range");
    const hit = elementAt(event.x, event.y);
    const slipped = !press.dragging && hit && press.element.contains(hit) && isTag(press.element, "a", "button");
    if (slipped) return;
    this.#press = undefined;
    const under = press.over;
    const leftButton = !press.dragging && isTag(press.element, "a", "button");
    this.#notes.drop(press.note);
    if (selected || leftButton || !under) return;
    const from = press.note.deed.elements[0] ?? namesFor(press.element);
    const elements = [from, namesFor(rowOf(under)?.element ?? under)];
    const { unsavable } = press.note.deed;
    this.#notes.add(press.element, { action: "drag", elements, args: [], unsavable }, { at: press.note.at });
  }

  /** A list makes room as it is dragged over, so by the end the pointer is on what is dragged, and not on its target. */
  moved({ x, y, buttons, type }: MouseEvent): void {
    const press = this.#press;
    if (!press || (buttons === 0 && type === "pointermove")) return;
    const own = rowOf(press.element)?.element ?? press.element;
    const over = document.elementsFromPoint(x, y).find((each) => !own.contains(each));
    if (over && !over.contains(own)) press.over = over;
  }

  dragStarted(): void {
    if (this.#press) this.#press.dragging = true;
  }

  /** A touch became a scroll, or a drag ended nowhere. */
  canceled(event: Event): void {
    if (!this.#press?.note || (this.#press.dragging && event.type !== "dragend")) return;
    this.#notes.drop(this.#press.note);
    this.#press = undefined;
  }

  doubleClicked(): void {
    const element = this.#press?.element;
    if (!element || fieldOf(element)) return;
    const [first, second] = this.#notes.all
      .slice(-2)
      .filter((note) => note.element === element && note.deed.action === "click");
    // Twice on a button is two clicks, as on the plus of a quantity.
    if (!first || (second && isTag(element, "a", "button"))) return;
    if (second) this.#notes.drop(second);
    this.#notes.drop(first);
    this.#notes.addIfEffective(element, { ...first.deed, args: [{ clickCount: 2 }] }, first.at);
  }

  /** Only a menu of the page's own is a step. */
  contextMenu(event: MouseEvent): void {
    const hit = elementAt(event.x, event.y);
    if (!hit) return;
    const element = controlOf(hit, event) ?? hit;
    const [deed, at] = [deedOn(element, "click", { button: "right" }), Date.now()];
    this.#notes.later(() => event.defaultPrevented && this.#notes.add(element, deed, { at }), 0);
  }
}
