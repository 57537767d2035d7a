// What a reader sees of an element, as plain HTML in a document of its own, for a library to convert.
import { nameOf } from "../dom/names.ts";
import { roleOf } from "../dom/roles.ts";
import { checkedOf } from "../dom/states.ts";
import { isElement, isFrame, isTag } from "../dom/tree.ts";
import { readChildren, isInline } from "../dom/visible.ts";
import { gridOf, headingRowsOf, isTable, rowsOf } from "./table.ts";
import { controlText, frameMark, textOf, withoutMarks } from "./text.ts";

const KEPT = new Set("a b blockquote br code del em h1 h2 h3 h4 h5 h6 hr i img li ol p s strong ul".split(" "));
const BY_ROLE = new Map(Object.entries({ list: "ul", listitem: "li", paragraph: "p" }));

/** A table that holds another, or has one column, lays out a page. */
const holdsData = (table: Element) =>
  roleOf(table) !== "" && !table.querySelector("table") && (gridOf(rowsOf(table).slice(0, 3))[0]?.length ?? 0) > 1;

class Copier {
  // Nothing loads or runs in it.
  readonly #inert = document.implementation.createHTMLDocument();

  make(tag: string, children: (Node | string)[], attributes: Record<string, string | null> = {}): HTMLElement {
    const made = this.#inert.createElement(tag);
    for (const child of children) made.append(child);
    for (const [name, value] of Object.entries(attributes)) if (value) made.setAttribute(name, withoutMarks(value));
    return made;
  }

  copy(element: Element): Node | string {
    const style = getComputedStyle(element);
    if (style.display === "none") return "";
    const shown = style.visibility === "visible";
    if (isFrame(element)) return this.make("p", [frameMark(element)]);
    if (isTag(element, "input") && element.type === "checkbox")
      return this.make("kbd", [checkedOf(element) ? "[x] " : "[ ] "]);
    const value = controlText(element);
    if (value !== undefined) return shown ? ` ${value} ` : "";
    if (isTag(element, "pre")) {
      const language = /\b(?:language|lang)-([\w+#-]+)/.exec(
        `${element.className} ${element.firstElementChild?.getAttribute("class")}`,
      );
      return this.make("pre", [this.make("code", [textOf(element)], { class: language && `language-${language[1]}` })]);
    }
    if (isTable(element) && holdsData(element)) return this.#table(element);
    if (isTag(element, "img")) {
      const src = element.src.startsWith("data:") ? "data:" : element.src;
      return shown && element.alt ? this.make("img", [], { src, alt: element.alt }) : "";
    }
    const children = this.#children(element, style);
    if (isTag(element, "a")) {
      const hasText = textOf(element) !== "" || element.querySelector("img[alt]:not([alt=''])");
      const link = this.make("a", hasText ? children : [shown ? (element.ariaLabel ?? element.title) : ""], {
        href: element.href,
      });
      return isInline(style.display) ? link : this.make("span", [" ", link, " "]);
    }
    const role = roleOf(element);
    const level =
      role === "heading" && !KEPT.has(element.localName) && `h${Math.min(Number(element.ariaLevel) || 2, 6)}`;
    const tag = KEPT.has(element.localName) ? element.localName : level || BY_ROLE.get(role);
    if (tag) return this.make(tag, children, { start: element.getAttribute("start") });
    if (isInline(style.display)) return this.make("span", children);
    return style.display.startsWith("inline") ? this.make("span", [" ", ...children, " "]) : this.make("div", children);
  }

  #children(element: Element, style = getComputedStyle(element)): (Node | string)[] {
    const isShownText = (node: Node) => node.nodeType === Node.TEXT_NODE && style.visibility === "visible";
    return readChildren(element, style).map((child) =>
      isElement(child) ? this.copy(child) : withoutMarks((isShownText(child) && child.nodeValue) || ""),
    );
  }

  /** With every cell in its column, and always one row of headings. */
  #table(table: Element): Node {
    const grid = gridOf(rowsOf(table));
    const cells = grid.map((slots) =>
      slots.map((slot) => this.make("td", slot?.origin ? this.#children(slot.cell) : [])),
    );
    const headings = headingRowsOf(table).length > 0 ? [] : [(cells[0] ?? []).map(() => this.make("td", []))];
    const rows = [...headings, ...cells].map((row) => this.make("tr", row));
    return this.make("div", [this.make("p", [nameOf(table)]), this.make("table", rows)]);
  }
}

export function copyOf(element: Element): HTMLElement {
  const copier = new Copier();
  return copier.make("div", [copier.copy(element)]);
}
