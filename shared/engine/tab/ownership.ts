import * as z from "zod";
import { CodedError, ignore } from "../../base/errors.ts";
import type { Client } from "../client.ts";
import type { Driver, Store } from "../ports.ts";
import type { Tab } from "./tab.ts";
import type { Tabs } from "./tabs.ts";

const STORE_KEY = "tab-owners";
const RECONNECT_GRACE_MS = 5000;
/** Of the tabs that have no owner any more and that the user never touched, for the next command to reuse. */
const KEPT_LEFTOVERS = 3;
const storedSchema = z.object({ version: z.literal(1), owners: z.array(z.tuple([z.int(), z.string()])) });

/** `free`: in the agents' group, with no running owner. `user`: outside it. */
export type Relation = "own" | "other" | "free" | "user";

export function tabGone(tabId: number): CodedError {
  return new CodedError("tab_not_found", `There is no tab ${tabId}; it may have closed. Use list_tabs or open_tab.`);
}

const latestFirst = (tabs: Tab[]) => tabs.toSorted((a, b) => b.usedAt - a.usedAt);

/** Which client each tab belongs to. */
export class Ownership {
  readonly clients = new Set<Client>();
  readonly tabs: Tabs;
  readonly #awaitedUntil = new Map<string, number>();
  readonly #stores: Driver["stores"];
  #uses = 0;

  constructor(tabs: Tabs, stores: Driver["stores"]) {
    this.tabs = tabs;
    this.#stores = stores;
  }

