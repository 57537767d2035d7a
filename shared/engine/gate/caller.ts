import type { Protocol } from "devtools-protocol";
import { CodedError, ignore } from "../../base/errors.ts";
import { randomId } from "../../base/ids.ts";
import { TIMING } from "../../base/limits.ts";
import { Emitter, Sequence, sleep, until } from "../../base/waiting.ts";
import { filterEvent } from "../../policy/events.ts";
import type { Facts } from "../../policy/facts.ts";
import type { Rights } from "../../policy/sites.ts";
import type { CdpEvent } from "../../protocol/runner.ts";
import type { Clipped } from "../../protocol/page/stand-ins.ts";
import type { Call } from "../call/call.ts";
import type { Client } from "../client.ts";
import { AttachRefused, type StateOwner } from "../debugger/attachment.ts";
import type { Connection } from "../debugger/connection.ts";
import { ROOT } from "../debugger/page-model.ts";
import type { RawEvent } from "../debugger/request-ledger.ts";
import { dialogRefusal } from "../tab/dialogs.ts";
import type { Ownership } from "../tab/ownership.ts";
import type { Tab } from "../tab/tab.ts";
import { factsOf } from "./facts.ts";
import type { Gate } from "./gate.ts";

/** Chrome tells nobody when another extension's frame goes, so a refused attach is tried again for a moment. */
const ATTACH_RETRY = { times: 12, ms: 100 };

/** A tab, or one of its out-of-process frames, as code names it. */
export interface Target {
  tabId: number;
  frameId?: string;
}

/** A target as it is attached right now. */
export interface Place {
  tab: Tab;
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

/** Running code as the gate knows it: one tool call, or one REPL across its cells. */
export class Caller implements StateOwner {
  readonly gate: Gate;
  readonly ownership: Ownership;
  readonly client: Client | null;
  readonly rights: () => Rights;
  readonly worldPrefix = `${randomId(6)}:`;
  /** Only what it may see. */
  readonly events = new Emitter<CdpEvent & { attached: boolean }>();
  /** Every event of the tabs that it may listen to, and of their popups. Not for its code. */
  readonly heard = new Emitter<{ tab: Tab; event: RawEvent }>();
  readonly closed = new Emitter();
  /** Each time that it turns to a tab. */
  readonly joins = new Emitter<Tab>();
  /** Keeps commands in order while each waits for its checks. */
  readonly order = new Sequence();
  /** The connections on which it has turned interception on. */
  readonly intercepting = new WeakSet<Connection>();
  /** The lasting commands that it has sent, and those of them whose effect was since dropped. */
  readonly lasting = { set: new Set<string>(), dropped: new Set<string>() };
  /** What it has copied. The user's own clipboard is never read or written. */
  clipboard: Clipped = {};
  /** A REPL may use more folders than a tool. */
  fromRepl = false;
  /** Unset between a REPL's cells. */
  call: Call | undefined;
  attached: Target | undefined;
  /** The tab to take if it has none when it first needs a page. Without one it gets a new tab. */
  firstTab: () => Tab | undefined = () => undefined;
  readonly #tabs = new Map<Tab, (() => void)[]>();
  #opening: Promise<Target> | undefined;

  constructor(gate: Gate, ownership: Ownership, call: Call) {
    this.gate = gate;
    this.ownership = ownership;
    this.client = call.client;
    this.rights = call.rights;
    this.call = call;
  }

  get running(): Call {
    if (this.call && !this.call.ending) return this.call;
    throw new CodedError("command_not_allowed", "The call has ended, so nothing more is sent to the browser.");
  }

  /** `undefined` also once it has closed. */
  get attachedTab(): Tab | undefined {
    return this.attached && this.ownership.tabs.get(this.attached.tabId);
  }

  /** The client, for what a call that a page made may not do. */
  requireClient(code: CodedError["code"], what: string): Client {
    if (this.client) return this.client;
    throw this.running.refuse({ code, message: `A call that a page made cannot use ${what}.` });
  }

  visibleTabs(): Tab[] {
    if (this.client) return this.ownership.visibleTo(this.client);
    return this.attachedTab ? [this.attachedTab] : [];
  }

