// Accessible names, by the rendered tree. Libraries for this see no closed shadow root, and search the whole
// document for each field's labels.
import { CELLS, CONTROLS, FIELDS, isCodeEditor, roleOf } from "./roles.ts";
import { forNow, isElement, isTag } from "./tree.ts";
import { drawnChildren, isInline } from "./visible.ts";

const NAMED_BY_CONTENT = new Set([...CONTROLS, ...CELLS, "heading", "row", "tooltip"]);
const TOOLTIPS = ["title", "data-tooltip-content", "data-tooltip", "data-original-title", "data-bs-original-title"];
const CAPTIONS = new Map(Object.entries({ fieldset: "legend", table: "caption", figure: "figcaption", svg: "title" }));
const BUTTON_TEXTS = new Map(Object.entries({ submit: "Submit", reset: "Reset", button: "", image: "" }));
const ICON_CLASS = /(?:^|\s)(?:octicon|fa|bi|mdi|lucide|codicon|glyphicon|[\w-]*icon)-+([a-z][a-z-]{2,30})(?=\s|$)/;

/** One line, without what a reader cannot see: control characters, marks of direction, and icon fonts' glyphs. */
export function tidy(text: string): string {
  return text
    .replace(/[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\p{Co}]/gu, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
}

export function shorten(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${text.slice(0, maxChars - 1).toWellFormed()}…`;
}

const labelsIn = forNow((root: Node) => {
  const labels = new Map<Element | null, HTMLLabelElement[]>();
  for (const label of (root as ParentNode).querySelectorAll("label")) {
    labels.set(label.control, [...(labels.get(label.control) ?? []), label]);
  }
  return labels;
});

export function labelsOf(element: Element): HTMLLabelElement[] {
  return ("labels" in element && labelsIn(element.getRootNode()).get(element)) || [];
}

export function referredBy(element: Element, attribute: string): Element[] {
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return ids.flatMap((id) => (element.getRootNode() as Partial<Document>).getElementById?.(id) ?? []);
}

/** The words on an `<input>` that is a button. */
export function buttonText(element: Element): string | undefined {
  if (!isTag(element, "input") || !BUTTON_TEXTS.has(element.type)) return undefined;
  return element.alt || element.value || BUTTON_TEXTS.get(element.type);
}

function ownAlternative(element: Element): string {
  const caption = CAPTIONS.get(element.localName);
  if (caption) return element.querySelector(`:scope > ${caption}`)?.textContent ?? "";
  return buttonText(element) ?? element.getAttribute("alt") ?? "";
}

function spoken(element: Element, withHidden: boolean, style = getComputedStyle(element)): string {
  let text = "";
  for (const child of drawnChildren(element, style)) {
    if (child.nodeType === Node.TEXT_NODE) text += child.nodeValue;
    if (!isElement(child) || isTag(child, "select", "textarea")) continue;
    const childStyle = getComputedStyle(child);
    const hidden = childStyle.display === "none" || childStyle.visibility !== style.visibility;
    if (!withHidden && (hidden || child.ariaHidden === "true")) continue;
    const label = child.ariaLabel?.trim() || (isTag(child, "table", "fieldset", "figure") ? "" : ownAlternative(child));
    const part = label || spoken(child, withHidden, childStyle);
    text += !label && isInline(childStyle.display) && child.localName !== "br" ? part : ` ${part} `;
  }
  return text;
}

/** The text inside an element as it is read out: with images' alternatives, and without fields' values. */
export const contentOf = (element: Element) => tidy(spoken(element, false));

/** What the page says that the element is called, apart from its content. */
export function labelOf(element: Element): string {
  const read = (label: Element) => label.ariaLabel || spoken(label, !label.checkVisibility());
  const all = (labels: Element[]) => tidy(labels.map(read).join(" "));
  const label = all(referredBy(element, "aria-labelledby")) || tidy(element.ariaLabel ?? "") || all(labelsOf(element));
  if (label || !isCodeEditor(element)) return label;
  // An editor stands in for the textarea before it, or is named by the field inside it.
  const fields = [element.previousElementSibling, element.querySelector("textarea[aria-label], [role=textbox]")];
  return fields.map((field) => (field?.matches("textarea, [role=textbox]") ? labelOf(field) : "")).find(Boolean) ?? "";
}

export function placeholderOf(element: Element): string {
  const names = ["placeholder", "aria-placeholder", "data-placeholder"];
  return tidy(names.map((name) => element.getAttribute(name)).find(Boolean) ?? "");
}

/** A `<label>` that is tied to nothing, but stands just before the field or its wrapper. */
export function looseLabelOf(field: Element): Element | undefined {
  const wrapper = field.previousElementSibling ? null : field.parentElement;
  const before = (wrapper ?? field).previousElementSibling;
  return isTag(before, "label") && !before.control ? before : undefined;
}

const tooltipOf = (element: Element) => tidy(TOOLTIPS.map((name) => element.getAttribute(name)).find(Boolean) ?? "");

/** For a control that the page left unnamed: whatever a person would know it by. */
function hintOf(control: Element): string {
  const parts = [control, ...control.querySelectorAll("*")].slice(0, 8);
  const drawn = (part: Element, where: string) => /^"(.*)"$/.exec(getComputedStyle(part, where).content)?.[1] ?? "";
  const hints = [
    () => tidy(spoken(control, false) || (control as HTMLElement).innerText || ""),
    () => parts.map(tooltipOf).find(Boolean),
    () => tidy(parts.map((part) => drawn(part, "::before") + drawn(part, "::after")).join("")),
    () => parts.map((part) => ICON_CLASS.exec(part.getAttribute("class") ?? "")?.[1]).find(Boolean),
    () => shorten(tidy(control.getAttribute("href") ?? ""), 60),
  ];
  return hints.reduce<string>((found, hint) => found || (hint() ?? ""), "");
}

export function nameOf(element: Element, role = roleOf(element)): string {
  const given = labelOf(element) || tidy(ownAlternative(element));
  if (given) return given;
  if (FIELDS.has(role) || isTag(element, "input", "select")) {
    const loose = looseLabelOf(element);
    return (loose && contentOf(loose)) || tooltipOf(element) || placeholderOf(element);
  }
  const name = (NAMED_BY_CONTENT.has(role) && contentOf(element)) || tooltipOf(element);
  return name || (CONTROLS.has(role) ? hintOf(element) : "");
}
