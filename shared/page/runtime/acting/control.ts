// What acting on any kind of control needs.
import { isDisabled } from "../dom/states.ts";
import { elementsIn, isTag, lineage } from "../dom/tree.ts";
import { isVisible } from "../dom/visible.ts";
import { NotYet } from "../outcome.ts";

export function requireEnabled(element: Element): void {
  if (isDisabled(element)) throw new NotYet("is disabled");
}

/** The element, the control that it labels, or the only control of that kind in it. */
export function controlOf(element: Element, isKind: (element: Element) => boolean): Element {
  if (isKind(element)) return element;
  const label = lineage(element).find((each) => isTag(each, "label"));
  if (label?.control) return label.control;
  const inner = elementsIn(element).filter(isKind);
  const outermost = inner.filter((each) => !inner.some((other) => other !== each && other.contains(each)));
  const shown = outermost.filter(isVisible);
  const [only, second] = shown.length > 0 ? shown : outermost;
  return only && !second ? only : element;
}

export function requireUsable(control: Element): void {
  requireEnabled(control);
  if (lineage(control).some((each) => each.hasAttribute("inert"))) throw new NotYet("is inert");
}

export function announce(field: Element, ...types: ("input" | "change")[]): void {
  for (const type of types) field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}
