// Choosing in a combobox or listbox that the page draws itself.
import { CodedError } from "../../../base/errors.ts";
import { contentOf, nameOf, referredBy } from "../dom/names.ts";
import { roleOf } from "../dom/roles.ts";
import { isDisabled } from "../dom/states.ts";
import { activeElement, elementsIn, isTag, lineage, parentOf, shadowRoots } from "../dom/tree.ts";
import { isScrollable, isSeen } from "../dom/visible.ts";
import { NotYet } from "../outcome.ts";
import { plain } from "../targets/match.ts";
import { handOver, mention } from "../targets/refs.ts";
import { takesText } from "./text/field.ts";
import { listed } from "./select.ts";
import { nextFrame, pause, soon } from "./time.ts";

const OPTION = "[role=option], [role^=menuitem], [role=treeitem]";
/** What a list holds whose page gave its options no role. */
const ITEM = "a[href], button, li, label, [data-value]";
const FIELD = "input:not([type=hidden]), select, textarea, [role=combobox]";
const SCROLLED_PAGES = 200;
const CLOSING_MS = 400;

/** Those that were in sight before the control was opened are another list's. */
let foreign = new Set<Element>();
let shownBefore = "";
/** The label of the option that each choice led to. */
const labels = new Map<string, string>();

function optionsInSight(): Element[] {
  return [document, ...shadowRoots()].flatMap((root) => [...root.querySelectorAll(OPTION)]).filter(isSeen);
}

function optionsOf(control: Element): Element[] {
  const parts = [control, ...control.querySelectorAll("[aria-controls], [aria-owns]")];
  const lists = [
    control,
    ...parts.flatMap((part) => ["aria-controls", "aria-owns"].flatMap((by) => referredBy(part, by))),
  ];
  const isNew = (option: Element) => !foreign.has(option);
  const inLists = [...new Set(lists.flatMap((list) => elementsIn(list)))];
  const isItem = (each: Element) =>
    each.matches(ITEM) && !each.querySelector(ITEM) && each.parentElement?.closest("[role=listbox], [role=menu]");
  const declared = inLists.filter((each) => each.matches(OPTION));
  const own = (declared.length > 0 ? declared : inLists.filter(isItem)).filter(isSeen);
  if (roleOf(control) === "listbox") return own;
  // A closed control may draw its choice as an option.
  const offered = control.ariaExpanded === null ? own : own.filter(isNew);
  return offered.length > 0 ? offered : optionsInSight().filter(isNew);
}

const declaredValue = (option: Element) => option.getAttribute("data-value") ?? option.getAttribute("value");
const valueOf = (option: Element) => declaredValue(option) ?? nameOf(option);
const isTicked = (option: Element) => option.matches("[aria-checked=true], .checked, :has(input:checked)");
const isChosen = (option: Element) => option.ariaSelected === "true" || isTicked(option);
const takesSeveral = (option: Element) => option.closest("[aria-multiselectable=true]") !== null;

/** By its value, its name, or one whole text in it, such as a title above a description. Never by a part of a word. */
function matching(options: Element[], choice: string): Element[] {
  const wanted = plain(choice);
  const says = (part: Element) =>
    [part, ...part.childNodes].some(({ textContent }) => plain(textContent ?? "") === wanted);
  const tests = [
    (option: Element) => declaredValue(option) === choice,
    (option: Element) => nameOf(option) === choice,
    (option: Element) => plain(nameOf(option)) === wanted,
    (option: Element) => wanted !== "" && elementsIn(option).some(says),
  ];
  return tests.map((test) => options.filter(test)).find(({ length }) => length > 0) ?? [];
}

/** The widest box round the control that holds no other field: where a widget shows its choice. */
function widgetOf(control: Element): Element {
  let widget = control;
  for (const outer of lineage(control).slice(1, 4)) {
    const others = [...outer.querySelectorAll(FIELD)].filter((field) => !control.contains(field) && isSeen(field));
    if (others.length > 0 || isTag(outer, "body", "form")) break;
    widget = outer;
  }
  return widget;
}

/** What the widget shows, apart from its list. */
function shownBy(control: Element): string {
  const isListed = (part: Element) =>
    part.closest(control.ariaExpanded === "false" ? "[aria-live]" : `${OPTION}, [role=listbox], [aria-live]`);
  const parts = elementsIn(widgetOf(control)).filter((each) => !isListed(each) && isSeen(each));
  const ownText = (part: Element) => [...part.childNodes].map((node) => node.nodeValue ?? "").join("");
  return plain(parts.map((part) => (isTag(part, "input") ? part.value : ownText(part))).join(" "));
}

const showsChoice = (control: Element, choice: string) =>
  [choice, labels.get(choice) ?? choice].some((text) => shownBy(control).includes(plain(text)));

