import { deepStrictEqual } from "node:assert";

export function quantile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  const [below = Number.NaN, above = Number.NaN] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

export const median = (values: number[]) => quantile(values, 0.5);
export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Numbers in [0, 1) that are the same for the same seed (Mulberry32). */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** The milliseconds that `work` took. A wrong result throws, so it never becomes a figure. */
export async function timed<T>(work: () => Promise<T>, expected: T): Promise<number> {
  const start = performance.now();
  const result = await work();
  const ms = performance.now() - start;
  deepStrictEqual(result, expected);
  return ms;
}

type Arm = (round: number) => Promise<number>;

/** Each round samples every arm once, in a new order, so that no arm always inherits the same one's leftover work. */
export async function takeTurns<Name extends string>(
  arms: Record<Name, Arm>,
  { rounds, warmUp }: { rounds: number; warmUp: number },
): Promise<Record<Name, number[]>> {
  const random = seededRandom(1);
  const entries = Object.entries<Arm>(arms).map(([name, sample]) => ({ name, sample, samples: [] as number[] }));
  for (let round = 0; round < warmUp + rounds; round++) {
    const order = entries.map((entry) => ({ entry, key: random() })).sort((a, b) => a.key - b.key);
    for (const { entry } of order) {
      const value = await entry.sample(round);
      if (round >= warmUp) entry.samples.push(value);
    }
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, samples])) as Record<Name, number[]>;
}
