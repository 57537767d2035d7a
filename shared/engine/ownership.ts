import * as z from "zod";
import { CodedError, ignore } from "../base/errors.ts";
import type { Client } from "./client.ts";
import type { Driver, DriverTab, Store } from "./ports.ts";

const STORE_KEY = "tab-owners";
const RECONNECT_GRACE_MS = 5000;
const storedSchema = z.object({ version: z.literal(1), owners: z.array(z.tuple([z.int(), z.string()])) });

/** `free`: in the agents' group, with no running owner. `user`: outside it. */
export type Relation = "own" | "other" | "free" | "user";

/** Which client each tab belongs to. */
export class Ownership {
  readonly clients = new Set<Client>();
  /** In order of last use. A popup in a window of its own is owned without being `grouped`. */
  readonly #owners = new Map<number, { key: string; grouped: boolean }>();
  readonly #awaitedUntil = new Map<string, number>();
  readonly #driver: Driver;

  constructor(driver: Driver) {
    this.#driver = driver;
  }

  async restore(): Promise<void> {
    const { stores, tabs } = this.#driver;
    for (const store of [stores.lasting, stores.session]) {
      for (const [tabId, key] of storedSchema.safeParse(await store.get(STORE_KEY)).data?.owners ?? []) {
        // After the browser restarts, an id outside the group may be one of the user's own tabs.
        const grouped = store === stores.lasting;
        if (tabs.get(tabId)?.grouped === grouped) this.#owners.set(tabId, { key, grouped });
      }
    }
    for (const { key } of this.#owners.values()) this.#awaitedUntil.set(key, Date.now() + RECONNECT_GRACE_MS);
  }

  /** The bridge is going, not its clients: their tabs wait a while for them. */
  expectReconnects(): void {
    this.#awaitedUntil.clear();
    for (const { key } of this.clients) this.#awaitedUntil.set(key, Date.now() + RECONNECT_GRACE_MS);
  }

  connect(client: Client): void {
    this.clients.add(client);
    this.#awaitedUntil.delete(client.key);
  }

  ownerOf(tabId: number): Client | undefined {
    const key = this.#owners.get(tabId)?.key;
    return key === undefined ? undefined : [...this.clients].findLast((client) => client.key === key);
  }

  relation(client: Client, tab: DriverTab): Relation {
    const key = this.#owners.get(tab.id)?.key;
    if (key === client.key) return "own";
    if (key !== undefined && (this.ownerOf(tab.id) || Date.now() < (this.#awaitedUntil.get(key) ?? 0))) return "other";
    return tab.grouped ? "free" : "user";
  }

  canSee(client: Client, tab: DriverTab): boolean {
    return client.allTabs || ["own", "free"].includes(this.relation(client, tab));
  }

  visibleTo(client: Client): DriverTab[] {
    return [...this.#driver.tabs.values()].filter((tab) => this.canSee(client, tab));
  }

  /** The latest used first. */
  ownedBy(client: Client): DriverTab[] {
    const ids = [...this.#owners].filter(([, { key }]) => key === client.key).map(([tabId]) => tabId);
    return ids.reverse().flatMap((tabId) => this.#driver.tabs.get(tabId) ?? []);
  }

  agentTabs(): DriverTab[] {
    return [...this.#driver.tabs.values()].filter((tab) => tab.grouped || this.ownerOf(tab.id));
  }

  require(client: Client | null, tabId: number): DriverTab {
    const tab = this.#driver.tabs.get(tabId);
    if (!tab)
      throw new CodedError("tab_not_found", `There is no tab ${tabId}; it may have closed. Use list_tabs or open_tab.`);
    if (!client || this.canSee(client, tab)) return tab;
    throw new CodedError(
      "tab_not_allowed",
      `Tab ${tabId} is not this server's. Open your own with open_tab, or ask the user to drag it into the xwebmcp tab group.`,
    );
  }

  /** A free tab goes to the first client that uses it. */
  use(client: Client | null, tabId: number): void {
    const tab = this.require(client, tabId);
    if (client && ["own", "free"].includes(this.relation(client, tab))) this.give(client, tabId);
  }

  give(client: Client, tabId: number): void {
    const changed = this.#owners.get(tabId)?.key !== client.key;
    this.#owners.delete(tabId);
    this.#owners.set(tabId, { key: client.key, grouped: this.#driver.tabs.get(tabId)?.grouped ?? false });
    if (changed) this.#save();
  }

  /** Returns whether the tab has left its owner: closed, or dragged out of the group. */
  tabChanged(tabId: number): boolean {
    const owner = this.#owners.get(tabId);
    const tab = this.#driver.tabs.get(tabId);
    if (!owner || owner.grouped === tab?.grouped) return false;
    if (tab?.grouped) owner.grouped = true;
    else this.#owners.delete(tabId);
    this.#save();
    return !tab?.grouped;
  }

  #save(): void {
    const save = (store: Store, grouped: boolean) => {
      const owners = [...this.#owners].flatMap(([tabId, owner]) =>
        owner.grouped === grouped ? [[tabId, owner.key]] : [],
      );
      store.set(STORE_KEY, { version: 1, owners }).catch(ignore);
    };
    save(this.#driver.stores.lasting, true);
    save(this.#driver.stores.session, false);
  }
}
