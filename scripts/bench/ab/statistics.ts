export interface Estimate {
  value: number;
  /** The 95% interval; `null` when there is too little to give one. */
  interval: [low: number, high: number] | null;
}

const Z = 1.959964;

function wilson(successes: number, total: number): [number, number] {
  const centre = (successes + Z ** 2 / 2) / (total + Z ** 2);
  const half = (Z / (total + Z ** 2)) * Math.sqrt((successes * (total - successes)) / total + Z ** 2 / 4);
  return [successes === 0 ? 0 : centre - half, successes === total ? 1 : centre + half];
}

/** A share with Wilson's interval, which stays honest at 0%, at 100% and with few runs. */
export function share(outcomes: boolean[]): Estimate {
  const successes = outcomes.filter(Boolean).length;
  return { value: successes / outcomes.length, interval: wilson(successes, outcomes.length) };
}

/** The first share less the second, with Newcombe's score interval for paired outcomes. */
export function pairedDifference(pairs: [boolean, boolean][]): Estimate {
  const total = pairs.length;
  const cell = (first: boolean, second: boolean) => pairs.filter(([a, b]) => a === first && b === second).length;
  const [both, onlyFirst, onlySecond, neither] = [
    cell(true, true),
    cell(true, false),
    cell(false, true),
    cell(false, false),
  ];
  const [first, second] = [both + onlyFirst, both + onlySecond];

  const agreement = both * neither - onlyFirst * onlySecond;
  const corrected = agreement > 0 ? Math.max(0, agreement - total / 2) : agreement;
  const margins = Math.sqrt(first * (total - first) * second * (total - second));
  const correlation = margins === 0 ? 0 : corrected / margins;
  const combine = (a: number, b: number) => Math.sqrt(Math.max(0, a ** 2 - 2 * correlation * a * b + b ** 2));

  const [firstLow, firstHigh] = wilson(first, total);
  const [secondLow, secondHigh] = wilson(second, total);
  const value = (first - second) / total;
  const below = combine(first / total - firstLow, secondHigh - second / total);
  const above = combine(firstHigh - first / total, second / total - secondLow);
  return { value, interval: [value - below, value + above] };
}

/** The median with the sign test's interval, which assumes no distribution and needs six values. */
export function median(values: number[]): Estimate {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (index: number) => sorted[index] ?? Number.NaN;
  const last = sorted.length - 1;
  const value = (at(Math.floor(last / 2)) + at(Math.ceil(last / 2))) / 2;

  // The most values that can be left out at each end while the binomial tail stays within 2.5%.
  let dropped = -1;
  let logChance = -sorted.length * Math.LN2;
  for (let tail = Math.exp(logChance); tail <= 0.025; tail += Math.exp(logChance)) {
    dropped++;
    logChance += Math.log((sorted.length - dropped) / (dropped + 1));
  }
  return { value, interval: dropped < 0 ? null : [at(dropped), at(last - dropped)] };
}
