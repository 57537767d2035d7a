// What takes a click without having a role.
import { CONTROLS, roleOf } from "./roles.ts";
import { elementsIn, isElement, isTag, parentOf } from "./tree.ts";

const listening = new WeakSet<Element>();
const listeningKinds = new Set<string>();

const kindOf = (element: Element) =>
  `${element.parentElement?.localName} ${element.localName} ${element.classList.value}`;

/** No script can see listeners: the debugger tells of them. With `andTheLike`, it had too many to tell of each. */
export function adoptListeners(elements: Node[], andTheLike: boolean): void {
  for (const element of elements.filter(isElement)) {
    listening.add(element);
    if (andTheLike) listeningKinds.add(kindOf(element));
  }
}

/** `sure`: it looks clickable. `maybe`: it listens, as does a whole list that only passes clicks on to its items. */
export function clickSign(element: Element, cursor: string, outerCursor: string): "sure" | "maybe" | undefined {
  if (isTag(element, "html", "body") || (isTag(element, "label") && element.control)) return undefined;
  if ((cursor !== outerCursor && (cursor === "pointer" || cursor === "grab")) || element.hasAttribute("onclick"))
    return "sure";
  if (element.getAttribute("draggable") === "true") return "sure";
  const listens = listening.has(element) || (listeningKinds.size > 0 && listeningKinds.has(kindOf(element)));
  return listens || element.getAttribute("tabindex") === "0" ? "maybe" : undefined;
}

export function isClickable(element: Element): boolean {
  const parent = parentOf(element);
  const sign = parent && clickSign(element, getComputedStyle(element).cursor, getComputedStyle(parent).cursor);
  if (!sign || CONTROLS.has(roleOf(element))) return false;
  return sign === "sure" || !elementsIn(element).some((inner) => CONTROLS.has(roleOf(inner)));
}
