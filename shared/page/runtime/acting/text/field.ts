// Which field a target means, and how it gets the focus.
import { CodedError } from "../../../../base/errors.ts";
import { count } from "../../../../base/text.ts";
import { isCodeEditor, isEditor } from "../../dom/roles.ts";
import { activeElement, elementsIn, isFrame, isTag, lineage, shadowRoots } from "../../dom/tree.ts";
import { NotYet } from "../../outcome.ts";
import { handOver, mention } from "../../targets/refs.ts";
import { controlOf, requireUsable } from "../control.ts";
import { pause } from "../time.ts";

const NOT_TEXT = new Map(
  Object.entries({
    checkbox: "setChecked",
    radio: "setChecked",
    button: "click",
    submit: "click",
    reset: "click",
    image: "click",
    file: "uploadFile",
  }),
);
/** Masks place the caret a moment after the focus has come: jQuery's does so after 10 ms. */
const FOCUS_MS = 15;

export const takesText = (element: Element | null): element is HTMLElement =>
  Boolean(element && (element.matches(":read-write") || (element as { editContext?: object | null }).editContext));

/** The root of the editor that the element is a part of, if that draws only the lines in view. */
export const codeEditorOf = (element: Element) =>
  lineage(element).find((each) => isCodeEditor(each) || each.matches(".cm-content"));

export function fieldFor(element: Element, text: string) {
  const isField = (each: Element) => isTag(each, "input", "textarea", "select") || isEditor(each) || takesText(each);
  const field = codeEditorOf(element) ?? controlOf(element, isField);
  const other = isTag(field, "select") ? "selectOption" : isTag(field, "input") && NOT_TEXT.get(field.type);
  if (other) throw new Error(`${mention(field)} takes no text. Use ${other}.`);
  requireUsable(field);
  if (isTag(field, "input", "textarea")) {
    if (field.readOnly) throw new NotYet("is read-only");
  } else if (!takesText(codeEditorOf(field) ? hostOf(field as HTMLElement) : field)) {
    throw new NotYet("is not editable");
  }
  if (isTag(field, "input") && text.slice(0, -1).includes("\n")) {
    throw new CodedError(
      "input_mismatch",
      `${mention(field)} takes one line, and the text has several, so nothing was typed. Join the lines, or fill each into its own field.`,
    );
  }
  return { field: handOver(field), isOneLine: isTag(field, "input") };
}

/** What takes the keys for a field. */
function hostOf(field: HTMLElement): HTMLElement {
  if (!takesText(field)) {
    const isHost = (each: Element) => takesText(each) && !each.closest(".overlayWidgets, .CodeMirror-dialog");
    return (elementsIn(field).find(isHost) as HTMLElement | undefined) ?? field;
  }
  let host = field;
  while (host.isContentEditable && host.parentElement?.isContentEditable) host = host.parentElement;
  return host;
}

function fieldsInSight(): Element[] {
  const roots = [document, ...shadowRoots()];
  return roots
    .flatMap((root) => [...root.querySelectorAll("input, textarea")])
    .filter((each) => each.checkVisibility());
}

/** The field that then has the focus: this one, or the one that the page hands it to, such as a search dialog's. */
export async function takeFocus(field: HTMLElement): Promise<HTMLElement> {
  const host = hostOf(field);
  const before = activeElement();
  const others = before === host ? [] : fieldsInSight();
  let arrived = before === host;
  const notice = () => (arrived = true);
  host.addEventListener("focus", notice);
  host.focus();
  host.removeEventListener("focus", notice);
  const first = activeElement();
  if (!arrived && first === before) {
    throw new Error(`${mention(field)} does not take the focus. Is a modal dialog open over it?`);
  }
  await pause(FOCUS_MS);
  const holder = activeElement();
  if (holder === host) return field;
  // A field that was there all along and takes the focus later is a thief, not an heir.
  if (takesText(holder) && (holder === first || !others.includes(holder))) return holder;
  throw new NotYet(`loses the focus${holder && holder !== document.body ? ` to ${mention(holder)}` : " at once"}`);
}

/** Selects the content, or goes to its end. */
export function placeCaret(field: HTMLElement, selectAll: boolean): void {
  const selection = getSelection();
  if (isTag(field, "input", "textarea")) {
    if (selectAll) field.select();
    // Email and number inputs have no `setSelectionRange`.
    else selection?.modify("move", "forward", "documentboundary");
    return;
  }
  selection?.selectAllChildren(field);
  if (!selectAll) {
    selection?.collapseToEnd();
    // From after the last paragraph to inside it.
    if (hostOf(field) === field) selection?.modify("move", "forward", "documentboundary");
  }
  // Editors keep a selection of their own, and Chrome would tell them only after the first keys.
  document.dispatchEvent(new Event("selectionchange"));
}

/** Chrome drops text that no field is there to take, or has room for. */
export function requireCaret(length: number): void {
  const holder = activeElement();
  if (isTag(holder, "input", "textarea") && holder.maxLength >= 0 && holder.selectionStart !== null) {
    const room = holder.maxLength - holder.value.length + (holder.selectionEnd ?? 0) - holder.selectionStart;
    const what = `has room for ${count(Math.max(0, room), "more character")}, so nothing was inserted. Shorten the text.`;
    if (length > room) throw new CodedError("input_mismatch", `${mention(holder)} ${what}`);
  }
  // A frame has a focus of its own, and so has a component whose closed root is not known yet.
  if (takesText(holder) || (holder && (isFrame(holder) || holder.localName.includes("-")))) return;
  const where = holder && holder !== document.body ? `${mention(holder)} has the focus` : "Nothing has the focus";
  throw new Error(`${where}, so no field would take the text. Use fillInput, or click a field first.`);
}
