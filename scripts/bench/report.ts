import { table } from "../markdown.ts";
import { median, quantile } from "./samples.ts";

export interface Target {
  what: string;
  measured: string;
  wanted: string;
  holds: boolean;
}

export interface Findings {
  /** Each table's first row is its heading. */
  tables?: string[][][];
  targets: Target[];
}

export function figure(value: number): string {
  const digits = Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 10 ? 1 : 2;
  return value.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** The median, then the first and third quartiles. */
export function spread(samples: number[], unit = "ms"): string {
  return `${figure(median(samples))} ${unit} (${figure(quantile(samples, 0.25))}–${figure(quantile(samples, 0.75))})`;
}

function bounded(relation: string, within: (value: number, limit: number) => boolean) {
  return (what: string, value: number | number[], limit: number, unit = "×"): Target => ({
    what,
    measured: Array.isArray(value) ? spread(value, unit) : `${figure(value)} ${unit}`,
    wanted: `${relation} ${limit.toLocaleString("en-US")} ${unit}`,
    holds: within(median([value].flat()), limit),
  });
}

export const under = bounded("under", (value, limit) => value < limit);
export const atMost = bounded("at most", (value, limit) => value <= limit);

/** The median of `ours` over the smallest median of the others. */
export function ratio(ours: number[], ...others: number[][]): number {
  return median(ours) / Math.min(...others.map(median));
}

export function markdown({ tables = [], targets }: Findings): string {
  const verdicts = targets.map(({ what, measured, wanted, holds }) => [
    what,
    measured,
    wanted,
    holds ? "yes" : "**no**",
  ]);
  const figures = tables.map(([heading = [], ...rows]) => table(heading, rows));
  return [...figures, table(["target", "measured", "wanted", "holds"], verdicts)].join("\n\n");
}
