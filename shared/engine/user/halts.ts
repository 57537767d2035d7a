import { ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { until, within } from "../../base/waiting.ts";
import { originOf } from "../../policy/sites.ts";
import type { Document } from "../tab/document.ts";
import type { Tab } from "../tab/tab.ts";
import type { Tabs } from "../tab/tabs.ts";
import type { Questions } from "./questions.ts";
import { ScriptStopper } from "./script-stopper.ts";
import type { Settings } from "./settings.ts";

/** How long a page must send nothing before its writes go through again: for the next call, and otherwise. */
const QUIET_MS = { call: 2000, user: 10_000 };
/** How long sleeping code is waited for. */
const TRAP_MS = 60_000;

const HELD = "kept sending after the user pressed Stop, and is held until they answer. Use another tab.";

interface Order {
  scripts: string[];
  blockWrites: boolean;
  mayAttach: boolean;
}

/** One document, from Stop until it has shown that nothing goes on in it, or the user has decided. */
class Halt {
  /** Once nothing more can leave the page. */
  readonly inPlace: Promise<void>;
  readonly #tab: Tab;
  readonly #scripts: string[];
  readonly #document: Document;
  readonly #questions: Questions;
  readonly #stoppedAt = Date.now();
  readonly #over = new AbortController();
  #unblock: (() => Promise<void>) | undefined;
  #watching = false;
  #goesOn = false;

  constructor(tab: Tab, document: Document, questions: Questions, order: Order) {
    this.#tab = tab;
    this.#scripts = order.scripts;
    this.#document = document;
    this.#questions = questions;
    const trapped = within(this.#trapScripts(order).catch(ignore), { ms: TIMING.answerMs });
    const blocked = order.blockWrites ? tab.driver.user?.blockWrites(tab.id, this.#noticeLife) : undefined;
    this.inPlace = Promise.all([blocked?.catch(ignore), trapped]).then(([unblock]) => {
      this.#unblock = unblock || undefined;
      if (this.#over.signal.aborted) return this.#letWritesThrough();
      this.#watching = true;
      if (unblock) tab.beforeCall = this.#beforeCall;
      void this.#watch().finally(() => this.end());
    });
  }

  /** What another Stop in the tab must take over from this one. */
  get unfinished(): Pick<Order, "scripts" | "blockWrites"> {
    const over = this.#gone();
    return {
      scripts: over ? [] : this.#scripts,
      blockWrites: !over && (!this.#watching || this.#unblock !== undefined),
    };
  }

  end(): void {
    if (this.#over.signal.aborted) return;
    this.#over.abort();
    this.#watching = false;
    void this.#letWritesThrough().then(() => {
      if (this.#goesOn) this.#tab.heldForUser = undefined;
      this.#tab.changed();
    });
  }

  readonly #gone = () => this.#over.signal.aborted || this.#document.peer.closed || this.#tab.closed;

  readonly #beforeCall = () => this.#quietFor(QUIET_MS.call).then(ignore);

  readonly #noticeLife = () => {
    // What was already on its way when the trap closed says nothing of what comes after.
    if (!this.#watching || this.#goesOn) return;
    this.#goesOn = true;
    this.#tab.heldForUser = HELD;
    this.#tab.beforeCall = undefined;
    this.#tab.changed();
  };

  async #trapScripts({ scripts, mayAttach }: Order): Promise<void> {
    const tab = this.#tab;
    if (scripts.length === 0 || !mayAttach) return;
    let stopper: ScriptStopper | undefined;
    const follow = () => {
      const { connection } = tab;
      if (connection && connection !== stopper?.connection)
        stopper = new ScriptStopper(connection, scripts, this.#noticeLife);
    };
    const undo = [
      tab.changes.on(follow),
      tab.debugger.events.on((event) => stopper?.hear(event)),
      () => stopper?.end(),
      tab.debugger.use(null),
    ];
    const letGo = () => undo.splice(0).forEach((step) => step());
    this.#over.signal.addEventListener("abort", letGo);
    await tab.debugger.attach();
    if (this.#gone()) return;
    follow();
    if (!(await stopper?.armed) && !stopper?.connection.closed) letGo();
  }

  /** Lets writes through if the page has shown no life for that long since Stop. */
  async #quietFor(ms: number): Promise<boolean> {
    const news = () => this.#goesOn || this.#gone();
    await until(this.#tab.changes, news, { ms: this.#stoppedAt + ms - Date.now() });
    if (!this.#goesOn) await this.#letWritesThrough();
    return !news();
  }

  async #letWritesThrough(): Promise<void> {
    const unblock = this.#unblock;
    if (!unblock) return;
    this.#unblock = undefined;
    if (this.#tab.beforeCall === this.#beforeCall) this.#tab.beforeCall = undefined;
    await unblock();
  }

  async #watch(): Promise<void> {
    const tab = this.#tab;
    if (await this.#quietFor(QUIET_MS.user)) await this.#quietFor(TRAP_MS);
    while (this.#goesOn && !this.#gone()) {
      const subject = { kind: "runaway", tabId: tab.id, site: originOf(tab.address) } as const;
      const answer = await this.#questions.ask(subject, { client: "", moot: this.#gone });
      if (typeof answer === "string" || !answer.approved) return;
      await tab.driver.user?.reload(tab.id).catch(ignore);
      // The page may ask whether to leave, and be told no.
      await until(tab.changes, this.#gone, { ms: TIMING.loadMs });
    }
  }
}

/** Makes Stop reach into pages: ends the code that calls sent there, and blocks the writes of what they set off. */
export class Halts {
  readonly #latest = new WeakMap<Tab, Halt>();
  readonly #questions: Questions;
  /** Cancelling Chrome's debugging bar forbids the debugger until the user resumes. */
  #mayAttach = true;

  constructor(tabs: Tabs, questions: Questions, settings: Settings) {
    this.#questions = questions;
    tabs.debuggingCanceled.on(() => (this.#mayAttach = false));
    settings.changed.on(({ paused }) => {
      if (paused === false) this.#mayAttach = true;
      if (!paused) return;
      for (const tab of tabs.all()) {
        const idle = tab.turn.holders.length === 0;
        if (idle && tab.sentScripts.length > 0) void this.halt(tab, { blockWrites: !this.#mayAttach });
      }
    });
  }

  /** Without `call`, for the code of every call that has been in the tab's document. */
  async halt(tab: Tab, { call, blockWrites }: { call?: string; blockWrites: boolean }): Promise<void> {
    const { top } = tab;
    if (!top || tab.info.asleep) return;
    const sent = tab.sentScripts.filter((script) => call === undefined || script.call === call);
    tab.sentScripts = tab.sentScripts.filter((script) => !sent.includes(script));
    const earlier = this.#latest.get(tab);
    const carried = earlier?.unfinished;
    const endUse = tab.debugger.use(null);
    earlier?.end();
    const halt = new Halt(tab, top, this.#questions, {
      scripts: [...(carried?.scripts ?? []), ...sent.map(({ source }) => source)],
      blockWrites: blockWrites || (carried?.blockWrites ?? false),
      mayAttach: this.#mayAttach,
    });
    this.#latest.set(tab, halt);
    endUse();
    await halt.inPlace;
  }
}
