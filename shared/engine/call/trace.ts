import { LIMITS } from "../../base/limits.ts";
import type { StepEffect } from "../../protocol/runner.ts";
import type { ConsoleEntry, Step, Warning } from "../../protocol/shapes.ts";
import { cutChars } from "../../base/text.ts";

const KEPT_WARNINGS = 20;

export interface StepStart {
  step: number;
  helper: string;
  effect: StepEffect;
  line: number | null;
}

interface RunningStep extends Step {
  effect: StepEffect;
  startedAt: number;
  ranOut?: boolean;
}

const whereIs = ({ helper, line }: Step) => `${helper}${line === null ? "" : ` on line ${line}`}`;

function addOnce(list: Warning[], code: string, text: string): void {
  const message = cutChars(text, LIMITS.consoleEntryChars);
  const repeated = list.some((other) => other.code === code && other.message === message);
  if (!repeated && list.length < KEPT_WARNINGS) list.push({ code, message });
}

/** What happened during a call: helper names and lines, console text and warnings, never arguments. */
export class Trace {
  readonly console: ConsoleEntry[] = [];
  warnings: Warning[] = [];
  /** What happened in the page that the code may not have noticed. A cell's reply tells it. */
  notes: Warning[] = [];
  /** It has acted or navigated, and not read the page since. */
  unread = false;
  /** A cell's steps in plain words, without what was typed. */
  readonly did: string[] = [];
  /** The number of the `step` that a saved tool last began. */
  latestStep: number | undefined;
  readonly #steps = new Map<number, RunningStep>();

  startStep({ step, helper, effect, line }: StepStart): void {
    this.#steps.set(step, { helper, line, effect, ms: 0, outcome: "unfinished", startedAt: Date.now() });
    if (this.#steps.size > LIMITS.steps) this.#steps.delete(this.#steps.keys().next().value ?? step);
  }

  endStep(number: number, ok: boolean, ranOut: boolean): RunningStep | undefined {
    const step = this.#steps.get(number);
    if (!step) return undefined;
    Object.assign(step, { outcome: ok ? "ok" : "error", ms: Date.now() - step.startedAt, ranOut });
    if (ranOut) this.note("wait_ran_out", `${whereIs(step)} ran out of time.`);
    if (ok && (step.effect === "reads" || step.helper === "js")) this.unread = false;
    return step;
  }

  steps(): Step[] {
    return [...this.#steps.values()].map(({ helper, line, ms, outcome, startedAt }) => {
      return { helper, line, ms: outcome === "unfinished" ? Date.now() - startedAt : ms, outcome };
    });
  }

  /** Whether its last helper failed, or ran out of time, on the page. */
  get stumbled(): boolean {
    const last = [...this.#steps.values()].at(-1);
    return last !== undefined && (last.ranOut === true || (last.outcome === "error" && last.effect !== "none"));
  }

  /** A sentence for a time-out, or nothing if the call used no helper. */
  whereStuck(): string {
    const steps = this.steps();
    const stuck = steps.findLast(({ outcome }) => outcome === "unfinished");
    const step = stuck ?? steps.at(-1);
    if (!step) return "";
    return stuck ? ` It was waiting for ${whereIs(step)}.` : ` Its last helper was ${whereIs(step)}.`;
  }

  print(level: string, text: string): void {
    const at = new Date().toISOString();
    if (this.console.length < LIMITS.consoleEntries) {
      this.console.push({ level, at, text: cutChars(text, LIMITS.consoleEntryChars) });
    } else this.console[LIMITS.consoleEntries - 1] = { level: "warn", at, text: "[cut: further entries were dropped]" };
  }

  warn(code: string, text: string): void {
    addOnce(this.warnings, code, text);
  }

  note(code: string, text: string): void {
    addOnce(this.notes, code, text);
  }

  /** Takes back the warnings and notes of a kind that no longer matters. */
  retract(code: string): void {
    this.warnings = this.warnings.filter((warning) => warning.code !== code);
    this.notes = this.notes.filter((note) => note.code !== code);
  }
}
