import { ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { until } from "../../base/waiting.ts";
import type { Expectation, SentRequest } from "../../protocol/journal.ts";
import type { Signs } from "../../protocol/page/elements.ts";
import { isWrite } from "../../saving/steps.ts";
import type { Call } from "../call/call.ts";
import { settle } from "../effects/settle.ts";
import type { Caller } from "../gate/caller.ts";
import { PageAccess } from "../page/access.ts";
import { signsOf } from "../page/signs.ts";
import { viewDialog } from "../tab/dialogs.ts";
import type { Tab } from "../tab/tab.ts";
import type { TabActivity, Watched } from "./activity.ts";
import {
  fitsLine,
  listOf,
  nameOf,
  unfinishedIn,
  placeProblem,
  refusalIn,
  signsProblem,
  statusProblem,
} from "./verdict.ts";

/** How long a page with no request under way gets to do what the step made it do before. */
const QUIET_MS = 5000;
/** The same, for what it may leave undone. */
const HINT_MS = 1500;
/** A page's messages come with no event. */
const GLANCE_MS = 200;

export const KEPT_BY_PAGE = "the page may hold unsaved work, and was not left";

/** One tab's part in a replay. */
export interface Stage {
  activity: TabActivity;
  /** Writes from this time on have not been credited to a step. */
  uncreditedFrom: number;
  /** The writes that its pages have sent as they loaded. */
  sentOnLoad: Set<string>;
  /** As the last step left them. */
  signs?: Signs | undefined;
}

export interface Replayed {
  expected: Expectation;
  at: number;
  /** The address that it was given, or else the one at which it began. */
  home: string;
  byAddress: boolean;
  types: boolean;
}

/** `wrong` is final. What is `lacking` may yet come. */
interface Finding {
  wrong?: string | undefined;
  lacking?: string | undefined;
}

/** A step whose helper has returned, until its effects are known. */
export class ReplayedStep {
  readonly #caller: Caller;
  readonly #call: Call;
  readonly #tab: Tab;
  readonly #stage: Stage;
  readonly #step: Replayed;

  constructor(caller: Caller, stage: Stage, step: Replayed) {
    this.#caller = caller;
    this.#call = caller.running;
    this.#tab = stage.activity.tab;
    this.#stage = stage;
    this.#step = step;
  }

  get effects() {
    const { activity } = this.#stage;
    const effects = activity.effectsOf(this.#happened, this.#step.at);
    // A page may try again what a check has blocked. Outside a check, the same address may also take the real write.
    const isRoutine = (sent: SentRequest) => this.#call.check && this.#stage.sentOnLoad.has(nameOf(sent));
    const requests = effects.requests.map(
      (sent): SentRequest => (isRoutine(sent) ? { ...sent, afterLanding: true } : sent),
    );
    return { ...effects, requests };
  }

  get wrote(): boolean {
    return this.effects.requests.some((sent) => isWrite(sent) && !sent.afterLanding);
  }

  /** What went wrong, as soon as that is sure, or nothing once all that was expected has come. */
  async problem(): Promise<string | undefined> {
    const { clock } = this.#call;
    const tab = this.#tab;
    const began = clock.now();
    let busyAt = began;
    let lacked: string | undefined;
    if (this.#isPlainTyping()) return undefined;
    if (tab.connection && !tab.page?.navigating()) await this.#unlessDialog(tab.connection.timersRun());
    for (; ; await this.#nextChange()) {
      if (tab.page?.dialog && this.#step.expected.opens === "dialog") return undefined;
      const unwanted = await this.#answerDialog();
      if (unwanted) return unwanted;
      if (!this.#awaited()) await this.#unlessDialog(settle(this.#caller));
      const signs = this.#awaited() ? undefined : await this.#unlessDialog(PageAccess.of(this.#caller).then(signsOf));
      const awaited = this.#awaited();
      const timeIsUp = this.#leftMs <= 0;
      if (awaited && timeIsUp) return `${awaited} gave no answer in time, and may yet take effect`;
      if (awaited) busyAt = clock.now();
      if (awaited || tab.page?.dialog) continue;

      const { wrong, lacking } = this.#find(signs);
      if (wrong) return wrong;
      if (!signs && timeIsUp) return lacking ?? lacked ?? "time ran out before its outcome could be seen";
      lacked = lacking;
      // What is lacking may be waiting for an answer, though not for that of a request that never ends.
      if (this.#happened.requests.some(({ doneAt }) => !doneAt) && clock.now() - began < TIMING.commandMs)
        busyAt = clock.now();
      const patienceMs = lacking ? QUIET_MS : this.#hasLoaded() ? 0 : HINT_MS;
      if (!timeIsUp && clock.now() - (lacking ? busyAt : began) < patienceMs) continue;
      this.#stage.signs = signs;
      return lacking;
    }
  }

  /** It has checked its own text, and the step that sends the form is the one to judge. */
  #isPlainTyping(): boolean {
    const { expected, types } = this.#step;
    const { page } = this.#tab;
    return (
      types &&
      Object.values(expected).every((value) => value === true) &&
      !expected.asksPassword &&
      !page?.dialog &&
      !page?.navigating()
    );
  }

  get #happened() {
    return this.#stage.activity.between(this.#step.at);
  }

  /** There must be time left to tell of a failure. */
  get #leftMs(): number {
    return this.#call.deadline - 2 * TIMING.waitMarginMs - this.#call.clock.now();
  }

  #fits(lines: Expectation["loads"], sent: SentRequest): boolean {
    return listOf(lines).some((line) => fitsLine(line, sent, this.#step.home));
  }

  /** The answer without which the step cannot be judged. */
  #awaited(): string | undefined {
    const { at, expected, types } = this.#step;
    const { requests, moves } = this.#happened;
    const answered = listOf(expected.writes).filter((line) => / \d{3}$/.test(line));
    // A write that was not shown, or had no answer then, may be a long poll.
    const mayMatter = (sent: Watched) =>
      isWrite(sent) && !types && sent.documentAt < at && Date.now() - sent.at < TIMING.loadMs;
    const matters = (sent: Watched) =>
      sent.navigates || this.#fits(answered, sent) || this.#fits(expected.loads, sent) || mayMatter(sent);
    const sent = requests.find((each) => !each.doneAt && matters(each));
    const { page } = this.#tab;
    if (sent && page) return nameOf(sent);
    return page?.navigating() || (moves.length > 0 && page?.readyState === "loading") ? "the page" : undefined;
  }

  /** A fetch that an earlier step set off may have been put down to this one. */
  #hasLoaded(): boolean {
    const { at, byAddress, expected } = this.#step;
    const { requests } = this.#stage.activity.between(byAddress ? at : at - HINT_MS);
    return listOf(expected.loads).every((line) => requests.some((sent) => this.#fits(line, sent)));
  }

  #find(signs: Signs | undefined): Finding {
    const { activity, uncreditedFrom, signs: before } = this.#stage;
    const { expected, home, byAddress, types } = this.#step;
    const { requests, url, opened } = this.effects;
    const uncredited = activity.between(uncreditedFrom).requests;
    const writes = listOf(expected.writes).map((line) => ({
      line,
      sent:
        uncredited.findLast((sent) => this.#fits(line, sent)) ??
        requests.find((sent) => fitsLine(line, sent, home, true)),
    }));
    const moved = url !== undefined;
    const loaded = moved ? this.#happened.requests.findLast(({ navigates }) => navigates)?.lastUrl : undefined;
    const astray = placeProblem(expected, { home, byAddress, moved, loaded, now: activity.shown(this.#tab.address) });
    const scene = signs && { before, now: signs, moved, types, wrote: this.wrote || writes.length > 0 };
    const unaccepted = writes.map(({ line, sent }) => sent && statusProblem(line, sent)).find(Boolean);
    const shown = scene && signsProblem(expected, scene);
    const cause = refusalIn(requests, expected, home, types) ?? unaccepted ?? (shown && moved ? astray : undefined);
    const unsent = writes.find(({ sent }) => !sent)?.line.replace(/ \d{3}$/, "");
    const unopened = expected.opens === "dialog" || (expected.opens === "tab" && opened === undefined);
    return {
      wrong: [cause, shown].filter(Boolean).join(", and "),
      lacking:
        (unsent && `it did not send ${unsent}`) ??
        (unopened ? `it opened no ${expected.opens}` : undefined) ??
        astray ??
        (scene && unfinishedIn(expected, scene)),
    };
  }

  async #answerDialog(): Promise<string | undefined> {
    const { page, connection, untouched } = this.#tab;
    const dialog = page?.dialog;
    if (!dialog) return undefined;
    // A form that an earlier failure left half filled must not block every later call.
    const accept = dialog.type === "beforeunload" && this.#step.byAddress && untouched;
    await connection?.send("Page.handleJavaScriptDialog", { accept }).catch(ignore);
    if (dialog.type === "beforeunload" && this.#step.byAddress) return accept ? undefined : KEPT_BY_PAGE;
    const { message, type } = viewDialog(this.#call.rights(), dialog);
    return `the page showed a dialog, now dismissed: ${message || type}`;
  }

  async #nextChange(): Promise<void> {
    let looks = 0;
    const ms = Math.min(GLANCE_MS, this.#leftMs);
    const isNews = () => looks++ > 0 && !this.#awaited();
    await until(this.#tab.changes, isNews, this.#call.bounds(ms));
  }

  /** Gives nothing if the page cannot answer. */
  async #unlessDialog<T>(work: Promise<T>): Promise<T | undefined> {
    let outcome: { value?: T } | undefined;
    const end = (ended: { value?: T }) => ((outcome = ended), this.#tab.changes.emit());
    work.then(
      (value) => end({ value }),
      () => end({}),
    );
    await until(
      this.#tab.changes,
      () => outcome || this.#tab.page?.dialog,
      this.#call.bounds(Math.min(TIMING.commandMs, this.#leftMs)),
    );
    return outcome?.value;
  }
}
