// Which element a person means by what they touched.
import { isClickable } from "../runtime/dom/clickable.ts";
import { nameOf } from "../runtime/dom/names.ts";
import { CONTROLS, isCodeEditor, isEditor, roleOf } from "../runtime/dom/roles.ts";
import { isRow } from "../runtime/dom/rows.ts";
import { isPassword } from "../runtime/dom/states.ts";
import { activeElement, childrenOf, elementsIn, isTag, lineage, shadowOf } from "../runtime/dom/tree.ts";
import { isSeen } from "../runtime/dom/visible.ts";
import { durableTarget } from "../runtime/targets/durable.ts";

const NOT_TYPED = new Set(["button", "checkbox", "file", "image", "radio", "reset", "submit"]);
const SECRET_NAME = /\b(pass(word|code|phrase)|pin|secret|token|api key|cv[cv]|otp|(security|verification) code)\b/i;

/** The element that an event came from, also inside a closed shadow root, whose events only a focused one sends. */
export function sourceOf(event: Event): Element | null {
  const [first] = event.composedPath();
  if (!(first instanceof Element)) return null;
  return shadowOf(first)?.mode === "closed" ? activeElement() : first;
}

/** The field or editor that takes what is typed at this element. */
export function fieldOf(element: Element | null): Element | undefined {
  const line = lineage(element);
  const isField = isTag(element, "textarea") || (isTag(element, "input") && !NOT_TYPED.has(element.type));
  return line.find(isCodeEditor) ?? (element && isField ? element : line.find(isEditor));
}

export function isSecret(field: Element): boolean {
  if (isPassword(field)) return true;
  if (!isTag(field, "input")) return false;
  const names = `${nameOf(field)} ${field.name} ${field.id}`.replace(/_|(?<=[a-z])(?=[A-Z])/g, " ");
  return /one-time-code|cc-(number|csc)/.test(field.autocomplete) || SECRET_NAME.test(names);
}

export const isControl = (element: Element) => CONTROLS.has(roleOf(element));

/** What takes a click at this element, if anything says that it does. */
export function controlOf(hit: Element, { x, y }: { x: number; y: number }): Element | undefined {
  const line = lineage(hit);
  const takes = (each: Element) => isControl(each) || (isTag(each, "label") && each.control) || isClickable(each);
  const at = line.findIndex(takes);
  const control = line[at];
  if (!control) return undefined;
  if (isTag(control, "label") && control.control) return control.control;
  if (isTag(control, "a", "button", "select", "summary") || fieldOf(control)) return fieldOf(control) ?? control;
  // A list or a drop-down menu may take the clicks of items that have no role, and a replay clicks its middle.
  const { left, right, top, bottom } = control.getBoundingClientRect();
  const outside = x < left || x > right || y < top || y > bottom;
  return outside || line.slice(0, at).some((each) => isRow(each)) ? hit : control;
}

const hasOwnText = (element: Element) =>
  childrenOf(element).some((child) => child.nodeType === Node.TEXT_NODE && child.nodeValue?.trim());

/**
 * The first words on a control that has no name, or whose name runs on into a description. Those are what a person
 * knows it by, and what they would make an input of.
 */
export function headlineOf(control: Element): Element | undefined {
  const runsOn = control instanceof HTMLElement && !isTag(control, "button") && /\S\s*\n\s*\S/.test(control.innerText);
  if (fieldOf(control) || (nameOf(control) && !runsOn)) return undefined;
  const headline = elementsIn(control).find((each) => each !== control && hasOwnText(each) && isSeen(each));
  const target = headline && durableTarget(headline);
  return target && typeof target === "object" && target.nth === undefined ? headline : undefined;
}

/** The space between things. Its middle, where a replay would click, may be any of them. */
export function isBackground(element: Element): boolean {
  if (isTag(element, "html", "body")) return true;
  const [, ...inner] = elementsIn(element);
  return inner.some(isControl) || (!hasOwnText(element) && inner.length === 0 && element.clientWidth > innerWidth / 2);
}
