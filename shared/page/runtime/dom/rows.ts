// The rows of tables and lists, also of those that are made of plain <div>s.
import { tidy } from "./names.ts";
import { roleOf } from "./roles.ts";
import { childrenOf, forNow, isElement, isTag, parentOf } from "./tree.ts";

const ROW_ROLES = new Set(["row", "listitem", "option", "treeitem", "article"]);
const LARGEST_PLAIN_ROW = 150;
/** In a shorter one, the longest text is as likely a passing message. */
const LONG_LIST = 5;
/** A row is known by its beginning. */
const ELEMENTS_READ = 60;
/** What changes while a row goes on standing for the same thing. */
const PASSING = /\bago$|^just now$|^\d+:\d\d(:\d\d)?( [ap]m)?$|^\d+(\.\d+)? ?%$/i;

function areAlike(one: Element, other: Element | null | undefined): boolean {
  return (
    one.localName === other?.localName &&
    one.classList[0] === other.classList[0] &&
    one.firstElementChild?.localName === other.firstElementChild?.localName &&
    (one.classList.length > 0 || one.childElementCount === other.childElementCount)
  );
}

/** One of three that are alike or two that are the same, and too small to be a part of the page's layout. */
function isRepeated(element: Element): boolean {
  const { localName, previousElementSibling: before, nextElementSibling: after } = element;
  if (localName !== "div" && localName !== "section" && !localName.includes("-")) return false;
  const near = [before, after].filter((other) => areAlike(element, other));
  if (near.length === 0 || element.getElementsByTagName("*")[LARGEST_PLAIN_ROW]) return false;
  const [other] = near;
  const third = other === before ? before?.previousElementSibling : after?.nextElementSibling;
  const isTwin = element.className !== "" && element.className === other?.className;
  return (near.length === 2 || isTwin || areAlike(element, third)) && !isPlainCell(element, other as Element);
}

/** It says one thing, beside its like, in a row. */
function isPlainCell(element: Element, neighbour: Element): boolean {
  const parent = element.parentElement;
  if (!parent || !isRow(parent) || textsOf(element).length > 1) return false;
  const [own, other] = [element.getBoundingClientRect(), neighbour.getBoundingClientRect()];
  return own.right <= other.left + 1 || other.right <= own.left + 1;
}

const isPlainRow = forNow(isRepeated);

export const isRow = (element: Element, role = roleOf(element)): boolean =>
  ROW_ROLES.has(role) || (!role && isPlainRow(element));

/** A count in brackets, as in "Cart (2)", is no part of what a thing is. */
export const withoutCounts = (text: string) => text.replace(/ ?[([]\d+[)\]]/g, "");

/** The texts in a row, apart from those of buttons and fields, which change with their state. */
export const textsOf = forNow((row: Element): string[] => {
  const texts: string[] = [];
  let left = ELEMENTS_READ;
  const read = (element: Element) => {
    if (left-- <= 0 || isTag(element, "button", "select", "textarea", "script", "style", "time", "output")) return;
    if (element.role === "button" || element.hasAttribute("contenteditable")) return;
    const children = childrenOf(element);
    const own = children.map((child) => (child.nodeType === Node.TEXT_NODE ? child.nodeValue : "")).join("");
    const text = own.trim() && withoutCounts(tidy(own));
    if (text && !PASSING.test(text)) texts.push(text);
    for (const child of children) if (isElement(child)) read(child);
  };
  read(row);
  return texts;
});

/** The few texts that tell a row from its neighbours: the first, the first in words, and the longest. */
function marksOf(row: Element): string[] {
  const neighbours = [row.previousElementSibling, row.nextElementSibling].flatMap((each) =>
    each ? [textsOf(each)] : [],
  );
  const isShared = (text: string) => neighbours.length > 0 && neighbours.every((texts) => texts.includes(text));
  const own = textsOf(row).filter((text) => !isShared(text));
  const worded = own.filter((text) => /\p{L}/u.test(text));
  // A small number beside words is a position or a quantity.
  const first = own.find((text) => worded.length === 0 || !/^\d\d?\.?$/.test(text));
  const longest = worded.reduce<string | undefined>(
    (best, text) => (best && best.length >= text.length ? best : text),
    undefined,
  );
  const inList = row.parentElement?.children[LONG_LIST - 1];
  return [...new Set([first, worded[0], inList && longest])].filter((mark) => mark !== undefined);
}

export interface Row {
  element: Element;
  marks: string[];
}

/** The innermost row round an element that can be told from the others; failing that, the innermost. */
export const rowOf: (element: Element | null) => Row | undefined = forNow((element) => {
  if (!element) return undefined;
  const row = isRow(element) ? { element, marks: marksOf(element) } : undefined;
  if (row?.marks.length) return row;
  const outer = rowOf(parentOf(element));
  return outer?.marks.length ? outer : (row ?? outer);
});
