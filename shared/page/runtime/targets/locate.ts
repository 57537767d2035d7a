// What the engine asks of each document while it resolves a target.
import type { ElementId, Exactness, Matches, Named, Query } from "../../../protocol/page/elements.ts";
import { isClickable } from "../dom/clickable.ts";
import { contentOf, nameOf, placeholderOf, shorten } from "../dom/names.ts";
import { CONTROLS, FIELDS, roleOf } from "../dom/roles.ts";
import { isRow, rowOf } from "../dom/rows.ts";
import { elementsIn, lineage } from "../dom/tree.ts";
import { isSeen } from "../dom/visible.ts";
import { allMatches, bestOf, exactOnly, plain, standingOf } from "./match.ts";
import { elementOf, frameIds, heldElement, idOf, mention, rowsLed } from "./refs.ts";

export function scopeOf(id: ElementId): Element {
  const element = elementOf(id);
  const row = rowsLed.get(element);
  return row && lineage(element).includes(row) ? row : element;
}

export interface MatchOptions {
  /** The elements to look in; `null` for the whole document. */
  scopes: ElementId[] | null;
  limit: number;
  /** Hidden matches are as good as visible ones. */
  withHidden: boolean;
  withFrames: boolean;
  exact: Exactness;
}

export function match(query: Query, { scopes, limit, withHidden, withFrames, exact }: MatchOptions): Matches {
  const roots = scopes?.map(scopeOf);
  const loose = roots ? roots.flatMap((root) => allMatches(query, root)) : allMatches(query);
  const all = exactOnly(loose, query, exact);
  const { rank, elements } = bestOf(withHidden ? all.map(({ element }) => ({ element, rank: 0 })) : all);
  const first = new Set(elements.slice(0, limit));
  const walked = withFrames ? (roots ?? [document.documentElement]).flatMap((root) => elementsIn(root)) : [];
  const found: Matches["found"] = [];
  for (const element of new Set([...walked, ...first])) {
    if (first.has(element)) found.push({ id: idOf(element) });
    const frameId = withFrames && frameIds.get(element);
    if (frameId) found.push({ frameId, standing: standingOf(element) });
  }
  return { rank, count: elements.length, found };
}

/** Where an element is, in a few words that tell it from its twins. */
function placeOf(element: Element): string {
  const name = nameOf(element);
  const marks = rowOf(element)?.marks.filter((mark) => mark !== name) ?? [];
  if (marks.length > 0) return ` in the row ${shorten(marks.join(" | "), 80)}`;
  for (const outer of lineage(element).slice(1)) {
    const role = roleOf(outer);
    if (role === "main") return " in main";
    const heading = outer.querySelector(":scope > :is(h1, h2, h3, h4, h5, h6):first-child");
    const called = (role && !isRow(outer, role) && nameOf(outer, role)) || (heading && contentOf(heading));
    if (called || /^(dialog|navigation|banner|contentinfo)$/.test(role)) {
      return ` in ${[role, shorten(called || "", 60)].filter(Boolean).join(" ")}`;
    }
  }
  return "";
}

function introduce(element: Element): string {
  const text = nameOf(element) ? "" : shorten(contentOf(element), 60);
  return `${mention(element)}${text && ` ${text}`}${placeOf(element)}`;
}

export const introduceAll = (ids: ElementId[]) => ids.map((id) => introduce(heldElement(id)));

const pairsOf = (text: string) =>
  new Set(Array.from({ length: text.length + 1 }, (_, at) => ` ${text} `.slice(at, at + 2)));

/** From 0 to 1, by the pairs of letters that two texts share. */
function likeness(wanted: Set<string>, text: string): number {
  const pairs = pairsOf(plain(text).slice(0, 200));
  return (2 * [...pairs].filter((pair) => wanted.has(pair)).length) / (pairs.size + wanted.size);
}

/** What comes closest to a target that nothing matches, each with a score. */
export function nearest(query: Named, scopes: ElementId[] | null, limit: number): { text: string; score: number }[] {
  const wantedRole = "role" in query ? query.role : undefined;
  const wanted = pairsOf(plain(("role" in query ? query.name : Object.values(query)[0]) ?? ""));
  const scored = (scopes?.map(scopeOf) ?? [document.documentElement])
    .flatMap((root) => elementsIn(root))
    .flatMap((element) => {
      const role = roleOf(element);
      const isKind = wantedRole ? role === wantedRole : "text" in query ? CONTROLS.has(role) : FIELDS.has(role);
      const isText = "text" in query && element.childElementCount === 0;
      if (!(isKind || isText || CONTROLS.has(role) || isClickable(element)) || !isSeen(element)) return [];
      const texts = [nameOf(element, role) || contentOf(element), placeholderOf(element)];
      const score =
        Math.max(...texts.map((text) => (text ? likeness(wanted, text) : 0))) +
        (isKind ? 0.25 : 0) -
        0.2 * standingOf(element);
      return score >= 0.25 ? [{ element, score }] : [];
    });
  scored.sort((a, b) => b.score - a.score);
  return scored.slice(0, limit).map(({ element, score }) => ({ text: introduce(element), score }));
}
