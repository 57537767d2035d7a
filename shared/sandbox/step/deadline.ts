import { hasCode } from "../../base/errors.ts";
import { sleep } from "./clock.ts";
import type { HelperContext } from "./context.ts";
import { lostDocument } from "./evaluate.ts";

/** How long the debugger may be away, as it is while another extension shows a frame, before a wait fails. */
const DEBUGGER_PATIENCE_MS = 2000;
/** How long after its time a wait gives up on a page that does not answer at all. */
const GRACE_MS = 2000;

export const isSiteRefusal = (error: unknown) => hasCode(error, "site_not_granted", "site_not_allowed");

/** A wait's time ran out without an answer from the page. */
export class NoAnswer extends Error {}

/** A wait's share of the call's time. */
export class Deadline {
  readonly #context: HelperContext;
  readonly #ms: number;
  readonly #end: number;

  constructor(context: HelperContext, wantedMs: number) {
    this.#context = context;
    this.#ms = context.waitBudget(wantedMs);
    this.#end = context.clock.now() + this.#ms;
  }

  get leftMs(): number {
    return Math.max(0, this.#end - this.#context.clock.now());
  }

  timedOut(wanted: string, problem: string): Error {
    return new Error(`Waited ${Math.round(this.#ms / 100) / 10} s for ${wanted}, but ${problem}.`);
  }

  /**
   * Runs `attempt` again when its document, its site or the debugger went away under it, so it must have no effect.
   * `patient` is false for work on one node, which neither outlives its document nor moves to another site.
   */
  async persist<T>(patient: boolean, attempt: () => Promise<T>): Promise<T> {
    let debuggerAwaySince: number | undefined;
    for (;;) {
      try {
        return await this.#bounded(attempt());
      } catch (error) {
        const debuggerAway = hasCode(error, "debugger_unavailable");
        if (!debuggerAway && !(patient && (lostDocument(error) || isSiteRefusal(error)))) throw error;
        debuggerAwaySince = debuggerAway ? (debuggerAwaySince ?? Date.now()) : undefined;
        if (debuggerAwaySince && Date.now() - debuggerAwaySince > DEBUGGER_PATIENCE_MS) throw error;
        if (this.leftMs === 0) throw lostDocument(error) ? new NoAnswer("the page was still navigating") : error;
        // The engine holds the next attempt until there is a document; no event tells of the debugger's return.
        await sleep(debuggerAway ? 100 : 1);
      }
    }
  }

  #bounded<T>(attempt: Promise<T>): Promise<T> {
    // Half of the margin that waits leave before the call's deadline is there to be used for this.
    const ms = Math.min(this.leftMs + GRACE_MS, this.#context.waitBudget(Number.POSITIVE_INFINITY) + 250);
    return new Promise((resolve, reject) => {
      const cancel = this.#context.clock.after(ms, () => reject(new NoAnswer("the page did not answer")));
      void attempt.then(resolve, reject).finally(cancel);
    });
  }
}
