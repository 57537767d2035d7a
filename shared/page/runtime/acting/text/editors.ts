// Putting text into editors and reading it back. Typing is no use there: they indent, close brackets and continue
// lists. These events carry their own data, and never touch the clipboard.
import { activeElement, childrenOf, isElement, isTag } from "../../dom/tree.ts";
import { pause } from "../time.ts";

export const isMac = () => /^(Mac|iP)/.test(navigator.platform);

/** Whether the page took the event. */
function offer(event: Event): boolean {
  return !(activeElement() ?? document.body).dispatchEvent(event);
}

const BUBBLING = { bubbles: true, cancelable: true, composed: true };

/** Editors bind the key. Where none does, it is the browser's command. */
async function command(name: string, key: KeyboardEventInit): Promise<void> {
  if (!offer(new KeyboardEvent("keydown", { ...BUBBLING, ...key }))) document.execCommand(name);
  offer(new KeyboardEvent("keyup", { ...BUBBLING, ...key }));
  await pause();
}

export const selectAllCode = () =>
  command("selectAll", { key: "a", code: "KeyA", keyCode: 65, [isMac() ? "metaKey" : "ctrlKey"]: true });
export const deleteCode = () => command("delete", { key: "Backspace", code: "Backspace", keyCode: 8 });

export async function goToEndOfCode(): Promise<void> {
  const key = { ...BUBBLING, key: "ArrowRight", code: "ArrowRight", keyCode: 39 };
  if (!offer(new KeyboardEvent("keydown", key))) getSelection()?.collapseToEnd();
  offer(new KeyboardEvent("keyup", key));
  await pause();
}

/** All of a code editor's text, which it leaves selected. */
export async function readCode(editor: Element): Promise<string> {
  await selectAllCode();
  const clipboardData = new DataTransfer();
  offer(new ClipboardEvent("copy", { ...BUBBLING, clipboardData }));
  const holder = activeElement();
  // CodeMirror 5 leaves the copying to the browser, from a textarea.
  const selected = isTag(holder, "textarea") ? holder.value.slice(holder.selectionStart, holder.selectionEnd) : "";
  const text = (clipboardData.getData("text/plain") || selected).replaceAll("\r\n", "\n");
  // With nothing to select, an editor copies the empty line that the caret is on.
  const lines = editor.querySelectorAll(".view-line, .CodeMirror-code .CodeMirror-line, .cm-line, .ace_line");
  return text === "\n" && lines.length === 1 ? "" : text;
}

/** A rich editor would drop empty lines and runs of spaces from plain text. The attribute is ProseMirror's. */
function asParagraphs(text: string): string {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const open = '<p data-pm-slice="1 1 []" style="white-space: pre-wrap">';
  return `${open}${escaped.replaceAll("\n", `</p>${open}`)}</p>`;
}

/** Whether an editor took it. A plain editable element leaves pasting to the browser, which ignores this one. */
export function paste(text: string, withMarkup: boolean): boolean {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  if (withMarkup) clipboardData.setData("text/html", asParagraphs(text));
  return offer(new ClipboardEvent("paste", { ...BUBBLING, clipboardData }));
}

const keepsSpaces = (element: Element) =>
  /^(preserve|break-spaces)$/.test(getComputedStyle(element).whiteSpaceCollapse);

export const hasLooseSpaces = (text: string) => /^ | $| {2}|\t/m.test(text);

/** For a plain editable element, in which Chrome's own insertion makes a block of each line, and alters spaces. */
export function insertNodes(field: HTMLElement, text: string): void {
  const range = getSelection()?.getRangeAt(0);
  const about = { ...BUBBLING, inputType: "insertText", data: text };
  if (!range || offer(new InputEvent("beforeinput", about))) return;
  const lines = `${text}${text.endsWith("\n") ? "\n" : ""}`.split("\n");
  const content = document.createDocumentFragment();
  if (keepsSpaces(field)) content.append(lines.join("\n"));
  else {
    const holder = hasLooseSpaces(text) ? content.appendChild(document.createElement("span")) : content;
    if (holder instanceof HTMLElement) holder.style.whiteSpace = "pre-wrap";
    holder.append(...lines.flatMap((line) => [document.createElement("br"), line]).slice(1));
  }
  if (readRich(field) === "") {
    field.replaceChildren();
    range.selectNodeContents(field);
  }
  range.insertNode(content);
  range.collapse(false);
  offer(new InputEvent("input", about));
}

/** The text of an editable element, a line for each block. `innerText` doubles some breaks and drops others. */
export function readRich(field: Element): string {
  const lines: string[] = [];
  /** `undefined` between lines. */
  let line: string | undefined;
  const endLine = (always: boolean) => {
    if (always || line !== undefined) lines.push(line ?? "");
    line = undefined;
  };
  const addText = (text: string, parent: Element) => {
    const kept = keepsSpaces(parent);
    if (!kept && line === undefined && /^[ \t\n]*$/.test(text)) return;
    for (const [index, part] of (kept ? text : text.replace(/[ \t\n]+/g, " ")).split("\n").entries()) {
      if (index > 0) endLine(true);
      if (part !== "") line = (line ?? "") + part.replaceAll("\ufeff", "");
    }
  };
  const visit = (parent: Element) => {
    for (const node of childrenOf(parent)) {
      if (node.nodeType === Node.TEXT_NODE) addText(node.nodeValue ?? "", parent);
      if (!isElement(node)) continue;
      const { display, pointerEvents } = getComputedStyle(node);
      const isPlaceholder = pointerEvents === "none" && node.getAttribute("contenteditable") === "false";
      if (display === "none" || isPlaceholder) continue;
      if (isTag(node, "br")) endLine(true);
      // Editors draw an emoji as a picture.
      else if (isTag(node, "img")) addText(node.alt, parent);
      else {
        const isBlock = !/^(inline|contents)/.test(display);
        if (isBlock) endLine(false);
        visit(node);
        if (isBlock) endLine(false);
      }
    }
  };
  visit(field);
  endLine(false);
  return lines.join("\n");
}
