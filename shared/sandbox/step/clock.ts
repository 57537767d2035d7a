type Handle = ReturnType<typeof setTimeout>;

/** Taken before any code runs: a worker's global timers are replaced by those of the running call. */
export const clock = {
  setTimeout: setTimeout.bind(globalThis) as (callback: () => void, ms: number) => Handle,
  clearTimeout: clearTimeout.bind(globalThis) as (handle: Handle | undefined) => void,
  setInterval: setInterval.bind(globalThis) as (callback: () => void, ms: number) => Handle,
  clearInterval: clearInterval.bind(globalThis) as (handle: Handle) => void,
};

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => clock.setTimeout(resolve, ms));
}

/** Lets what the code left queued run. Chrome queues its report of an unhandled rejection behind the first timer. */
export async function letQueuedTasksRun(): Promise<void> {
  await sleep(0);
  await sleep(0);
}

interface Alarm {
  at: number;
  ring(): void;
  handle?: Handle;
}

/** The time of one call. It stands still while the user is being asked, so that no helper's time runs out meanwhile. */
export class CallClock {
  readonly #alarms = new Set<Alarm>();
  #stoppedAt: number | undefined;
  #stoppedMs = 0;

  now(): number {
    return (this.#stoppedAt ?? Date.now()) - this.#stoppedMs;
  }

  /** Returns the function that cancels it. */
  after(ms: number, ring: () => void): () => void {
    const alarm: Alarm = { at: this.now() + ms, ring };
    this.#alarms.add(alarm);
    this.#set(alarm);
    return () => {
      clock.clearTimeout(alarm.handle);
      this.#alarms.delete(alarm);
    };
  }

  setStopped(stopped: boolean): void {
    this.#stoppedMs = Date.now() - this.now();
    this.#stoppedAt = stopped ? Date.now() : undefined;
    for (const alarm of this.#alarms) this.#set(alarm);
  }

  #set(alarm: Alarm): void {
    clock.clearTimeout(alarm.handle);
    if (this.#stoppedAt !== undefined) return;
    alarm.handle = clock.setTimeout(() => this.#alarms.delete(alarm) && alarm.ring(), alarm.at - this.now());
  }
}