/** What to click to open it, or `null` if it is open. A library's own input may be a dot beside what is drawn. */
export function openerOf(control: Element) {
  const isOpen = control.ariaExpanded === "true";
  foreign = new Set(isOpen ? [] : optionsInSight());
  shownBefore = shownBy(control);
  if (isOpen || optionsOf(control).length > 0) return null;
  const isWide = (each: Element) => isSeen(each) && each.getBoundingClientRect().width > 20;
  return handOver(lineage(control).find(isWide) ?? control);
}

/** A long list may draw only the options in view. */
async function scrollThrough(control: Element, choice: string): Promise<void> {
  const [first] = optionsOf(control);
  const list = first && lineage(parentOf(first)).find((each) => isScrollable(each, getComputedStyle(each)));
  const drawn = optionsOf(control).reduce((sum, option) => sum + option.getBoundingClientRect().height, 0);
  if (!list || isTag(list, "body") || drawn > list.scrollHeight * 0.7) return;
  for (let page = 0; page < SCROLLED_PAGES && page * list.clientHeight < list.scrollHeight; page++) {
    list.scrollTo({ top: page * list.clientHeight, behavior: "instant" });
    await nextFrame();
    await pause();
    if (matching(optionsOf(control), choice).length > 0) return;
  }
}

/** How to make the control show more: by typing into it, or by a key if a click has opened nothing. */
export function nudgeFor(control: HTMLElement): "type" | "press" | null {
  const isEmpty = optionsOf(control).length === 0;
  if (isEmpty && !widgetOf(control).contains(activeElement())) control.focus();
  const holder = activeElement();
  if (!isTag(holder, "input") || !takesText(holder) || holder.inputMode === "none") return isEmpty ? "press" : null;
  // A search field in the list is the control's too, but not one that merely had the focus.
  const [option] = optionsOf(control);
  const near = [widgetOf(control), ...lineage(option ?? null).slice(0, 5)].filter(
    (each) => !isTag(each, "html", "body", "form"),
  );
  if (!near.some((each) => each.contains(holder))) return null;
  holder.select();
  return "type";
}

export async function findOption(control: Element, choice: string, ms: number) {
  const isThere = () => matching(optionsOf(control), choice).length > 0;
  if (!(await soon(ms, isThere))) await scrollThrough(control, choice);
  const all = optionsOf(control);
  const [option, ...twins] = matching(all, choice);
  if (!option)
    throw new NotYet(all.length > 0 ? `has only ${listed(all.map((each) => nameOf(each)))}` : "shows no options");
  if (twins.length > 0) {
    const names = [option, ...twins].slice(0, 5).map(mention).join("; ");
    throw new CodedError("ambiguous_target", `Several options match: ${names}. Click one by its ref.`);
  }
  if (isDisabled(option)) throw new NotYet("has it disabled");
  // In a list of one choice, `aria-selected` often marks only the option under the pointer or the arrow keys.
  const isDone = isTicked(option) || (isChosen(option) && takesSeveral(option));
  labels.set(choice, nameOf(option));
  return { option: handOver(option), value: valueOf(option), isDone, before: looksOf(option) };
}

/** A tick may be all that shows a choice, in a list that stays open. */
const looksOf = (option: Element) => [elementsIn(option).filter(isSeen).length, contentOf(option)].join();

/** After the click on the option. */
export async function confirmOption(control: Element, choice: string, before: string, ms: number) {
  const isTaken = () => {
    if (!control.isConnected) return true;
    const [option] = control.ariaExpanded === "false" ? [] : matching(optionsOf(control), choice);
    if (option) return isChosen(option) || looksOf(option) !== before;
    const shown = shownBy(control);
    return shown !== shownBefore ? shown !== "" : showsChoice(control, choice);
  };
  await pause();
  if (await soon(ms, isTaken)) return;
  const what = `The option was clicked, but ${mention(control)} does not show it as chosen`;
  throw new CodedError("input_mismatch", `${what}. See with look() whether the page refused it.`);
}

/** In a list of several choices, those that are chosen and not wanted. */
export function unwantedOptions(control: Element, choices: string[]) {
  const all = optionsOf(control);
  const wanted = choices.flatMap((choice) => matching(all, choice));
  return all.filter((option) => takesSeveral(option) && isChosen(option) && !wanted.includes(option)).map(handOver);
}

/** A list of one choice lets go of each as it takes the next. */
export function confirmAll(control: Element, choices: string[]): void {
  const all = optionsOf(control);
  const isLost = (choice: string) => {
    if (all.length === 0) return control.isConnected && !showsChoice(control, choice);
    return all.some(isChosen) && matching(all, choice).some((option) => option.ariaSelected === "false");
  };
  if (!choices.some(isLost)) return;
  throw new CodedError("input_mismatch", `${mention(control)} did not keep all the choices. It may take only one.`);
}

/** Whether it is a popup that is open, and not just fading out. */
export async function staysOpen(control: HTMLElement): Promise<boolean> {
  const isClosed = () => control.ariaExpanded === "false" || optionsOf(control).length === 0;
  if (roleOf(control) === "listbox" || (await soon(CLOSING_MS, isClosed))) return false;
  // The key that closes it must reach it.
  (control.querySelector("input") ?? control).focus();
  return true;
}
