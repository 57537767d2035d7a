import { Sequence } from "../base/waiting.ts";
import type { MachineApi } from "../protocol/machine.ts";
import type { Peer } from "../protocol/rpc.ts";

/** One connected MCP server or CLI command. */
export class Client {
  readonly key: string;
  readonly name: string;
  readonly allTabs: boolean;
  readonly siteWaitMs: number;
  /** Its own process, for files, `httpGet` and memory. */
  readonly machine: Peer<MachineApi>;
  readonly tabForNamespace = new Map<string, number>();
  /** By `session_id`, the tab that a named REPL is in. Nobody else gets it without naming it. */
  readonly tabForSession = new Map<string, number>();
  /** The tabs from `open_tab` that no cell has been in. */
  readonly freshTabs = new Set<number>();
  /** The tab that it last opened, outside its REPLs. A new object each time. */
  lastOpened: { tabId: number } | undefined;
  /** Calls sent together pick their tab in order, so that they share a new one. */
  readonly choosingTab = new Sequence();

  constructor(
    hello: { key: string; name: string; all_tabs: boolean; site_wait_sec?: number },
    machine: Peer<MachineApi>,
  ) {
    this.key = hello.key;
    this.name = hello.name;
    this.allTabs = hello.all_tabs;
    this.siteWaitMs = (hello.site_wait_sec ?? 0) * 1000;
    this.machine = machine;
  }

  opened(tabId: number): void {
    this.lastOpened = { tabId };
    this.freshTabs.add(tabId);
  }

  keepsForSession(tabId: number): boolean {
    return [...this.tabForSession.values()].includes(tabId);
  }
}
