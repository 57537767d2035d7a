// A target for an element that will still mean it in another visit to the page.
import type { DurableTarget, Named } from "../../../protocol/page.ts";
import { isClickable } from "../dom/clickable.ts";
import { contentOf, labelOf, nameOf, placeholderOf } from "../dom/names.ts";
import { CONTROLS, FIELDS, roleOf } from "../dom/roles.ts";
import { isRow, rowOf } from "../dom/rows.ts";
import { lineage } from "../dom/tree.ts";
import { allMatches, bestOf } from "./match.ts";

const LONGEST_NAME = 80;
/** Such an id or name was made up for this visit. */
const GENERATED = /\d{3}|^[:_«]|[-_]\d+$|[0-9a-f]{8}/;

const matchesOf = (target: Named | string, scope?: Element) =>
  bestOf(allMatches(typeof target === "string" ? { css: target } : target, scope)).elements;

function isOnly(element: Element, target: Named | string, scope?: Element): boolean {
  const found = matchesOf(target, scope);
  return found.length === 1 && found[0] === element;
}

/** The ways in which a person would name it, best first. */
function namesFor(element: Element): Named[] {
  const role = roleOf(element);
  const isControl = CONTROLS.has(role);
  if (!isControl && isRow(element, role)) {
    const row = rowOf(element);
    return row?.element === element ? row.marks.map((name) => ({ role: role || "row", name })) : [];
  }
  const [name, label, placeholder] = [nameOf(element, role), labelOf(element), placeholderOf(element)];
  const text = FIELDS.has(role) || (role && !isControl) ? "" : contentOf(element);
  const fits = (words: string) => words !== "" && words.length <= LONGEST_NAME;
  const ways = [
    role && name && { role, name: name.slice(0, LONGEST_NAME) },
    fits(label) && { label },
    fits(placeholder) && { placeholder },
    fits(text) && { text },
    !role && isClickable(element) && { role: "clickable", name: nameOf(element, "clickable").slice(0, LONGEST_NAME) },
    role && !name && { role },
  ];
  return ways.filter((way) => typeof way === "object");
}

function selectorsFor(element: Element): string[] {
  return ["data-testid", "id", "name"].flatMap((attribute) => {
    const value = element.getAttribute(attribute);
    if (!value || GENERATED.test(value)) return [];
    return attribute === "id" ? `#${CSS.escape(value)}` : `${element.localName}[${attribute}="${CSS.escape(value)}"]`;
  });
}

function pathOf(element: Element): string {
  const anchor = selectorsFor(element).find((selector) => isOnly(element, selector));
  if (anchor) return anchor;
  const { localName, parentElement, parentNode } = element;
  const place = [...(parentNode?.children ?? [])].filter((each) => each.localName === localName).indexOf(element) + 1;
  const step = `${CSS.escape(localName)}:nth-of-type(${place})`;
  return parentElement ? `${pathOf(parentElement)} > ${step}` : step;
}

/**
 * The first of these that means this element alone in its document: its name; its name within a row or region; a
 * lasting id; its place among its twins; its path. `null` if none does.
 */
export function durableTarget(element: Element): DurableTarget | null {
  const names = namesFor(element);
  const alone = names.find((name) => isOnly(element, name));
  if (alone) return alone;
  for (const outer of lineage(element).slice(1)) {
    const name = (roleOf(outer) || isRow(outer)) && names.find((each) => isOnly(element, each, outer));
    const within = name && namesFor(outer).find((each) => isOnly(outer, each));
    if (name && within) return { ...name, within };
  }
  const selector = selectorsFor(element).find((each) => isOnly(element, each));
  if (selector) return selector;
  for (const name of names) {
    const nth = matchesOf(name).indexOf(element);
    if (nth >= 0) return { ...name, nth };
  }
  const path = pathOf(element);
  return isOnly(element, path) ? path : null;
}
