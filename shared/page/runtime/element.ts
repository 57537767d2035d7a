import type { Problem } from "../../sandbox/helpers/page-protocol.ts";
import { matches, renderedParent, type Target } from "./find.ts";

/** Such as `<button#save.primary>`. */
export function nameOf(element: Element): string {
  const id = element.getAttribute("id");
  const classes = [...element.classList].slice(0, 3).map((name) => `.${name}`);
  return `<${`${element.localName}${id ? `#${id}` : ""}${classes.join("")}`.slice(0, 100)}>`;
}

/** The boxes that an element occupies. One with `display: contents` has those of its content. */
export function boxesOf(element: Element): DOMRect[] {
  if (getComputedStyle(element).display !== "contents") return [...element.getClientRects()];
  const range = document.createRange();
  range.selectNodeContents(element);
  return [...range.getClientRects()];
}

export function isVisible(element: Element): boolean {
  const { display, visibility } = getComputedStyle(element);
  if (visibility !== "visible" || (display !== "contents" && !element.checkVisibility())) return false;
  // An inline element around floats or blocks has only empty boxes of its own, but bounds that hold them.
  return [...boxesOf(element), element.getBoundingClientRect()].some(({ width, height }) => width > 0 && height > 0);
}

/** The element and what it is rendered inside, innermost first. */
export function lineage(element: Element | null): Element[] {
  const line: Element[] = [];
  for (let at = element; at; at = renderedParent(at)) line.push(at);
  return line;
}

export function isDisabled(element: Element): boolean {
  const line = lineage(element);
  const control = line.find((each) => each.matches("button, input, select, textarea, option"));
  const declared = line.find((each) => each.hasAttribute("aria-disabled"));
  return Boolean(control?.matches(":disabled")) || declared?.getAttribute("aria-disabled") === "true";
}

/** Throws for two visible matches, as waiting would not tell which one was meant. */
export function oneVisible(target: Target): Element | Problem {
  const all = matches(target);
  const [first] = all;
  if (!first && typeof target !== "string") {
    throw new Error("That node is no longer in the page. Take a new accessibilitySnapshot().");
  }
  if (!first) return "nothing matches the selector";
  const visible = all.filter(isVisible);
  if (visible.length > 1) {
    const names = visible.slice(0, 3).map(nameOf).join(", ");
    throw new Error(`The selector matches ${visible.length} visible elements (${names}). Make it match one.`);
  }
  return visible[0] ?? (all.length === 1 ? `${nameOf(first)} is hidden` : `all ${all.length} matches are hidden`);
}
