import type { Findings, Target } from "../bench/report.ts";
import { HANG_MS, isWrite, type Outcome } from "./client.ts";

const SHOWN_FAULTS = 5;

/** Holds what the clients were told against what the server counted. */
export function audit(outcomes: Outcome[], writes: Map<string, number>): Required<Findings> {
  const written = ({ token }: Outcome) => writes.get(token) ?? 0;
  const none = (what: string, isFault: (outcome: Outcome) => boolean): Target => {
    const faults = outcomes.filter(isFault);
    for (const fault of faults.slice(0, SHOWN_FAULTS)) console.error(`${what}: ${JSON.stringify(fault)}`);
    return { what, measured: String(faults.length), wanted: "0", holds: faults.length === 0 };
  };

  const endings = new Map<string, Outcome[]>();
  for (const outcome of outcomes) {
    const name = [outcome.ending, outcome.code && `\`${outcome.code}\``].filter(Boolean).join(", ");
    if (!endings.has(name)) endings.set(name, []);
    endings.get(name)?.push(outcome);
  }
  const rows = [...endings].map(([name, group]) => [name, String(group.length), String(group.filter(written).length)]);

  return {
    tables: [[["ending", "calls", "of which the server saw a write"], ...rows]],
    targets: [
      none(`calls with no answer in ${HANG_MS / 1000} s`, ({ ending }) => ending === "hung"),
      none(
        "calls that got another's result",
        ({ ending, answer, token }) => ending === "completed" && answer !== token,
      ),
      none("writes that ran twice", (outcome) => written(outcome) > 1),
      none(
        "completed writes that are missing",
        (each) => each.ending === "completed" && isWrite(each) && !written(each),
      ),
      none("refused writes that ran", (outcome) => outcome.ending === "refused" && written(outcome) > 0),
      none("internal errors", ({ code }) => code === "internal_error"),
    ],
  };
}
