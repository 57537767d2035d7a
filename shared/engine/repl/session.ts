import { CodedError } from "../../base/errors.ts";
import { Sequence } from "../../base/waiting.ts";
import type { Call } from "../call/call.ts";
import type { Client } from "../client.ts";
import type { Target } from "../gate/caller.ts";
import type { Journal } from "../journal/journal.ts";
import type { Ownership } from "../tab/ownership.ts";
import type { Tab } from "../tab/tab.ts";
import type { Repl } from "./repl.ts";

/** A `session_id`'s place in the browser, which outlasts any one REPL of that name. The default session's is empty. */
export class Session {
  readonly name: string;
  readonly cells = new Sequence();
  /** Its cells that are running or waiting. */
  readonly calls = new Set<Call>();
  readonly journal: Journal;
  repl: Repl | undefined;
  /** Why its REPL ended between cells, if that is known. */
  endedBecause: string | undefined;
  usedAt = 0;
  readonly #client: Client;
  readonly #ownership: Ownership;
  #target: Target | undefined;
  #hadTab = false;
  /** The client's `lastOpened` when its last cell began. */
  #seenOpened: Client["lastOpened"];

  constructor(name: string, client: Client, ownership: Ownership, journal: Journal) {
    this.name = name;
    this.journal = journal;
    this.#client = client;
    this.#ownership = ownership;
  }

  /** Where a cell starts. The default session follows `open_tab`; a named one stays where it is. */
  targetFor(call: Call, tabId: number | undefined): Target | undefined {
    const { lastOpened, freshTabs } = this.#client;
    const opened = lastOpened === this.#seenOpened ? undefined : lastOpened;
    const own = this.#usable(this.#target?.tabId) && this.#target;
    this.#seenOpened = lastOpened;
    if (tabId !== undefined) return tabId === this.#target?.tabId ? this.#target : { tabId };
    const unkept = (target: Target | undefined) =>
      target && this.#usable(target.tabId) && !this.#client.keepsForSession(target.tabId) ? target : undefined;
    // Its tab is in the user's hands for a while, which the cell is then told.
    const last = this.#ownership.tabs.get(this.#target?.tabId ?? 0);
    if (!own && last && this.#ownership.isFor(this.#client, last) && (this.name || !opened)) return this.#target;
    // One that has lost its tab must not carry on in another that happens to be open.
    if (!this.name) return unkept(opened) ?? own ?? (this.#hadTab ? undefined : unkept(lastOpened));
    if (own && opened && freshTabs.has(opened.tabId) && opened.tabId !== own.tabId) {
      const message = `This session stays in tab ${own.tabId}. To work in tab ${opened.tabId}, opened since, pass its tab_id.`;
      call.trace.warn("other_tab", message);
    }
    return own;
  }

  /** For a named session without a tab, whose cell wants to see a page: the one that was opened for it, if that is plain. */
  firstTab(): Tab | undefined {
    const fresh = this.name ? [...this.#client.freshTabs].flatMap((tabId) => this.#usable(tabId) ?? []) : [];
    if (fresh.length > 1) {
      const message = `This session has no tab yet, and tabs ${fresh.map(({ id }) => id).join(", ")} were opened. Pass the tab_id of yours.`;
      throw new CodedError("invalid_input", message);
    }
    if (fresh[0]) this.moveTo({ tabId: fresh[0].id });
    return fresh[0];
  }

  moveTo(target: Target | undefined): void {
    const { freshTabs, tabForSession } = this.#client;
    this.#target = target;
    this.#hadTab ||= target !== undefined;
    if (target) freshTabs.delete(target.tabId);
    if (target && this.name) tabForSession.set(this.name, target.tabId);
    else tabForSession.delete(this.name);
  }

  #usable(tabId = 0): Tab | undefined {
    const tab = this.#ownership.tabs.get(tabId);
    return this.#ownership.canSee(this.#client, tab) ? tab : undefined;
  }
}
