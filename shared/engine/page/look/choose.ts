// What comes first when not all fits.
import { SURROUNDINGS } from "./condense.ts";
import type { Line } from "./lines.ts";
import type { Sheet } from "./sheet.ts";

const FIRST_ROWS = 3;
const SOME_ROWS = 10;
/** A plain `look` shows no more of one list. */
const MANY_ROWS = 25;

interface Standing {
  line: Line;
  depth: number;
  /** The innermost of these that it is or is in. */
  zone: "alert" | "dialog" | "main" | "surroundings" | "page";
  /** How far down a list it is. */
  row: number;
}

function zoneOf({ thing: { role = "" } }: Line, outer: Standing["zone"]): Standing["zone"] {
  if (role === "alert" || role === "status") return "alert";
  if (role === "dialog" || role === "alertdialog") return "dialog";
  if (outer === "dialog" || outer === "alert") return outer;
  return role === "main" ? "main" : SURROUNDINGS.has(role) ? "surroundings" : outer;
}

function standings({ line: holder, ...outer }: Standing, all: Standing[] = []): Standing[] {
  let rows = 0;
  for (const line of holder.children) {
    const { leads, role } = line.thing;
    const row = Math.max(outer.row, leads || role === "option" ? rows++ : 0);
    const standing = { line, depth: outer.depth + 1, zone: zoneOf(line, outer.zone), row };
    all.push(standing);
    standings(standing, all);
  }
  return all;
}

/** `brief` also leaves out what fits, but is seldom wanted: the far end of a list, and all behind a modal dialog. */
export function choose(sheet: Sheet, top: Line, brief: boolean): void {
  const all = standings({ line: top, depth: 0, zone: "page", row: 0 });
  const content = all.some(({ zone }) => zone === "main") ? "main" : "page";
  const isUrgent = ({ line: { thing }, zone, depth }: Standing) =>
    thing.focused ||
    zone === "alert" ||
    (zone === "dialog" && depth === 1) ||
    thing.states?.some((state) => state.startsWith("invalid"));
  const isOfForm = ({ line: { thing }, zone, row }: Standing) =>
    (thing.kind === "field" ||
      (thing.kind === "control" && thing.role !== "link" && thing.name !== "" && zone !== "surroundings")) &&
    row < FIRST_ROWS;
  const lastRow = brief ? MANY_ROWS : Number.POSITIVE_INFINITY;
  // Each takes lines in the order of the page, until the sheet is filled to its share.
  const rounds: [share: number, wants: (standing: Standing) => unknown][] = [
    [0.5, isUrgent],
    [0.7, (each) => each.zone === "dialog" && isOfForm(each)],
    [0.9, ({ zone, row }) => zone === "dialog" && row < lastRow],
    [0.5, (each) => each.zone === content && isOfForm(each)],
    [0.6, ({ line, depth }) => (line.thing.kind === "group" && depth === 1) || line.thing.role === "main"],
    [0.65, isOfForm],
    [0.7, ({ line, zone, row }) => zone === content && line.thing.role === "heading" && row === 0],
    [1, ({ zone, row }) => zone === content && row < SOME_ROWS],
    [1, ({ zone, row }) => zone === content && row < lastRow],
    [1, ({ row }) => row < lastRow],
  ];
  const isBehindModal = brief && top.children.some(({ thing }) => thing.states?.includes("modal"));
  const fill = (share: number, lines: Standing[]) => lines.every(({ line }) => sheet.show(line, share));
  for (const [share, wants] of rounds.slice(0, isBehindModal ? 3 : undefined)) fill(share, all.filter(wants));
  // Every fold must hold less than what it is a part of.
  const [first] = top.children;
  if (first && !top.children.some((line) => sheet.has(line))) sheet.show(first);
}
