// Where a fill's keys go, and the one `change` event that it ends with.
import { activeElement, isTag } from "../../dom/tree.ts";
import { listenFirst } from "../../early.ts";
import { announce } from "../control.ts";
import { takesText } from "./field.ts";

/** A watch whose helper was cancelled must not take the user's own keys for long. */
const EXPIRY_MS = 10_000;

/** Chrome fires `change` when a field that was typed into loses the focus. The page has had that one by then. */
function dropNextChange(field: Element): void {
  const done = new AbortController();
  const options = { capture: true, signal: done.signal };
  const root = field.getRootNode();
  const drop = (event: Event) => event.isTrusted && event.target === field && event.stopImmediatePropagation();
  if (root === document) {
    const stop = listenFirst((event) => event.type === "change" && drop(event));
    done.signal.addEventListener("abort", stop);
  } else root.addEventListener("change", drop, options);
  for (const type of ["input", "blur"]) field.addEventListener(type, () => done.abort(), options);
}

export class KeyWatch {
  /** The fields that took keys, in order. */
  readonly takers = new Set<HTMLElement>();
  /** A key came while the focus was where keys may not go. */
  strayed = false;
  /** While this is in the page, no other field may take keys. */
  only: Element | undefined;
  #sawInput = false;
  #stop = () => {};
  #timer: number | undefined;

  /** Called before each run of keys. */
  renew(): void {
    this.stop();
    this.#stop = listenFirst((event) => this.#notice(event));
    this.#timer = setTimeout(this.#stop, EXPIRY_MS);
  }

  stop(): void {
    this.#stop();
    clearTimeout(this.#timer);
  }

  /** Fires what the page has not had yet. A field that the focus has left has had its `change`. */
  commit(field: HTMLElement): void {
    const last = [...this.takers].at(-1) ?? field;
    if (last !== activeElement() || !isTag(last, "input", "textarea")) return;
    // A mask that cancels every key leaves no `input` event.
    if (!this.#sawInput) announce(last, "input");
    dropNextChange(last);
    announce(last, "change");
  }

  #notice(event: Event): void {
    if (!event.isTrusted) return;
    if (event.type === "input") this.#sawInput = true;
    if (event.type !== "keydown" && event.type !== "beforeinput") return;
    const holder = activeElement();
    const isAllowed = !this.only?.isConnected || holder === this.only;
    if (takesText(holder) && isAllowed && !this.strayed) return void this.takers.add(holder);
    // Outside a field, a letter is a site's shortcut and a space presses a button.
    this.strayed = true;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}
