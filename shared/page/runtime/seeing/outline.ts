// One pass over a document, which gives all that a person can see of it as a tree of things.
import type { ElementId, Outline, Thing } from "../../../protocol/page/elements.ts";
import { clickSign } from "../dom/clickable.ts";
import { contentOf, labelsOf, looseLabelOf, nameOf, shorten, tidy } from "../dom/names.ts";
import { CELLS, CONTROLS, isEditor, roleOf, TABLES } from "../dom/roles.ts";
import { isRow } from "../dom/rows.ts";
import { statesOf, valueOf } from "../dom/states.ts";
import { isElement, isTag, parentOf } from "../dom/tree.ts";
import {
  dimmerOf,
  readChildren,
  isInline,
  isRestyled,
  isScrollable,
  isSeen,
  isSentence,
  isVisible,
  showsText,
  type Veil,
  veilAt,
  veilOf,
} from "../dom/visible.ts";
import { scopeOf } from "../targets/locate.ts";
import { frameIds, idOf } from "../targets/refs.ts";
import { Flow, isText } from "./flow.ts";
import { isHeadingRow } from "./table.ts";
import { control, group, row, table } from "./things.ts";

const GROUPS = new Set(
  `alert alertdialog banner complementary contentinfo dialog feed form listbox log main menu menubar navigation radiogroup
  search status tablist tabpanel toolbar tooltip tree`.split(/\s+/),
);
/** These earn a line only by having a name. */
const NAMED_GROUPS = new Set(["region", "group"]);
const DRAWN = new Set(["canvas", "video", "iframe", "progressbar", "meter"]);
/** More rows than this get a line that holds them, so that they can be folded together. */
const SHORT_LIST = 5;
/** A plain element with more lines is a part of the layout, and no row. */
const LINES_IN_ROW = 16;
/** An image that is narrower is an icon or an avatar. */
const PICTURE_PX = 64;

/** What an element inherits from those round it. */
interface Around {
  veil: Veil;
  cursor: string;
  /** Its text is the name of a control that has a line. */
  muted: boolean;
  inControl: boolean;
  inSentence?: boolean;
}

const holdsControl = (things: Thing[]): boolean =>
  things.some(({ kind, children = [] }) => kind === "control" || kind === "field" || holdsControl(children));

const holdsField = (things: Thing[]): boolean =>
  things.some(
    ({ kind, role, children = [] }) =>
      kind === "field" || role === "checkbox" || role === "radio" || holdsField(children),
  );

/** The field that a label names, also when the page did not tie them. */
function fieldOf(label: HTMLLabelElement): Element | undefined {
  if (label.control) return label.control;
  const next = label.nextElementSibling;
  const field = [next, next?.firstElementChild].find((each) => isTag(each, "input", "textarea", "select"));
  return field && looseLabelOf(field) === label && labelsOf(field).length === 0 ? field : undefined;
}

class Walk {
  /** In a whole document they come first, wherever the page keeps them. */
  readonly dialogs: Thing[] | undefined;

  constructor(isWhole: boolean) {
    this.dialogs = isWhole ? [] : undefined;
  }

  element(element: Element, outer: Around, flow: Flow): void {
    const style = getComputedStyle(element);
    const isStandIn = outer.veil === "none" && isRestyled(element) && isVisible(element);
    const veil = isStandIn ? "none" : veilOf(element, style, outer.veil);
    if (veil === "all") return;
    const { display, cursor } = style;
    const around = { ...outer, veil, cursor, inSentence: isSentence(element, style, display) };
    const isBlock = !outer.inSentence && !isInline(display) && !display.startsWith("inline");
    const gap = isInline(display) ? "" : " ";
    if (isBlock || element.localName === "br") flow.break();
    else flow.write(gap);
    if (veil === "none" && style.visibility === "visible") this.#shown(element, style, around, outer.cursor, flow);
    else this.#content(element, style, around, flow);
    if (isBlock) flow.break();
    else flow.write(gap);
  }

