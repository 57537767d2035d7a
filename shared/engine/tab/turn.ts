import { CodedError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { sleep, within } from "../../base/waiting.ts";
import type { Client } from "../client.ts";

/** A call, as a tab knows it. */
export interface Holder {
  /** The outermost call, whose turn this one shares. */
  readonly root: Holder;
  readonly client: Client | null;
  readonly signal: AbortSignal;
}

/** Keeps the calls on one tab in order. */
export class Turn {
  readonly #tabId: number;
  /** A call, and those made from inside it. */
  readonly #holders = new Set<Holder>();
  readonly #waiting = new Map<Holder, () => void>();
  #quietAt: number | undefined;

  constructor(tabId: number) {
    this.#tabId = tabId;
  }

  get holders(): Holder[] {
    return [...this.#holders];
  }

  get waiting(): Holder[] {
    return [...this.#waiting.keys()];
  }

  heldByOtherThan(root: Holder | undefined): boolean {
    return this.holders.some((holder) => holder.root !== root);
  }

  /** For a call that is already running, which must not wait: two of them could wait for each other. */
  take(call: Holder): void {
    if (this.#join(call)) return;
    throw new CodedError(
      "tab_busy",
      `Another call is using tab ${this.#tabId}. Wait for it to end, or use another tab.`,
    );
  }

  /** Takes its place in the line before it returns. */
  async wait(call: Holder, onQueued: () => void): Promise<void> {
    if (this.#join(call)) return;
    const { size } = this.#waiting;
    if (size >= LIMITS.queuedCallsPerTab)
      throw new CodedError(
        "tab_busy",
        `${size} calls are waiting on tab ${this.#tabId}. Try again when they have ended.`,
      );
    const turn = new Promise<void>((resolve) => this.#waiting.set(call, resolve));
    onQueued();
    await within(turn, { signal: call.signal });
  }

  /** The tab's last tool left a timer, which the next call must not run under. */
  linger(ms: number): void {
    this.#quietAt = Date.now() + ms;
  }

  /** Waits until such a timer is due, and tells whether there was one. */
  async quiet(signal?: AbortSignal): Promise<boolean> {
    if (this.#quietAt === undefined) return false;
    await sleep(this.#quietAt - Date.now(), signal);
    this.#quietAt = undefined;
    return true;
  }

  release(call: Holder): void {
    this.#waiting.delete(call);
    const [next] = this.#waiting;
    if (!this.#holders.delete(call) || this.#holders.size > 0 || !next) return;
    this.#waiting.delete(next[0]);
    this.#holders.add(next[0]);
    next[1]();
  }

  #join(call: Holder): boolean {
    call.signal.throwIfAborted();
    if (this.heldByOtherThan(call.root)) return false;
    this.#holders.add(call);
    return true;
  }
}
