// Targets for an element that will still mean it in another visit to the page.
import { placesOf } from "../../../base/words.ts";
import type { DurableTarget, ElementNames, Exactness, Query } from "../../../protocol/page/elements.ts";
import { isClickable } from "../dom/clickable.ts";
import { contentOf, labelOf, nameOf, placeholderOf, shorten } from "../dom/names.ts";
import { CONTROLS, FIELDS, roleOf } from "../dom/roles.ts";
import { isRow, type Row, rowOf, textsOf } from "../dom/rows.ts";
import { isTag, lineage } from "../dom/tree.ts";
import { allMatches, bestOf, exactOnly, titleOf, withoutBadge } from "./match.ts";

type Way = Query & { exact?: Exactness };

const LONGEST_NAME = 120;
const ROWS_COMPARED = 200;
/** Such an id or name may have been made up for this visit. */
const isGenerated = (value: string) => /^[:_«]/.test(value) || (/\d/.test(value) && !/^[a-z]{6,}\d$/i.test(value));

/** As a replay looks for it. */
function matchesOf({ exact = true, ...query }: Way, scope?: Element): Element[] {
  return bestOf(exactOnly(allMatches(query, scope), query, exact)).elements;
}

function isOnly(element: Element, way: Way, scope?: Element): boolean {
  const found = matchesOf(way, scope);
  return found.length === 1 && found[0] === element;
}

const written = (way: Way): DurableTarget => ("css" in way ? way.css : way);

function byRole(role: string, name: string): Way {
  if (name.length <= LONGEST_NAME) return { role, name };
  return { role, name: name.slice(0, LONGEST_NAME).replace(/ \S*$/, "").toWellFormed(), exact: "words" };
}

/** The ways in which a person would name it, best first. */
function namesFor(element: Element): Way[] {
  const role = roleOf(element);
  const isControl = CONTROLS.has(role);
  if (!isControl && isRow(element, role)) {
    const row = rowOf(element);
    return row?.element === element ? row.marks.map((name) => byRole(role || "row", name)) : [];
  }
  const [name, label, placeholder] = [nameOf(element, role), labelOf(element), placeholderOf(element)];
  const text = FIELDS.has(role) || (role && !isControl) ? "" : contentOf(element);
  const fits = (words: string) => words !== "" && words.length <= LONGEST_NAME;
  const uncounted = isControl ? withoutBadge(element, name) : name;
  const title = titleOf(element, role, name);
  const ways = [
    title !== name && byRole(role, title),
    role && uncounted !== name && byRole(role, uncounted),
    role && name && byRole(role, name),
    fits(label) && { label },
    fits(placeholder) && { placeholder },
    fits(text) && { text },
    // A menu that is drawn as a combobox often has no name but what it says.
    element.role === "combobox" && !name && fits(contentOf(element)) && { role, name: contentOf(element) },
    !role && isClickable(element) && byRole("clickable", nameOf(element, "clickable")),
    // An empty name keeps a control that has one from standing in for it.
    role && !name && (isControl && !FIELDS.has(role) ? { role, name } : { role }),
  ];
  return ways.filter((way) => typeof way === "object");
}

function selectorsFor(element: Element): Way[] {
  return ["data-testid", "name", "id"].flatMap((attribute) => {
    const value = element.getAttribute(attribute);
    if (!value || isGenerated(value)) return [];
    return {
      css: attribute === "id" ? `#${CSS.escape(value)}` : `${element.localName}[${attribute}=${JSON.stringify(value)}]`,
    };
  });
}

function pathOf(element: Element, scope?: Element): string {
  if (element === scope) return ":scope";
  const anchor = selectorsFor(element).find((way) => isOnly(element, way, scope));
  if (anchor && "css" in anchor) return anchor.css;
  const { localName, parentElement, parentNode } = element;
  const place = [...(parentNode?.children ?? [])].filter((each) => each.localName === localName).indexOf(element) + 1;
  const step = `${CSS.escape(localName)}:nth-of-type(${place})`;
  return parentElement ? `${pathOf(parentElement, scope)} > ${step}` : step;
}

/** The first of `ways` that is the element's alone within something round it that `waysTo` can name. */
function withinOuter(element: Element, ways: Way[], outers: Element[], waysTo: (outer: Element) => Way[]) {
  for (const outer of outers) {
    const outerWays = waysTo(outer);
    const way = outerWays.length > 0 && ways.find((each) => isOnly(element, each, outer));
    const within = way && outerWays.find((each) => isOnly(outer, each));
    if (way && within) return { ...way, within: written(within) };
  }
  return undefined;
}

/** A row's own button belongs to that row, even while it is the only one. */
function ownRow(element: Element, role: string): Row | undefined {
  const row = rowOf(element);
  const isData = row && row.element !== element && /^(row|listitem)$/.test(roleOf(row.element));
  const isAnother = (mark: string) => !nameOf(element, role).includes(mark);
  const hasSeveral = (row?.element.querySelector("ul, ol, form") ?? null) !== null;
  return isData && !hasSeveral && /^(button|checkbox)$/.test(role) && row.marks.every(isAnother) ? row : undefined;
}

