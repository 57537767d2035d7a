import { setTimeout as sleep } from "node:timers/promises";

/** The first truthy result of `condition`. A throw counts as "not yet", and is reported if time runs out. */
export async function until<T>(condition: () => T | Promise<T>, { timeoutMs = 30_000, what = "" } = {}) {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 200)) {
    let cause: unknown;
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what || condition.toString()}`, { cause });
    await sleep(pause);
  }
}
