// The elements that the engine knows by number. A number names an element only while that stands for the same thing.
import { CodedError } from "../../../base/errors.ts";
import { type ElementId, type HandedOver, MENTION_MARK } from "../../../protocol/page/elements.ts";
import { labelsOf, nameOf, shorten, tidy } from "../dom/names.ts";
import { CONTROLS, roleOf } from "../dom/roles.ts";
import { rowOf, textsOf, withoutCounts } from "../dom/rows.ts";
import { forNow, isElement, lineage, parentOf } from "../dom/tree.ts";

interface Subject {
  address: string;
  heading: string;
}

interface Entry {
  id: ElementId;
  element: WeakRef<Element>;
  /** The role that its name was taken for, if it is a control. */
  role: string | undefined;
  name: string;
  marks: string[];
  row: WeakRef<Element> | undefined;
  /** What the page was about, if the element belongs to that and to no row. */
  subject: Subject | undefined;
  /** It has been acted on since it was last named, so a new name is its own doing, as from "Play" to "Pause". */
  used: boolean;
  /** The first id that this element had. */
  firstId: ElementId;
}

const byId = new Map<ElementId, Entry>();
const byElement = new WeakMap<Element, Entry>();
const collected = new FinalizationRegistry<ElementId>((id) => byId.delete(id));
/** The frame that each `<iframe>` holds, which only the debugger knows. */
export const frameIds = new WeakMap<Element, string>();
/** The row whose other things `look` has shown under this control. */
export const rowsLed = new WeakMap<Element, Element>();
let lastId = 0;

export const newestId = () => lastId;

const stale = (why: string) => new CodedError("stale_target", why);
const withoutDigits = (text: string) => text.replace(/\d+/g, "");

const SURROUNDINGS = "nav, header, aside, footer, [role=navigation], [role=banner], [role=tablist]";

/** An application that moves on from one invoice to the next often keeps the same Delete button. */
const subjectOf = forNow((root: Document): Subject => {
  const heading = root.querySelector(":is(main, [role=main]) :is(h1, h2)") ?? root.querySelector("h1");
  return { address: location.href, heading: tidy(heading?.textContent ?? "") };
});

function hasMovedOn({ subject }: Entry): boolean {
  return subject !== undefined && subject.address !== location.href && subject.heading !== subjectOf(document).heading;
}

/** In what way the element is no longer what it was. */
function changeOf(entry: Entry, element: Element, name?: string): string | undefined {
  const row = entry.row?.deref();
  // Acting on a row may well change its status.
  const marks = entry.used ? entry.marks.slice(0, 1) : entry.marks;
  if (row && !marks.every((mark) => textsOf(row).includes(mark))) return "its row now shows something else";
  if (hasMovedOn(entry)) return "the page now shows something else";
  if (!entry.role) return undefined;
  const now = withoutCounts(name ?? nameOf(element, entry.role));
  if (now === entry.name) return undefined;
  // In a row with no other text, a name such as "Delete item 3" is all that says which row it is.
  const renumbered = row && entry.marks.length === 0 && withoutDigits(now) === withoutDigits(entry.name);
  return entry.used && !renumbered ? undefined : "it now has another name";
}

export function idOf(element: Element, role = roleOf(element), name?: string): ElementId {
  const known = byElement.get(element);
  const isControl = CONTROLS.has(role);
  const named = isControl ? (name ?? nameOf(element, role)) : undefined;
  if (known && !changeOf(known, element, known.role === role ? named : undefined)) {
    const renamed = named !== undefined && withoutCounts(named) !== known.name;
    if (renamed) Object.assign(known, { role, name: withoutCounts(named) });
    known.subject &&= subjectOf(document);
    return known.id;
  }
  const row = rowOf(element);
  const id = ++lastId;
  const entry: Entry = {
    id,
    element: known?.element ?? new WeakRef(element),
    role: isControl ? role : undefined,
    name: withoutCounts(named ?? ""),
    // A labelled field's row may hold a message about it, which comes and goes.
    marks: row?.marks.slice(0, labelsOf(element).length > 0 ? 1 : undefined) ?? [],
    row: row && new WeakRef(row.element),
    subject:
      isControl && role !== "link" && !row?.marks.length && !element.closest(SURROUNDINGS)
        ? subjectOf(document)
        : undefined,
    used: false,
    firstId: known?.firstId ?? id,
  };
  if (known) byId.delete(known.id);
  byId.set(id, entry);
  byElement.set(element, entry);
  collected.register(element, id);
  return id;
}

/** The element, whatever has become of it. */
export function heldElement(id: ElementId): Element {
  const element = byId.get(id)?.element.deref();
  if (!element) throw stale("it has left the page, or now stands for something else");
  return element;
}

/** The element, if it is in the page and is what it was. */
export function elementOf(id: ElementId): Element {
  const element = heldElement(id);
  if (!element.isConnected || element.ownerDocument !== document) throw stale("it is no longer in the page");
  const change = changeOf(byId.get(id) as Entry, element);
  if (change) throw stale(`${change}: that place holds ${mention(element)}`);
  return element;
}

export function noteUse(id: ElementId): void {
  const entry = byId.get(id);
  if (entry) entry.used = true;
}

/** The id for a node of a snapshot, which was taken when `newestThen` was the newest id. `null`: another frame's. */
export function idOfNode(newestThen: ElementId, node: Node): ElementId | null {
  if ((node.ownerDocument ?? node) !== document) return null;
  const element = node === document ? document.documentElement : isElement(node) ? node : parentOf(node);
  if (!element || !node.isConnected) throw stale("it is no longer in the page");
  const entry = lineage(element)
    .map((each) => byElement.get(each))
    .find((each) => each && each.firstId <= newestThen);
  if (entry && entry.id > newestThen) throw stale("it now stands for something else");
  if (entry) elementOf(entry.id);
  return idOf(element);
}

/** Such as `button Save`, or `<div#veil.modal>` for what has no role. */
export function describe(element: Element): string {
  const role = roleOf(element);
  if (role) return `${role} ${shorten(nameOf(element, role), 80)}`.trim();
  const id = element.getAttribute("id");
  const classes = [...element.classList].slice(0, 3).map((name) => `.${name}`);
  return `<${shorten(tidy(`${element.localName}${id ? `#${id}` : ""}${classes.join("")}`), 100)}>`;
}

/** The element's ref and description, for a message. */
export function mention(element: Element): string {
  return `${MENTION_MARK}${idOf(element)}${MENTION_MARK} ${describe(element)}`;
}

/** As a function's result, or a property of it, this reaches a helper as a `Located`. */
export function handOver(element: Element): HandedOver {
  return { handedOver: idOf(element), innerFrameId: frameIds.get(element) };
}
