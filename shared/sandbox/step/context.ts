import type { CheckMode, Expectation } from "../../protocol/journal.ts";
import type { TargetNote } from "../../protocol/page/elements.ts";
import type { ParamsOf, ResultOf } from "../../protocol/rpc.ts";
import type { PortApi } from "../../protocol/runner.ts";
import type { CallClock } from "../../base/call-clock.ts";
import type { EventLog } from "./events.ts";

/** Where a call stands among its `step`s. */
export interface Replaying {
  readonly check: CheckMode | undefined;
  /** The one under way, with the helper that it last called. */
  step?: { n: number; expected: Expectation; deed?: { action: string; args: unknown[]; targets: number } } | undefined;
  /** The steps that have sent a write. */
  readonly written: number[];
}

/** All that a helper has: the engine, the events and the clock of the call that it runs in. */
export interface HelperContext {
  ask<M extends keyof PortApi>(method: M, params: Omit<ParamsOf<PortApi, M>, "call">): Promise<ResultOf<PortApi, M>>;
  readonly events: EventLog;
  readonly clock: CallClock;
  readonly replaying: Replaying;
  /** Modules of shared/page that run in the page's own world, each as one expression. */
  readonly pageCode: Record<"encode", string>;
  /** If set, it hears of each target that the step found. */
  readonly noteTarget?: (note: TargetNote) => void;
  /** Every target by name is `exact`. */
  readonly exactTargets?: boolean;
  /** The text is a caller's input, so its last line break must not send the form. */
  readonly literalText?: boolean;
  /** `wantedMs`, or less if the call's deadline is nearer. */
  waitBudget(wantedMs: number): number;
}

export type Route = Pick<ParamsOf<PortApi, "cdp">, "sessionId" | "patienceMs" | "untimed">;

export function send<Reply>(context: HelperContext, method: string, params: object, route?: Route): Promise<Reply> {
  return context.ask("cdp", { method, params: params as Record<string, unknown>, ...route }) as Promise<Reply>;
}
