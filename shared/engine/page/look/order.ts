// Lines that are still in the page, but in another place: after a sort, a drag or a "move up".
import type { Line } from "./lines.ts";

export interface Reordering {
  /** In their new order. */
  lines: Line[];
  /** Set if they moved together and the rest stayed: what now comes before them, or `null` at the top. */
  after?: Line | null;
}

const outermost = (lines: Line[], all = new Set(lines)) => lines.filter(({ parent }) => !parent || !all.has(parent));
const isFixture = ({ thing }: Line) => thing.kind === "group" || thing.role === "heading";
const weightOf = (lines: Line[]) => outermost(lines).reduce((sum, line) => sum + (isFixture(line) ? 100 : 1), 0);

/** Both lists hold the same lines. */
export function reordering(then: Line[], now: Line[]): Reordering | undefined {
  const differs = (line: Line, at: number) => line !== then[at];
  const [start, end] = [now.findIndex(differs), now.findLastIndex(differs) + 1];
  if (start < 0) return undefined;
  const [was, is] = [then.slice(start, end), now.slice(start, end)];
  const cut = is.indexOf(was[0] as Line);
  if (!was.every((line, at) => line === is[(at + cut) % is.length])) return { lines: outermost(is) };
  // Two runs have changed places, and it is the slighter one that moved.
  const [from, to] = weightOf(is.slice(0, cut)) < weightOf(is.slice(cut)) ? [start, start + cut] : [start + cut, end];
  const lines = outermost(now.slice(from, to));
  const holder = lines[0]?.parent;
  return { lines, after: now.slice(0, from).findLast((line) => line === holder || line.parent === holder) ?? null };
}
