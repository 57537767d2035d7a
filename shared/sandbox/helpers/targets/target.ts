import { CodedError } from "../../../base/errors.ts";
import { TIMING } from "../../../base/limits.ts";
import type { Miss, PageTarget, Pick, Reached } from "../../../protocol/page/requests.ts";
import { sleep } from "../../step/clock.ts";
import type { HelperContext } from "../../step/context.ts";
import { Deadline, isSiteRefusal, NoAnswer } from "../../step/deadline.ts";
import { PageElement } from "./element.ts";
import { parseTarget } from "./parse.ts";

/** For what has no event: a change in a frame, a new shadow root, a style sheet edited by script. */
const BACKSTOP_MS = 100;
/** A page that changes all the time is left alone for this long, and for as long as the last try took. */
const MIN_GAP_MS = 8;
/** For a page that replaces the element between finding and reading it. */
const READ_TRIES = 5;

export interface Outcome<Value> {
  element: PageElement;
  value: Value;
}

/** Reads again if the page navigates meanwhile, but does not wait for a site that is not permitted. */
export async function readPage<T>(context: HelperContext, read: () => Promise<T>): Promise<T> {
  const outcome = await new Deadline(context, TIMING.commandMs).persist(true, () =>
    read().then(
      (value) => ({ value }),
      (refusal: unknown) => (isSiteRefusal(refusal) ? { refusal } : Promise.reject(refusal)),
    ),
  );
  if ("refusal" in outcome) throw outcome.refusal;
  return outcome.value;
}

/** What a helper was told to work on: a ref, a name, a CSS selector or a node. */
export class Target {
  readonly #context: HelperContext;
  readonly #given: unknown;
  readonly #target: PageTarget;

  constructor(context: HelperContext, given: unknown) {
    this.#context = context;
    this.#given = given;
    this.#target = parseTarget(context, given);
  }

  /** It can be looked for again, in the next document too. */
  get isQuery(): boolean {
    return "query" in this.#target;
  }

  /** Waits for one visible match on which the page function succeeds, so that must be harmless to repeat. */
  async until<Value>(deadline: Deadline, wanted: string, name: string, ...args: unknown[]): Promise<Outcome<Value>> {
    const attempt = (patienceMs: number | undefined) =>
      this.#context.ask("onTarget", { ...this.#wanted(), pick: "visible", name, args, patienceMs });
    const last = await this.#watch(deadline, attempt, (outcome) => !("problem" in outcome)).catch((error: unknown) => {
      throw error instanceof NoAnswer ? deadline.timedOut(wanted, error.message) : error;
    });
    if ("problem" in last) throw await this.#failure(last, deadline.timedOut(wanted, last.problem).message);
    return this.#outcome(last);
  }

  /** Does not wait, and a hidden match will do. A CSS selector takes its first match. */
  once<Value>(name: string, ...args: unknown[]): Promise<Outcome<Value>> {
    return this.pick("first", name, ...args);
  }

  async pick<Value>(pick: Pick, name: string, ...args: unknown[]): Promise<Outcome<Value>> {
    return this.#outcome(await this.#now(() => this.#context.ask("onTarget", { ...this.#wanted(), pick, name, args })));
  }

  /** For a reading that the engine does in one request. */
  async read(
    request: (wanted: { target: PageTarget; noting: boolean }) => Promise<{ value: string } | Miss>,
  ): Promise<string> {
    const reading = await this.#now(() => request(this.#wanted()));
    this.#note(reading);
    return reading.value;
  }

  /** Whether its matches came to be in one of these states in time. */
  async reaches(deadline: Deadline, states: string[]): Promise<boolean> {
    const attempt = (patienceMs: number | undefined) =>
      this.#context.ask("targetState", { target: this.#target, patienceMs });
    const isDone = (state: string) => states.includes(state);
    return isDone(await this.#watch(deadline, attempt, isDone));
  }

  #wanted() {
    return { target: this.#target, noting: this.#context.noteTarget !== undefined };
  }

  #note(reached: { value: unknown; note?: Reached["note"] }): void {
    if (reached.note) this.#context.noteTarget?.({ given: this.#given, ...reached.note });
  }

  #outcome<Value>(reached: Reached): Outcome<Value> {
    this.#note(reached);
    return { element: new PageElement(this.#context, reached.element), value: reached.value as Value };
  }

  async #failure({ missing }: Miss, message: string): Promise<Error> {
    if (!missing) return new Error(message);
    const nearest = await this.#context.ask("nearestTo", { target: this.#target }).catch(() => "");
    return new CodedError("target_not_found", `${message} ${nearest}`.trim());
  }

  async #now<Hit extends { value: unknown }>(attempt: () => Promise<Hit | Miss>): Promise<Hit> {
    for (let tries = 1; ; tries++) {
      const outcome = await readPage(this.#context, attempt);
      if (!("problem" in outcome)) return outcome;
      const why =
        outcome.missing === "none" ? "No element matches the target" : `The target cannot be read: ${outcome.problem}`;
      if (outcome.missing) throw await this.#failure(outcome, `${why}. If it comes later, use waitForElement first.`);
      if (tries === READ_TRIES) throw new Error(`Nothing was done: ${outcome.problem}.`);
    }
  }

  /** Tries now and whenever the page changes, across navigations. Gives the last try. */
  async #watch<T>(
    deadline: Deadline,
    attempt: (patienceMs?: number) => Promise<T>,
    isDone: (outcome: T) => boolean,
  ): Promise<T> {
    const { clock } = this.#context;
    let version: unknown = null;
    for (;;) {
      const began = clock.now();
      const outcome = await deadline.persist(this.isQuery, () => attempt(this.isQuery ? deadline.leftMs : undefined));
      if (isDone(outcome) || deadline.leftMs === 0) return outcome;
      const rest = sleep(Math.min(Math.max(clock.now() - began, MIN_GAP_MS), BACKSTOP_MS, deadline.leftMs));
      const args = [version, Math.min(BACKSTOP_MS, deadline.leftMs)];
      // Whatever fails this also fails the next try, which knows what to do about it.
      const change = () =>
        this.#context.ask("onDocument", { name: "changeSince", args, patienceMs: deadline.leftMs }).catch(() => ({}));
      const changed: object = await deadline.persist(false, change);
      version = "value" in changed ? changed.value : null;
      await rest;
    }
  }
}
