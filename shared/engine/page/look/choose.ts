// What comes first when not all fits.
import { SURROUNDINGS } from "./condense.ts";
import type { Line } from "./lines.ts";
import type { Sheet } from "./sheet.ts";

const FIRST_ROWS = 3;
const SOME_ROWS = 10;
/** A plain `look` shows only some rows of a list that has more. */
const MANY_ROWS = 15;

interface Standing {
  line: Line;
  depth: number;
  /** The innermost of these that it is or is in. */
  zone: "alert" | "dialog" | "main" | "surroundings" | "page";
  /** How far down a list it is. */
  row: number;
  /** Past the first rows of a long list. */
  far: boolean;
}

function zoneOf({ thing: { role = "" } }: Line, outer: Standing["zone"]): Standing["zone"] {
  if (role === "alert" || role === "status") return "alert";
  if (role === "dialog" || role === "alertdialog") return "dialog";
  if (outer === "dialog" || outer === "alert") return outer;
  return role === "main" ? "main" : SURROUNDINGS.has(role) ? "surroundings" : outer;
}

function standings({ line: holder, ...outer }: Standing, all: Standing[] = []): Standing[] {
  const isRow = ({ thing }: Line) => thing.leads || thing.role === "option";
  const isLong = holder.children.filter(isRow).length > MANY_ROWS;
  let rows = 0;
  for (const line of holder.children) {
    const place = isRow(line) ? rows++ : 0;
    const [row, far] = [Math.max(outer.row, place), outer.far || (isLong && place >= SOME_ROWS)];
    const standing = { line, depth: outer.depth + 1, zone: zoneOf(line, outer.zone), row, far };
    all.push(standing);
    standings(standing, all);
  }
  return all;
}

/** `brief` also leaves out what fits, but is seldom wanted: the far end of a list, and all behind a modal dialog. */
export function choose(sheet: Sheet, top: Line, brief: boolean): void {
  const all = standings({ line: top, depth: 0, zone: "page", row: 0, far: false });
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
  const isWanted = ({ far }: Standing) => !(brief && far);
  // Each takes lines in the order of the page, until the sheet is filled to its share.
  const rounds: [share: number, wants: (standing: Standing) => unknown][] = [
    [0.5, isUrgent],
    [0.7, (each) => each.zone === "dialog" && isOfForm(each)],
    [0.9, (each) => each.zone === "dialog" && isWanted(each)],
    [0.5, (each) => each.zone === content && isOfForm(each)],
    [0.6, ({ line, depth }) => (line.thing.kind === "group" && depth === 1) || line.thing.role === "main"],
    [0.65, isOfForm],
    [0.7, ({ line, zone, row }) => zone === content && line.thing.role === "heading" && row === 0],
    [1, ({ zone, row }) => zone === content && row < SOME_ROWS],
    [1, (each) => each.zone === content && isWanted(each)],
    [1, isWanted],
  ];
  const isBehindModal = brief && top.children.some(({ thing }) => thing.states?.includes("modal"));
  const fill = (share: number, lines: Standing[]) => lines.every(({ line }) => sheet.show(line, share));
  for (const [share, wants] of rounds.slice(0, isBehindModal ? 3 : undefined)) fill(share, all.filter(wants));
  // Every fold must hold less than what it is a part of.
  const [first] = top.children;
  if (first && !top.children.some((line) => sheet.has(line))) sheet.show(first);
}
