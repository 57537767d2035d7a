// The lines that hold some words.
import { count } from "../../../base/text.ts";
import { condenseRow } from "./condense.ts";
import { allOf, isControl, type Line, shortened } from "./lines.ts";
import { gapText, type Namer } from "./sheet.ts";

/** Of a row that was found, as many of its other lines are shown too. */
const ROW_LINES = 8;
/** Unless as many are links, which are then only named. */
const ROW_LINKS = 3;
/** How far back a line is looked for that tells twins apart. */
const LINES_BACK = 12;
const NONE = "No visible line holds all of these words. Try fewer, or open what may hide them.";

const plain = (text: string) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
const textOf = (lines: (Line | undefined)[]) => plain(lines.map((line) => line?.label ?? "").join(" "));
const rowOf = ({ parent }: Line) => (parent?.thing.leads ? parent : undefined);

/** Words may be spread over a row or a card, and failing that over neighbouring lines, as in a sentence with a link. */
const REACHES: ((line: Line) => (Line | undefined)[])[] = [
  (line) => [line, rowOf(line), ...(isControl(line) || line.thing.leads ? line.children : [])],
  (line) => [-1, 0, 1].map((step) => line.parent?.children[line.at + step]),
];

function rankedMatches(lines: Line[], words: string[]): { line: Line; rank: number }[] {
  const candidates = lines.filter((line) => {
    const own = textOf([line]);
    return words.some((word) => own.includes(word));
  });
  const holdsAll = (around: (Line | undefined)[]) => {
    const text = textOf(around);
    return words.every((word) => text.includes(word));
  };
  const rankOf = (line: Line) => (plain(line.thing.name) === words.join(" ") ? 0 : holdsAll([line]) ? 1 : 2);
  // A row is not found for what one of its lines says alone.
  const isOwn = (line: Line) => holdsAll([line]) || !line.children.some((child) => holdsAll([child]));
  for (const reach of REACHES) {
    const found = candidates.filter((line) => holdsAll(reach(line)) && isOwn(line));
    if (found.length > 0) return found.map((line) => ({ line, rank: rankOf(line) }));
  }
  return [];
}

/** A bar parts alternatives. Lines that have the words as their whole name come first. */
function matchesOf(lines: Line[], find: string): Line[] {
  const alternatives = /[^|\s]/.test(find) ? plain(find).split("|") : ["|"];
  const found = alternatives.flatMap((each) => rankedMatches(lines, each.split(/\s+/).filter(Boolean)));
  return [...new Set(found.sort((a, b) => a.rank - b.rank).map(({ line }) => line))];
}

/** What tells a line from its twins: what holds it, and outside a row the text before it. */
function contextOf(line: Line): Line[] {
  const holders: Line[] = [];
  for (let at = line.parent; at?.parent && holders.length < 2; at = at.parent) {
    if (at.thing.role === "main" || (!at.thing.name && at.thing.role === "list")) continue;
    holders.push(at);
    if (at.thing.leads && at.label !== line.label && at.thing.name) return holders;
  }
  if (line.thing.leads && line.thing.tail) return holders.slice(0, 1);
  const before = line.parent?.children.slice(Math.max(0, line.at - LINES_BACK), line.at) ?? [];
  const lead =
    before.findLast(({ thing }) => thing.id === undefined) ??
    (holders.length > 0 ? undefined : before.findLast(({ label }) => label !== line.label));
  return lead ? [lead, ...holders] : holders;
}

export interface Search {
  find: string;
  /** As many matches were shown before. */
  skip: number;
  maxChars: number;
  /** The ref that goes on after so many matches. */
  restOf: (skip: number) => string;
}

export function printFound(top: Line, namer: Namer, { find, skip, maxChars, restOf }: Search): string {
  const lines = allOf(top.thing.role ? [top] : top.children);
  const all = matchesOf(lines, find);
  if (all.length <= skip) return NONE;
  const matched = new Set(all);
  for (const line of all) {
    const isBusy = line.thing.leads && line.children.filter(({ thing }) => thing.role === "link").length >= ROW_LINKS;
    if (isBusy && !line.children.some((child) => matched.has(child))) condenseRow(line);
  }
  const twins = new Map<string, number>();
  for (const { label } of all) twins.set(label, (twins.get(label) ?? 0) + 1);
  const moreText = (shown: number, ref: string) => gapText(count(all.length - shown, "more line"), ref);
  let room = maxChars - moreText(0, "").length - namer.refChars;
  // A ref, an indent of up to three, and the line's end.
  const overhead = namer.refChars + 5;
  const labelChars = Math.floor(room / 2) - overhead;
  const shown = new Set<Line>();
  const show = (line: Line) => {
    const cost = shown.has(line) ? 0 : Math.min(line.label.length, labelChars) + overhead;
    if (cost > room) return false;
    room -= cost;
    return shown.add(line);
  };
  let next = skip;
  for (const line of all.slice(skip)) {
    const [nearest, ...further] = twins.get(line.label) === 1 ? [rowOf(line)] : contextOf(line);
    if ((nearest && !show(nearest)) || !show(line)) break;
    for (const each of further) if (each) show(each);
    next++;
  }
  for (const { thing, children } of all.slice(skip, next)) if (thing.leads) children.slice(0, ROW_LINES).every(show);

  const depthOf = ({ parent }: Line): number => (parent ? depthOf(parent) + Number(shown.has(parent)) : 0);
  const rows = lines
    .filter((line) => shown.has(line))
    .map((line) => {
      const ref = line.thing.id === undefined ? "" : `${namer.refOf(line)} `;
      return " ".repeat(Math.min(depthOf(line), 3)) + ref + shortened(line.label, labelChars);
    });
  return [...rows, ...(next < all.length ? [moreText(next, restOf(next))] : [])].join("\n");
}
