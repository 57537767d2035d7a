import { ignore } from "../base/errors.ts";
import type { Tab } from "../protocol/shapes.ts";
import type { Rights } from "../policy/sites.ts";
import type { Call } from "./calls/call.ts";
import type { Services } from "./services.ts";
import { describeTabs } from "./tab-view.ts";
import { until } from "../base/waiting.ts";

/** A page asks for a popup a moment before the browser reports it, and a blocked one never comes. */
const ARRIVAL_MS = 500;

/** Tabs that pages open. One that an agent's tab or call opened becomes that agent's. */
export class Popups {
  readonly #openers = new Map<number, number>();
  readonly #adopting = new Map<number, Promise<void>>();

  openerOf(tabId: number): number | undefined {
    return this.#openers.get(tabId);
  }

  opened({ changes, debuggers, driver, ownership, turns }: Services, tabId: number, openerId: number): void {
    const calls = turns.holders(openerId);
    const client = calls.find((call) => call.client)?.client ?? ownership.ownerOf(openerId);
    if (!client) return;
    this.#openers.set(tabId, openerId);
    ownership.give(client, tabId);
    for (const call of calls) call.openedTabs.add(tabId);
    this.#adopting.set(tabId, driver.adoptPopup(tabId, calls.length > 0).catch(ignore));
    if (calls.length > 0) {
      const tab = debuggers.of(tabId);
      void tab.attach().catch(ignore).finally(tab.use(client));
    }
    changes.emit();
  }

  closed(tabId: number): void {
    this.#openers.delete(tabId);
    this.#adopting.delete(tabId);
  }

  /** The tabs that a call opened and that are still there, once the user has their focus back. */
  async openedBy(services: Services, call: Call, rights: Rights): Promise<Tab[] | undefined> {
    const { changes, driver } = services;
    if (call.popupsAsked === 0 && call.openedTabs.size === 0) return undefined;
    const popups = () => [...call.openedTabs].filter((tabId) => this.#openers.has(tabId));
    const arrived = () => popups().length >= call.popupsAsked && popups().every((tabId) => driver.tabs.get(tabId)?.url);
    await until(changes, arrived, { ms: ARRIVAL_MS });
    await Promise.all(popups().flatMap((tabId) => this.#adopting.get(tabId) ?? []));
    const tabs = await describeTabs(services, call.client, rights, [...call.openedTabs]);
    return tabs.length > 0 ? tabs : undefined;
  }
}
