import { CodedError, ignore, messageOf } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import type { Caller } from "../checkpoint/caller.ts";
import type { Client } from "../client.ts";
import type { Driver } from "../ports.ts";
import { Emitter } from "../../base/waiting.ts";
import { Connection } from "./connection.ts";
import type { RawEvent } from "./request-ledger.ts";

export type Interruption = "user" | "lost" | "crashed";

export class AttachRefused extends CodedError {
  /** The cause is another extension's frame, which may soon be gone. */
  readonly passing: boolean;

  constructor(error: unknown) {
    const passing = /chrome-extension:/.test(messageOf(error));
    const advice = passing
      ? "The tab holds another extension's frame, such as a password manager's menu. Close it, or use a site or page tool"
      : "Load a web page in it, or open a new tab";
    super("debugger_unavailable", `Chrome refused the debugger: ${messageOf(error)}. ${advice}.`);
    this.passing = passing;
  }
}

/** When one tab's debugger is attached, and whose state it carries. It outlives each `Connection`. */
export class TabDebugger {
  readonly tabId: number;
  readonly changes = new Emitter();
  readonly events = new Emitter<RawEvent>();
  readonly interruptions = new Emitter<Interruption>();
  /** The callers that have set lasting state on the present connection. */
  readonly stateOwners = new Set<Caller>();
  connection: Connection | undefined;
  /** It was seen to crash, and has not been loaded since. */
  crashed = false;
  readonly #driver: Driver;
  #attaching: Promise<Connection> | undefined;
  #detaching: Promise<void> = Promise.resolve();
  #users = 0;
  /** Keeps the tab attached between its calls, until it has been idle for a while. */
  #keeper: Client | undefined;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;
  #resetWanted = false;

  constructor(driver: Driver, tabId: number) {
    this.#driver = driver;
    this.tabId = tabId;
  }

  attach(): Promise<Connection> {
    if (this.connection) return Promise.resolve(this.connection);
    return (this.#attaching ??= this.#connect().finally(() => (this.#attaching = undefined)));
  }

  /** Returns the function that ends this use. */
  use(client: Client | null): () => void {
    this.#users++;
    if (client) this.#keeper = client;
    clearTimeout(this.#idleTimer);
    return () => {
      if (--this.#users === 0 && this.#keeper) this.#idleTimer = setTimeout(() => this.letGo(), TIMING.idleDetachMs);
      this.#detachIfDue();
    };
  }

  /** Detaches once no call is using the tab. With `client`, only if it is the one that kept it attached. */
  letGo(client = this.#keeper): void {
    if (client !== this.#keeper) return;
    this.#keeper = undefined;
    clearTimeout(this.#idleTimer);
    this.#detachIfDue();
  }

  /** Drops all lasting state, by detaching: that undoes every kind, with no list of opposites to keep. */
  reset(): void {
    this.#resetWanted ||= this.stateOwners.size > 0;
    for (const { call } of this.stateOwners) {
      call?.trace.warn(
        "debugger_reset",
        `Interception, emulation and scripts set up in tab ${this.tabId} were dropped.`,
      );
    }
    this.#detachIfDue();
  }

  close(): void {
    clearTimeout(this.#idleTimer);
    this.#keeper = undefined;
    this.#drop();
  }

  #detachIfDue(): void {
    // After a detach, nothing could answer the dialog any more.
    if (!this.connection || this.connection.page.dialog) return;
    const wanted = this.#users > 0 || this.#keeper !== undefined;
    if (wanted && !this.#resetWanted) return;
    this.#drop();
    if (wanted) this.attach().catch(ignore);
  }

  #drop(): void {
    if (this.connection) this.#detaching = this.connection.close();
    this.connection = undefined;
    this.stateOwners.clear();
    this.#resetWanted = false;
    this.changes.emit();
  }

  #interrupt(reason: Interruption): void {
    this.crashed = reason === "crashed";
    // Told first, so that a call ends for this reason and not for the failure of its pending command.
    this.interruptions.emit(reason);
    this.#drop();
  }

  async #connect(): Promise<Connection> {
    await this.#detaching;
    this.crashed = false;
    const link = await this.#driver
      .attach(this.tabId)
      .catch((error: unknown) => Promise.reject(new AttachRefused(error)));
    const connection: Connection = new Connection(link, {
      changed: () => this.changes.emit(),
      crashed: () => this.connection === connection && this.#interrupt("crashed"),
      event: (event) => {
        this.events.emit(event);
        if (event.method === "Page.javascriptDialogClosed") this.#detachIfDue();
      },
    });
    link.onDetach = (reason) => {
      this.#interrupt(reason);
      void connection.close();
    };
    await connection.greeted;
    this.crashed = connection.crashed;
    if (connection.crashed || connection.closed) {
      await connection.close();
      throw new AttachRefused(connection.crashed ? "The tab has crashed" : "It was detached at once");
    }
    this.connection = connection;
    this.#detachIfDue();
    return connection;
  }
}

export class Debuggers {
  readonly interruptions = new Emitter<Interruption>();
  readonly #byTab = new Map<number, TabDebugger>();
  readonly #driver: Driver;

  constructor(driver: Driver) {
    this.#driver = driver;
  }

  /** Does not attach. */
  of(tabId: number): TabDebugger {
    let tab = this.#byTab.get(tabId);
    if (tab) return tab;
    tab = new TabDebugger(this.#driver, tabId);
    tab.interruptions.on((reason) => this.interruptions.emit(reason));
    if (this.#driver.tabs.has(tabId)) this.#byTab.set(tabId, tab);
    return tab;
  }

  connection(tabId: number): Connection | undefined {
    return this.#byTab.get(tabId)?.connection;
  }

  crashed(tabId: number): boolean {
    return this.#byTab.get(tabId)?.crashed ?? false;
  }

  loadedAgain(tabId: number): void {
    const tab = this.#byTab.get(tabId);
    if (tab) tab.crashed = false;
  }

  all(): TabDebugger[] {
    return [...this.#byTab.values()];
  }

  remove(tabId: number): void {
    this.#byTab.get(tabId)?.close();
    this.#byTab.delete(tabId);
  }
}
