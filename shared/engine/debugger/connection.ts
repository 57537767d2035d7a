import type { Protocol } from "devtools-protocol";
import { CodedError, ignore } from "../../base/errors.ts";
import holdPrintCode from "../../page/gate/hold-print.ts?bundle";
import { originOf, type Site, UNKNOWN_SITE } from "../../policy/sites.ts";
import { CdpFailure, type CdpLink } from "../ports.ts";
import { type EventHandlers, type FrameState, handleEvent, PageModel, ROOT } from "./page-model.ts";
import { type RawEvent, RequestLedger, type SentRequest } from "./request-ledger.ts";
import { EARLY_SCRIPT } from "./runtime-world.ts";
import { Wake } from "./wake.ts";

const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true, filter: [{ type: "iframe" }] };
/** Never acknowledged, so it costs nothing; it only keeps a background tab painting at full rate. */
const IDLE_SCREENCAST = { format: "jpeg", quality: 1, maxWidth: 8, maxHeight: 8 };

export interface ConnectionEvents {
  changed(): void;
  event(event: RawEvent): void;
  sent(request: SentRequest): void;
  crashed(): void;
}

/** Chrome drops the debugger, in place of running a command, while it shows a warning of its own. */
export class WarningPage extends CodedError {
  readonly address: string;

  constructor(address: string) {
    const message =
      "The tab shows a warning of Chrome's own, as for a bad certificate, which cannot be read or passed. Go to another address, or ask the user.";
    super("debugger_unavailable", message);
    this.address = address;
  }
}

function debuggerLost(page: PageModel): CodedError {
  const failed = page.mainFrame()?.unreachableUrl;
  if (failed) return new WarningPage(failed);
  return new CodedError(
    "debugger_unavailable",
    "The debugger was detached from the tab, so a command that was under way may or may not have run. " +
      "Another extension's frame, such as a password manager's menu, is the usual cause.",
  );
}

/** One attachment to a tab, from attach to detach, with all that its events have told. */
export class Connection {
  readonly page: PageModel;
  readonly requests: RequestLedger;
  readonly wake: Wake;
  /** Settles once the browser has said whether the tab had already crashed. */
  readonly greeted: Promise<void>;
  closed = false;
  crashed = false;
  readonly #link: CdpLink;
  readonly #events: ConnectionEvents;
  readonly #ready = new Set<string>();
  readonly #starting = new Set<string>();
  /** By session, as its parent announced it. */
  readonly #announced = new Map<string, FrameState>();
  readonly #pending = new Set<(error: Error) => void>();

