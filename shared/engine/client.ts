import type { MachineApi } from "../protocol/machine.ts";
import type { Peer } from "../protocol/rpc.ts";
import { Sequence } from "../base/waiting.ts";

/** One connected MCP server or CLI command. */
export class Client {
  readonly key: string;
  readonly name: string;
  readonly allTabs: boolean;
  /** Its own process, for files, `httpGet` and memory. */
  readonly machine: Peer<MachineApi>;
  readonly tabForNamespace = new Map<string, number>();
  /** The tab that it last opened, outside its REPLs. A new object each time. */
  lastOpened: { tabId: number } | undefined;
  /** Calls sent together pick their tab in order, so that they share a new one. */
  readonly choosingTab = new Sequence();

  constructor(hello: { key: string; name: string; all_tabs: boolean }, machine: Peer<MachineApi>) {
    this.key = hello.key;
    this.name = hello.name;
    this.allTabs = hello.all_tabs;
    this.machine = machine;
  }
}
