import { LOOK_CHARS, type Miss, type Reached } from "../../../protocol/page/requests.ts";
import type { PageAccess } from "../access.ts";
import { type Held, type Part, staleTarget } from "../refs.ts";
import { type Reach, reach } from "../resolve.ts";
import { revisit, visit } from "../world.ts";
import { choose } from "./choose.ts";
import { condense, foldOptions } from "./condense.ts";
import { printFound } from "./find.ts";
import { allOf, isHeader, type Line, linesOf, outlineOf } from "./lines.ts";
import { linesOfPart, RefNamer } from "./namer.ts";
import { Sheet } from "./sheet.ts";

/** A page that takes no more is shown whole. */
const SMALL_PAGE_CHARS = 1200;
const REF_CHARS = 7;
const NOTHING = "(nothing visible)";

export interface LookOptions {
  find?: string | undefined;
  /** Without it, a whole page is also folded where that costs the reader little. */
  maxChars?: number | undefined;
  /** Folds so, whatever `maxChars` is. */
  brief?: boolean | undefined;
}

interface PrintOptions extends LookOptions {
  /** What the top line's children are. */
  part?: Part;
}

export function print(access: PageAccess, top: Line, scope: Held | null, options: PrintOptions): string {
  const { part, find = part?.search?.find, maxChars = LOOK_CHARS.usual } = options;
  const namer = new RefNamer(access, scope, maxChars);
  if (find?.trim()) {
    const { from = 0, length, firstId, search } = part ?? {};
    const restOf = (skip: number) => namer.refFor(top, { from, length, firstId, search: { find, skip } });
    return printFound(top, namer, { find, skip: search?.find === find ? search.skip : 0, maxChars, restOf });
  }
  if (top.children.length === 0 && isHeader(top))
    top.children = [{ ...top, thing: { name: NOTHING }, label: NOTHING, parent: top }];
  if (isHeader(top) && (scope || part)) top.label = "";
  const lines = allOf(top.children);
  if (options.brief || options.maxChars === undefined) lines.forEach(foldOptions);
  const brief =
    options.brief === true &&
    allOf(top.children).reduce((sum, { label }) => sum + label.length + REF_CHARS, 0) > SMALL_PAGE_CHARS;
  if (brief) condense(top);
  const sheet = new Sheet(top, maxChars, namer);
  choose(sheet, top, brief);
  return sheet.print();
}

/** All that a person can see of the attached document. */
export async function seePage(access: PageAccess): Promise<Line> {
  return linesOf(access, await visit(access, undefined, (world) => outlineOf(world, null)));
}

export async function look(access: PageAccess, options: LookOptions = {}): Promise<string> {
  return print(access, await seePage(access), null, {
    ...options,
    brief: options.brief ?? options.maxChars === undefined,
  });
}

async function lookAtPart(access: PageAccess, ref: string, part: Part, options: LookOptions): Promise<string> {
  const { scope, holder } = part;
  const outline = await revisit(access, scope ?? holder, (world) => outlineOf(world, scope?.id ?? null));
  const top = linesOfPart(await linesOf(access, outline), part);
  if (!top) throw staleTarget(ref, "what it was a part of is no longer shown");
  return print(access, top, scope, { ...options, part });
}

export async function lookWithin(
  access: PageAccess,
  wanted: Reach,
  options: LookOptions,
): Promise<{ value: string } | Reached<string> | Miss> {
  const ref = "ref" in wanted.target ? wanted.target.ref : "";
  const part = access.refs.partOf(ref);
  if (part) return { value: await lookAtPart(access, ref, part, options) };
  const found = await reach(access, wanted, async (world, id) => ({
    value: { id, outline: await outlineOf(world, id) },
  }));
  if ("problem" in found) return found;
  const { id, outline } = found.value;
  return { ...found, value: print(access, await linesOf(access, outline), { realm: outline.realm, id }, options) };
}
