// What one element becomes in a `look`, given the things inside it.
import type { Thing } from "../../../protocol/page/elements.ts";
import { count } from "../../../base/text.ts";
import { labelOf, nameOf, placeholderOf, shorten, tidy } from "../dom/names.ts";
import { FIELDS, isCodeEditor } from "../dom/roles.ts";
import { statesOf, valueOf } from "../dom/states.ts";
import { activeElement, forNow, isTag } from "../dom/tree.ts";
import { heldElement, idOf, rowsLed } from "../targets/refs.ts";
import { isText, joined } from "./flow.ts";
import { headingsOf } from "./table.ts";

const NAME_CHARS = 200;
const VALUE_CHARS = 120;
const HEADINGS_CHARS = 300;

const focusIn = forNow(activeElement);
const textOf = (things: Thing[]) => things.map(({ name, tail = "" }) => name + tail).join(" ");
const some = <Item>(items: Item[]) => (items.length > 0 ? items : undefined);

function shownValue(value: string | undefined, states: string[]): string | undefined {
  if (!value) return undefined;
  if (value.length > VALUE_CHARS) states.push(`${count(value.length, "character")}: read with pageText`);
  return shorten(value, VALUE_CHARS).split("\n").map(tidy).join("⏎");
}

export function control(element: Element, role: string, inside: Thing[] = []): Thing {
  const name = nameOf(element, role);
  const states = statesOf(element);
  const focus = focusIn(undefined);
  const isField = FIELDS.has(role) || isTag(element, "select");
  const thing: Thing = {
    id: idOf(element, role, name),
    role,
    name: shorten(name, NAME_CHARS),
    kind: isField ? "field" : "control",
  };
  if (element === focus || (isCodeEditor(element) && element.contains(focus))) thing.focused = true;
  const texts = inside.filter(isText);
  const holdsMore = texts.length < inside.length;
  thing.value = shownValue(isField && holdsMore ? textOf(texts) : valueOf(element, role), states);

  if (isTag(element, "select")) {
    thing.children = some([...element.options].filter(({ hidden }) => !hidden).map(optionOf));
  } else if (isField) {
    thing.children = some(inside.filter((each) => !isText(each)));
    const hint = thing.value ? "" : placeholderOf(element);
    if (hint && hint !== name) states.push(`placeholder: ${shorten(hint, 80)}`);
  } else if (holdsMore || name.length > NAME_CHARS) {
    // Such as a card that is one link: its first words name it, and the rest is its content.
    const label = labelOf(element);
    const first = !label && inside[0] && isText(inside[0]) ? inside[0] : undefined;
    thing.name = first ? first.name : shorten(name, label ? NAME_CHARS : 40);
    thing.children = some(joined(inside.slice(first ? 1 : 0)));
  } else if (element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby")) {
    const seen = textOf(texts);
    if (/[\p{L}\d]/u.test(seen) && !name.toLowerCase().includes(seen.toLowerCase()))
      thing.tail = ` | ${shorten(seen, NAME_CHARS)}`;
  }
  thing.states = some(states);
  return thing;
}

function optionOf({ label, disabled }: HTMLOptionElement): Thing {
  return { role: "option", name: shorten(tidy(label), NAME_CHARS), states: disabled ? ["disabled"] : undefined };
}

export function group(element: Element, role: string, inside: Thing[], states: string[] = []): Thing {
  const given = shorten(nameOf(element), NAME_CHARS);
  const name = role === "main" && document.title.includes(given) ? "" : given;
  const [only] = inside;
  const isBareList =
    inside.length === 1 &&
    (only?.role === "list" || (role === "search" && only?.role === "form")) &&
    !only.name &&
    !only.states;
  // Its heading or legend would only say its name again.
  const children = isBareList
    ? only.children
    : inside.filter((each, at) => at > 0 || !isText(each) || each.tail || each.name !== name);
  const thing: Thing = {
    id: idOf(element),
    role,
    name,
    kind: "group",
    states: some(states),
    children: some(children ?? []),
  };
  const [text, ...more] = thing.children ?? [];
  if (name || !text || more.length > 0 || !isText(text) || text.tail) return thing;
  return { ...thing, name: text.name, children: undefined };
}

export function table(element: Element, role: string, inside: Thing[], states: string[]): Thing {
  const { columns, rows, allRows } = headingsOf(element);
  const thing = group(element, role, inside, states);
  const size = allRows > rows ? `${rows} of ${count(allRows, "row")}` : count(rows, "row");
  const headings = columns.some(Boolean) ? `: ${shorten(columns.join(" | "), HEADINGS_CHARS)}` : "";
  return { ...thing, name: `${thing.name} ${size}${headings}`.trim() };
}

/** A row or an item of a list. Its first line leads, and the others are indented under it. */
export function row(element: Element, role: string, inside: Thing[], states: string[]): Thing[] {
  const isBlank = (thing: Thing) => isText(thing) && !thing.name && !thing.tail;
  // Empty cells keep the place of texts, so without any they say nothing.
  const hasTexts = inside.some((thing) => isText(thing) && !isBlank(thing));
  const lines = joined(
    hasTexts || inside.some(({ role }) => role === "link") ? inside : inside.filter((thing) => !isBlank(thing)),
  );
  // A box that selects the row says less about it than the link that follows.
  if (lines[0]?.role === "checkbox" && !lines[0].tail && lines[1]?.role === "link")
    lines.unshift(...lines.splice(1, 1));
  const [first, ...rest] = lines;
  if (!first) return [];
  const isPlain = states.length === 0;
  if (isPlain && rest.length === 0) return [{ ...first, leads: true }];
  if (isPlain && first.id !== undefined && first.kind === "control" && !first.children && first.name) {
    rowsLed.set(heldElement(first.id), element);
    return [{ ...first, leads: true, children: rest }];
  }
  const head = isText(first)
    ? { name: first.name, tail: first.tail, children: some(rest) }
    : { name: "", children: [first, ...rest] };
  return [{ id: idOf(element), role, states: some(states), leads: true, ...head }];
}
