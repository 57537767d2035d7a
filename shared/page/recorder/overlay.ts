// What the recorder draws over the page. None of it takes a click, or is a part of the page's text.
const hosts = new WeakSet<Element>();

/** Also the banner of a hand-over, whose Done is no step. */
export const isOverlay = (element: Element) => hosts.has(element) || element.localName === "xwebmcp-banner";

const LABEL = `position:fixed; bottom:0; left:50%; translate:-50% 0; padding:5px 12px 3px; border-radius:8px 8px 0 0;
  color:#fff; font:600 12px/1.4 system-ui,sans-serif; white-space:nowrap;`;

/** A frame round the window or round an element, with a label at the foot of the window. */
export class Overlay {
  readonly #host = document.createElement("div");
  readonly #frame = document.createElement("div");

  constructor(words: string, color: string, signal: AbortSignal) {
    const label = Object.assign(document.createElement("div"), { textContent: words, hidden: window !== top });
    label.style.cssText = `${LABEL} background:${color}`;
    this.#frame.style.cssText = `position:fixed; box-sizing:border-box; border:3px solid ${color}; display:none`;
    this.#host.style.cssText = "all:initial !important; position:fixed !important; pointer-events:none !important";
    this.#host.popover = "manual";
    this.#host.dataset.xwebmcp = words;
    this.#host.attachShadow({ mode: "closed" }).append(this.#frame, label);
    hosts.add(this.#host);
    signal.addEventListener("abort", () => this.#host.remove());
  }

  /** Call it again and again: the page may remove it, or put a dialog over it. */
  show(box?: DOMRect | "window"): void {
    if (!document.body) return;
    if (!this.#host.isConnected) document.documentElement.append(this.#host);
    if (document.querySelector(":modal")) this.#host.togglePopover(false);
    this.#host.togglePopover(true);
    const { style } = this.#frame;
    style.display = box ? "block" : "none";
    if (box === "window") style.inset = "0";
    else if (box) {
      const { left, top, width, height } = box;
      Object.assign(style, {
        left: `${left - 4}px`,
        top: `${top - 4}px`,
        width: `${width + 8}px`,
        height: `${height + 8}px`,
      });
    }
  }
}
