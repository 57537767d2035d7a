import type { Protocol } from "devtools-protocol";
import { CodedError, ignore } from "../../base/errors.ts";
import type { CdpEvent } from "../../protocol/runner.ts";
import { filterEvent } from "../../policy/events.ts";
import type { Facts } from "../../policy/facts.ts";
import { type Rights, type Site, UNKNOWN_SITE } from "../../policy/sites.ts";
import type { Call } from "../calls/call.ts";
import type { Client } from "../client.ts";
import type { Connection } from "../debugger/connection.ts";
import { AttachRefused, type TabDebugger } from "../debugger/debuggers.ts";
import { ROOT } from "../debugger/page-model.ts";
import type { RawEvent } from "../debugger/request-ledger.ts";
import { dialogRefusal } from "../dialogs.ts";
import { randomId } from "../../base/ids.ts";
import { ANSWER_MS, openBlankTab } from "../navigation.ts";
import type { Repl } from "../repl/repl.ts";
import type { Services } from "../services.ts";
import { Emitter, Sequence, sleep, until } from "../../base/waiting.ts";
import { factsOf } from "./facts.ts";

/** Chrome tells nobody when another extension's frame goes, so a refused attach is tried again for a moment. */
const ATTACH_RETRY = { times: 12, ms: 100 };
const KEPT_DOWNLOADS = 100;

/** A tab, or one of its out-of-process frames. */
export interface Target {
  tabId: number;
  frameId?: string;
}

/** A target as it is attached right now. */
export interface Place {
  tab: TabDebugger;
  connection: Connection;
  session: string;
}

export function sessionIdOf({ tabId, frameId }: Target): string {
  return frameId ? `tab-${tabId}-${frameId}` : `tab-${tabId}`;
}

export function targetOfSession(sessionId: string): Target {
  const [, tabId, frameId] = /^tab-(\d+)(?:-(\w+))?$/.exec(sessionId) ?? [];
  if (!tabId)
    throw new CodedError("tab_not_found", "Session with given id not found. Use one that switchTab returned.");
  return { tabId: Number(tabId), frameId };
}

/** Running code as the checkpoint knows it: one tool call, or one REPL across its cells. */
export class Caller {
  readonly services: Services;
  readonly client: Client | null;
  readonly rights: () => Rights;
  readonly repl: Repl | undefined;
  readonly worldPrefix = `${randomId(6)}:`;
  /** Only what it may see. */
  readonly events = new Emitter<CdpEvent & { attached: boolean }>();
  readonly closed = new Emitter();
  /** Keeps commands in order while each waits for its checks. */
  readonly order = new Sequence();
  readonly downloads: { url: string; site: Site; startedAt: number }[] = [];
  /** The connections on which it has turned interception on. */
  readonly intercepting = new WeakSet<Connection>();
  /** Unset between a REPL's cells. */
  call: Call | undefined;
  attached: Target | undefined;
  readonly #tabs = new Map<TabDebugger, () => void>();
  #opening: Promise<Target> | undefined;

  constructor(services: Services, client: Client | null, rights: () => Rights, repl?: Repl) {
    this.services = services;
    this.client = client;
    this.rights = rights;
    this.repl = repl;
  }

  get running(): Call {
    if (this.call && !this.call.ending) return this.call;
    throw new CodedError("command_not_allowed", "The call has ended, so nothing more is sent to the browser.");
  }

  /** The client, for what a call that a page made may not do. */
  requireClient(code: CodedError["code"], what: string): Client {
    if (this.client) return this.client;
    throw this.running.refuse({ code, message: `A call that a page made cannot use ${what}.` });
  }

  visibleTabs(): number[] {
    if (this.client) return this.services.ownership.visibleTo(this.client).map(({ id }) => id);
    return this.attached ? [this.attached.tabId] : [];
  }

