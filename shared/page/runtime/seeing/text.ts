// Like `innerText`, which stops at shadow roots and frames, and drops empty cells.
import { CodedError } from "../../../base/errors.ts";
import { MENTION_MARK, type Table } from "../../../protocol/page/elements.ts";
import { isCodeEditor, roleOf } from "../dom/roles.ts";
import { checkedOf, valueOf } from "../dom/states.ts";
import { elementsIn, forNow, isElement, isFrame, isTag, lineage } from "../dom/tree.ts";
import { readChildren, isInline, isSentence, isVisible } from "../dom/visible.ts";
import { describe, frameIds, mention } from "../targets/refs.ts";
import { gridOf, headingRowsOf, headingsOf, isTable, rowsOf, type Slot } from "./table.ts";

/** A row with a longer cell lays out a page, and keeps its line breaks. */
const DATA_CELL_CHARS = 500;
const GAPS = ["", " ", "\t", "\n"];

export const withoutMarks = (text: string) => text.replaceAll(MENTION_MARK, "");

/** Where the engine puts the text of the frame. */
export function frameMark(frame: Element): string {
  const frameId = frameIds.get(frame);
  return frameId && isVisible(frame) ? `${MENTION_MARK}${frameId}${MENTION_MARK}` : "";
}

/** What a form control shows, or `undefined` for any other element. */
export function controlText(element: Element): string | undefined {
  if (!isTag(element, "input", "textarea", "select") && !isCodeEditor(element)) return undefined;
  if (checkedOf(element) !== undefined) return "";
  return withoutMarks(valueOf(element, roleOf(element)) ?? (element as HTMLInputElement).value);
}

const slotsIn = forNow((table: Element) => {
  const rows = rowsOf(table);
  return new Map(gridOf(rows).map((slots, at) => [rows[at], slots]));
});

function slotsOf(element: Element): Slot[] | undefined {
  const table = isTag(element, "tr") || element.role === "row" ? lineage(element).find(isTable) : undefined;
  const slots = table && slotsIn(table).get(element);
  return slots?.some(Boolean) ? slots : undefined;
}

const oneLine = (text: string) => text.replace(/\s*[\t\n]\s*/g, " ");

class Reader {
  text = "";
  /** The separator that the next text needs. */
  #gap = "";

  read(element: Element, inSentence = false): this {
    const style = getComputedStyle(element);
    if (style.display === "none") return this;
    const shown = style.visibility === "visible";
    const gap = gapAround(element, inSentence ? "inline-block" : style.display);
    const slots = slotsOf(element);
    const own = isFrame(element) ? frameMark(element) : controlText(element);
    this.#separate(gap);
    if (own !== undefined) this.#add(shown ? own : "");
    else if (slots) this.#addRow(slots.map((slot) => (slot?.origin ? textOf(slot.cell) : "")));
    else {
      const isOneLine = isSentence(element, style);
      for (const child of readChildren(element, style)) {
        if (isElement(child)) this.read(child, isOneLine);
        else if (child.nodeType === Node.TEXT_NODE && shown) this.#addText(withoutMarks(child.nodeValue ?? ""), style);
      }
    }
    // An empty cell of a table that is made by its style alone.
    if (gap === "\t" && this.#gap && !isTag(element, "td", "th") && !element.textContent.trim()) this.#add("", true);
    this.#separate(gap);
    return this;
  }

  #addRow(cells: string[]): void {
    const isData =
      cells.length > 1 && cells.every((cell) => cell.length <= DATA_CELL_CHARS && !cell.includes(MENTION_MARK));
    if (cells.some(Boolean)) this.#add(isData ? cells.map(oneLine).join("\t") : cells.filter(Boolean).join("\n"));
  }

  #addText(text: string, { whiteSpaceCollapse }: CSSStyleDeclaration): void {
    if (whiteSpaceCollapse !== "collapse") return this.#add(text);
    const collapsed = text.replace(/[ \t\r\n]+/g, " ");
    if (collapsed.startsWith(" ")) this.#separate(" ");
    this.#add(collapsed.replace(/^ | $/g, ""));
    if (collapsed.endsWith(" ")) this.#separate(" ");
  }

  #add(text: string, evenIfEmpty = false): void {
    if (!text && !evenIfEmpty) return;
    this.text += this.text ? this.#gap + text : text;
    this.#gap = "";
  }

  #separate(gap: string): void {
    if (GAPS.indexOf(gap) > GAPS.indexOf(this.#gap)) this.#gap = gap;
  }
}

function gapAround(element: Element, display: string): string {
  if (element.localName === "br" || isFrame(element)) return "\n";
  if (display === "table-cell") return "\t";
  if (isInline(display)) return "";
  return display.startsWith("inline") ? " " : "\n";
}

export const textOf = (element: Element) => new Reader().read(element).text;

/** The table that the element is, holds or is a part of. */
function tableAt(element: Element): Element {
  const inner = isTable(element) ? [element] : elementsIn(element).filter((each) => isTable(each) && isVisible(each));
  if (inner.length > 1) {
    const listed = inner.slice(0, 5).map(mention).join("; ");
    throw new CodedError(
      "ambiguous_target",
      `The target holds ${inner.length} tables. Pass the ref of one: ${listed}.`,
    );
  }
  const table = inner[0] ?? lineage(element).find(isTable);
  if (table) return table;
  throw new CodedError(
    "target_not_found",
    `${describe(element)} is no table or grid, and holds none. Read it with pageText.`,
  );
}

/** A cell that shows only a tick or an icon still says something. */
function cellText(cell: Element): string {
  const signs = () =>
    elementsIn(cell).flatMap((each) => {
      const checked = checkedOf(each);
      if (checked !== undefined) return checked ? "checked" : "unchecked";
      return (roleOf(each) === "img" && isVisible(each) && (each.ariaLabel ?? each.getAttribute("alt"))) || [];
    });
  return withoutMarks(textOf(cell).trim() || signs().join(" "));
}

/** A cell that spans several places gives its text in each. `allRows` is more than it has if it draws only some. */
export function readTable(element: Element): Table & { allRows: number } {
  const table = tableAt(element);
  const known = forNow(cellText);
  const { columns, allRows } = headingsOf(table, (cell) => oneLine(known(cell)));
  const grid = gridOf(rowsOf(table)).slice(headingRowsOf(table).length);
  const rows = grid.map((slots) => slots.map((slot) => (slot ? known(slot.cell) : "")));
  const width = columns.length > 0 ? (rows[0]?.length ?? columns.length) : 0;
  return { columns: Array.from({ length: width }, (_, at) => columns[at] ?? ""), rows, allRows };
}
