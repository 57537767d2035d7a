import { CodedError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { sleep, within } from "../../base/waiting.ts";
import type { Call } from "./call.ts";

interface Line {
  /** A call, and those made from inside it. */
  holders: Set<Call>;
  waiting: Map<Call, () => void>;
}

/** Calls on one tab run in order. */
export class Turns {
  readonly #lines = new Map<number, Line>();
  readonly #quietAt = new Map<number, number>();

  holders(tabId: number): Call[] {
    return [...(this.#lines.get(tabId)?.holders ?? [])];
  }

  hasQueue(tabId: number): boolean {
    return (this.#lines.get(tabId)?.waiting.size ?? 0) > 0;
  }

  /** For a call that is already running, which must not wait: two of them could wait for each other. */
  take(tabId: number, call: Call): void {
    if (this.#join(tabId, call)) return;
    throw new CodedError("tab_busy", `Another call is using tab ${tabId}. Wait for it to end, or use another tab.`);
  }

  /** Takes its place in the line before it returns. */
  async wait(tabId: number, call: Call, onQueued: () => void): Promise<void> {
    if (!this.#join(tabId, call)) {
      const { waiting } = this.#line(tabId);
      if (waiting.size >= LIMITS.queuedCallsPerTab) {
        throw new CodedError(
          "tab_busy",
          `${waiting.size} calls are waiting on tab ${tabId}. Try again when they have ended.`,
        );
      }
      onQueued();
      await within(new Promise<void>((resolve) => waiting.set(call, resolve)), { signal: call.signal });
    }
  }

  /** The tab's last tool left a timer, which the next call must not run under. */
  linger(tabId: number, ms: number): void {
    this.#quietAt.set(tabId, Date.now() + ms);
  }

  /** Waits until such a timer is due, and tells whether there was one. */
  async quiet(tabId: number, signal: AbortSignal): Promise<boolean> {
    const left = (this.#quietAt.get(tabId) ?? 0) - Date.now();
    if (left > 0) await sleep(left, signal);
    return this.#quietAt.delete(tabId);
  }

  release(call: Call): void {
    for (const [tabId, { holders, waiting }] of this.#lines) {
      waiting.delete(call);
      if (!holders.delete(call) || holders.size > 0) continue;
      const [next] = waiting;
      if (next) {
        waiting.delete(next[0]);
        holders.add(next[0]);
        next[1]();
      } else this.#lines.delete(tabId);
    }
  }

  #line(tabId: number): Line {
    const line = this.#lines.get(tabId) ?? { holders: new Set(), waiting: new Map() };
    this.#lines.set(tabId, line);
    return line;
  }

  #join(tabId: number, call: Call): boolean {
    call.signal.throwIfAborted();
    const { holders } = this.#line(tabId);
    const joins = [...holders].every(({ root }) => root === call.root);
    if (joins) holders.add(call);
    return joins;
  }
}
