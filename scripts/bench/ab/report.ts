import { table } from "../../markdown.ts";
import { ARMS, type Arm } from "./arms.ts";
import type { Run } from "./run.ts";
import { type Estimate, median, pairedDifference, share } from "./statistics.ts";

export type Pair = Record<Arm, Run> & { task: string; first: Arm };

type Format = (value: number) => string;

const COSTS: [label: string, key: "ms" | "calls" | "bytes", format: Format][] = [
  ["time", "ms", (ms) => `${(ms / 1000).toFixed(1)} s`],
  ["tool calls", "calls", String],
  ["MCP bytes", "bytes", (bytes) => `${(bytes / 1000).toFixed(1)} kB`],
];

const percent: Format = (value) => `${Math.round(value * 100)}%`;
const points: Format = (value) => `${value > 0 ? "+" : ""}${Math.round(value * 100)}`;
const times: Format = (value) => `×${value === Infinity ? "∞" : value.toFixed(2)}`;

/** Every pair has one, so that none drops out of the median: 0 against 0 is a tie, and more against 0 is infinite. */
const ratio = (cost: number, baseline: number) => (cost === baseline ? 1 : cost / baseline);

function shown({ value, interval }: Estimate, format: Format): string {
  if (Number.isNaN(value)) return "n/a";
  return interval ? `${format(value)} (${interval.map(format).join(" to ")})` : format(value);
}

/** Markdown. Costs count only pairs that both arms got right: giving up early is cheap. */
export function report(pairs: Pair[]): string {
  const solved = pairs.filter((pair) => pair.with.correct && pair.without.correct);
  const difference = pairedDifference(pairs.map((pair) => [pair.with.correct, pair.without.correct]));
  const correctness = [
    "correct",
    ...ARMS.map((arm) => shown(share(pairs.map((pair) => pair[arm].correct)), percent)),
    `${shown(difference, points)} points`,
  ];
  const costs = COSTS.map(([label, key, format]) => [
    label,
    ...ARMS.map((arm) => shown(median(solved.map((pair) => pair[arm][key])), format)),
    shown(median(solved.map((pair) => ratio(pair.with[key], pair.without[key]))), times),
  ]);
  const byTask = [...new Set(pairs.map(({ task }) => task))].map((task) => {
    const own = pairs.filter((pair) => pair.task === task);
    return [task, ...ARMS.map((arm) => `${own.filter((pair) => pair[arm].correct).length} of ${own.length}`)];
  });
  return [
    table(["", "with the tools", "without", "with against without"], [correctness, ...costs]),
    `${pairs.length} pairs, with 95% intervals. Costs are medians over the ${solved.length} pairs that both arms got right.`,
    table(["task", "correct with", "correct without"], byTask),
  ].join("\n\n");
}
