import type { FieldState } from "../../sandbox/helpers/page-protocol.ts";
import { firstMatch, type Target } from "./find.ts";
import { findOption } from "./options.ts";
import { isTag } from "./tag.ts";

/** Inputs whose typed form depends on the user's locale, or that have none, with a value in their standard format. */
const FORMATS = new Map(
  Object.entries({
    date: "2030-01-31",
    time: "23:59",
    "datetime-local": "2030-01-31T23:59",
    month: "2030-01",
    week: "2030-W05",
    color: "#ff8800",
    range: "a number within its bounds and steps",
  }),
);

export function announceChange(field: Element): void {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

function requireFit(input: HTMLInputElement, text: string): void {
  // Chrome silently replaces a value that does not fit, so it is tried on a copy first.
  const copy = input.cloneNode() as HTMLInputElement;
  copy.value = text;
  const fits =
    input.type === "datetime-local" ? copy.value !== "" || !text : copy.value.toLowerCase() === text.toLowerCase();
  if (!fits)
    throw new Error(
      `The text does not fit this ${input.type} input, which takes the likes of ${FORMATS.get(input.type)}.`,
    );
}

export function setDirectly(input: HTMLInputElement, text: string): boolean {
  if (!input.isConnected) return false;
  input.focus();
  // The prototype's setter, because React ignores a change made through the element's own.
  Reflect.set(HTMLInputElement.prototype, "value", text, input);
  announceChange(input);
  return true;
}

/** Whether the focus went to the field, even if the page then moved it on. */
function takeFocus(field: HTMLElement): boolean {
  const focused = () => (field.getRootNode() as Document | ShadowRoot).activeElement;
  const before = focused();
  let arrived = false;
  const notice = () => {
    arrived = true;
  };
  field.addEventListener("focus", notice);
  field.focus();
  field.removeEventListener("focus", notice);
  return arrived || focused() === field || focused() !== before;
}

function placeCaret(field: HTMLElement, selectAll: boolean): FieldState {
  const selection = getSelection();
  if (isTag(field, "input", "textarea")) {
    if (selectAll) field.select();
    // Email and number inputs have no `setSelectionRange`.
    else selection?.modify("move", "forward", "documentboundary");
    return field.value || field.validity.badInput ? "filled" : "empty";
  }
  selection?.selectAllChildren(field);
  if (!selectAll) selection?.collapseToEnd();
  // Editors keep a selection of their own, and Chrome would tell them only after the first keys.
  document.dispatchEvent(new Event("selectionchange"));
  return field.textContent || field.querySelector("img, :scope > * + *") ? "filled" : "empty";
}

function deepActiveElement(): Element | null {
  let active = document.activeElement;
  while (active?.shadowRoot?.activeElement) active = active.shadowRoot.activeElement;
  return active;
}

/** Focuses the field, and selects its content or goes to its end. */
export function focusField(field: HTMLElement, selectAll: boolean, text: string): FieldState {
  if (!field.isConnected) return "gone";
  if (isTag(field, "input") && FORMATS.has(field.type)) {
    requireFit(field, text);
    return "untyped";
  }
  let host = field;
  while (host.isContentEditable && host.parentElement?.isContentEditable) host = host.parentElement;
  // Without this, the keys would go to whichever field had the focus before.
  if (!takeFocus(host)) throw new Error("The field does not take the focus. Is a modal dialog open over it?");
  if (host.matches(":focus") || deepActiveElement() === host) return placeCaret(field, selectAll);
  const heir = deepActiveElement();
  return heir?.matches(":read-write") ? placeCaret(heir as HTMLElement, selectAll) : "gone";
}

/** The values that the select will have, or `null` if an option has gone. */
export function valuesOf(select: HTMLSelectElement, choices: string[]): string[] | null {
  const chosen = choices.map((choice) => findOption(select, choice));
  if (chosen.includes(undefined)) return null;
  return [...select.options].filter((option) => chosen.includes(option)).map(({ value }) => value);
}

export function chooseOptions(select: HTMLSelectElement, choices: string[]): boolean {
  const chosen = choices.map((choice) => findOption(select, choice));
  if (!select.isConnected || chosen.includes(undefined)) return false;
  select.focus();
  select.selectedIndex = -1;
  for (const option of chosen) if (option) option.selected = true;
  announceChange(select);
  return true;
}

export function fileInput(target: Target, fileCount: number): HTMLInputElement {
  const found = firstMatch(target);
  const input = isTag(found, "label") ? found.control : found;
  if (!isTag(input, "input") || input.type !== "file") {
    throw new Error('The target is not a file input. Look for an input[type="file"], which is often hidden.');
  }
  if (fileCount > 1 && !input.multiple) throw new Error("This file input takes only one file.");
  return input;
}
