// Lets a person point at what a tool is to return.
import type { Picked } from "../../protocol/page/recording.ts";
import { shorten } from "../runtime/dom/names.ts";
import { roleOf, TABLES } from "../runtime/dom/roles.ts";
import { elementAt, isFrame, lineage } from "../runtime/dom/tree.ts";
import { deedOn } from "./notes.ts";
import { Overlay } from "./overlay.ts";

const PREVIEW_CHARS = 600;
const SWALLOWED = ["pointerdown", "mousedown", "pointerup", "mouseup", "auxclick", "dblclick"];

let chosen: Element | undefined;

const textIn = (element: Element) => (element instanceof HTMLElement ? element.innerText.trim() : "");

function choose(element: Element | undefined): Picked {
  if (!element) return null;
  chosen = element;
  const deed = deedOn(element, TABLES.has(roleOf(element)) ? "readTable" : "pageText");
  return { deed, preview: shorten(textIn(element), PREVIEW_CHARS) };
}

export function widen(): Picked {
  const text = chosen && textIn(chosen);
  return choose(lineage(chosen ?? null).find((outer) => textIn(outer) !== text && outer !== document.documentElement));
}

/** The page sees nothing of the click. */
export function pick(signal: AbortSignal): Promise<Picked> {
  const done = new AbortController();
  const options = { capture: true, signal: AbortSignal.any([signal, done.signal]) };
  const overlay = new Overlay("Click what the tool should return", "#3b45d1", options.signal);
  const readableAt = ({ x, y }: MouseEvent) => lineage(elementAt(x, y)).find((each) => isFrame(each) || textIn(each));
  const swallow = (event: Event) => (event.preventDefault(), event.stopImmediatePropagation());
  overlay.show();
  for (const type of SWALLOWED) addEventListener(type, swallow, options);
  addEventListener("pointermove", (event) => overlay.show(readableAt(event)?.getBoundingClientRect()), options);
  addEventListener("pointerout", () => overlay.show(), options);
  return new Promise<Picked>((resolve) => {
    const onClick = (event: MouseEvent) => {
      swallow(event);
      if (event.isTrusted) resolve(choose(readableAt(event)));
    };
    signal.addEventListener("abort", () => resolve(null));
    addEventListener("click", onClick, options);
    addEventListener("keydown", (event) => event.key === "Escape" && (swallow(event), resolve(null)), options);
  }).finally(() => done.abort());
}