  readonly #handlers: EventHandlers = {
    "Target.attachedToTarget": ({ sessionId, targetInfo }) => {
      const { type, targetId: id, parentFrameId: parentId, url } = targetInfo;
      if (type !== "iframe") return;
      this.#announced.set(sessionId, { id, parentId, session: sessionId, url, unreachableUrl: undefined });
      this.#setUp(sessionId);
    },
    "Target.detachedFromTarget": ({ sessionId }) => {
      this.#announced.delete(sessionId);
      this.#ready.delete(sessionId);
      this.#starting.delete(sessionId);
      this.page.removeSession(sessionId);
    },
    "Page.frameNavigated": ({ type }, session) => {
      // A restored page's frames are not announced again.
      if (type === "BackForwardCacheRestore") this.#readFrames(session).catch(ignore);
    },
    "Inspector.targetCrashed": (_, session) => {
      if (session !== ROOT) return;
      this.crashed = true;
      this.#events.crashed();
    },
  };

  constructor(link: CdpLink, events: ConnectionEvents) {
    this.#link = link;
    this.#events = events;
    this.page = new PageModel(() => events.changed());
    this.wake = new Wake(this.page);
    this.requests = new RequestLedger(this.page, {
      changed: () => events.changed(),
      sent: (request) => {
        this.wake.requested(request);
        events.sent(request);
      },
    });
    link.onEvent = (method, params, session = ROOT) => this.#receive({ method, params, session });
    this.greeted = this.send("Inspector.enable").then(ignore, ignore);
    this.#setUp(ROOT);
  }

  /** Whether the session's frames and contexts are known. A page that hangs never gets there. */
  ready(session = ROOT): boolean {
    return this.#ready.has(session);
  }

  /** No frame is still being attached to. */
  get complete(): boolean {
    return this.#starting.size === 0;
  }

  /** Every frame with its site, also one in another process that has not answered yet. */
  frames(): (FrameState & { site: Site })[] {
    const silent = [...this.#announced.values()].filter(({ session }) => !this.ready(session));
    const known = [...this.page.frames.values()].filter(({ id }) => !silent.some((frame) => frame.id === id));
    return [
      ...known.map((frame) => ({ ...frame, site: this.page.siteOf(frame.id) ?? UNKNOWN_SITE })),
      ...silent.map((frame) => ({ ...frame, site: /^https?:/.test(frame.url) ? originOf(frame.url) : UNKNOWN_SITE })),
    ];
  }

  send<Reply = unknown>(method: string, params: object = {}, session = ROOT): Promise<Reply> {
    if (this.closed) return Promise.reject(debuggerLost(this.page));
    return new Promise<Reply>((resolve, reject) => {
      this.#pending.add(reject);
      this.#link.send(method, params, session || undefined).then(
        (reply) => {
          this.#pending.delete(reject);
          resolve(reply as Reply);
        },
        (error: unknown) => {
          this.#pending.delete(reject);
          reject(error instanceof CdpFailure ? error : debuggerLost(this.page));
        },
      );
    });
  }

  /** Resolves once every event that the page sent before now has arrived. */
  caughtUp(): Promise<void> {
    return this.send("Runtime.getIsolateId").then(ignore, ignore);
  }

  /** As `caughtUp`, after the page has run the timers that are already due. */
  timersRun(): Promise<void> {
    const expression = "new Promise((resolve) => setTimeout(resolve, 1))";
    return this.send("Runtime.evaluate", { expression, awaitPromise: true }).then(ignore, ignore);
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    this.#link.onEvent = undefined;
    this.#link.onDetach = undefined;
    for (const reject of this.#pending) reject(debuggerLost(this.page));
    await this.#link.detach().catch(ignore);
  }

  /** Sent without waiting for each other, since Chrome keeps their order. */
  #setUp(session: string): void {
    const send = (method: string, params?: object) => this.send(method, params, session).catch(ignore);
    this.page.addSession(session);
    this.#starting.add(session);
    void send("Page.enable");
    const known = [this.#readFrames(session), send("Runtime.enable"), send("Target.setAutoAttach", AUTO_ATTACH)];
    void send("Page.addScriptToEvaluateOnNewDocument", EARLY_SCRIPT);
    void send("DOM.enable");
    void send("Network.enable");
    if (session === ROOT) {
      void send("Page.addScriptToEvaluateOnNewDocument", { source: `${holdPrintCode}.holdPrint()` });
      void send("Page.startScreencast", IDLE_SCREENCAST);
      known.push(this.#readReadyState().catch(ignore));
    }
    // A new renderer crashes if it finds this queued together with a navigation, so it waits for an answer from it.
    void Promise.allSettled(known).then(() => send("Emulation.setFocusEmulationEnabled", { enabled: true }));
    void Promise.all(known)
      .then(() => this.#starting.has(session) && this.#ready.add(session), ignore)
      .then(() => {
        this.#starting.delete(session);
        this.#events.changed();
      });
  }

  async #readFrames(session: string): Promise<void> {
    const { frameTree } = await this.send<Protocol.Page.GetFrameTreeResponse>("Page.getFrameTree", {}, session);
    this.page.setFrameTree(frameTree, session);
    this.#events.changed();
  }

  async #readReadyState(): Promise<void> {
    const expression = "document.readyState";
    const { result } = await this.send<Protocol.Runtime.EvaluateResponse>("Runtime.evaluate", { expression });
    const state: unknown = result.value;
    if (state === "interactive" || state === "complete") this.page.readyState = state;
  }

  #receive(event: RawEvent): void {
    const { method, params, session } = event;
    const heard = [this.page.handlers, this.requests.handlers, this.#handlers].filter((handlers) =>
      handleEvent(handlers, method, params, session),
    );
    for (const released of this.requests.release(event)) this.#events.event(released);
    if (heard.length > 0) this.#events.changed();
  }
}
