// Tables and ARIA grids as rows of cells, each in its column.
import { contentOf } from "../dom/names.ts";
import { CELLS, roleOf, TABLES } from "../dom/roles.ts";
import { childrenOf, forNow, isElement, isTag, lineage } from "../dom/tree.ts";

/** HTML's own limit on a cell's span of columns. */
const MAX_COLUMNS = 1000;

/** A place in the grid. A cell that spans several is the `origin` of its first only. */
export type Slot = { cell: Element; origin: boolean } | undefined;

function partsOf(element: Element, isPart: (element: Element) => boolean, found: Element[] = []): Element[] {
  for (const child of childrenOf(element)) {
    if (!isElement(child) || getComputedStyle(child).display === "none") continue;
    if (isPart(child)) found.push(child);
    else if (!isTable(child)) partsOf(child, isPart, found);
  }
  return found;
}

export const isTable = (element: Element) => isTag(element, "table") || TABLES.has(roleOf(element));
export const rowsOf = forNow((table: Element) => partsOf(table, (each) => isTag(each, "tr") || each.role === "row"));
const cellsOf = (row: Element) => partsOf(row, (each) => isTag(each, "td", "th") || CELLS.has(each.role ?? ""));

function spanOf(cell: Element, way: "col" | "row"): number {
  const span = Number.parseInt(cell.getAttribute(`${way}span`) ?? cell.getAttribute(`aria-${way}span`) ?? "", 10);
  if (span === 0 && way === "row") return Number.POSITIVE_INFINITY;
  return span > 0 ? Math.min(span, way === "col" ? MAX_COLUMNS : span) : 1;
}

export function gridOf(rows: Element[]): Slot[][] {
  const grid = rows.map((): Slot[] => []);
  for (const [top, row] of rows.entries()) {
    let column = 0;
    for (const cell of cellsOf(row)) {
      column = Math.max(column, Math.min(Number(cell.ariaColIndex) || 0, MAX_COLUMNS) - 1);
      while (grid[top]?.[column]) column++;
      const [across, down] = [spanOf(cell, "col"), spanOf(cell, "row")];
      // A span ends with its head, body or foot.
      const goesOn = (y: number) =>
        y < top + down && y < rows.length && (!isTag(row, "tr") || rows[y]?.parentNode === row.parentNode);
      for (let y = top; goesOn(y); y++) {
        for (let x = 0; x < across; x++) (grid[y] as Slot[])[column + x] = { cell, origin: y === top && x === 0 };
      }
      column += across;
    }
  }
  const width = grid.reduce((widest, slots) => Math.max(widest, slots.length), 0);
  return grid.map((slots) => Array.from({ length: width }, (_, at) => slots[at]));
}

/** The rows at the top that name the columns. */
export const headingRowsOf = forNow((table: Element): Element[] => {
  const rows = rowsOf(table);
  const isHeading = (row: Element) => {
    if (isTag(row.parentElement, "thead")) return true;
    // The corner above the rows' own headings is often an empty plain cell.
    const cells = cellsOf(row).filter((cell, at) => at > 0 || isTag(cell, "th") || contentOf(cell));
    return (
      cells.length > 0 &&
      cells.every((cell) => cell.role === "columnheader" || (isTag(cell, "th") && cell.scope !== "row"))
    );
  };
  const end = rows.findIndex((row) => !isHeading(row));
  return end < 0 ? rows.slice(0, 1) : rows.slice(0, end);
});

export function isHeadingRow(row: Element): boolean {
  const table = lineage(row).find(isTable);
  return table !== undefined && TABLES.has(roleOf(table)) && headingRowsOf(table).includes(row);
}

/** The columns' names, the rows that are in the page, and those that the table says it has. */
export function headingsOf(table: Element, textOf = contentOf): { columns: string[]; rows: number; allRows: number } {
  const headings = headingRowsOf(table);
  const grid = gridOf(headings);
  const columns = (grid[0] ?? []).map((_, at) => {
    const cells = new Set(grid.flatMap((slots) => slots[at]?.cell ?? []));
    return [...cells]
      .map((cell) => textOf(cell))
      .filter(Boolean)
      .join(" ");
  });
  const rows = rowsOf(table).length - headings.length;
  return { columns, rows, allRows: Math.max(rows, (Number(table.ariaRowCount) || 0) - headings.length) };
}
