import { childrenOf, forNow, isTag, lineage, parentOf } from "./tree.ts";

/** Elements whose children are not something that a reader sees. */
const OPAQUE = new Set("audio canvas desc head iframe noscript object script style template title video".split(" "));

/** The boxes that an element occupies. One with `display: contents` has those of its content. */
export function boxesOf(element: Element): DOMRect[] {
  if (getComputedStyle(element).display !== "contents") return [...element.getClientRects()];
  const range = document.createRange();
  range.selectNodeContents(element);
  return [...range.getClientRects()];
}

const hasArea = ({ width, height }: DOMRect) => width > 0 && height > 0;

/** It has a box, though that may be transparent or out of sight. */
export function isVisible(element: Element): boolean {
  if (!element.checkVisibility({ visibilityProperty: true })) {
    const { display, visibility } = getComputedStyle(element);
    if (display !== "contents" || visibility !== "visible") return false;
  }
  // An inline element around floats or blocks has only empty boxes of its own, but bounds that hold them.
  return hasArea(element.getBoundingClientRect()) || boxesOf(element).some(hasArea);
}

/** The children that are drawn if the element is. */
export function drawnChildren(element: Element, style: CSSStyleDeclaration): Node[] {
  if (OPAQUE.has(element.localName) || style.contentVisibility === "hidden") return [];
  if (isTag(element, "details") && !element.open) return [...element.querySelectorAll(":scope > summary")];
  return childrenOf(element);
}

function styledText(element: Element, where: string): string {
  const style = getComputedStyle(element, where);
  const text = /^"([^"\\]*)"$/.exec(style.content)?.[1];
  if (!text || style.display === "none" || style.opacity === "0" || !showsText(element, style)) return "";
  return text.replace(/\p{Co}/gu, "");
}

/**
 * As `drawnChildren`, but an empty element gives the text that its style puts there: a diff's signs and line numbers
 * are made so. In a control or an editor that would be an icon or a placeholder.
 */
export function readChildren(element: Element, style: CSSStyleDeclaration): Node[] {
  const children = drawnChildren(element, style);
  if (children.some((child) => child.firstChild ?? child.nodeValue?.trim())) return children;
  const text = styledText(element, "::before") + styledText(element, "::after");
  return text.trim() && !element.closest("a[href], button, label, [contenteditable]")
    ? [new Text(text), ...children]
    : children;
}

/**
 * What keeps an element's content from sight. A box with no room hides what is in it, but not what is positioned
 * against something further out: `flow` lets absolute and fixed boxes escape, and `positioned` only fixed ones.
 */
export type Veil = "none" | "flow" | "positioned" | "all";

function isOffThePage(element: Element, position: string): boolean {
  const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
  if (width === 0 || height === 0) return false;
  if (position === "fixed" && !(element as HTMLElement).offsetParent) {
    return right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight;
  }
  if (right + scrollX > 0 && bottom + scrollY > 0) return false;
  // What has only been scrolled away can be scrolled back.
  for (let at = parentOf(element); at && at !== document.scrollingElement; at = parentOf(at)) {
    if (at.scrollTop !== 0 || at.scrollLeft !== 0) return false;
  }
  return true;
}

/** What is fading or sliding in is about to be seen. */
const isMoving = (element: Element) => element.getAnimations().some(({ playState }) => playState === "running");

function fadesInOnScroll(element: Element, { position, transform }: CSSStyleDeclaration): boolean {
  const inFlow = position === "static" || position === "relative";
  return inFlow && transform !== "none" && element.getBoundingClientRect().top >= innerHeight;
}

