import type { PageAccess } from "../access.ts";
import type { Held, Part } from "../refs.ts";
import { allOf, type Line } from "./lines.ts";
import type { Namer } from "./sheet.ts";

const heldOf = ({ realm, thing }: Line): Held => ({ realm, id: thing.id ?? 0 });

/** Gives the refs of one printing. `scope` is the element whose outline it is of, or `null` for the page's. */
export class RefNamer implements Namer {
  readonly refChars: number;
  readonly #access: PageAccess;
  readonly #scope: Held | null;

  constructor(access: PageAccess, scope: Held | null, maxChars: number) {
    this.#access = access;
    this.#scope = scope;
    this.refChars = `@e${access.refs.upcoming(access.reader) + Math.ceil(maxChars / 5)}`.length;
  }

  refOf(line: Line): string {
    return line.foldsTo === undefined
      ? this.#access.refs.refOf(heldOf(line), this.#access.reader)
      : (this.partOf([line]) ?? "");
  }

  partOf(lines: Line[]): string | undefined {
    const parent = lines[0]?.parent;
    if (!parent || lines.some((line) => line.parent !== parent)) return undefined;
    const from = lines.reduce((least, { at }) => Math.min(least, at), Number.POSITIVE_INFINITY);
    const to = lines.reduce((most, { at, foldsTo = at + 1 }) => Math.max(most, foldsTo), 0);
    const siblings = parent.thing.children;
    // A fold that reaches the end takes in what the page adds there.
    const length = to === siblings?.length ? undefined : to - from;
    const { realm } = lines[0] as Line;
    const things = siblings?.slice(from, to) ?? lines.map(({ thing }) => thing);
    const members = things.flatMap(({ id }) => (id === undefined ? [] : { realm, id }));
    return this.refFor(parent, { from, length, firstId: siblings?.[from]?.id, members });
  }

  refFor(holder: Line, part: Omit<Part, "scope" | "holder">): string {
    return this.#access.refs.refOfPart({ scope: this.#scope, holder: heldOf(holder), ...part }, this.#access.reader);
  }
}

/** A part's holder among the lines as they are now, with only that part as its children. */
export function linesOfPart(top: Line, { holder, from, length, firstId }: Part): Line | undefined {
  const line = allOf([top]).find(({ realm, thing }) => realm === holder.realm && (thing.id ?? 0) === holder.id);
  if (!line) return undefined;
  const moved = firstId === undefined ? -1 : line.children.findIndex(({ thing }) => thing.id === firstId);
  const start = moved < 0 ? from : moved;
  return { ...line, children: line.children.slice(start, length === undefined ? undefined : start + length) };
}