  async restore(): Promise<void> {
    for (const store of [this.#stores.lasting, this.#stores.session]) {
      for (const [tabId, key] of storedSchema.safeParse(await store.get(STORE_KEY)).data?.owners ?? []) {
        // After the browser restarts, an id outside the group may be one of the user's own tabs.
        const grouped = store === this.#stores.lasting;
        const tab = this.tabs.get(tabId);
        if (tab?.info.grouped !== grouped) continue;
        Object.assign(tab, { owner: { key, grouped }, usedAt: ++this.#uses });
        this.#awaitedUntil.set(key, Date.now() + RECONNECT_GRACE_MS);
      }
    }
  }

  /** The bridge is going, not its clients: their tabs wait a while for them. */
  expectReconnects(): void {
    this.#awaitedUntil.clear();
    for (const { key } of this.clients) this.#awaitedUntil.set(key, Date.now() + RECONNECT_GRACE_MS);
  }

  connect(client: Client): void {
    this.clients.add(client);
    this.#awaitedUntil.delete(client.key);
    this.tabs.changes.emit();
  }

  disconnect(client: Client): void {
    this.clients.delete(client);
    for (const tab of this.tabs.all()) tab.debugger.letGo(client);
    const leftOver = this.withRelation(null, "free").filter(
      ({ untouched, info, turn }) => untouched && !info.lent && turn.holders.length === 0,
    );
    for (const tab of leftOver.slice(KEPT_LEFTOVERS)) tab.driver.closeTab(tab.id).catch(ignore);
    this.tabs.changes.emit();
  }

  ownerOf({ owner }: Tab): Client | undefined {
    return owner && [...this.clients].findLast(({ key }) => key === owner.key);
  }

  relation(client: Client | null, tab: Tab): Relation {
    const key = tab.owner?.key;
    if (key !== undefined && key === client?.key) return "own";
    if (key !== undefined && (this.ownerOf(tab) || Date.now() < (this.#awaitedUntil.get(key) ?? 0))) return "other";
    return tab.info.grouped ? "free" : "user";
  }

  /** Whether it is the client's own, or would become so at its first use. */
  isFor(client: Client, tab: Tab): boolean {
    return ["own", "free"].includes(this.relation(client, tab));
  }

  canSee(client: Client, tab: Tab | undefined): tab is Tab {
    return tab !== undefined && !tab.closed && (client.allTabs || this.isFor(client, tab)) && !this.#holding(tab);
  }

  visibleTo(client: Client): Tab[] {
    return this.tabs.all().filter((tab) => this.canSee(client, tab));
  }

  /** The latest used first. */
  withRelation(client: Client | null, relation: Relation): Tab[] {
    return latestFirst(this.tabs.all().filter((tab) => this.relation(client, tab) === relation));
  }

  agentTabs(): Tab[] {
    return this.tabs.all().filter((tab) => tab.info.grouped || this.ownerOf(tab));
  }

  require(client: Client | null, tabId: number): Tab {
    const tab = this.tabs.get(tabId);
    if (!tab) throw tabGone(tabId);
    if (!client || this.canSee(client, tab)) return tab;
    const held = (client.allTabs || this.isFor(client, tab)) && this.#holding(tab);
    if (held) throw new CodedError("tab_busy", `Tab ${held.id} ${held.heldForUser}`);
    const message = `Tab ${tabId} is not this server's. Open your own with open_tab, or ask for the user's with request_tab.`;
    throw new CodedError("tab_not_allowed", message);
  }

  /** The user's yes to a client's request for a tab. */
  async borrow(client: Client, tab: Tab): Promise<void> {
    await tab.driver.user?.lend(tab.id);
    this.#give(client, tab);
  }

  /** A free tab goes to the first client that uses it. */
  use(client: Client | null, tab: Tab): void {
    this.require(client, tab.id);
    if (client && this.isFor(client, tab)) this.#give(client, tab);
  }

  async openBlank(client: Client): Promise<Tab> {
    const tab = await this.tabs.open();
    tab.untouched = true;
    this.#give(client, tab);
    return tab;
  }

  /** A tab that an agent's tab or call opened becomes that agent's. */
  popupOpened(tab: Tab, opener: Tab): void {
    const { holders } = opener.turn;
    const client = holders.find((call) => call.client)?.client ?? this.ownerOf(opener);
    if (!client) return;
    const duringCall = holders.length > 0;
    this.#give(client, tab);
    const adopted = tab.driver.adoptPopup(tab.id, duringCall).then(() => void (tab.untouched = duringCall), ignore);
    tab.openedBy = { tab: opener, adopted };
    if (duringCall) void tab.debugger.attach().catch(ignore).finally(tab.debugger.use(client));
    opener.popups.emit(tab);
    tab.changed();
  }

  /** The browser has said something new of the tab. One that was dragged out of the group leaves its owner. */
  tabChanged(tab: Tab): void {
    const { owner } = tab;
    const { active, grouped } = tab.info;
    if (active) tab.untouched = false;
    if (owner && owner.grouped !== grouped) {
      tab.owner = grouped ? { ...owner, grouped } : undefined;
      this.#save();
      if (!grouped) {
        tab.untouched = false;
        tab.lost.emit("taken");
        tab.debugger.letGo();
      }
    }
    tab.changed();
  }

  /** The tab that is held for the user, if it is this one or one that this one's page can reach into. */
  #holding(tab: Tab): Tab | undefined {
    const opened = (from: Tab, to: Tab | undefined): boolean =>
      to !== undefined && (to === from || opened(from, to.openedBy?.tab));
    return this.tabs.all().find((held) => held.heldForUser && (opened(held, tab) || opened(tab, held)));
  }

  #give(client: Client, tab: Tab): void {
    const changed = tab.owner?.key !== client.key;
    tab.owner = { key: client.key, grouped: tab.info.grouped };
    tab.usedAt = ++this.#uses;
    if (changed) this.#save();
  }

  #save(): void {
    const tabs = latestFirst(this.tabs.all()).reverse();
    const save = (store: Store, grouped: boolean) => {
      const owners = tabs.flatMap(({ id, owner }) => (owner?.grouped === grouped ? [[id, owner.key]] : []));
      store.set(STORE_KEY, { version: 1, owners }).catch(ignore);
    };
    save(this.#stores.lasting, true);
    save(this.#stores.session, false);
  }
}
