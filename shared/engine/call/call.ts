import { CallClock } from "../../base/call-clock.ts";
import { CodedError, ignore, messageOf } from "../../base/errors.ts";
import { randomId } from "../../base/ids.ts";
import { TIMING } from "../../base/limits.ts";
import { type Bounds, Emitter, Sequence, within } from "../../base/waiting.ts";
import type { Refusal, Rights } from "../../policy/sites.ts";
import type { CheckMode, CheckOutcome } from "../../protocol/journal.ts";
import type { CallOptions } from "../../protocol/rpc.ts";
import type { Input } from "../../tools/redact.ts";
import type { Client } from "../client.ts";
import type { StateOwner } from "../debugger/attachment.ts";
import type { Connection } from "../debugger/connection.ts";
import type { Ownership } from "../tab/ownership.ts";
import type { Loss, Tab } from "../tab/tab.ts";
import { CANCELED, CallEnded, type Ending, STOPPED, unknownOutcome } from "./endings.ts";
import { Trace } from "./trace.ts";

/** What the user is shown if a call needs their yes on a site. A read-only tool has none. */
export interface Consent {
  arguments: () => string;
  /** Names the tool's content. A cell has none, so its answer cannot be remembered. */
  contentKey?: string;
  /** It needs a yes on any site, not only where "ask before changes" is on. */
  everywhere?: boolean;
  /** By domain: `true` after a yes; else the question, open or refused. */
  answers: Map<string, true | Promise<void>>;
}

/** Who makes a call. */
export interface Source {
  /** `null` if a page does. */
  client: Client | null;
  options: CallOptions;
  /** The cell or tool from inside which it is made. */
  inside?: Call;
}

/** One piece of work on behalf of a client or a page: its turns on tabs, its clock, its trace and its one ending. */
export class Call {
  readonly id = `inv_${randomId(12)}`;
  readonly madeAt = Date.now();
  readonly client: Client | null;
  /** The outermost call, whose turns and clock this one shares. */
  readonly root: Call;
  readonly clock: CallClock;
  /** Tells when the clock stops, and when it goes on. */
  readonly clockStops: Emitter<boolean>;
  readonly trace = new Trace();
  /** Its input and that of the calls inside it, held only to keep them out of its record. */
  readonly inputs: Input[] = [];
  readonly openedTabs = new Set<Tab>();
  /** Tabs that it is closing itself, whose loss is no failure. */
  readonly closing = new Set<Tab>();
  /** The origins that it has sent commands to. */
  readonly sites = new Set<string>();
  readonly ended: Promise<Ending>;
  readonly onProgress: (message: string) => void;
  /** As the user sees it: `namespace/name`, a site tool's name, or an MCP tool's. */
  tool: string;
  definitionId: string | undefined;
  /** The origin that it runs on. A cell has none, since it may roam. */
  site: string | undefined;
  rights: () => Rights;
  consent: Consent | undefined;
  /** The tab that it started in, or for a cell, is in. */
  tab: Tab | undefined;
  /** Popups that its pages asked for, some of which the browser may not have reported yet. */
  popupsAsked = 0;
  /** For a cell, its REPL, whose debugger state from earlier cells it keeps. */
  resumes: StateOwner | undefined;
  /** Set if it is a check, which stays in the one tab whose writes are blocked. */
  check: { mode: CheckMode; tab: Tab; outcome?: CheckOutcome } | undefined;
  started = false;
  /** How the user last turned down something that it needed. */
  declined: "denied" | "lapsed" | undefined;
  /** On `clock`. */
  deadline = Number.POSITIVE_INFINITY;
  ending: Ending | undefined;
  readonly #ownership: Ownership;
  readonly #controller = new AbortController();
  readonly #cleanUps: (() => void)[] = [];
  /** The tabs that it holds, each with what undoes that. */
  readonly #held = new Map<Tab, (() => void)[]>();
  readonly #innerCalls = new Map<Tab, Sequence>();
  #released = false;
  #clockStoppers = 0;
  #cancelDeadline = ignore;
  #resolve: (ending: Ending) => void = ignore;

