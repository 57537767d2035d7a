// What takes a click without having a role.
import { CONTROLS, roleOf } from "./roles.ts";
import { elementsIn, isTag, parentOf } from "./tree.ts";

const listening = new WeakSet<Node>();

/** No script can see listeners: the debugger tells of them. */
export function adoptListeners(...nodes: Node[]): void {
  for (const node of nodes) listening.add(node);
}

/** What is drawn in the place of a checkbox or radio button. */
function isOrnament(element: Element): boolean {
  const before = element.previousElementSibling;
  return (
    isTag(before, "input") &&
    /^(checkbox|radio)$/.test(before.type) &&
    before.checkVisibility() &&
    !element.textContent.trim()
  );
}

/** `sure`: it looks clickable. `maybe`: it listens, as does a whole list that only passes clicks on to its items. */
export function clickSign(element: Element, cursor: string, outerCursor: string): "sure" | "maybe" | undefined {
  if (isTag(element, "html", "body") || (isTag(element, "label") && element.control) || isOrnament(element))
    return undefined;
  if ((cursor !== outerCursor && (cursor === "pointer" || cursor === "grab")) || element.hasAttribute("onclick"))
    return "sure";
  if (element.getAttribute("draggable") === "true") return "sure";
  return listening.has(element) || element.getAttribute("tabindex") === "0" ? "maybe" : undefined;
}

export function isClickable(element: Element): boolean {
  const parent = parentOf(element);
  const sign = parent && clickSign(element, getComputedStyle(element).cursor, getComputedStyle(parent).cursor);
  if (!sign || CONTROLS.has(roleOf(element))) return false;
  return sign === "sure" || !elementsIn(element).some((inner) => CONTROLS.has(roleOf(inner)));
}
