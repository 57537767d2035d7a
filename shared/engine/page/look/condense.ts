// Folds that a plain `look` makes even when all would fit. Each still names what it holds, so that can be a target.
import { count } from "../../../base/text.ts";
import { allOf, disarmed, isControl, type Line, shortened, summaryOf } from "./lines.ts";

/** What surrounds the content, and is much the same on every page of a site. */
export const SURROUNDINGS = new Set(["banner", "complementary", "contentinfo", "menubar", "navigation", "toolbar"]);
const NAMES_CHARS = 200;
const SHORT_NAME_CHARS = 30;
const ROW_CHARS = 400;
/** It takes as many for a fold to be worth it. */
const LEAST = { controls: 5, links: 6, rows: 4 };

const isLink = ({ thing }: Line) => thing.role === "link" && !thing.focused;

function namesOf(lines: Line[], maxChars = NAMES_CHARS): string {
  const names = lines.map(
    ({ thing: { name, states } }) => shortened(name, 40) + (states?.includes("current") ? " [current]" : ""),
  );
  const all = disarmed([...new Set(names)].filter(Boolean).join(" | "));
  return all.length <= maxChars ? all : `${all.slice(0, all.lastIndexOf(" | ", maxChars))} | …`;
}

function foldOf(lines: Line[], label: string): Line {
  const [first] = lines as [Line];
  return { ...first, thing: { name: "" }, label, children: [], foldsTo: (lines.at(-1)?.at ?? 0) + 1 };
}

export function foldOptions(select: Line): void {
  const options = select.children;
  if (options[0]?.thing.role !== "option" || options[0].thing.id !== undefined) return;
  const names = namesOf(options);
  const isAll = names === options.map(({ label }) => label.replace(/^option /, "")).join(" | ");
  select.label += isAll ? ` (options: ${names})` : ` (${summaryOf(options)}, folded): ${names}`;
  select.children = [];
}

function foldSurroundings(group: Line): void {
  const inside = allOf(group.children);
  const stays = ({ thing }: Line) => thing.kind === "field" || thing.focused || thing.role === "alert";
  const controls = inside.filter((line) => isControl(line) && !stays(line));
  const isFooter = group.thing.role === "contentinfo";
  if (controls.length < (isFooter ? 2 : LEAST.controls)) return;
  group.label += ` (${summaryOf(controls.map((line) => ({ ...line, children: [] })))}, folded)${isFooter ? "" : `: ${namesOf(controls)}`}`;
  group.children = inside.filter(
    (line) => stays(line) && !(line.parent && line.parent !== group && stays(line.parent)),
  );
}

/** Leaves a row's further links as their text. Gives how many controls have lost their line. */
function condenseRow(row: Line): number {
  let last = row;
  let folded = 0;
  row.children = row.children.filter((line) => {
    const { role, name, tail = "", states, id } = line.thing;
    const onlySelects =
      role === "checkbox" &&
      !states &&
      !tail &&
      !line.thing.focused &&
      row.thing.name !== "" &&
      name.includes(row.thing.name);
    const text = id === undefined || (isLink(line) && !states) ? disarmed(name + tail) : undefined;
    const joins = text !== undefined && line.children.length === 0 && (last === row || last.children.length === 0);
    if (onlySelects || (joins && last.label.length + text.length <= ROW_CHARS)) {
      if (!onlySelects) last.label += ` | ${text}`;
      if (id !== undefined) folded++;
      return false;
    }
    last = line;
    return true;
  });
  return folded;
}

function runsOf(lines: Line[], kindOf: (line: Line) => string): { kind: string; lines: Line[] }[] {
  const runs: { kind: string; lines: Line[] }[] = [];
  for (const line of lines) {
    const [kind, run] = [kindOf(line), runs.at(-1)];
    if (run?.kind === kind) run.lines.push(line);
    else runs.push({ kind, lines: [line] });
  }
  return runs;
}

function kindOf(line: Line): string {
  const { leads, name, tail } = line.thing;
  if (leads) return "row";
  return isLink(line) && !tail && line.children.length === 0 && name.length <= SHORT_NAME_CHARS ? "link" : "other";
}

export function condense(holder: Line): void {
  if (SURROUNDINGS.has(holder.thing.role ?? "")) foldSurroundings(holder);
  holder.children = runsOf(holder.children, kindOf).flatMap(({ kind, lines }) => {
    if (kind === "link" && lines.length >= LEAST.links) {
      return foldOf(lines, `(${summaryOf(lines)}, folded): ${namesOf(lines, 2 * NAMES_CHARS)}`);
    }
    const isList = kind === "row" && lines.length >= LEAST.rows;
    const folded = isList ? lines.reduce((sum, row) => sum + condenseRow(row), 0) : 0;
    for (const line of lines) condense(line);
    return folded > 0 ? [foldOf(lines, `(${count(folded, "control")} in these rows, folded)`), ...lines] : lines;
  });
}