  joinedTabs(): TabDebugger[] {
    const visible = this.visibleTabs();
    return [...this.#tabs.keys()].filter(({ tabId }) => visible.includes(tabId));
  }

  /** Holds the tab for the running call, and listens to it from now on. */
  join(tabId: number): TabDebugger {
    if (tabId !== this.running.tabId) this.requireClient("tab_not_allowed", "another tab");
    const tab = this.running.enter(tabId);
    if (!this.#tabs.has(tab))
      this.#tabs.set(
        tab,
        tab.events.on((event) => this.#hear(tab, event)),
      );
    return tab;
  }

  /** The attached target. Code that has none gets a new tab. */
  async home(): Promise<Target> {
    if (this.attached) return this.attached;
    this.#opening ??= openBlankTab(this.services, this.requireClient("tab_not_allowed", "another tab"))
      .then((tabId) => (this.attached = { tabId }))
      .finally(() => (this.#opening = undefined));
    return this.#opening;
  }

  async place(target?: Target): Promise<Place> {
    const { tabId, frameId } = target ?? this.attached ?? (await this.home());
    const tab = this.join(tabId);
    const connection = tab.connection ?? (await this.#attach(tab));
    if (!frameId) return { tab, connection, session: ROOT };
    const find = () => connection.page.sessionOfTarget(frameId);
    const session = await until(tab.changes, find, { ms: ANSWER_MS, signal: this.running.signal });
    if (session) return { tab, connection, session };
    throw new CodedError("tab_not_found", "That frame has gone. Use switchTab to go back to its tab.");
  }

  facts({ connection, session }: Omit<Place, "tab">): Facts {
    return factsOf(connection, session, this.rights(), this.worldPrefix);
  }

  /** Passes on an event, if the caller may see it. */
  tell({ tab, connection, session }: Place, method: string, raw: object): boolean {
    let params = filterEvent(this.rights(), this.facts({ connection, session }), method, raw);
    if (!params) return false;
    if (method === "Runtime.executionContextCreated") {
      const { context } = raw as Protocol.Runtime.ExecutionContextCreatedEvent;
      params = { context: { ...context, name: context.name.replace(this.worldPrefix, "") } };
    }
    const frameId = session === ROOT ? undefined : connection.page.mainFrame(session)?.id;
    const attached = this.attached?.tabId === tab.tabId && this.attached.frameId === frameId;
    this.events.emit({ method, params, sessionId: sessionIdOf({ tabId: tab.tabId, frameId }), attached });
    return true;
  }

  /** Drops the lasting debugger state that it set, in the tabs that `where` picks. */
  resetState(where: (tabId: number) => boolean = () => true): void {
    for (const tab of this.#tabs.keys()) if (tab.stateOwners.has(this) && where(tab.tabId)) tab.reset();
  }

  close(): void {
    this.call = undefined;
    this.resetState();
    for (const stopListening of this.#tabs.values()) stopListening();
    this.#tabs.clear();
    this.closed.emit();
  }

  async #attach(tab: TabDebugger): Promise<Connection> {
    for (let tries = 1; ; tries++) {
      try {
        const connection = await tab.attach();
        await until(tab.changes, () => connection.ready() || connection.closed, { ms: ANSWER_MS });
        return connection;
      } catch (error) {
        this.services.ownership.require(this.client, tab.tabId);
        if (tries === ATTACH_RETRY.times || !(error instanceof AttachRefused && error.passing)) throw error;
        await sleep(ATTACH_RETRY.ms, this.running.signal);
      }
    }
  }

  /** Between a REPL's cells, the tab may have gone to another call or back to the user. */
  #mayListen(tabId: number): boolean {
    const { driver, ownership, turns } = this.services;
    const tab = driver.tabs.get(tabId);
    if (!tab || (this.client && !ownership.canSee(this.client, tab))) return false;
    return turns.holders(tabId).every(({ root }) => root === this.call?.root);
  }

  #hear(tab: TabDebugger, { method, params, session }: RawEvent): void {
    const { connection } = tab;
    if (!connection) return;
    const intercepted = method.startsWith("Fetch.");
    if (intercepted && !this.intercepting.has(connection)) return;
    const listening = this.#mayListen(tab.tabId);
    const told = listening && this.tell({ tab, connection, session }, method, params);
    if (intercepted && !told) {
      const { requestId } = params;
      const resume =
        method === "Fetch.authRequired"
          ? connection.send(
              "Fetch.continueWithAuth",
              { requestId, authChallengeResponse: { response: "Default" } },
              session,
            )
          : connection.send("Fetch.continueRequest", { requestId }, session);
      resume.catch(ignore);
    }
    if (!listening) return;
    if (method === "Page.javascriptDialogOpening" && connection.page.dialog) {
      const { code, message } = dialogRefusal(this.rights(), connection.page.dialog);
      this.call?.trace.warn(code, message);
    }
    if (method === "Page.downloadWillBegin" && this.downloads.length < KEPT_DOWNLOADS) {
      const site = connection.page.siteOf(String(params.frameId)) ?? UNKNOWN_SITE;
      this.downloads.push({ url: String(params.url), site, startedAt: Date.now() });
      this.services.changes.emit();
    }
  }
}
