import { shadowRoots } from "./dom/tree.ts";

/** What can change an element's state, place or cover without a mutation. */
const EVENTS = `animationcancel animationend change focusin focusout hashchange input load resize scroll toggle
  transitioncancel transitionend`.split(/\s+/);
/** Observers slow a page down, so they go soon after the last wait. */
const LINGER_MS = 1000;

class Watch {
  readonly #stop = new AbortController();
  readonly #observer = new MutationObserver(notice);
  readonly #watched = new WeakSet<Node>();
  #timer: number | undefined;

  renew(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#close(), ms + LINGER_MS);
    for (const root of [document, ...shadowRoots()]) {
      if (this.#watched.has(root)) continue;
      this.#watched.add(root);
      this.#observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
      const options = { capture: true, passive: true, signal: this.#stop.signal };
      // A resource's `load` stops at the document, and some events are only the window's.
      for (const source of root === document ? [window, root] : [root]) {
        for (const type of EVENTS) source.addEventListener(type, notice, options);
      }
    }
  }

  #close(): void {
    this.#observer.disconnect();
    this.#stop.abort();
    watch = undefined;
    version++;
  }
}

let watch: Watch | undefined;
let version = 0;
const waiting = new Set<() => void>();

function notice(): void {
  version++;
  for (const wake of waiting) wake();
}

/** The document's version, as soon as that is not `known`, or after `ms`. No change between two calls is missed. */
export function changeSince(known: number | null, ms: number): number | Promise<number> {
  (watch ??= new Watch()).renew(ms);
  if (known !== version) return version;
  return new Promise((resolve) => {
    const wake = () => {
      waiting.delete(wake);
      clearTimeout(timer);
      resolve(version);
    };
    const timer = setTimeout(wake, ms);
    waiting.add(wake);
  });
}
