import { ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import type { CheckMode } from "../../protocol/journal.ts";
import { REPL_CALL } from "../../protocol/repl-call.ts";
import type { ParamsOf, Peer } from "../../protocol/rpc.ts";
import type { PortApi } from "../../protocol/runner.ts";
import { CallClock } from "../../base/call-clock.ts";
import { runNoted } from "../journal/noting.ts";
import { runReplayed } from "../helpers/step.ts";
import { EventLog } from "../step/events.ts";
import type { HelperContext } from "../step/context.ts";
import type { StepFunction } from "../step/helper.ts";
import { pageCode } from "./page-code.ts";
import { errorForCaller } from "../code/failure.ts";
import { Output, type OutputLimits } from "./output.ts";
import type { Scripts } from "../code/scripts.ts";

/** More than this many helpers at once is a loop that forgot `await`, and would flood the engine. */
const MAX_OPEN_STEPS = 5000;

const briefSteps = new WeakSet<object>();

/** Whether it is the promise of a helper that is no wait. A wait may be meant for a later cell. */
export const isBriefStep = (value: unknown) => value instanceof Promise && briefSteps.has(value);

const never = () => new Promise<never>(() => {});

const betweenCells = () =>
  new Error("No cell is running, so helpers cannot be used now. Await the work inside the cell that starts it.");

const cellEnded = () =>
  new Error("The cell that started this helper has ended, so it went no further. Await it inside that cell.");

/** What one tool call, or one REPL, may do and for how long. Everything that its code sends goes through here. */
export class Scope {
  readonly events = new EventLog();
  readonly output: Output;
  readonly #peer: Peer<PortApi>;
  readonly #scripts: Scripts;
  readonly #call: number;
  #ended = false;
  /** What the running call's or cell's helpers work with. Each cell has its own, which is no use in the next. */
  #context: HelperContext | undefined;
  #lastStep = 0;
  /** How to fail each step that is under way. */
  readonly #openSteps = new Set<(error: unknown) => void>();
  #interruption: (() => Error) | undefined;
  #interruptedSteps = 0;

  constructor(peer: Peer<PortApi>, scripts: Scripts, call: number, limits: OutputLimits) {
    this.#peer = peer;
    this.#scripts = scripts;
    this.#call = call;
    this.output = new Output(limits, (level, text) => peer.notify("print", { call, level, text }));
  }

  get running(): boolean {
    return !this.#ended && this.#context !== undefined;
  }

  /** Why it has failed a step since it was interrupted, if it has. */
  get interruption(): Error | undefined {
    return this.#interruptedSteps > 0 ? this.#interruption?.() : undefined;
  }

  start(budgetMs: number, check?: CheckMode): void {
    const clock = new CallClock();
    const deadline = clock.now() + budgetMs;
    const context: HelperContext = {
      events: this.events,
      clock,
      replaying: { check, written: [] },
      pageCode,
      waitBudget: (wantedMs) => Math.max(0, Math.min(wantedMs, deadline - TIMING.waitMarginMs - clock.now())),
      ask: (method, params) => {
        if (this.#ended) return never();
        if (this.#context !== context) return Promise.reject(cellEnded());
        return this.#peer.call(method, { ...params, call: this.#call } as ParamsOf<PortApi, typeof method>);
      },
    };
    this.#context = context;
  }

  setClockStopped(stopped: boolean): void {
    this.#context?.clock.setStopped(stopped);
  }

  /** Until the next `start`, helpers reject. */
  pause(): void {
    this.setClockStopped(false);
    this.#context = undefined;
    this.#interruption = undefined;
    this.#interruptedSteps = 0;
  }

  /** From now on helpers send nothing and never settle, so code that is left over just stops. */
  end(): void {
    this.#ended = true;
    this.events.close();
  }

  /** Open steps reject, and so do later ones until the next `pause`: for code that must not be left waiting. */
  interrupt(reason: () => Error): void {
    this.pause();
    this.events.close();
    this.#interruption = reason;
    this.#interruptedSteps = this.#openSteps.size;
    for (const fail of this.#openSteps) fail(reason());
    this.#openSteps.clear();
  }

  /** Runs a helper that the code itself called. */
  step(helper: StepFunction, args: unknown[]): Promise<unknown> {
    const stack = new Error().stack ?? "";
    if (this.#ended || this.#interruption) {
      // The limit stops a loop that retries, which would otherwise never yield.
      if (!this.#interruption || this.#interruptedSteps++ >= MAX_OPEN_STEPS) return never();
      return Promise.reject(errorForCaller(this.#interruption(), stack));
    }
    const context = this.#context;
    if (!context) return Promise.reject(errorForCaller(betweenCells(), stack));
    if (this.#openSteps.size >= MAX_OPEN_STEPS) {
      throw new RangeError(`${MAX_OPEN_STEPS} helpers are running at once. Is an await missing in a loop?`);
    }
    const call = this.#call;
    const step = ++this.#lastStep;
    const line = this.#scripts.ownFrames(stack)[0]?.line ?? null;
    this.#peer.notify("stepStarted", { call, step, helper: helper.name, effect: helper.effect, line });
    const settled = new Promise((resolve, reject) => {
      const interrupt = (error: unknown) => {
        // A tool may well leave a wait behind, which is no error of the cell's.
        settled.catch(ignore);
        reject(errorForCaller(error, stack));
      };
      this.#openSteps.add(interrupt);
      const finish = (ok: boolean, settle: () => void, ranOut = false) => {
        if (!this.#openSteps.delete(interrupt) || this.#ended) return;
        this.#peer.notify("stepEnded", { call, step, ok, ranOut });
        settle();
      };
      new Promise((adopt) => adopt(this.#run(helper, context, args))).then(
        (value) => finish(true, () => resolve(value), helper.effect === "waits" && (value === false || value === null)),
        (error) => finish(false, () => reject(errorForCaller(error, stack))),
      );
    });
    if (helper.effect !== "waits") briefSteps.add(settled);
    return settled;
  }

  #run(helper: StepFunction, context: HelperContext, args: unknown[]): unknown {
    const { step, check } = context.replaying;
    if (helper.name === "step") return helper.run(context, ...args);
    if (step || check) return runReplayed(helper, context, args);
    return this.#call === REPL_CALL ? runNoted(helper, context, args) : helper.run(context, ...args);
  }
}

/** Functions as code calls them, each by the last part of its name: a step of the scope that is current at the time. */
export function bindSteps(functions: StepFunction[], currentScope: () => Scope) {
  const bound = functions.map((each) => {
    const call = (...args: unknown[]) => currentScope().step(each, args);
    return [each.name.slice(each.name.lastIndexOf(".") + 1), call] as const;
  });
  return Object.fromEntries(bound);
}
