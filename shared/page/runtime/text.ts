import { firstMatch, type Target } from "./find.ts";

/** Elements whose children are not text that a reader sees. */
const OPAQUE = new Set(["audio", "canvas", "noscript", "script", "style", "title", "desc", "video"]);

function renderedChildren(element: Element): Node[] {
  if (element.localName === "slot") {
    const assigned = (element as HTMLSlotElement).assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  if (element.matches("details:not([open])")) return [...element.querySelectorAll(":scope > summary")];
  return [...(element.shadowRoot ?? element).childNodes];
}

/** What a form control shows, or `null` for any other element. */
function controlText(element: Element): string | null {
  if (element.localName === "select") {
    return [...(element as HTMLSelectElement).selectedOptions].map(({ label }) => label).join(", ");
  }
  if (element.localName !== "input" && element.localName !== "textarea") return null;
  const { type, value } = element as HTMLInputElement;
  return ["password", "checkbox", "radio"].includes(type) ? "" : value;
}

/** Like `innerText`, which stops at shadow roots and frames. */
class Reader {
  text = "";
  /** The separator that the next text needs: none, a space, a tab or a line break. */
  #gap = "";

  read(element: Element): this {
    const style = getComputedStyle(element);
    if (style.display === "none" || style.contentVisibility === "hidden" || OPAQUE.has(element.localName)) return this;
    const shown = style.visibility === "visible";
    const control = controlText(element);
    const gap = gapAround(element, style.display);
    this.#separate(gap);
    if (control !== null) this.#add(shown ? control : "");
    else if (element.localName === "iframe" || element.localName === "frame") {
      const root = (element as HTMLIFrameElement).contentDocument?.documentElement;
      if (root && shown) this.read(root);
    } else {
      for (const child of renderedChildren(element)) {
        if (child.nodeType === Node.ELEMENT_NODE) this.read(child as Element);
        else if (child.nodeType === Node.TEXT_NODE && shown) this.#addText(child.nodeValue ?? "", style);
      }
    }
    this.#separate(gap);
    return this;
  }

  #addText(text: string, { whiteSpaceCollapse }: CSSStyleDeclaration): void {
    if (whiteSpaceCollapse !== "collapse") return this.#add(text);
    const collapsed = text.replace(/[ \t\r\n]+/g, " ");
    if (collapsed.startsWith(" ")) this.#separate(" ");
    this.#add(collapsed.replace(/^ | $/g, ""));
    if (collapsed.endsWith(" ")) this.#separate(" ");
  }

  #add(text: string): void {
    if (!text) return;
    this.text += this.text ? this.#gap + text : text;
    this.#gap = "";
  }

  #separate(gap: string): void {
    const strength = ["", " ", "\t", "\n"];
    if (strength.indexOf(gap) > strength.indexOf(this.#gap)) this.#gap = gap;
  }
}

function gapAround({ localName }: Element, display: string): string {
  if (localName === "br") return "\n";
  if (display === "table-cell") return "\t";
  if (display === "inline" || display === "contents" || display.startsWith("ruby")) return "";
  return display.startsWith("inline") ? " " : "\n";
}

export function targetText(target: Target): string {
  return new Reader().read(firstMatch(target)).text;
}

export function documentText(): string {
  return document.documentElement ? new Reader().read(document.documentElement).text : "";
}

/** Nothing for a frame that its parent reads in place, or that is hidden. */
export function crossOriginFrameText(): string {
  return window.frameElement || innerWidth === 0 || innerHeight === 0 ? "" : documentText();
}
