import { CodedError, type ErrorCode, ignore, messageOf } from "../../base/errors.ts";
import type { CallOptions } from "../../protocol/rpc.ts";
import type { ResultStatus, ThrownError } from "../../protocol/shapes.ts";
import type { Refusal } from "../../policy/sites.ts";
import type { Caller } from "../checkpoint/caller.ts";
import type { Client } from "../client.ts";
import type { Connection } from "../debugger/connection.ts";
import type { Interruption, TabDebugger } from "../debugger/debuggers.ts";
import { randomId } from "../../base/ids.ts";
import { ANSWER_MS } from "../navigation.ts";
import type { Services } from "../services.ts";
import type { Consent } from "../supervisor.ts";
import { Sequence, within } from "../../base/waiting.ts";
import { Trace } from "./trace.ts";

export interface Ending {
  status: ResultStatus;
  output?: unknown;
  code?: ErrorCode;
  text?: string;
  thrown?: ThrownError;
}

export const CANCELED: Ending = { status: "canceled", text: "The caller cancelled this call." };
export const STOPPED: Ending = {
  status: "canceled",
  code: "stopped_by_user",
  text: "The user stopped this call. Ask them before trying again.",
};

export function unknownOutcome(cause: string): Ending {
  const text = `${cause} It may or may not have taken effect: check the page before trying again.`;
  return { status: "error", code: "outcome_unknown", text };
}

/** One piece of work on behalf of a client or a page: its turns on tabs, its deadline, its trace and its one ending. */
export class Call {
  readonly id = `inv_${randomId(12)}`;
  /** `null` if a page made it. */
  readonly client: Client | null;
  /** The outermost call, whose turns this one shares. */
  readonly root: Call;
  readonly trace = new Trace();
  /** Its input and that of the calls inside it, held only to keep them out of its record. */
  readonly inputs: unknown[] = [];
  readonly openedTabs = new Set<number>();
  /** Tabs that it is closing itself, whose loss is no failure. */
  readonly closing = new Set<number>();
  readonly ended: Promise<Ending>;
  readonly onProgress: (message: string) => void;
  ending: Ending | undefined;
  /** The tab that it started in, or for a cell, is in. */
  tabId: number | undefined;
  /** Popups that its pages asked for, some of which the browser may not have reported yet. */
  popupsAsked = 0;
  /** For a cell, its REPL, whose debugger state from earlier cells it keeps. */
  resumes: Caller | undefined;
  consent: Consent | undefined;
  deadline = Number.POSITIVE_INFINITY;
  readonly #services: Services;
  readonly #controller = new AbortController();
  readonly #cleanUps: (() => void)[] = [];
  readonly #tabs = new Set<number>();
  readonly #innerCalls = new Map<number, Sequence>();
  #resolve: (ending: Ending) => void = ignore;

