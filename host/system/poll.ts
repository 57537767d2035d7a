import { sleep } from "../../shared/base/waiting.ts";

interface Pace {
  everyMs: number;
  forMs: number;
}

/** For what a browser sends no event of: the first truthy value of `look`, or `undefined` once the time is up. */
export async function poll<T>(look: () => Promise<T>, { everyMs, forMs }: Pace): Promise<T | undefined> {
  const deadline = Date.now() + forMs;
  for (;;) {
    const value = await look();
    if (value) return value;
    if (Date.now() > deadline) return undefined;
    await sleep(everyMs);
  }
}
