import { TIMING } from "../../base/limits.ts";
import { until } from "../../base/waiting.ts";
import { permits, UNKNOWN_SITE } from "../../policy/sites.ts";
import { type PageModel, ROOT } from "../debugger/page-model.ts";
import { type Caller, type Place, sessionIdOf, type Target } from "../gate/caller.ts";
import { inFrame, type Send } from "../gate/in-frame.ts";
import type { Tab } from "../tab/tab.ts";
import { Refs } from "./refs.ts";

const refsByTab = new WeakMap<Tab, Refs>();

/** One caller's way into the documents of the tab that it is attached to. */
export class PageAccess {
  readonly refs: Refs;
  /** Refs are numbered on from the last that this was given, in any tab. */
  readonly reader: object;
  readonly #caller: Caller;
  readonly #target: Target;
  #place: Place;

  static async of(caller: Caller): Promise<PageAccess> {
    const target = await caller.home();
    return new PageAccess(caller, target, await caller.place(target));
  }

  private constructor(caller: Caller, target: Target, place: Place) {
    this.#caller = caller;
    this.#target = target;
    this.#place = place;
    this.reader = caller.client ?? caller;
    this.refs = refsByTab.get(place.tab) ?? new Refs();
    refsByTab.set(place.tab, this.refs);
  }

  get page(): PageModel {
    return this.#place.connection.page;
  }

  /** The attached frame; `undefined` until the page has first answered. */
  get rootFrameId(): string | undefined {
    return this.page.mainFrame(this.#place.session)?.id;
  }

  mayRead(frameId: string): boolean {
    return permits(this.#caller.rights(), this.#caller.facts(this.#place).frame(frameId) ?? UNKNOWN_SITE);
  }

  /** As the caller names it. */
  sessionIdOf(frameId: string): string {
    const session = this.page.frames.get(frameId)?.session ?? ROOT;
    const owner = session === ROOT ? undefined : this.page.mainFrame(session)?.id;
    return sessionIdOf({ tabId: this.#target.tabId, frameId: owner });
  }

  /** Waits a moment for frames of other processes that are still being attached to. */
  async framesKnown(): Promise<void> {
    const { tab, connection } = this.#place;
    await until(
      tab.changes,
      () => connection.complete || connection.closed,
      this.#caller.running.bounds(TIMING.answerMs),
    );
  }

  /** Runs `work` once the frame has a document that the caller may touch, and checks that again afterwards. */
  inFrame<T>(
    frameId: string | undefined,
    work: (send: Send, frameId: string) => Promise<T>,
    patienceMs?: number,
  ): Promise<T> {
    const inPlace = (send: Send, { id }: { id: string }, place: Place) => {
      this.#place = place;
      return work(send, id);
    };
    return inFrame(this.#caller, frameId, inPlace, { target: this.#target, patienceMs });
  }

  /** Tells the caller that what it read is not all. */
  warn(message: string): void {
    this.#caller.running.trace.warn("incomplete", message);
  }
}
