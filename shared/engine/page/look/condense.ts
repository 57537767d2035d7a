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

/** One fold for neighbouring groups. Their fields, such as a search box, stay in sight. */
function foldSurroundings(groups: Line[]): Line[] {
  const stays = ({ thing }: Line) => thing.kind === "field" || thing.focused || thing.role === "alert";
  const controls = allOf(groups).filter((line) => isControl(line) && !stays(line));
  const [first] = groups as [Line];
  const { role = "", name } = first.thing;
  if (controls.length < (role === "contentinfo" ? 2 : LEAST.controls)) return groups;
  const named = allOf(groups.filter(({ thing }) => thing.role !== "contentinfo")).filter(
    (line) => isControl(line) && !stays(line),
  );
  const what = summaryOf(
    controls.map((line) => ({ ...line, children: [], thing: { ...line.thing, leads: undefined } })),
  );
  const names = named.length > 0 ? `: ${namesOf(named, role === "toolbar" ? NAMES_CHARS / 2 : 2 * NAMES_CHARS)}` : "";
  const label = `${groups.length > 1 ? role : first.label} (${what}, folded)${names}`;
  const fold =
    groups.length > 1
      ? { ...foldOf(groups, label), thing: { role, name, kind: first.thing.kind } }
      : { ...first, label, children: [] };
  const kept = groups.flatMap((group) =>
    allOf(group.children)
      .filter((line) => stays(line) && !(line.parent && stays(line.parent)))
      .map((line) => ({ ...line, parent: group.parent, at: group.at })),
  );
  return [fold, ...kept];
}

/** Leaves a row's further links as their text. Gives how many controls have lost their line. */
export function condenseRow(row: Line): number {
  // A row's only link is what the row is for.
  if (!isControl(row) && row.children.filter(isControl).length < 2) return 0;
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
    const text =
      id === undefined || ((isLink(line) || role === "clickable") && name && !states)
        ? disarmed(name + tail)
        : undefined;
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
    if (run?.kind === kind && run.lines[0]?.parent === line.parent) run.lines.push(line);
    else runs.push({ kind, lines: [line] });
  }
  return runs;
}

function kindOf(line: Line): string {
  const { leads, name, tail, role = "" } = line.thing;
  if (SURROUNDINGS.has(role) || role === "search") return "surroundings";
  if (leads) return "row";
  if (role === "clickable" && !name && !tail && line.children.length === 0) return "nameless";
  const isPlainButton =
    role === "button" && !line.thing.states && !line.thing.focused && line.parent?.thing.role !== "form";
  return (isLink(line) || isPlainButton) && !tail && line.children.length === 0 && name.length <= SHORT_NAME_CHARS
    ? "link"
    : "other";
}

export function condense(holder: Line): void {
  holder.children = runsOf(holder.children, kindOf).flatMap(({ kind, lines }) => {
    if (kind === "surroundings") return foldSurroundings(lines);
    if (kind === "nameless" && lines.length >= LEAST.links)
      return foldOf(lines, `(${summaryOf(lines)} without a name, folded)`);
    const links = lines.filter(isLink).length;
    if (kind === "link" && links >= LEAST.links && links >= lines.length * 0.75) {
      return foldOf(lines, `(${summaryOf(lines)}, folded): ${namesOf(lines, 2 * NAMES_CHARS)}`);
    }
    const isList = kind === "row" && lines.length >= LEAST.rows;
    const folded = isList ? lines.reduce((sum, row) => sum + condenseRow(row), 0) : 0;
    for (const line of lines) condense(line);
    return folded > 0 ? [foldOf(lines, `(${count(folded, "control")} in these rows, folded)`), ...lines] : lines;
  });
}
