// What a cell's actions did to the page.
import { count } from "../../../base/text.ts";
import type { PageAccess } from "../access.ts";
import { allOf, type Line, labelOf, shortened, summaryOf } from "./lines.ts";
import { print, seePage } from "./look.ts";
import { reordering } from "./order.ts";

const NEWS_CHARS = 2000;
const BUDGETS = { changed: 600, moved: 600, went: 300 };
const LINE_CHARS = 160;

/** A page as it was. */
export type PageNote = Line;

export const notePage = (access: PageAccess): Promise<PageNote> => seePage(access);

/** The focus moves with every click, which is no news. */
const factsOf = (line: Line) => (line.thing.focused ? labelOf({ ...line.thing, focused: undefined }) : line.label);

/** A thing goes by its element, and a text by its words and by how often they came before in the same holder. */
function keyed(top: Line): Map<string, Line> {
  const lines = new Map<string, Line>();
  const repeats = new Map<string, number>();
  for (const line of allOf(top.children)) {
    const { realm, thing, label } = line;
    const key = thing.id === undefined ? `text ${label}` : `${realm.key} ${thing.id}`;
    const repeat = repeats.get(key) ?? 0;
    repeats.set(key, repeat + 1);
    lines.set(`${repeat} ${key}`, line);
  }
  return lines;
}

/** The outermost of the lines that the other page lacks. */
function onlyIn(lines: Map<string, Line>, others: Map<string, Line>): Line[] {
  const lacking = new Set([...lines].flatMap(([key, line]) => (others.has(key) ? [] : line)));
  return [...lacking].filter(({ parent }) => !parent || !lacking.has(parent));
}

function section(title: string, lines: Line[], maxChars: number, rowOf: (line: Line) => string): string[] {
  const rows: string[] = [];
  let used = 0;
  for (const line of lines) {
    if (used > maxChars - LINE_CHARS - 50) break;
    rows.push(` ${shortened(rowOf(line), LINE_CHARS)}`);
    used += (rows.at(-1)?.length ?? 0) + 1;
  }
  const rest = rows.length < lines.length ? [` … ${count(lines.length - rows.length, "more line")}`] : [];
  return rows.length > 0 ? [`${title}:`, ...rows, ...rest] : [];
}

/** Of a text that is there twice, nobody can tell which is which. */
function moves(then: Map<string, Line>, now: Map<string, Line>, rowOf: (line: Line) => string): string[] {
  const hasTwin = (key: string) => [then, now].some((lines) => lines.has(key.replace(/^\d+/, "1")));
  const inOrderOf = (lines: Map<string, Line>) =>
    [...lines.keys()].flatMap((key) => (then.has(key) && !hasTwin(key) && now.get(key)) || []);
  const { lines = [], after } = reordering(inOrderOf(then), inOrderOf(now)) ?? {};
  if (after === undefined) return section("in a new order", lines, BUDGETS.moved, rowOf);
  const place = after && `${after === lines[0]?.parent ? "to the top of" : "after"} ${shortened(rowOf(after), 80)}`;
  return section(`moved ${place ?? "to the top"}`, lines, BUDGETS.moved, rowOf);
}

/** A look of a new document, else what appeared, changed, moved and went since `before`. */
export async function pageNews(access: PageAccess, before: PageNote | undefined): Promise<string> {
  const top = await seePage(access);
  if (top.realm !== before?.realm) return print(access, top, null, { brief: true });
  const [then, now] = [keyed(before), keyed(top)];
  const appeared = onlyIn(now, then);
  const changed = [...now].flatMap(([key, line]) => (factsOf(then.get(key) ?? line) === factsOf(line) ? [] : line));
  // What the page has only drawn anew has not gone.
  const redrawn = new Set(allOf(appeared).map(factsOf));
  const went = onlyIn(then, now).filter((line) => !redrawn.has(factsOf(line)));
  const heading = top.label === before.label ? [] : [top.label];
  const refOf = ({ realm, thing }: Line) => access.refs.refOf({ realm, id: thing.id ?? 0 }, access.reader);
  const rowOf = (line: Line) => (line.thing.id === undefined ? factsOf(line) : `${refOf(line)} ${factsOf(line)}`);
  const told = [
    ...section("changed", changed, BUDGETS.changed, rowOf),
    ...moves(then, now, rowOf),
    ...section(
      "went",
      went,
      BUDGETS.went,
      (line) => factsOf(line) + (line.children.length > 0 ? ` (${summaryOf(line.children)})` : ""),
    ),
  ];
  if (appeared.length > 0) {
    const maxChars = NEWS_CHARS - [...heading, ...told].join("\n").length - 2;
    const title = { ...top, thing: { role: "news", name: "" }, label: "appeared:", children: appeared };
    told.unshift(print(access, title, null, { maxChars, brief: true }));
  }
  return [...heading, ...(told.length > 0 ? told : ["Nothing visible changed."])].join("\n");
}
