import { LIMITS } from "../../base/limits.ts";
import type { ConsoleEntry, Step, Warning } from "../../protocol/shapes.ts";
import { cutChars } from "../../base/text.ts";

const KEPT_WARNINGS = 20;

interface RunningStep extends Step {
  startedAt: number;
}

/** What happened during a call: helper names and lines, console text and warnings, never arguments. */
export class Trace {
  readonly console: ConsoleEntry[] = [];
  readonly warnings: Warning[] = [];
  readonly #steps = new Map<number, RunningStep>();

  startStep(number: number, helper: string, line: number | null): void {
    this.#steps.set(number, { helper, line, ms: 0, outcome: "unfinished", startedAt: Date.now() });
    if (this.#steps.size > LIMITS.steps) this.#steps.delete(this.#steps.keys().next().value ?? number);
  }

  endStep(number: number, ok: boolean): void {
    const step = this.#steps.get(number);
    if (step) Object.assign(step, { outcome: ok ? "ok" : "error", ms: Date.now() - step.startedAt });
  }

  steps(): Step[] {
    return [...this.#steps.values()].map(({ startedAt, ...step }) =>
      step.outcome === "unfinished" ? { ...step, ms: Date.now() - startedAt } : step,
    );
  }

  /** A sentence for a time-out, or nothing if the call used no helper. */
  whereStuck(): string {
    const steps = this.steps();
    const stuck = steps.findLast(({ outcome }) => outcome === "unfinished");
    const step = stuck ?? steps.at(-1);
    if (!step) return "";
    const where = `${step.helper}${step.line === null ? "" : ` on line ${step.line}`}`;
    return stuck ? ` It was waiting for ${where}.` : ` Its last helper was ${where}.`;
  }

  print(level: string, text: string): void {
    const at = new Date().toISOString();
    if (this.console.length < LIMITS.consoleEntries) {
      this.console.push({ level, at, text: cutChars(text, LIMITS.consoleEntryChars) });
    } else this.console[LIMITS.consoleEntries - 1] = { level: "warn", at, text: "[cut: further entries were dropped]" };
  }

  warn(code: string, text: string): void {
    const message = cutChars(text, LIMITS.consoleEntryChars);
    const repeated = this.warnings.some((warning) => warning.code === code && warning.message === message);
    if (!repeated && this.warnings.length < KEPT_WARNINGS) this.warnings.push({ code, message });
  }
}
