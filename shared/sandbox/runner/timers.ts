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

type StartTimer = (callback: unknown, ms?: number, ...args: unknown[]) => number;

export interface TimerGlobals {
  setTimeout: StartTimer;
  setInterval: StartTimer;
  clearTimeout: (id?: number) => void;
  clearInterval: (id?: number) => void;
}

/** The timers of one call or REPL. After `stop()` none fires and none starts. */
export class Timers {
  readonly globals: TimerGlobals;
  readonly #cancels = new Map<number | undefined, () => void>();
  readonly #onError: (error: unknown) => void;
  readonly #refusal: () => Error | undefined;
  #lastId = 0;
  #stopped = false;

  /** While `refusal` gives an error, starting a timer throws it. */
  constructor(onError: (error: unknown) => void, refusal: () => Error | undefined = () => undefined) {
    this.#onError = onError;
    this.#refusal = refusal;
    const clear = (id?: number) => {
      this.#cancels.get(id)?.();
      this.#cancels.delete(id);
    };
    this.globals = {
      setTimeout: (callback, ms = 0, ...args) => this.#start(false, callback, ms, args),
      setInterval: (callback, ms = 0, ...args) => this.#start(true, callback, ms, args),
      clearTimeout: clear,
      clearInterval: clear,
    };
  }

  stop(): void {
    this.#stopped = true;
    for (const cancel of this.#cancels.values()) cancel();
    this.#cancels.clear();
  }

  #start(repeats: boolean, callback: unknown, ms: number, args: unknown[]): number {
    if (typeof callback !== "function") throw new TypeError("A timer's first argument must be a function.");
    const refusal = this.#refusal();
    if (refusal) throw refusal;
    const id = ++this.#lastId;
    if (this.#stopped) return id;
    const fire = () => {
      if (!repeats) this.#cancels.delete(id);
      try {
        callback(...args);
      } catch (error) {
        this.#onError(error);
      }
    };
    const handle = repeats ? clock.setInterval(fire, ms) : clock.setTimeout(fire, ms);
    this.#cancels.set(id, () => (repeats ? clock.clearInterval(handle) : clock.clearTimeout(handle)));
    return id;
  }
}