export function veilOf(element: Element, style: CSSStyleDeclaration, outer: Veil): Veil {
  const { display, position } = style;
  if (outer === "all" || display === "none") return "all";
  if (display === "contents") return outer;
  if (style.opacity === "0" && !isMoving(element) && !fadesInOnScroll(element, style)) return "all";
  if (position === "absolute" || position === "fixed") {
    const clipped = /^rect\(([01]px,? ?){4}\)$/.test(style.clip) || /^inset\((50|100)%\)$/.test(style.clipPath);
    if (clipped || (isOffThePage(element, position) && !isMoving(element))) return "all";
  }
  const escapes = position === "fixed" || (position === "absolute" && outer === "flow");
  if (outer !== "none" && !escapes) return position === "static" ? outer : "positioned";
  if (
    display === "inline" ||
    (style.overflowY === "visible" && style.overflowX === "visible") ||
    isTag(element, "html", "body")
  )
    return "none";
  const { width, height } = element.getBoundingClientRect();
  const shut = (width <= 1 && style.overflowX !== "visible") || (height <= 1 && style.overflowY !== "visible");
  if (!shut || isMoving(element)) return "none";
  return position === "static" ? "flow" : "positioned";
}

export const veilAt: (element: Element | null) => Veil = forNow((element) =>
  element ? veilOf(element, getComputedStyle(element), veilAt(parentOf(element))) : "none",
);

/** Pages hide these, and draw something nicer in their place. */
export function isRestyled(element: Element): boolean {
  return isTag(element, "select") || (isTag(element, "input") && ["checkbox", "radio", "file"].includes(element.type));
}

/** Visible, and not transparent, clipped away or off the page. */
export function isSeen(element: Element): boolean {
  return isVisible(element) && veilAt(isRestyled(element) ? parentOf(element) : element) === "none";
}

const TRANSPARENT = "rgba(0, 0, 0, 0)";
/** An indent beyond this puts text out of sight. */
const FAR_INDENT_PX = -900;

/** Whether the text directly inside an element can be read. */
export function showsText(element: Element, style: CSSStyleDeclaration): boolean {
  const { color } = style;
  if (
    (color === TRANSPARENT || color === style.backgroundColor) &&
    style.backgroundImage === "none" &&
    style.backgroundClip !== "text"
  )
    return false;
  if (style.visibility !== "visible" || style.fontSize === "0px" || Number.parseFloat(style.textIndent) < FAR_INDENT_PX)
    return false;
  const { width, height } = element.getBoundingClientRect();
  // Scaled down to nothing.
  return width + height > 0 || !(element as HTMLElement).offsetWidth;
}

/** A translucent sheet over the whole window. What it holds is a modal dialog, whether it says so or not. */
export const dimmerOf = forNow((root: Document) =>
  lineage(root.elementFromPoint(innerWidth / 2, innerHeight / 2)).find((element) => {
    const { position, backgroundColor } = getComputedStyle(element);
    if (position !== "fixed" || !/[,/] 0\.\d+\)$/.test(backgroundColor) || !element.textContent.trim()) return false;
    const { width, height } = element.getBoundingClientRect();
    return width * height > 0.9 * innerWidth * innerHeight && !element.querySelector("dialog[open], [role$=dialog]");
  }),
);

export const isInline = (display: string) =>
  display === "inline" || display === "contents" || display.startsWith("ruby");

/** It lays out words and elements in one line, though its style makes each a block. */
export const isSentence = (element: Element, style: CSSStyleDeclaration, display = style.display) =>
  display.endsWith("flex") &&
  style.flexDirection === "row" &&
  childrenOf(element).some((child) => child.nodeType === Node.TEXT_NODE && child.nodeValue?.trim());

export function isScrollable(element: Element, style: CSSStyleDeclaration): boolean {
  const { overflowY } = style;
  // Where one axis scrolls, the other is never `visible`.
  if (overflowY === "visible" || isTag(element, "html", "body")) return false;
  const scrolls = (how: string, extra: () => number) => (how === "auto" || how === "scroll") && extra() > 4;
  return (
    scrolls(overflowY, () => element.scrollHeight - element.clientHeight) ||
    scrolls(style.overflowX, () => element.scrollWidth - element.clientWidth)
  );
}