  constructor(services: Services, client: Client | null, { signal, onProgress }: CallOptions, inside?: Call) {
    services.supervisor.requireRunning();
    this.#services = services;
    this.client = client;
    this.root = inside?.root ?? this;
    this.onProgress = onProgress ?? ignore;
    this.ended = new Promise((resolve) => (this.#resolve = resolve));
    const cancel = () => {
      if (client?.machine.closed) this.end(unknownOutcome("The connection to its client was lost."));
      else if (client && inside?.ending)
        this.end(
          inside.ending.status === "canceled" ? inside.ending : unknownOutcome("The cell that called it ended first."),
        );
      else this.end(CANCELED);
    };
    signal?.addEventListener("abort", cancel);
    this.defer(() => signal?.removeEventListener("abort", cancel));
    this.defer(services.supervisor.watch(this));
    if (signal?.aborted) cancel();
  }

  /** Aborts when the call ends, however it does. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** The first ending stands. */
  end(ending: Ending): void {
    if (this.ending) return;
    this.ending = ending;
    this.#resolve(ending);
    this.#controller.abort(new CallEnded(ending));
  }

  startClock(seconds: number): void {
    this.deadline = Date.now() + seconds * 1000;
    const expire = () => this.end(unknownOutcome(`The deadline of ${seconds} s passed.${this.trace.whereStuck()}`));
    const timer = setTimeout(expire, seconds * 1000);
    this.defer(() => clearTimeout(timer));
  }

  defer(cleanUp: () => void): void {
    this.#cleanUps.push(cleanUp);
  }

  /** Gives up its tabs. Whoever made the call must do this. */
  release(): void {
    this.end(CANCELED);
    for (const cleanUp of this.#cleanUps.splice(0).reverse()) cleanUp();
    this.#services.turns.release(this);
  }

  /** Waits in line for its first tab. A call made from inside another waits only for the cell's other calls. */
  async queueFor(tabId: number): Promise<void> {
    const { ownership, turns } = this.#services;
    ownership.use(this.client, tabId);
    this.tabId = tabId;
    if (this.root === this)
      await turns.wait(tabId, this, () => this.onProgress(`Waiting for its turn on tab ${tabId}`));
    else if (this.client) {
      const line = this.root.#innerCalls.get(tabId) ?? new Sequence();
      this.root.#innerCalls.set(tabId, line);
      await this.occupy(line);
    }
    const tab = this.enter(tabId);
    const lingered = await turns.quiet(tabId, this.signal);
    const { connection } = tab;
    // A busy page runs its timer late.
    if (lingered && connection && !connection.page.dialog && !connection.page.navigating())
      await within(connection.timersRun(), { ms: ANSWER_MS, signal: this.signal });
  }

  /** Waits for its place in `line`, and keeps it until it is released. */
  async occupy(line: Sequence): Promise<void> {
    this.signal.throwIfAborted();
    const released = new Promise<void>((resolve) => this.defer(resolve));
    await within(new Promise<void>((start) => void line.run(() => (start(), released))), { signal: this.signal });
  }

  /** Checks that the tab is still the caller's, and holds it until the call is released. */
  enter(tabId: number): TabDebugger {
    const { debuggers, ownership, turns } = this.#services;
    this.signal.throwIfAborted();
    ownership.require(this.client, tabId);
    const tab = debuggers.of(tabId);
    if (this.#tabs.has(tabId)) return tab;
    turns.take(tabId, this);
    ownership.use(this.client, tabId);
    this.#tabs.add(tabId);
    this.defer(tab.use(this.client));
    this.defer(tab.interruptions.on((reason) => this.#interrupted(tabId, reason)));
    this.defer(
      tab.events.on(({ method }) => {
        if (method === "Page.windowOpen") this.popupsAsked++;
      }),
    );
    if ([...tab.stateOwners].some((owner) => owner !== this.root.resumes && owner.call?.root !== this.root))
      tab.reset();
    return tab;
  }

  /** For work that goes on without the debugger, only more slowly. */
  async tryAttach(tabId: number): Promise<Connection | undefined> {
    const tab = this.enter(tabId);
    try {
      return tab.connection ?? (await tab.attach());
    } catch (error) {
      this.trace.warn("debugger_unavailable", messageOf(error));
      return undefined;
    }
  }

  /** Tools often catch an error and return it as output, so every refusal is also a warning. */
  refuse(refusal: Refusal): CodedError {
    this.trace.warn(refusal.code, refusal.message);
    return this.#services.access.refuse(refusal);
  }

  #interrupted(tabId: number, reason: Interruption): void {
    // One that has not started has lost nothing, and may be about to load the tab again.
    if (reason === "crashed" && Number.isFinite(this.deadline)) this.end(unknownOutcome(`Tab ${tabId} crashed.`));
    if (reason === "lost" && !this.closing.has(tabId)) {
      this.trace.warn("debugger_unavailable", `The debugger was detached from tab ${tabId}.`);
    }
  }
}

/** Why a wait inside a call that has ended was cut short. */
export class CallEnded extends CodedError {
  constructor({ code = "outcome_unknown", text = "The call has ended." }: Ending) {
    super(code, text);
  }
}

/** Runs `work` as a call that is not recorded, such as opening a tab. */
export async function withCall<T>(call: Call, work: (call: Call) => Promise<T>): Promise<T> {
  try {
    return await work(call);
  } finally {
    call.release();
  }
}
