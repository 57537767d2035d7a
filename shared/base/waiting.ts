import type { CallClock } from "./call-clock.ts";

export class Emitter<Value = void> {
  readonly #listeners = new Set<(value: Value) => void>();

  /** Returns the function that stops listening. */
  on(listener: (value: Value) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  emit(value: Value): void {
    for (const listener of this.#listeners) listener(value);
  }
}

export type Changes = Pick<Emitter, "on">;

export function either(one: Changes, other: Changes | undefined): Changes {
  return {
    on(listener) {
      const stops = [one.on(listener), other?.on(listener)];
      return () => stops.forEach((stop) => stop?.());
    },
  };
}

export interface Bounds {
  /** Past it, the wait gives `undefined`. */
  ms?: number;
  /** The wait rejects with its reason. */
  signal?: AbortSignal;
  /** What `ms` is counted on, if not the wall's. */
  clock?: CallClock;
}

function after(ms: number, ring: () => void): () => void {
  const timer = setTimeout(ring, ms);
  return () => clearTimeout(timer);
}

type Start<T> = (resolve: (value: T) => void, reject: (error: unknown) => void) => (() => void) | void;

function bounded<T>({ ms, signal, clock }: Bounds, start: Start<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(signal.reason);
    const settling =
      <Value>(settle: (value: Value) => void) =>
      (value: Value) => {
        cancelTimer?.();
        signal?.removeEventListener("abort", abort);
        stop?.();
        settle(value);
      };
    const abort = () => settling(reject)(signal?.reason);
    const expire = () => settling(resolve)(undefined);
    const cancelTimer = ms === undefined ? undefined : clock ? clock.after(ms, expire) : after(ms, expire);
    signal?.addEventListener("abort", abort);
    const stop = start(settling(resolve), settling(reject));
  });
}

export function within<T>(promise: Promise<T>, bounds: Bounds): Promise<T | undefined> {
  return bounded<T>(bounds, (resolve, reject) => void promise.then(resolve, reject));
}

export function untilAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  // Its own failure may come after the abort, when nobody listens.
  promise.catch(() => {});
  return within(promise, { signal }) as Promise<T>;
}

export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await bounded({ ms, signal }, () => {});
}

/** The first truthy value of `check`, which runs now and after each change. */
export async function until<T>(changes: Changes, check: () => T, bounds: Bounds): Promise<T | undefined> {
  return (
    check() ||
    bounded<T>(bounds, (resolve) =>
      changes.on(() => {
        const value = check();
        if (value) resolve(value);
      }),
    )
  );
}

/** Runs jobs one after another, in the order they were given. */
export class Sequence {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#last.then(job);
    this.#last = result.catch(() => {});
    return result;
  }
}
