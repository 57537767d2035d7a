// Which elements a target means, within one document.
import { placesOf, splits } from "../../../base/words.ts";
import { type Exactness, HIDDEN_RANK, type Named, type Query } from "../../../protocol/page/elements.ts";
import { isClickable } from "../dom/clickable.ts";
import { buttonText, contentOf, labelOf, labelsOf, looseLabelOf, nameOf, placeholderOf, tidy } from "../dom/names.ts";
import { FIELDS, roleOf, TABLES } from "../dom/roles.ts";
import { isRow, textsOf, withoutCounts } from "../dom/rows.ts";
import { childrenOf, elementsIn, forNow, isElement, isTag, lineage, shadowRoots } from "../dom/tree.ts";
import { dimmerOf, drawnChildren, isInline, isRestyled, isSeen, isVisible } from "../dom/visible.ts";

/**
 * How well a text fits, best first. `cell`: it is all of one text in a row, a name less its count, or a choice's title.
 * `stem`: "Label" in "Labels". `other` is no match, since it means something else: "Lock" in "Unlock", "Bug 1" in "Bug 12".
 */
const FIT = { whole: 0, cell: 1, part: 2, stem: 3, other: 4 };
/** Roles that a person would also call by another's name. */
const KIN = new Map(
  Object.entries({
    textbox: ["searchbox", "spinbutton", "combobox"],
    cell: ["gridcell", "rowheader"],
    dialog: ["alertdialog"],
    menuitem: ["menuitemcheckbox", "menuitemradio"],
  }),
);

/** A tag or a line of text inside a table's row is no row of its own. */
const isInCell = (element: Element) =>
  textsOf(element).length < 2 && !element.querySelector("button, input") && element.closest("tr, [role=row]") !== null;

/** What `look` shows in a role that it does not declare. */
const LOOKS_LIKE = new Map<string, (element: Element, role: string) => boolean>(
  Object.entries({
    clickable: isClickable,
    dialog: (element: Element) => element === dimmerOf(document),
    row: (element: Element, role: string) => isRow(element, role) && !isInCell(element),
    table: (_: Element, role: string) => TABLES.has(role),
  }),
);

export interface Match {
  element: Element;
  rank: number;
}

export const plain = (text: string) => tidy(text).toLowerCase().normalize();

function fitOf(text: string, wanted: string): number | undefined {
  const given = plain(text);
  const at = given.indexOf(wanted);
  if (at < 0) return given.replaceAll(" ", "") === wanted.replaceAll(" ", "") ? FIT.whole : undefined;
  if (given.length === wanted.length) return FIT.whole;
  if (wanted === "") return undefined;
  let best = FIT.other;
  for (let from = at; from >= 0 && best > FIT.part; from = given.indexOf(wanted, from + 1)) {
    if (splits(given, from)) continue;
    if (!splits(given, from + wanted.length)) best = FIT.part;
    else if (/\p{L}$/u.test(wanted)) best = FIT.stem;
  }
  return best;
}

/** It can be acted on: by itself, or through the label that is drawn in its place. */
export function isShown(element: Element): boolean {
  return isVisible(element) || (isRestyled(element) && !isTag(element, "select") && labelsOf(element).some(isVisible));
}

const modalOf = forNow(
  (root: Document) => [...root.querySelectorAll(":modal, [aria-modal=true]")].findLast(isSeen) ?? dimmerOf(root),
);

/** A twin that is transparent, off the page or behind a modal dialog is not the one that a person means. */
function isAtHand(element: Element): boolean {
  const line = lineage(element);
  const modal = modalOf(document);
  if ((modal && !line.includes(modal)) || line.some((each) => each.hasAttribute("inert"))) return false;
  return isSeen(element) || labelsOf(element).some(isSeen);
}

export const standingOf = (element: Element) => (isShown(element) ? (isAtHand(element) ? 0 : 1) : HIDDEN_RANK);

function ranked(element: Element, fit: number | undefined, byKin = false): Match[] {
  if (fit === undefined || fit === FIT.other) return [];
  return [{ element, rank: fit * 4 + (byKin ? 2 : 0) + standingOf(element) }];
}

export function exactOnly(matches: Match[], query: Query, exact: Exactness): Match[] {
  const wanted = plain(("role" in query ? query.name : Object.values(query)[0]) ?? "");
  const hasWords = (element: Element) =>
    [nameOf, contentOf, labelOf, placeholderOf].some((read) => placesOf(wanted, plain(read(element))).length > 0);
  const isWhole = (rank: number) => rank % HIDDEN_RANK < FIT.part * 4;
  return exact
    ? matches.filter(({ element, rank }) => isWhole(rank) || (exact === "words" && hasWords(element)))
    : matches;
}

/** A control's name without the count that it shows, as in "Cart (2)" or "Issues <span>27</span>". */
export function withoutBadge(element: Element, name: string): string {
  const [, before, rest = name, after] =
    /^(?:(\d{1,3}) )?(.*?\p{L}.*?)(?: ?(\d{1,3}))?$/u.exec(withoutCounts(name)) ?? [];
  const isBadge = (count: string | undefined) =>
    count === undefined || [...element.querySelectorAll("*")].some((inner) => inner.textContent.trim() === count);
  return isBadge(before) && isBadge(after) ? rest : withoutCounts(name);
}

/** The first line of a choice that describes itself below. A button has none: "Delete" is not "Delete / all files". */
export function titleOf(element: Element, role: string, name: string): string {
  if (!/^(link|menuitem\w*)$/.test(role) || !(element instanceof HTMLElement)) return name;
  const title = tidy(element.innerText.trim().split("\n")[0] ?? "");
  return /\p{L}/u.test(title) && name.startsWith(`${title} `) ? title : name;
}

