import { contentOf, referredBy, shorten, tidy } from "./names.ts";
import { FIELDS, isCodeEditor, isEditor } from "./roles.ts";
import { isTag, lineage } from "./tree.ts";

/** Inputs that take one format, or no text at all, which their role does not tell. */
const TOLD_TYPES = new Set("color date datetime-local file month password time week".split(" "));

export function isDisabled(element: Element): boolean {
  const line = lineage(element);
  const control = line.find((each) => each.matches("button, input, select, textarea, option"));
  const declared = line.find((each) => each.hasAttribute("aria-disabled"));
  return Boolean(control?.matches(":disabled")) || declared?.getAttribute("aria-disabled") === "true";
}

export function checkedOf(element: Element): boolean | "mixed" | undefined {
  if (isTag(element, "input") && (element.type === "checkbox" || element.type === "radio")) {
    return element.indeterminate ? "mixed" : element.checked;
  }
  const { ariaChecked } = element;
  return ariaChecked === "mixed" ? "mixed" : ariaChecked === null ? undefined : ariaChecked === "true";
}

const passwords = new WeakSet<Element>();

/** Also while a "show password" button has made it a text field. */
export function isPassword(element: Element): boolean {
  if (!isTag(element, "input", "textarea")) return false;
  const masked = /disc|circle|square/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"));
  if (element.type === "password" || masked || /-password\b/.test(element.autocomplete)) passwords.add(element);
  return passwords.has(element);
}

/** The lines that a code editor has drawn, which are all of them only if the text is short. */
function drawnCode(editor: Element): string {
  const lines = [...editor.querySelectorAll(".CodeMirror-code .CodeMirror-line, .view-line, .ace_line")];
  const top = (line: Element) => line.getBoundingClientRect().top;
  return lines
    .sort((a, b) => top(a) - top(b))
    .map(({ textContent }) => textContent.replaceAll("\u200b", "").replaceAll("\u00a0", " "))
    .join("\n");
}

/** What a field shows, or `undefined` for any other element. A password is never given. */
export function valueOf(element: Element, role: string): string | undefined {
  if (isTag(element, "select")) return [...element.selectedOptions].map(({ label }) => label).join(", ");
  if (isTag(element, "input") && element.type === "file")
    return [...(element.files ?? [])].map(({ name }) => name).join(", ");
  if (isTag(element, "progress", "meter")) return `${element.value} of ${element.max}`;
  if (isTag(element, "input", "textarea")) {
    if (checkedOf(element) !== undefined || role === "button") return undefined;
    return isPassword(element) ? "" : element.value;
  }
  if (isCodeEditor(element)) return drawnCode(element);
  if (isEditor(element)) return (element as HTMLElement).innerText.replace(/\n$/, "");
  return element.ariaValueText ?? element.ariaValueNow ?? (FIELDS.has(role) ? contentOf(element) : undefined);
}

function invalidity(element: Element): string | undefined {
  const declared = element.ariaInvalid !== null && element.ariaInvalid !== "false" && element.ariaInvalid !== "";
  const field = isTag(element, "input", "select", "textarea") ? element : undefined;
  // An empty required field is not wrong until someone has tried to send it.
  const failed = field?.matches(":invalid") && (!field.validity.valueMissing || field.matches(":user-invalid"));
  if (!declared && !failed) return undefined;
  const told = (attribute: string) => referredBy(element, attribute).map(contentOf).join(" ");
  // Chrome's own message may quote the value.
  const native = field && !isPassword(field) ? field.validationMessage : "";
  const message = tidy(told("aria-errormessage") || native || told("aria-describedby"));
  return message ? `invalid: ${shorten(message, 160)}` : "invalid";
}

/** Only what differs from the usual: an unchecked box has no state. */
export function statesOf(element: Element): string[] {
  const checked = checkedOf(element);
  const details = element.localName === "summary" ? element.parentElement : null;
  const expanded = isTag(details, "details") ? `${details.open}` : element.ariaExpanded;
  const input = isTag(element, "input", "textarea") ? element : undefined;
  return [
    input && TOLD_TYPES.has(input.type) && input.type,
    input?.type === "password" && input.value !== "" && "filled",
    checked === "mixed" ? "mixed" : checked && "checked",
    element.ariaPressed === "true" && "pressed",
    element.ariaSelected === "true" && "selected",
    element.ariaCurrent !== null && element.ariaCurrent !== "false" && "current",
    expanded === "true" ? "expanded" : expanded === "false" && element.role !== "combobox" && "collapsed",
    element.ariaSort !== null && /^(a|de)scending$/.test(element.ariaSort) && element.ariaSort,
    (element.matches(":disabled") || element.closest("[aria-disabled=true]")) && "disabled",
    (input?.readOnly || element.ariaReadOnly === "true") && "readonly",
    element.matches(":required, [aria-required=true]") && "required",
    invalidity(element),
  ].filter((state) => typeof state === "string");
}
