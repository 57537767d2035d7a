import { LIMITS } from "../../base/limits.ts";
import type { TimedEvent } from "../../protocol/runner.ts";
import type { CallClock } from "../../base/call-clock.ts";

interface Waiter {
  offer(event: TimedEvent, attached: boolean): void;
  cancel(): void;
}

/** A call's recent debugger events, and those who wait for one. */
export class EventLog {
  readonly #recent: TimedEvent[] = [];
  readonly #waiters = new Set<Waiter>();

  add(event: TimedEvent, attached: boolean): void {
    if (this.#recent.push(event) > LIMITS.bufferedEvents) this.#recent.shift();
    // A copy, because a predicate may start another wait, which must not see this event.
    for (const waiter of Array.from(this.#waiters)) waiter.offer(event, attached);
  }

  drain(): TimedEvent[] {
    return this.#recent.splice(0);
  }

  /** Hears every later event, until the function that it returns is called. */
  watch(hear: (event: TimedEvent) => void): () => void {
    const waiter: Waiter = { offer: hear, cancel: () => void this.#waiters.delete(waiter) };
    this.#waiters.add(waiter);
    return () => waiter.cancel();
  }

  /** The first later event that `matches`, which may answer with a promise. */
  next(
    matches: (event: TimedEvent, attached: boolean) => unknown,
    clock: CallClock,
    timeoutMs: number,
  ): Promise<TimedEvent | null> {
    return new Promise((resolve, reject) => {
      const finish = (settle: () => void) => {
        waiter.cancel();
        settle();
      };
      const fail = (error: unknown) => finish(() => reject(error));
      const cancelAlarm = clock.after(timeoutMs, () => finish(() => resolve(null)));
      const waiter: Waiter = {
        offer(event, attached) {
          const judge = (verdict: unknown) => verdict && finish(() => resolve(event));
          try {
            const verdict = matches(event, attached);
            if (verdict instanceof Promise) verdict.then(judge, fail);
            else judge(verdict);
          } catch (error) {
            fail(error);
          }
        },
        cancel: () => {
          cancelAlarm();
          this.#waiters.delete(waiter);
        },
      };
      this.#waiters.add(waiter);
    });
  }

  /** Drops the waiters without settling them. */
  close(): void {
    for (const waiter of this.#waiters) waiter.cancel();
  }
}
