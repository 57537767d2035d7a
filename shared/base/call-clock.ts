// Taken before any code runs: a worker's global timers are replaced by those of the running call.
const setTimer = setTimeout.bind(globalThis);
const clearTimer = clearTimeout.bind(globalThis);

interface Alarm {
  at: number;
  ring(): void;
  handle?: ReturnType<typeof setTimeout>;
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
      clearTimer(alarm.handle);
      this.#alarms.delete(alarm);
    };
  }

  setStopped(stopped: boolean): void {
    this.#stoppedMs = Date.now() - this.now();
    this.#stoppedAt = stopped ? Date.now() : undefined;
    for (const alarm of this.#alarms) this.#set(alarm);
  }

  #set(alarm: Alarm): void {
    clearTimer(alarm.handle);
    if (this.#stoppedAt !== undefined) return;
    alarm.handle = setTimer(() => this.#alarms.delete(alarm) && alarm.ring(), alarm.at - this.now());
  }
}
