// A page and its permitted frames as one tree of lines.
import { count } from "../../../base/text.ts";
import { originOf } from "../../../policy/sites.ts";
import type { ElementId, Outline, Thing } from "../../../protocol/page/elements.ts";
import type { PageAccess } from "../access.ts";
import { learnClosedRoots, learnFrames, learnListeners } from "../learn.ts";
import type { Realm } from "../refs.ts";
import { visitInner, type World } from "../world.ts";

export interface Line {
  thing: Thing;
  realm: Realm;
  /** All that follows the ref. */
  label: string;
  parent: Line | undefined;
  children: Line[];
  /** Its place among its parent's children, as the page has them. */
  at: number;
  /** Set if it is a fold that stands for the children from `at` up to this place. */
  foldsTo?: number;
}

/** Text from a page, made unable to pass for a ref or a fold. */
export const disarmed = (text: string) => text.replace(/(?<![\p{L}\d])@(?=e\d)/gu, "(at)").replace(/^…/, "...");

export function shortened(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${text.slice(0, maxChars - 1).toWellFormed()}…`;
}

export function labelOf({ role, name, value, states = [], tail = "", focused }: Thing): string {
  const marks = [...states, ...(focused ? ["focused"] : [])].map((state) => `[${state}]`);
  return disarmed(([role, name, value && `= ${value}`, ...marks].filter(Boolean).join(" ") + tail).trimStart());
}

export const isControl = ({ thing: { kind } }: Line) => kind === "control" || kind === "field";

/** The lines and all that they hold, in the order of the page. */
export function allOf(lines: Line[], found: Line[] = []): Line[] {
  for (const line of lines) {
    found.push(line);
    allOf(line.children, found);
  }
  return found;
}

/** What a fold holds, such as `14 links` or `3 fields, 12 lines`. */
export function summaryOf(lines: Line[], more = ""): string {
  const rows = lines.filter(({ thing }) => thing.leads).length;
  if (
    rows * 2 > lines.length &&
    lines.some(({ thing, children }) => thing.role !== "link" || thing.tail || children.length > 0)
  ) {
    return count(rows, `${more}row`);
  }
  const tally = new Map<string, number>();
  for (const line of allOf(lines)) {
    const { kind, role = "" } = line.thing;
    const isPlain = ["link", "button", "option"].includes(role);
    const noun = isPlain ? role : kind === "field" ? "field" : kind === "control" ? "control" : "line";
    if (line.children.length === 0 || noun !== "line") tally.set(noun, (tally.get(noun) ?? 0) + 1);
  }
  const parts = [...tally]
    .sort((a, b) => b[1] - a[1])
    .map(([noun, amount], at) => count(amount, (at ? "" : more) + noun));
  return parts.slice(0, 3).join(", ");
}

export interface Outlined extends Outline {
  realm: Realm;
  scope: ElementId | null;
}

export async function outlineOf(world: World, scope: ElementId | null): Promise<Outlined> {
  await Promise.all([learnFrames(world), learnClosedRoots(world).then(() => learnListeners(world))]);
  return { ...(await world.ask<Outline>("outline", scope)), realm: world.realm, scope };
}

function lineOf(thing: Thing, realm: Realm, parent?: Line, at = 0): Line {
  const line: Line = { thing, realm, label: labelOf(thing), parent, children: [], at };
  if (thing.children) line.children = thing.children.map((child, place) => lineOf(child, realm, line, place));
  return line;
}

async function addFrames(access: PageAccess, top: Line): Promise<void> {
  const frames = allOf([top]).filter(({ thing }) => thing.frameId);
  if (frames.length > 0) await access.framesKnown();
  const add = async (line: Line) => {
    const { frameId = "" } = line.thing;
    const inner = await visitInner(access, frameId, (world) => outlineOf(world, null));
    if (typeof inner === "string") {
      const url = access.page.frames.get(frameId)?.url;
      line.label += ` (${url ? `${originOf(url)}, ` : ""}${inner})`;
      return;
    }
    line.children = (inner.root.children ?? []).map((thing, at) => lineOf(thing, inner.realm, line, at));
    await Promise.all(line.children.map((child) => addFrames(access, child)));
  };
  await Promise.all(frames.map(add));
}

/** The top line is the page's title and address, or the element that was asked for if that has a line. */
export async function linesOf(access: PageAccess, { title, url, root, realm, scope }: Outlined): Promise<Line> {
  const [only, other] = root.children ?? [];
  const isOwnLine = only && !other && only.id === scope;
  const top = lineOf(isOwnLine ? only : root, realm);
  if (!isOwnLine) top.label = disarmed([shortened(title, 120), shortened(url, 240)].filter(Boolean).join(" — "));
  await addFrames(access, top);
  return top;
}

/** It stands for a page, or an element that has no line of its own. */
export const isHeader = ({ parent, thing }: Line) => !parent && !thing.role;
