import { CodedError, hasCode } from "../../base/errors.ts";
import { until, untilAborted } from "../../base/waiting.ts";
import type { Diagnostics, Tab as TabShape, Warning } from "../../protocol/shapes.ts";
import type { Ownership } from "../tab/ownership.ts";
import { describeTabs } from "../tab/view.ts";
import type { Access } from "../user/access.ts";
import type { Halts } from "../user/halts.ts";
import type { CallLog } from "../user/log.ts";
import type { Settings } from "../user/settings.ts";
import { Call, type Source } from "./call.ts";
import { type Ending, failed, NotStarted, STOPPED } from "./endings.ts";
import { CallRecord } from "./record.ts";

/** A page asks for a popup a moment before the browser reports it, and a blocked one never comes. */
const POPUP_ARRIVAL_MS = 500;

/** A tool call, a cell or a tab action, before anything of it has run. */
export interface Job<Reply> extends Source {
  tool: string;
  tabAction?: boolean;
  /** Whether whoever made it is still there to get its reply. By default, until they cancel it. */
  listening?: () => boolean;
  /** Takes the turn and gets all that it needs. A failure here is a refusal. */
  plan(call: Call): Promise<Plan<Reply>>;
}

export interface Plan<Reply> {
  timeoutSec?: number;
  /** `later` takes the real end of work that outlives its call. */
  run(later: (ending: Ending) => void): Promise<Ending>;
  /** Has the last word on an ending, before it is recorded. */
  conclude?(ending: Ending): Promise<Ending>;
  reply(report: Report): Reply;
}

export interface Report {
  ending: Ending;
  diagnostics: Diagnostics;
  openedTabs: TabShape[] | undefined;
  warnings: Warning[] | undefined;
}

/** The tabs that a call opened and that are still there, once the user has their focus back. */
async function openedBy(call: Call, { tabs }: Ownership): Promise<TabShape[] | undefined> {
  const popups = () => [...call.openedTabs].filter((tab) => tab.openedBy || tab.closed);
  const arrived = () => popups().length >= call.popupsAsked && popups().every((tab) => tab.closed || tab.info.url);
  await Promise.all(call.tabs.map((tab) => tab.popupOpened()));
  await until(tabs.changes, arrived, { ms: POPUP_ARRIVAL_MS });
  await Promise.all(popups().flatMap((tab) => tab.openedBy?.adopted ?? []));
  const described = await describeTabs(call.client, call.rights(), call.openedTabs);
  return described.length > 0 ? described : undefined;
}

/** The life of every call: admit, plan, run, end, record, reply. */
export class Calls {
  /** By id, those that wait for their turn too. */
  readonly open = new Map<string, Call>();
  readonly #ownership: Ownership;
  readonly #access: Access;
  readonly #settings: Settings;
  readonly #log: CallLog;
  readonly #halts: Halts;

  constructor(ownership: Ownership, access: Access, settings: Settings, log: CallLog, halts: Halts) {
    this.#ownership = ownership;
    this.#access = access;
    this.#settings = settings;
    this.#log = log;
    this.#halts = halts;
    settings.changed.on(({ paused }) => {
      if (paused) for (const call of this.open.values()) call.end(STOPPED);
    });
  }

  async perform<Reply>(job: Job<Reply>): Promise<Reply> {
    if (this.#settings.values.paused) {
      const message = "The user has stopped all agents. Ask them to press Resume in the xwebmcp popup.";
      throw new CodedError("stopped_by_user", message);
    }
    const call = new Call(job.tool, job, this.#ownership, () => this.#access.rights);
    this.open.set(call.id, call);
    this.#ownership.tabs.changes.emit();
    try {
      return await this.#carryOut(call, job);
    } finally {
      this.open.delete(call.id);
      call.release();
      this.#ownership.tabs.changes.emit();
    }
  }

  /** A tab that the user has taken back is theirs to write from. */
  async #halt({ client, root, tabs }: Call): Promise<void> {
    const everyCall = this.#settings.values.paused;
    const halts = tabs.map((tab) => {
      const blockWrites = !client || this.#ownership.canSee(client, tab);
      return this.#halts.halt(tab, { call: everyCall ? undefined : root.id, blockWrites });
    });
    await Promise.all(halts);
  }

  async #carryOut<Reply>(call: Call, job: Job<Reply>): Promise<Reply> {
    const { listening = () => !job.options.signal?.aborted } = job;
    const startRecord = () => new CallRecord(this.#log, this.#access, call, job.tabAction);
    const plan = await untilAborted(job.plan(call), call.signal).catch((error: unknown) => {
      // The user's no is a refusal like any other, but one that they should find in the list of activity.
      if (hasCode(error, "denied_by_user")) startRecord().finish(failed(error), listening());
      throw error;
    });
    const conclude = async (ending: Ending) => (await plan.conclude?.(ending)) ?? ending;
    const record = startRecord();
    let refusal: NotStarted | undefined;
    const fail = (error: unknown) => {
      if (error instanceof NotStarted && !call.ending) refusal = error;
      call.end(failed(error));
    };
    call.start(plan.timeoutSec);
    const later = (ending: Ending) => void conclude(ending).then((late) => record.finish(late, false));
    if (!call.ending) plan.run(later).then((ending) => call.end(ending), fail);
    if ((await call.ended).code === "stopped_by_user" && !job.tabAction) await this.#halt(call);
    const ending = await conclude(await call.ended);
    const diagnostics = record.finish(ending, listening());
    if (refusal) throw refusal;
    const openedTabs = await openedBy(call, this.#ownership);
    const warnings = call.trace.warnings.map((warning) =>
      ending.text?.includes(warning.message) ? { ...warning, message: "See the error." } : warning,
    );
    return plan.reply({ ending, diagnostics, openedTabs, warnings: warnings.length > 0 ? warnings : undefined });
  }
}
