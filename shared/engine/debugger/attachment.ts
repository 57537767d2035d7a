import { CodedError, ignore, messageOf } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { Emitter } from "../../base/waiting.ts";
import type { Client } from "../client.ts";
import type { CdpLink, DetachReason } from "../ports.ts";
import { Connection } from "./connection.ts";
import { keepRecent, type RawEvent, type SentRequest } from "./request-ledger.ts";

export type Interruption = DetachReason | "crashed";

/** Code that has set lasting debugger state, such as interception. */
export interface StateOwner {
  readonly call: { root: object } | undefined;
  stateDropped(): void;
}

function adviceFor(reason: string): string {
  if (reason.includes("chrome-extension:"))
    return "The tab holds another extension's frame, such as a password manager's menu. Close it, or use a site or page tool";
  if (/policy/i.test(reason))
    return "This browser's administrator forbids it (see chrome://policy). Sites' own tools and page tools work without it";
  if (reason.includes("Cannot attach to this target"))
    return "Either the tab shows a warning of Chrome's own, so load another address, or a policy of this browser's administrator forbids the debugger (see chrome://policy)";
  return "Load a web page in it, or open a new tab";
}

export class AttachRefused extends CodedError {
  /** The cause is another extension's frame, which may soon be gone. */
  readonly passing: boolean;

  constructor(error: unknown) {
    const reason = messageOf(error).replace(/\.$/, "");
    super("debugger_unavailable", `Chrome refused the debugger: ${reason}. ${adviceFor(reason)}.`);
    this.passing = reason.includes("chrome-extension:");
  }
}

/** When one tab's debugger is attached, and whose state it carries. It outlives each `Connection`. */
export class Attachment {
  readonly events = new Emitter<RawEvent>();
  readonly interruptions = new Emitter<Interruption>();
  /** Those who have set lasting state on the present connection. */
  readonly stateOwners = new Set<StateOwner>();
  readonly recentRequests = new Map<string, SentRequest>();
  connection: Connection | undefined;
  /** The tab was seen to crash, and has not been loaded since. */
  crashed = false;
  /** The user is being recorded. What they send, such as a password, is neither kept nor told to an agent's code. */
  confidential = false;
  readonly #link: () => Promise<CdpLink>;
  readonly #changes: Emitter;
  #attaching: Promise<Connection> | undefined;
  #detaching: Promise<void> = Promise.resolve();
  #users = 0;
  /** Keeps the tab attached between its calls, until it has been idle for a while. */
  #keeper: Client | undefined;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;
  #resetWanted = false;

  constructor(link: () => Promise<CdpLink>, changes: Emitter) {
    this.#link = link;
    this.#changes = changes;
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
    this.#detachIfDue();
  }

  close(): void {
    this.recentRequests.clear();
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
    for (const owner of this.stateOwners) owner.stateDropped();
    this.stateOwners.clear();
    this.#resetWanted = false;
    this.#changes.emit();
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
    const link = await this.#link().catch((error: unknown) => Promise.reject(new AttachRefused(error)));
    const connection: Connection = new Connection(link, {
      changed: () => this.#changes.emit(),
      sent: (request) => this.confidential || keepRecent(this.recentRequests, request),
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
