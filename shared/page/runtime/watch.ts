import type { Problem } from "../../sandbox/helpers/page-protocol.ts";
import { shadowRoots } from "./find.ts";

/** What can change an element's state, place or cover without a mutation. */
const EVENTS = `animationcancel animationend change focusin focusout hashchange input load resize scroll toggle
  transitioncancel transitionend`.split(/\s+/);
/** For what has no event: a new shadow root, a style sheet edited by script, a scripted animation. */
const BACKSTOP_MS = 100;
/** A page that changes all the time is looked at no more often than this. */
const MIN_GAP_MS = 8;

class Changes {
  readonly #stop = new AbortController();
  readonly #observer = new MutationObserver(() => this.#notice());
  readonly #watched = new WeakSet<Node>();
  #changed = false;
  #wake: (() => void) | undefined;

  /** Call it before looking at the page, so that no change falls between the look and `next`. */
  arm(target: string | Node): void {
    this.#changed = false;
    const ownRoot = typeof target === "string" ? [] : [target.getRootNode()];
    for (const root of [document, ...ownRoot, ...shadowRoots()]) {
      if (this.#watched.has(root)) continue;
      this.#watched.add(root);
      this.#observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
      const options = { capture: true, passive: true, signal: this.#stop.signal };
      // A resource's `load` stops at the document, and some events are only the window's.
      for (const source of root === document ? [window, root] : [root]) {
        for (const type of EVENTS) source.addEventListener(type, () => this.#notice(), options);
      }
    }
  }

  next(ms: number): Promise<void> {
    return new Promise((resolve) => {
      if (this.#changed) return resolve();
      const timer = setTimeout(resolve, ms);
      this.#wake = () => resolve(clearTimeout(timer));
    });
  }

  close(): void {
    this.#observer.disconnect();
    this.#stop.abort();
  }

  #notice(): void {
    this.#changed = true;
    this.#wake?.();
  }
}

/** Looks now, and again whenever the page changes, until `look` finds no problem or the time is up. */
export async function watch<T extends object | true>(
  target: string | Node,
  timeoutMs: number,
  look: () => T | Problem | Promise<T | Problem>,
): Promise<T | Problem> {
  const end = performance.now() + timeoutMs;
  // Most waits end here, and never pay for the observers.
  let seen = await look();
  if (typeof seen !== "string") return seen;
  const changes = new Changes();
  try {
    while (performance.now() < end) {
      changes.arm(target);
      seen = await look();
      if (typeof seen !== "string") break;
      const lookedAt = performance.now();
      await changes.next(Math.min(BACKSTOP_MS, end - lookedAt));
      const early = lookedAt + MIN_GAP_MS - performance.now();
      if (early > 0) await new Promise((resolve) => setTimeout(resolve, early));
    }
    return seen;
  } finally {
    changes.close();
  }
}
