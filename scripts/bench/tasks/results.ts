import { table } from "../../markdown.ts";
import { figure } from "../report.ts";
import { sum } from "../samples.ts";
import type { Run } from "./contest.ts";

export const OURS = "xwebmcp";

export interface Total {
  player: string;
  style: Run["style"];
  runs: Run[];
  calls: number;
  tokens: number;
  seconds: number;
}

const whole = (value: number) => Math.round(value).toLocaleString("en-US");
const count = ({ runs }: Total, verdict: Run["verdict"]) => runs.filter((run) => run.verdict === verdict).length;
const distinct = <T>(values: T[]) => [...new Set(values)];

export function totalsOf(all: Run[]): Total[] {
  const pairs = distinct(all.map(({ style }) => style)).flatMap((style) =>
    distinct(all.filter((run) => run.style === style).map(({ player }) => player)).map((player) => ({ player, style })),
  );
  return pairs.map(({ player, style }) => {
    const runs = all.filter((run) => run.player === player && run.style === style);
    return {
      player,
      style,
      runs,
      calls: sum(runs.map(({ calls }) => calls)),
      tokens: sum(runs.map(({ sent, received }) => sent + received)),
      seconds: sum(runs.map(({ ms }) => ms)) / 1000,
    };
  });
}

function summary(totals: Total[], toolLists: Record<string, number>): string {
  const heading = ["", "right", "wrong in silence", "calls", "tokens in", "tokens out", "tool list", "seconds"];
  const rows = totals.map((total) => [
    `${total.player}, ${total.style}`,
    `${count(total, "right")} of ${total.runs.length}`,
    String(count(total, "wrong")),
    String(total.calls),
    whole(sum(total.runs.map(({ received }) => received))),
    whole(sum(total.runs.map(({ sent }) => sent))),
    whole(toolLists[total.player] ?? Number.NaN),
    total.seconds.toFixed(1),
  ]);
  return table(heading, rows);
}

/** Each measure is held against whichever peer is best at it. */
function targets(totals: Total[]): string {
  const judged = (value: number, limit: number, text = figure(value)) =>
    `${text} (${value <= limit ? "holds" : "**misses**"} ${limit})`;
  const row = (ours: Total, against: Run["style"]) => {
    const peers = totals.filter(({ player, style }) => player !== OURS && style === against);
    if (peers.length === 0) return [];
    const share = (measure: "tokens" | "calls" | "seconds") =>
      ours[measure] / Math.min(...peers.map((peer) => peer[measure]));
    const saved = ours.style === "saved tool";
    const each = ours.calls / ours.runs.length;
    return [
      [
        saved ? "saved tool" : `first visit, ${ours.style}`,
        against,
        judged(share("tokens"), saved ? 0.1 : 0.5),
        saved ? judged(each, 1, `${figure(each)} a task`) : judged(share("calls"), 1),
        judged(share("seconds"), saved ? 0.7 : 0.9),
        judged(count(ours, "wrong"), 0, String(count(ours, "wrong"))),
      ],
    ];
  };
  const rows = totals
    .filter(({ player }) => player === OURS)
    .flatMap((ours) =>
      ours.style === "saved tool" ? [...row(ours, "reading"), ...row(ours, "searching")] : row(ours, ours.style),
    );
  return table([OURS, "÷ the best peer", "tokens", "calls", "time", "wrong in silence"], rows);
}

function byTask(totals: Total[], tasks: string[]): string {
  const cell = (run?: Run) =>
    run
      ? `${run.verdict === "right" ? "" : `**${run.verdict}** `}${run.calls} / ${whole(run.sent + run.received)} / ${(run.ms / 1000).toFixed(1)}`
      : "";
  const rows = tasks.map((name) => [name, ...totals.map(({ runs }) => cell(runs.find(({ task }) => task === name)))]);
  return table(["calls / tokens / seconds", ...totals.map(({ player, style }) => `${player}, ${style}`)], rows);
}

/** For the README: the sums, and how they stand against the targets. */
export function headline(runs: Run[]): string {
  const totals = totalsOf(runs);
  const rows = totals.map((total) => [
    `${total.player === OURS ? `**${OURS}**` : total.player}, ${total.style}`,
    `${count(total, "right")} of ${total.runs.length}`,
    String(total.calls),
    whole(total.tokens),
    total.seconds.toFixed(1),
  ]);
  return `${table(["summed over the tasks", "right", "calls", "tokens", "seconds"], rows)}\n\n${targets(totals)}`;
}

export function results(runs: Run[], toolLists: Record<string, number>): string {
  const totals = totalsOf(runs);
  const tasks = distinct(runs.map(({ task }) => task));
  const of = (...styles: Run["style"][]) => totals.filter(({ style }) => styles.includes(style));
  return [
    `## Summed over ${tasks.length} tasks`,
    summary(totals, toolLists),
    "Tokens in are the replies, and tokens out the calls. The tool list is paid once, and is in neither.",
    "## Against the targets",
    targets(totals),
    "## Task by task",
    byTask(of("reading"), tasks),
    byTask(of("searching", "saved tool"), tasks),
  ].join("\n\n");
}