  joinedTabs(): Tab[] {
    return this.visibleTabs().filter((tab) => this.#tabs.has(tab));
  }

  /** Holds the tab for the running call, and listens to it from now on. */
  join(tabId: number): Tab {
    if (tabId !== this.running.tab?.id) this.requireClient("tab_not_allowed", "another tab");
    const tab = this.ownership.require(this.client, tabId);
    this.running.enter(tab);
    this.joins.emit(tab);
    if (this.#tabs.has(tab)) return tab;
    const stopListening = tab.debugger.events.on((event) => this.#hear(tab, event));
    const hearPopup = (popup: Tab) =>
      this.#tabs
        .get(tab)
        ?.push(
          popup.debugger.events.on(
            (event) => this.#tabs.has(popup) || popup.debugger.confidential || this.heard.emit({ tab: popup, event }),
          ),
        );
    this.#tabs.set(tab, [
      stopListening,
      tab.popups.on(hearPopup),
      tab.lost.on((loss) => loss === "closed" && this.#tabs.delete(tab)),
    ]);
    return tab;
  }

  /** The attached target. Code that has none and is `leaving` anyway takes no tab that another may be counting on. */
  async home(leaving = false): Promise<Target> {
    const first = this.attached || leaving || this.#opening ? undefined : this.firstTab();
    if (first) this.attached = { tabId: first.id };
    if (this.attached) return this.attached;
    return (this.#opening ??= this.ownership
      .openBlank(this.requireClient("tab_not_allowed", "another tab"))
      .then((tab) => (this.attached = { tabId: tab.id }))
      .finally(() => (this.#opening = undefined)));
  }

  async place(target?: Target): Promise<Place> {
    const { tabId, frameId } = target ?? this.attached ?? (await this.home());
    const tab = this.join(tabId);
    const connection = tab.connection ?? (await this.#attach(tab));
    if (!frameId) return { tab, connection, session: ROOT };
    const find = () => connection.page.sessionOfTarget(frameId);
    const session = await until(tab.changes, find, this.running.bounds(TIMING.answerMs));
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
    const attached = this.attached?.tabId === tab.id && this.attached.frameId === frameId;
    this.events.emit({ method, params, sessionId: sessionIdOf({ tabId: tab.id, frameId }), attached });
    return true;
  }

  /** Notes a command that sets lasting debugger state, or undoes it. */
  sentSetting(method: string, enabled: boolean): void {
    if (enabled) this.lasting.set.add(method);
    else this.lasting.set.delete(method);
  }

  stateDropped(): void {
    for (const method of this.lasting.set) this.lasting.dropped.add(method);
    this.lasting.set.clear();
  }

  /** Drops the lasting debugger state that it set, in the tabs that `where` picks. */
  resetState(where: (tab: Tab) => boolean = () => true): void {
    for (const tab of this.#tabs.keys()) if (tab.debugger.stateOwners.has(this) && where(tab)) tab.debugger.reset();
  }

  close(): void {
    this.call = undefined;
    this.resetState();
    for (const stop of [...this.#tabs.values()].flat()) stop();
    this.#tabs.clear();
    this.closed.emit();
  }

  async #attach(tab: Tab): Promise<Connection> {
    for (let tries = 1; ; tries++) {
      try {
        const connection = await tab.debugger.attach();
        await until(tab.changes, () => connection.ready() || connection.closed, { ms: TIMING.answerMs });
        return connection;
      } catch (error) {
        this.ownership.require(this.client, tab.id);
        if (tries === ATTACH_RETRY.times || !(error instanceof AttachRefused && error.passing)) throw error;
        await sleep(ATTACH_RETRY.ms, this.running.signal);
      }
    }
  }

  /** Between a REPL's cells, the tab may have gone to another call or back to the user. */
  #mayListen(tab: Tab): boolean {
    return (!this.client || this.ownership.canSee(this.client, tab)) && !tab.turn.heldByOtherThan(this.call?.root);
  }

  #hear(tab: Tab, { method, params, session }: RawEvent): void {
    const { connection } = tab;
    if (!connection) return;
    const intercepted = method.startsWith("Fetch.");
    if (intercepted && !this.intercepting.has(connection)) return;
    const listening = !tab.debugger.confidential && this.#mayListen(tab);
    const told = listening && this.tell({ tab, connection, session }, method, params);
    if (intercepted && !told) {
      const auth = method === "Fetch.authRequired" ? { authChallengeResponse: { response: "Default" } } : undefined;
      const resume = auth ? "Fetch.continueWithAuth" : "Fetch.continueRequest";
      connection.send(resume, { requestId: params.requestId, ...auth }, session).catch(ignore);
    }
    if (!listening) return;
    if (method === "Page.javascriptDialogOpening" && connection.page.dialog)
      this.call?.refuse(dialogRefusal(this.rights(), connection.page.dialog));
    this.heard.emit({ tab, event: { method, params, session } });
  }
}
