import type { Protocol } from "devtools-protocol";
import { ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { until, within } from "../../base/waiting.ts";
import muzzleCode from "../../page/muzzle.ts?bundle";
import { BLANK } from "../../policy/sites.ts";
import { isWrite } from "../../saving/steps.ts";
import type { Call } from "../call/call.ts";
import type { Connection } from "../debugger/connection.ts";
import { type FrameState, ROOT } from "../debugger/page-model.ts";
import type { Tab } from "../tab/tab.ts";

const MUZZLE = `${muzzleCode}.muzzle()`;
/** Frames and workers wait at their start until they are blocked too. */
const HELD = {
  autoAttach: true,
  waitForDebuggerOnStart: true,
  flatten: true,
  filter: [{ type: "iframe" }, { type: "worker" }],
};

const LIFTS_BLOCK = /^(Fetch\.|Target\.(create|setAuto)|Network\.setBypass|Page\.removeScript)/;

/** Ends a check whose tool would take over what the block rests on. */
export function keepingWriteBlock<Command extends { method: string }>(call: Call, command: Command): Command {
  if (!call.check || !LIFTS_BLOCK.test(command.method)) return command;
  call.endCheck({ status: "unchecked", message: `It sends ${command.method}, which could lift the block on writes.` });
  throw call.signal.reason;
}

/** Keeps a fresh tab from sending anything but GET and HEAD, to any site, until it is closed. */
export class WriteBlock {
  readonly #tab: Tab;
  readonly #connection: Connection;
  readonly #stops: (() => void)[];
  #ending: Promise<void> | undefined;

  /** `onLost`: the debugger has gone, and the block with it. */
  constructor(tab: Tab, connection: Connection, onLost: () => void) {
    this.#tab = tab;
    this.#connection = connection;
    this.#stops = [
      tab.debugger.events.on(({ method, params, session }) => {
        if (method === "Fetch.requestPaused")
          this.#judge(params as object as Protocol.Fetch.RequestPausedEvent, session);
        if (method === "Target.attachedToTarget")
          void this.#hold(params as object as Protocol.Target.AttachedToTargetEvent).catch(ignore);
      }),
      tab.changes.on(() => {
        if (!connection.closed || this.#ending) return;
        onLost();
        void this.closeTab();
      }),
    ];
  }

  async start(session = ROOT): Promise<void> {
    const send = (method: string, params: object) => this.#connection.send(method, params, session);
    await Promise.all([
      send("Fetch.enable", { patterns: [{ urlPattern: "*" }] }),
      // A service worker's own requests would pass unseen.
      send("Network.setBypassServiceWorker", { bypass: true }),
      send("Page.addScriptToEvaluateOnNewDocument", { source: MUZZLE, runImmediately: true }),
      send("Target.setAutoAttach", HELD),
    ]);
  }

  /** The page goes first, while the block still holds. */
  closeTab(): Promise<void> {
    const tab = this.#tab;
    const send = (method: string, params: object, session?: string) =>
      this.#connection.send(method, params, session).catch(ignore);
    const leave = async () => {
      if (tab.page?.dialog) await send("Page.handleJavaScriptDialog", { accept: false });
      const { page } = this.#connection;
      const seal = (frame: FrameState) => {
        const uniqueContextId = page.defaultContext(frame)?.description.uniqueId;
        return send("Runtime.evaluate", { expression: `${muzzleCode}.seal()`, uniqueContextId }, frame.session);
      };
      await Promise.all([...page.frames.values()].map(seal));
      await send("Page.navigate", { url: BLANK });
      // Chrome drops a request to close that it has handed to the departing document.
      await until(
        tab.changes,
        () => this.#connection.closed || (tab.address === BLANK && page.readyState === "complete"),
        { ms: TIMING.answerMs },
      );
    };
    return (this.#ending ??= within(leave(), { ms: TIMING.answerMs }).then(async () => {
      if (!tab.closed) await tab.driver.closeTab(tab.id).catch(ignore);
      await until(tab.changes, () => tab.closed, { ms: TIMING.loadMs });
      for (const stop of this.#stops) stop();
    }));
  }

  #judge({ requestId, request }: Protocol.Fetch.RequestPausedEvent, session: string): void {
    const [method, reason] = isWrite(request)
      ? ["Fetch.failRequest", { errorReason: "BlockedByClient" }]
      : ["Fetch.continueRequest"];
    this.#connection.send(method, { requestId, ...reason }, session).catch(ignore);
  }

  /** A worker's requests pass through its page, but its sockets do not. */
  async #hold({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent): Promise<void> {
    const send = (method: string, params?: object) => this.#connection.send(method, params, sessionId);
    await (targetInfo.type === "iframe" ? this.start(sessionId) : send("Runtime.evaluate", { expression: MUZZLE }));
    await send("Runtime.runIfWaitingForDebugger");
  }
}
