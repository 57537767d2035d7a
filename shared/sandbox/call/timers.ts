import { clock } from "../step/clock.ts";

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

  /** Returns the function that cancels every timer started from now on. */
  mark(): () => void {
    const first = this.#lastId + 1;
    return () => {
      for (const id of this.#cancels.keys()) if (Number(id) >= first) this.globals.clearTimeout(id);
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