  #content(element: Element, style: CSSStyleDeclaration, around: Around, flow: Flow): Flow {
    for (const child of readChildren(element, style)) {
      if (isElement(child)) this.element(child, around, flow);
      else if (child.nodeType === Node.TEXT_NODE && around.veil === "none" && !around.muted) {
        const text = child.nodeValue ?? "";
        if (text.trim() && !showsText(element, style)) continue;
        const keepsLines = text.includes("\n") && style.whiteSpaceCollapse !== "collapse";
        for (const [at, line] of (keepsLines ? text.split("\n") : [text]).entries()) {
          if (at > 0) flow.break();
          flow.write(line);
        }
      }
    }
    return flow;
  }

  #shown(element: Element, style: CSSStyleDeclaration, around: Around, outerCursor: string, flow: Flow): void {
    const role = roleOf(element) || (element === dimmerOf(document) ? "dialog" : "");
    const inside = (changes?: Partial<Around>) =>
      this.#content(element, style, { ...around, ...changes }, new Flow()).end();
    if ((CONTROLS.has(role) || isTag(element, "select")) && isVisible(element)) {
      const isLeaf = isTag(element, "input", "textarea", "select") || isEditor(element);
      return flow.add([control(element, role, isLeaf ? [] : inside({ inControl: true, muted: false }))]);
    }
    if (DRAWN.has(role)) return flow.add(isVisible(element) ? [drawn(element, role)] : []);
    const field = isTag(element, "label") ? fieldOf(element) : undefined;
    if (field && this.#label(element, field, flow)) return flow.add(inside({ muted: true }));

    const scrolls = isScrollable(element, style);
    if (scrolls || GROUPS.has(role) || TABLES.has(role) || (NAMED_GROUPS.has(role) && nameOf(element, role))) {
      return this.#group(
        element,
        role,
        inside(),
        scrolls,
        clickSign(element, around.cursor, outerCursor) === "sure",
        flow,
      );
    }
    const sign = around.inControl ? undefined : clickSign(element, around.cursor, outerCursor);
    if (sign || CELLS.has(role) || role === "heading" || role === "list" || isRow(element, role)) {
      return flow.add(structured(element, role, inside(), sign));
    }
    if (role === "img" || element.localName === "svg") {
      const name = around.inControl || around.muted || element.ariaHidden === "true" ? "" : nameOf(element, "img");
      if (name && element.getBoundingClientRect().width >= PICTURE_PX)
        flow.add([{ role: "img", name: shorten(name, 200) }]);
      else if (name) flow.write(` ${name} `);
      if (name && role === "img") return;
    }
    if (element.childElementCount > SHORT_LIST && !isInline(style.display)) flow.add(listed(element, inside()));
    else this.#content(element, style, around, flow);
  }

  /** Whether the label's text is said by its field's line, which it adds if the field is hidden behind it. */
  #label(label: Element, field: Element, flow: Flow): boolean {
    if (!isSeen(field)) {
      if (!isRestyled(field) || isTag(field, "select") || labelsOf(field).find(isSeen) !== label) return false;
      flow.add([control(field, roleOf(field))]);
    }
    const name = nameOf(field);
    return name.length <= 200 && name.includes(contentOf(label));
  }

  #group(element: Element, role: string, inside: Thing[], scrolls: boolean, clicks: boolean, flow: Flow): void {
    if (inside.length === 0 && !(clicks && isVisible(element)) && !TABLES.has(role)) return;
    // A form round a lone button only sends it.
    if (role === "form" && !scrolls && !holdsField(inside) && !nameOf(element, role)) return flow.add(inside);
    const isModal = element.matches(":modal, [aria-modal=true]") || element === dimmerOf(document);
    const states = [
      scrolls && role && "scrollable",
      isModal && "modal",
      element.ariaExpanded === "false" ? "collapsed" : clicks && "clickable",
    ];
    const shown = states.filter((state): state is string => Boolean(state));
    const thing = TABLES.has(role)
      ? table(element, role, inside, shown)
      : group(element, role || "scrollable", inside, shown);
    if (inside.length === 0 && clicks) thing.name ||= nameOf(element, "clickable");
    if (this.dialogs && (role === "dialog" || role === "alertdialog")) this.dialogs.unshift(thing);
    else flow.add([thing]);
  }
}

function drawn(element: Element, role: string): Thing {
  const name = shorten(nameOf(element, role), 200);
  return {
    id: idOf(element),
    role,
    name,
    value: tidy(valueOf(element, role) ?? "") || undefined,
    frameId: frameIds.get(element),
  };
}

function listed(element: Element, inside: Thing[]): Thing[] {
  const rows = inside.filter(({ leads }) => leads).length;
  const isList =
    rows > SHORT_LIST &&
    rows * 2 > inside.length &&
    !isTag(element, "tbody", "html", "body") &&
    element.role !== "rowgroup";
  return isList ? [group(element, "list", inside)] : inside;
}

/** A row, a cell, a heading, a list, or something that may take a click. */
function structured(element: Element, role: string, inside: Thing[], sign: ReturnType<typeof clickSign>): Thing[] {
  const hasControl = sign !== undefined && holdsControl(inside);
  const isShort = inside.length <= LINES_IN_ROW && inside.reduce((sum, { name }) => sum + name.length, 0) <= 300;
  const onlyWraps = hasControl && !inside.some(isText);
  const clicks = (sign === "sure" ? !onlyWraps : sign === "maybe" && !hasControl && isShort) && isVisible(element);
  if (role === "row" && isHeadingRow(element) && !holdsControl(inside)) return [];
  // The parts of a form are often alike too.
  const isPlainRow = () => inside.length <= LINES_IN_ROW && !element.querySelector("label:not(:has(input)), textarea");
  if (isRow(element, role) && (role || isPlainRow()) && (!clicks || hasControl || role === "row")) {
    const states = [...(role ? statesOf(element) : []), ...(clicks ? ["clickable"] : [])];
    return row(element, role || "row", inside, states);
  }
  if (clicks) return [{ ...control(element, "clickable", inside), ...(isRow(element, role) && { leads: true }) }];
  if (CELLS.has(role)) {
    // An empty cell keeps its place, and a cell's texts stay together.
    const isOneText = inside.every((thing) => isText(thing) && !thing.tail) && isShort;
    return isOneText ? [{ name: inside.map(({ name }) => name).join(" ") }] : inside;
  }
  const first = role === "heading" && inside.find(isText);
  if (first) first.role = "heading";
  return listed(element, inside);
}

export function outline(scope: ElementId | null): Outline {
  const element = scope === null ? document.documentElement : scopeOf(scope);
  const page = { title: tidy(document.title), url: location.href };
  // A document that has only just committed has no root yet.
  if (!element) return { ...page, root: { name: "", children: [] } };
  const parent = parentOf(element);
  const around = {
    veil: veilAt(parent),
    cursor: parent ? getComputedStyle(parent).cursor : "auto",
    muted: false,
    inControl: false,
  };
  const [walk, flow] = [new Walk(scope === null), new Flow()];
  walk.element(element, around, flow);
  if (document.contentType === "application/pdf") flow.add([{ name: "A PDF: read it with pageText()." }]);
  return {
    ...page,
    root: { name: "", kind: "group", children: [...(walk.dialogs ?? []), ...flow.end()] },
  };
}