  constructor(tool: string, { client, options, inside }: Source, ownership: Ownership, rights: () => Rights) {
    this.tool = tool;
    this.client = client;
    this.rights = rights;
    this.root = inside?.root ?? this;
    this.clock = inside?.clock ?? new CallClock();
    this.clockStops = inside?.clockStops ?? new Emitter();
    this.onProgress = options.onProgress ?? ignore;
    this.ended = new Promise((resolve) => (this.#resolve = resolve));
    this.#ownership = ownership;
    const cancel = () => {
      const outer = client ? inside?.ending : undefined;
      if (client?.machine.closed) this.end(unknownOutcome("The connection to its client was lost."));
      else if (outer && outer.status !== "canceled") this.end(unknownOutcome("The cell that called it ended first."));
      else this.end(outer ?? CANCELED);
    };
    const { signal } = options;
    signal?.addEventListener("abort", cancel);
    this.defer(() => signal?.removeEventListener("abort", cancel));
    if (signal?.aborted) cancel();
  }

  /** Aborts when the call ends, however it does. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get tabs(): Tab[] {
    return [...this.#held.keys()];
  }

  get waitsForUser(): boolean {
    return this.root.#clockStoppers > 0;
  }

  /** For a wait of at most `ms` of the call's own time. */
  bounds(ms?: number): Bounds {
    return { ms, signal: this.signal, clock: this.clock };
  }

  start(timeoutSec?: number): void {
    this.started = true;
    if (timeoutSec === undefined) return;
    this.deadline = this.clock.now() + timeoutSec * 1000;
    const expire = () => this.end(unknownOutcome(`The deadline of ${timeoutSec} s passed.${this.trace.whereStuck()}`));
    this.#cancelDeadline = this.clock.after(timeoutSec * 1000, expire);
    this.defer(this.#cancelDeadline);
  }

  /** Its own code has ended in time, so what we add to its reply cannot make it late. That gets at least `ms`. */
  spare(ms: number): void {
    this.#cancelDeadline();
    this.deadline = Math.max(this.deadline, this.clock.now() + ms);
  }

  /** Runs `work` off the clock: the user's time is not the call's. */
  async untimed<T>(work: () => Promise<T>): Promise<T> {
    const count = (change: number) => {
      const stopped = (this.root.#clockStoppers += change) > 0;
      this.clock.setStopped(stopped);
      this.clockStops.emit(stopped);
      this.#ownership.tabs.changes.emit();
    };
    count(1);
    return work().finally(() => count(-1));
  }

  /** The first ending stands. */
  end(ending: Ending): void {
    if (this.ending) return;
    this.ending = ending;
    this.#resolve(ending);
    this.#controller.abort(new CallEnded(ending));
  }

  /** The check has gone as far as it may. */
  endCheck(outcome: CheckOutcome): void {
    if (!this.check || this.ending) return;
    this.check.outcome = outcome;
    this.end(CANCELED);
  }

  defer(cleanUp: () => void): void {
    if (this.#released) cleanUp();
    else this.#cleanUps.push(cleanUp);
  }

  release(): void {
    this.#released = true;
    this.end(CANCELED);
    for (const cleanUp of this.#cleanUps.splice(0).reverse()) cleanUp();
    for (const tab of this.tabs) this.leave(tab);
  }

  /** Waits in line for its first tab. A call made from inside another waits only for the cell's other calls. */
  async queueFor(tab: Tab): Promise<void> {
    this.#ownership.use(this.client, tab);
    this.tab = tab;
    this.defer(() => this.#held.has(tab) || tab.turn.release(this));
    if (this.root === this) await tab.turn.wait(this, () => this.#queued(tab));
    else if (this.client) {
      const line = this.root.#innerCalls.get(tab) ?? new Sequence();
      this.root.#innerCalls.set(tab, line);
      await this.occupy(line);
    }
    if (tab.beforeCall) await within(tab.beforeCall(), this.bounds());
    this.enter(tab);
    const lingered = await tab.turn.quiet(this.signal);
    const { connection } = tab;
    // A busy page runs its timer late.
    if (lingered && connection && !connection.page.dialog && !connection.page.navigating())
      await within(connection.timersRun(), this.bounds(TIMING.answerMs));
  }

  /** Waits for its place in `line`, and keeps it until it is released. */
  async occupy(line: Sequence): Promise<void> {
    this.signal.throwIfAborted();
    const released = new Promise<void>((resolve) => this.defer(resolve));
    await within(new Promise<void>((start) => void line.run(() => (start(), released))), this.bounds());
  }

  /** Checks that the tab is still the caller's, and holds it until the call is released. */
  enter(tab: Tab): void {
    if (tab !== this.check?.tab) this.endCheck({ status: "unchecked", message: "It uses a second tab." });
    this.signal.throwIfAborted();
    this.#ownership.require(this.client, tab.id);
    if (this.#held.has(tab)) return;
    tab.turn.take(this);
    this.#ownership.use(this.client, tab);
    this.#held.set(tab, [
      tab.lost.on((loss) => this.#lose(tab, loss)),
      tab.popups.on((popup) => this.openedTabs.add(popup)),
      tab.debugger.events.on(({ method }) => method === "Page.windowOpen" && this.popupsAsked++),
      tab.debugger.use(this.client),
    ]);
    const foreign = (owner: StateOwner) => owner !== this.root.resumes && owner.call?.root !== this.root;
    if ([...tab.debugger.stateOwners].some(foreign)) tab.debugger.reset();
  }

  leave(tab: Tab): void {
    for (const undo of this.#held.get(tab) ?? []) undo();
    this.#held.delete(tab);
    tab.turn.release(this);
  }

  /** For work that goes on without the debugger, only more slowly. */
  async tryAttach(tab: Tab): Promise<Connection | undefined> {
    this.enter(tab);
    try {
      return await tab.debugger.attach();
    } catch (error) {
      this.trace.warn("debugger_unavailable", messageOf(error));
      return undefined;
    }
  }

  /** Tools often catch an error and return it as output, so every refusal is also a warning. */
  refuse({ code, message }: Refusal): CodedError {
    this.trace.warn(code, message);
    return new CodedError(code, message);
  }

  #queued(tab: Tab): void {
    this.onProgress(`Waiting for its turn on tab ${tab.id}`);
    tab.changed();
  }

  #lose(tab: Tab, loss: Loss): void {
    // One that has not started has lost nothing; one with no deadline only loads or closes the tab.
    if (loss === "crashed" && Number.isFinite(this.deadline)) this.end(unknownOutcome(`Tab ${tab.id} crashed.`));
    if (loss === "taken" && this.client && !this.client.allTabs) this.end(STOPPED);
    if (loss === "detached" && !this.closing.has(tab))
      this.trace.warn("debugger_unavailable", `The debugger was detached from tab ${tab.id}.`);
  }
}