function byRole(element: Element, wantedRole: string, name: string | undefined): Match[] {
  const role = roleOf(element);
  const is = role === wantedRole || (LOOKS_LIKE.get(wantedRole)?.(element, role) ?? false);
  const isKin = KIN.get(wantedRole)?.includes(role);
  if (!is && !isKin) return [];
  if (name === undefined) return ranked(element, FIT.whole, !is);
  const isItem = isRow(element, role);
  // What has no name of its own, such as a list's item or a dialog, goes by what it says.
  const bySaying = () =>
    isItem || element.role === "combobox" || !(FIELDS.has(role) || labelOf(element))
      ? fitOf(contentOf(element), name)
      : undefined;
  const own = nameOf(element, wantedRole === "clickable" ? wantedRole : role);
  // As `look` names a menu that shows only an icon.
  const byIcon = () =>
    own || isItem || contentOf(element) || !isClickable(element)
      ? undefined
      : fitOf(nameOf(element, "clickable"), name);
  const fit = fitOf(own, name) ?? bySaying() ?? byIcon();
  const cells = () => (isItem ? textsOf(element) : [withoutBadge(element, own), titleOf(element, role, own)]);
  const isCell = fit && cells().some((text) => plain(text) === name);
  return ranked(element, isCell ? FIT.cell : fit, !is);
}

function byLabel(element: Element, label: string): Match[] {
  const role = roleOf(element);
  const isField = FIELDS.has(role) || isTag(element, "input", "select");
  const loose = isField ? looseLabelOf(element) : undefined;
  const text = labelOf(element) || (loose ? contentOf(loose) : "");
  // A form's marks of a required field are no part of its label.
  const fit = fitOf(text.replace(/[ :*]+$/, ""), label) ?? fitOf(text, label);
  return text ? ranked(element, fit, !isField) : [];
}

/** Adds the innermost elements that hold the text. Gives the element's text, or `null` if it holds a match. */
function byText(element: Element, wanted: string, withHidden: boolean, found: Match[]): string | null {
  const style = getComputedStyle(element);
  if (isTag(element, "head", "script", "style", "noscript", "textarea")) return "";
  if (!withHidden && style.display === "none") return "";
  let text = buttonText(element) ?? "";
  let holdsMatch = false;
  for (const child of withHidden ? childrenOf(element) : drawnChildren(element, style)) {
    const inner = isElement(child) ? byText(child, wanted, withHidden, found) : "";
    holdsMatch ||= inner === null;
    const isShownText = child.nodeType === Node.TEXT_NODE && (withHidden || style.visibility === "visible");
    text += isShownText ? child.nodeValue : (inner ?? " \ufffc ");
  }
  // A slot has no box to act on.
  const matches = element.localName === "slot" ? [] : ranked(element, fitOf(text, wanted));
  found.push(...matches);
  if (holdsMatch || matches.length > 0) return null;
  return isInline(style.display) && element.localName !== "br" ? text : ` ${text} `;
}

function byName(query: Named, scope: Element): Match[] {
  if ("text" in query) {
    const found: Match[] = [];
    byText(scope, plain(query.text), false, found);
    if (found.length === 0) byText(scope, plain(query.text), true, found);
    return found;
  }
  // A fold of links is within itself.
  const elements = elementsIn(scope).slice(roleOf(scope) === "link" ? 0 : 1);
  if ("role" in query) {
    const name = query.name === undefined ? undefined : plain(query.name);
    return elements.flatMap((element) => byRole(element, query.role, name));
  }
  const wanted = plain("label" in query ? query.label : query.placeholder);
  if ("label" in query) return elements.flatMap((element) => byLabel(element, wanted));
  return elements.flatMap((element) => ranked(element, fitOf(placeholderOf(element), wanted)));
}

/** The light DOM's matches or, if it has none, those of the shadow roots. */
function bySelector(css: string, scope: Element | Document): Match[] {
  let all: Element[];
  try {
    all = [...scope.querySelectorAll(css)];
  } catch {
    // Chrome's message quotes the selector, which may hold a tool's input.
    throw new Error(
      'The selector is not valid CSS. To go by what the page shows, pass a ref from look(), or {text: "Save"}.',
    );
  }
  if (all.length === 0) all = shadowRoots(scope).flatMap((root) => [...root.querySelectorAll(css)]);
  return all.map((element) => ({ element, rank: isVisible(element) ? 0 : HIDDEN_RANK }));
}

/** Every match, good or bad, in the order of the page. */
export function allMatches(query: Query, scope?: Element): Match[] {
  if ("css" in query) {
    const matches = bySelector(query.css, scope ?? document);
    // Only if nothing else is to be seen does an input count that is hidden behind its label.
    return matches.map((match) => (match.rank > 0 && isShown(match.element) ? { ...match, rank: 1 } : match));
  }
  const root = scope ?? document.documentElement;
  return root ? byName(query, root) : [];
}

export function bestOf(matches: Match[]): { rank: number; elements: Element[] } {
  const rank = matches.reduce((best, match) => Math.min(best, match.rank), Number.MAX_SAFE_INTEGER);
  const elements = new Set(matches.filter((match) => match.rank === rank).map(({ element }) => element));
  // A row round a row that matches as well only repeats its text.
  const byPart = rank % HIDDEN_RANK >= FIT.cell * 4;
  for (const element of byPart ? [...elements] : []) {
    for (const outer of lineage(element).slice(1)) elements.delete(outer);
  }
  return { rank, elements: [...elements] };
}