/**
 * The first of these that means this element alone in its document: its name; its name within a row, a region or
 * something with a lasting id; a lasting id; its place among its twins; its path. `null` if none does.
 */
export function durableTarget(element: Element): DurableTarget | null {
  const names = namesFor(element);
  const outers = lineage(element).slice(1);
  const row = ownRow(element, roleOf(element));
  const named =
    (row && withinOuter(element, names, [row.element], namesFor)) ??
    names.find((name) => isOnly(element, name)) ??
    withinOuter(element, names, outers, (outer) => (roleOf(outer) || isRow(outer) ? namesFor(outer) : [])) ??
    withinOuter(element, names, outers, selectorsFor) ??
    // By its words too, or another purpose could take over the id.
    withinOuter(
      element,
      names.filter((way) => "text" in way),
      [element],
      selectorsFor,
    );
  if (named) return named;
  const selector = selectorsFor(element).find((each) => isOnly(element, each));
  if (selector) return written(selector);
  for (const name of names) {
    const nth = matchesOf(name).indexOf(element);
    if (nth >= 0) return { ...name, nth };
  }
  const css = pathOf(element);
  return isOnly(element, { css }) ? css : null;
}

/** Ways that hold whatever the element says. */
function wordless(element: Element, scope?: Element): Way | undefined {
  const [role, label] = [roleOf(element), labelOf(element)];
  const classes = [...element.classList].filter((name) => !isGenerated(name));
  const ways = [
    role && { role },
    role && label && byRole(role, label),
    ...selectorsFor(element),
    { css: CSS.escape(element.localName) },
    ...classes.map((name) => ({ css: `.${CSS.escape(name)}` })),
  ];
  return ways.filter((way) => typeof way === "object").find((way) => isOnly(element, way, scope));
}

/** The element within its row, by words that the other rows have too if there are any. */
function innerWay(element: Element, row: Element, ownTexts: string[]): Way {
  const role = roleOf(element);
  const holdsOwn = (words: string) => ownTexts.some((text) => placesOf(text, words).length > 0);
  // "Delete Ann Lee" is "Delete" and something more in every row.
  const [lead = ""] = ownTexts.reduce((rest, text) => rest.replace(text, "\n"), nameOf(element, role)).split("\n");
  const byLead = role && /\p{L}/u.test(lead) ? [{ role, name: lead.trim(), exact: "words" as const }] : [];
  const names = CONTROLS.has(role) || isClickable(element) ? [...namesFor(element), ...byLead] : [];
  const alone = names.filter((name) => isOnly(element, name, row));
  return (
    alone.find((way) => !holdsOwn(Object.values({ ...way, role: "", exact: "" }).join(" "))) ??
    wordless(element, row) ??
    alone[0] ?? { css: pathOf(element, row) }
  );
}

function inRow(element: Element): ElementNames["row"] {
  const row = rowOf(element)?.element;
  if (!row) return undefined;
  const others = [...(row.parentElement?.children ?? [])].filter((each) => each !== row).slice(0, ROWS_COMPARED);
  const texts = textsOf(row).filter(
    (text) => text.length <= 300 && !others.some((other) => textsOf(other).includes(text)),
  );
  // With no other row to go by, only its first text is sure to be its own.
  const inner = element === row ? null : written(innerWay(element, row, others.length > 0 ? texts : texts.slice(0, 1)));
  return { role: roleOf(row) || "row", texts, inner };
}

function steadyTarget(element: Element, row: ElementNames["row"]): DurableTarget {
  const [name] = rowOf(element)?.marks ?? [];
  const own = wordless(element);
  if (own || !row || !name) return own ? written(own) : pathOf(element);
  const within = { role: row.role, name };
  return row.inner === null ? within : { ...(typeof row.inner === "string" ? { css: row.inner } : row.inner), within };
}

export function namesOf(element: Element): ElementNames {
  const role = roleOf(element);
  const row = inRow(element);
  const steady = CONTROLS.has(role) ? undefined : steadyTarget(element, row);
  const name = nameOf(element, role) || (role ? "" : contentOf(element));
  return {
    role,
    name: shorten(name, LONGEST_NAME),
    origin,
    oneLine: isTag(element, "input"),
    durable: durableTarget(element),
    steady,
    row,
  };
}

/** The page that a link leads to. One that stays on this page is a button in disguise, and gives `null`. */
export function linkOf(element: Element): string | null {
  if (!isTag(element, "a") || !/^https?:/.test(element.href) || element.hasAttribute("onclick")) return null;
  return element.href.split("#")[0] === location.href.split("#")[0] ? null : element.href;
}
