// Which lines are shown within a budget. The others become folds, whose own lines are paid for in advance.
import { isHeader, type Line, shortened, summaryOf } from "./lines.ts";

const SUMMARY_CHARS = 32;
const FOLD_CHARS = " (, folded)".length + SUMMARY_CHARS;

export const gapText = (what: string, ref: string) => `… ${what}: look({within: '${ref}'})`;

/** Gives refs, only to what is printed. */
export interface Namer {
  /** No ref is longer. */
  readonly refChars: number;
  refOf(line: Line): string;
  /** For some of the children of one line; `undefined` if they have no common parent. */
  partOf(lines: Line[]): string | undefined;
}

interface Seat {
  holder: Line;
  place: number;
  depth: number;
}

function summary(lines: Line[], more?: string): string {
  const text = summaryOf(lines, more);
  const end = text.lastIndexOf(", ", SUMMARY_CHARS);
  return text.length <= SUMMARY_CHARS ? text : text.slice(0, end < 0 ? SUMMARY_CHARS : end);
}

export class Sheet {
  readonly #top: Line;
  readonly #maxChars: number;
  readonly #namer: Namer;
  /** Leaves room for the top line, one more that is folded, and a gap. */
  readonly #labelChars: number;
  readonly #gapChars: number;
  readonly #seats = new Map<Line, Seat>();
  readonly #shown = new Set<Line>();
  readonly #opened = new Set<Line>();
  #used: number;

  constructor(top: Line, maxChars: number, namer: Namer) {
    this.#top = top;
    this.#maxChars = maxChars;
    this.#namer = namer;
    this.#gapChars = gapText("", "").length + SUMMARY_CHARS + namer.refChars + 1;
    this.#labelChars = Math.floor((maxChars - this.#gapChars - FOLD_CHARS) / 2) - namer.refChars - 4;
    this.#seat(top, isHeader(top) ? 0 : 1);
    this.#shown.add(top);
    this.#used = this.#sizeOf(top, 0);
  }

  has(line: Line): boolean {
    return this.#shown.has(line);
  }

  /** Shows a line and those that hold it, if the whole then stays within this share of the budget. */
  show(line: Line, share = 1): boolean {
    const path: [Line, Seat][] = [];
    for (let at = line; !this.#shown.has(at); ) {
      const seat = this.#seats.get(at) as Seat;
      path.push([at, seat]);
      at = seat.holder;
    }
    const cost = path.reduce((sum, [each, seat]) => sum + this.#sizeOf(each, seat.depth) + this.#gapsFor(seat), 0);
    if (cost > 0 && this.#used + cost > this.#maxChars * share) return false;
    this.#used += cost;
    for (const [each, { holder }] of path) {
      this.#shown.add(each);
      this.#opened.add(holder);
    }
    return true;
  }

  print(): string {
    const rows: string[] = [];
    this.#print(this.#top, isHeader(this.#top) ? -1 : 0, rows);
    return rows.join("\n");
  }

  #seat(holder: Line, depth: number): void {
    for (const [place, line] of holder.children.entries()) {
      this.#seats.set(line, { holder, place, depth });
      this.#seat(line, depth + 1);
    }
  }

  #hasRef(line: Line): boolean {
    return !isHeader(line) && (line.thing.id !== undefined || line.foldsTo !== undefined);
  }

  #sizeOf(line: Line, depth: number): number {
    const ref = this.#hasRef(line) ? this.#namer.refChars + 1 : 0;
    const fold = line.children.length > 0 ? FOLD_CHARS : 0;
    return depth + ref + Math.min(line.label.length, this.#labelChars) + fold + 1;
  }

  /** How the folds among a line's siblings grow or shrink once it is shown. */
  #gapsFor({ holder, place, depth }: Seat): number {
    const sides = [holder.children[place - 1], holder.children[place + 1]];
    const gaps = sides.filter((side) => side && !this.#shown.has(side)).length;
    const gap = this.#gapChars + depth;
    return gaps * gap - (this.#opened.has(holder) ? gap : FOLD_CHARS);
  }

  #print(line: Line, depth: number, rows: string[]): void {
    const isFolded = line.children.length > 0 && !this.#opened.has(line);
    const ref = this.#hasRef(line) ? this.#namer.refOf(line) : "";
    const words = [ref, shortened(line.label, this.#labelChars), isFolded && `(${summary(line.children)}, folded)`];
    const row = words.filter(Boolean).join(" ");
    if (row) rows.push(" ".repeat(Math.max(depth, 0)) + row);
    if (!this.#opened.has(line)) return;
    let hidden: Line[] = [];
    const closeGap = () => {
      if (hidden.length === 0) return;
      const [what, part] = [summary(hidden, "more "), this.#namer.partOf(hidden)];
      rows.push(" ".repeat(depth + 1) + (part ? gapText(what, part) : `… ${what}: look()`));
      hidden = [];
    };
    for (const child of line.children) {
      if (!this.#shown.has(child)) hidden.push(child);
      else {
        closeGap();
        this.#print(child, depth + 1, rows);
      }
    }
    closeGap();
  }
}
