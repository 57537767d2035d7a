import { CodedError, hasCode } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { until, within } from "../../base/waiting.ts";
import type { Permit } from "../../policy/decide.ts";
import { decideSite, originOf, type Refusal, type Site } from "../../policy/sites.ts";
import type { Call } from "../call/call.ts";
import type { Dialog } from "../debugger/page-model.ts";
import { dialogRefusal } from "../tab/dialogs.ts";
import type { Caller, Place, Target } from "./caller.ts";

/** A tab that closes is reported just after its debugger goes. */
const CLOSING_MS = 200;

/** Something to send to a page for a caller: one of its own commands, or some of ours. */
export interface Errand<Reply> {
  /** Begins its failures' messages. */
  name: string;
  /** By default, the caller's attached one. */
  target?: Target;
  /** How long a tab on a site that is not permitted gets to come back. */
  patienceMs?: number;
  /** Without the usual 30 s for an answer. */
  untimed?: boolean;
  /** The browser answers it without the page, so a dialog does not keep it from being sent. */
  pageless?: boolean;
  /** Whether this dialog keeps the answer from coming. By default any does. */
  blockedBy?(dialog: Dialog): boolean;
  /** Stands for the answer if the errand itself may have opened the dialog, or closed the tab. */
  taken?: Reply;
  /** What it must wait for before it can be judged, in words. */
  obstacle(place: Place): string | undefined;
  judge(place: Place): Permit | Refusal;
  /** Does what takes time, and gives the function that sends. That runs in the same tick as the last judgement. */
  prepare(place: Place): Promise<() => Promise<Reply>>;
}

export interface Passed<Reply> {
  place: Place;
  permit: Permit;
  reply: Reply;
}

/** One errand on its way through the gate and back. */
class Passage<Reply> {
  readonly #caller: Caller;
  readonly #call: Call;
  readonly #errand: Errand<Reply>;
  readonly #startedAt: number;

  constructor(caller: Caller, errand: Errand<Reply>) {
    this.#caller = caller;
    this.#call = caller.running;
    this.#errand = errand;
    this.#startedAt = this.#call.clock.now();
  }

  /** Its waits are outside the caller's order, so that a later command can end them. */
  async run(): Promise<Passed<Reply>> {
    for (;;) {
      const attempt = await this.#caller.order.run(() => this.#attempt());
      if ("wait" in attempt) await attempt.wait;
      else return { ...attempt, reply: await this.#answer(attempt.place, attempt.reply) };
    }
  }

  async #attempt(): Promise<{ wait: Promise<void> | undefined } | Passed<Promise<Reply>>> {
    const [caller, call, errand] = [this.#caller, this.#call, this.#errand];
    // A REPL's next cell must not send what its last one left waiting.
    call.signal.throwIfAborted();
    const place = await caller.place(errand.target);
    const held = place.tab.beforeCall?.() ?? this.#hold(place);
    if (held) return { wait: held };
    if (!caller.gate.clears(call, errand.judge(place))) return { wait: this.#authorize(place) };
    const send = await this.#prepare(place);
    if (!send) return { wait: undefined };
    call.enter(place.tab);
    const permit = errand.judge(place);
    const changed = place.connection.closed || errand.obstacle(place) || !caller.gate.clears(call, permit);
    if (changed || "code" in permit) return { wait: undefined };
    for (const site of permit.sites) call.sites.add(originOf(site));
    return { place, permit, reply: send() };
  }

  /** A dialog would keep it from ending, and with it every later command, the one that answers the dialog too. */
  async #prepare(place: Place): Promise<(() => Promise<Reply>) | undefined> {
    const { tab, connection } = place;
    const { name, pageless } = this.#errand;
    const stopWatching = new AbortController();
    const bounds = { ...this.#call.bounds(pageless ? undefined : TIMING.commandMs), signal: stopWatching.signal };
    const blocked = until(tab.changes, () => !pageless && connection.page.dialog, bounds).then((dialog) => {
      if (!dialog) throw new Error(`${name} failed: it was not sent, because the page is not answering (code -32000)`);
      return undefined;
    });
    return Promise.race([this.#errand.prepare(place), blocked]).finally(() => stopWatching.abort());
  }

  #left(ms: number): number {
    return this.#startedAt + ms - this.#call.clock.now();
  }

  #authorize(place: Place): Promise<void> {
    const [caller, errand] = [this.#caller, this.#errand];
    const judge = () => {
      if (place.connection.closed) return { sites: [] };
      // A page that only loads again is still the site that was asked about.
      if (errand.obstacle(place)) return decideSite(caller.rights(), caller.facts(place).page()) ?? { sites: [] };
      return errand.judge(place);
    };
    const patience = { changes: place.tab.changes, patienceMs: this.#left(errand.patienceMs ?? 0) };
    return caller.gate.authorize(this.#call, judge, patience);
  }

  #hold(place: Place): Promise<void> | undefined {
    const { tab, connection } = place;
    const { name, patienceMs, pageless } = this.#errand;
    const blocked = () => (pageless ? null : connection.page.dialog);
    const dialog = blocked();
    if (dialog) throw this.#call.refuse(dialogRefusal(this.#caller.rights(), dialog));
    const obstacle = this.#errand.obstacle(place);
    if (!obstacle) return undefined;
    const ms = this.#left(patienceMs ? Math.max(patienceMs, TIMING.answerMs) : TIMING.commandMs);
    const clear = () => connection.closed || blocked() || !this.#errand.obstacle(place);
    return until(tab.changes, clear, this.#call.bounds(ms)).then((cleared) => {
      if (!cleared) throw new Error(`${name} failed: it was not sent, because ${obstacle} (code -32000)`);
    });
  }

  async #answer({ tab, connection }: Place, reply: Promise<Reply>): Promise<Reply> {
    const errand = this.#errand;
    const { name, taken, untimed } = errand;
    let stopWatching = () => {};
    const interrupted = new Promise<Reply>((resolve, reject) => {
      stopWatching = tab.changes.on(() => {
        const { dialog } = connection.page;
        if (!dialog || errand.blockedBy?.(dialog) === false) return;
        if (taken) return resolve(taken);
        const { code, message } = dialogRefusal(this.#caller.rights(), dialog);
        reject(new CodedError(code, message));
      });
    });
    try {
      const first = Promise.race([reply, interrupted]).then((value) => ({ value }));
      const answer = await within(first, { ms: untimed ? undefined : TIMING.commandMs });
      if (answer) return answer.value;
      throw new CodedError("outcome_unknown", `${name} failed: no answer in 30 s; it may have run (code -32000)`);
    } catch (error) {
      const cutOff = hasCode(error, "debugger_unavailable");
      if (!cutOff || !(await until(tab.changes, () => tab.closed, { ms: CLOSING_MS }))) throw error;
      if (taken) return taken;
      // Shared tools match on Chrome's own words.
      const message = `${name} failed: Inspected target navigated or closed (code -32000). Tab ${tab.id} was closed, so it may or may not have taken effect.`;
      throw new CodedError("outcome_unknown", message);
    } finally {
      stopWatching();
    }
  }
}

export function pass<Reply>(caller: Caller, errand: Errand<Reply>): Promise<Passed<Reply>> {
  return new Passage(caller, errand).run();
}

/** The second check, before a reply is handed over. */
export function requireStillPermitted(caller: Caller, sites: Site[], otherwise?: Refusal): void {
  const [refusal = otherwise] = sites.flatMap((site) => decideSite(caller.rights(), site) ?? []);
  if (refusal)
    throw caller.gate.refuse(caller.running, { ...refusal, message: `The reply was withheld. ${refusal.message}` });
}
