import type { Protocol } from "devtools-protocol";
import type { Request } from "../../protocol/browser.ts";
import { CodedError, ignore } from "../../base/errors.ts";
import { LIMITS, TIMING } from "../../base/limits.ts";
import type { CallOptions } from "../../protocol/rpc.ts";
import type { ReplResult } from "../../protocol/shapes.ts";
import { fitsBytes } from "../../base/text.ts";
import { BLANK } from "../../policy/sites.ts";
import { Call, type Ending, withCall } from "../calls/call.ts";
import { failed } from "../calls/endings.ts";
import { CallRecord, cutErrorText } from "../calls/record.ts";
import { endingOfRun } from "../calls/run-in-worker.ts";
import { sessionIdOf, type Target } from "../checkpoint/caller.ts";
import { passCheckpoint } from "../checkpoint/checkpoint.ts";
import type { Client } from "../client.ts";
import type { Services } from "../services.ts";
import { addressOf, viewOf } from "../tab-view.ts";
import { Sequence, within } from "../../base/waiting.ts";
import { CellOutput } from "./output.ts";
import { Repl } from "./repl.ts";

const MOST_REPLS = 16;
const SCREENSHOT_MS = 3000;

/** A name's place in the browser, which outlasts any one REPL of that name. */
interface Session {
  cells: Sequence;
  repl?: Repl;
  target?: Target;
  /** The client's `lastOpened` when this name's last cell began. */
  seenOpened?: Client["lastOpened"];
}

/** Only where it needs no new answer from the user, and could not hang. */
async function addScreenshot({ caller, output, services }: Repl, call: Call): Promise<void> {
  const tabId = caller.attached?.tabId;
  if (tabId === undefined || !services.driver.tabs.has(tabId)) return;
  const address = addressOf(services, tabId);
  const page = services.debuggers.connection(tabId)?.page;
  if (!page || page.dialog || !services.access.granted(address) || services.supervisor.unapprovedDomain(call, address))
    return;
  const command = {
    method: "Page.captureScreenshot",
    params: { optimizeForSpeed: true },
    sessionId: sessionIdOf({ tabId }),
  };
  const { data } = (await passCheckpoint(caller, command)) as Protocol.Page.CaptureScreenshotResponse;
  await output.addImage(services.driver, data);
}

/** One client's REPLs, by name. */
export class Cells {
  readonly #sessions = new Map<string, Session>();
  readonly #services: Services;
  readonly #client: Client;

  constructor(services: Services, client: Client) {
    this.#services = services;
    this.#client = client;
  }

  run(request: Request<"repl">, options: CallOptions): Promise<ReplResult> {
    if (request.code.trim() === "" && !request.reset)
      throw new CodedError("invalid_input", "code is empty. Pass a program, or reset: true.");
    if (!fitsBytes(request.code, LIMITS.namespaceSourceBytes))
      throw new CodedError("too_large", "A cell may have 8 MB. Split it.");
    const name = request.session_id ?? "";
    const session = this.#sessions.get(name) ?? { cells: new Sequence() };
    if (!this.#sessions.has(name) && this.#sessions.size >= MOST_REPLS) {
      throw new CodedError(
        "too_large",
        `A server may have ${MOST_REPLS} REPLs. Use an earlier session_id, with reset: true.`,
      );
    }
    this.#sessions.set(name, session);
    return withCall(new Call(this.#services, this.#client, options), (call) =>
      session.cells.run(() => this.#run(session, call, request).finally(() => call.release())),
    );
  }

  stop(): void {
    for (const { repl } of this.#sessions.values()) repl?.worker.peer.close();
  }

  #targetFor(session: Session, request: Request<"repl">): Target | undefined {
    const { driver, ownership } = this.#services;
    const { lastOpened } = this.#client;
    const usable = (target: Target | undefined) => {
      const tab = target && driver.tabs.get(target.tabId);
      return tab !== undefined && ownership.canSee(this.#client, tab);
    };
    if (request.tab_id !== undefined)
      return request.tab_id === session.target?.tabId ? session.target : { tabId: request.tab_id };
    return [lastOpened === session.seenOpened ? undefined : lastOpened, session.target, lastOpened].find(usable);
  }

  async #replFor(session: Session, call: Call, reset: boolean | undefined): Promise<Repl> {
    await this.#services.workers.reap();
    if (session.repl && !session.repl.alive && !reset) {
      call.trace.warn(
        "repl_terminated",
        `${session.repl.id} ended after its last cell. This is a new REPL, without its bindings.`,
      );
    }
    if (reset) session.repl?.worker.peer.close();
    if (!session.repl?.alive)
      session.repl = new Repl(this.#services, this.#client, await this.#services.workers.spawn());
    if (this.#client.machine.closed) session.repl.worker.peer.close();
    return session.repl;
  }

  async #run(session: Session, call: Call, request: Request<"repl">): Promise<ReplResult> {
    const services = this.#services;
    const { access, driver, ownership, popups } = services;
    call.signal.throwIfAborted();
    const target = this.#targetFor(session, request);
    call.resumes = session.repl?.caller;
    if (target) await call.queueFor(target.tabId);
    const repl = await this.#replFor(session, call, request.reset);
    const { caller } = repl;
    await repl.borrow(call);
    session.seenOpened = this.#client.lastOpened;
    call.consent = { tool: "browser_repl", arguments: () => request.code, answers: new Map() };
    call.resumes = caller;
    caller.call = call;
    caller.attached = target;
    call.defer(() => (caller.call = undefined));
    if (target) await call.tryAttach(caller.join(target.tabId).tabId);

    const address = target ? addressOf(services, target.tabId) : BLANK;
    const record = new CallRecord(services, call, {
      tool: "browser_repl",
      address: access.granted(address) ? address : BLANK,
    });
    const { ending, replied } = await this.#evaluate(repl, call, request);
    // Code that has not replied may still be running, and only ending its worker stops it.
    const terminated = !replied || !repl.alive;
    const { output } = repl;
    repl.output = new CellOutput();
    session.target = caller.attached;
    call.tabId = caller.attached?.tabId;
    if (terminated) {
      repl.worker.peer.close();
      session.repl = undefined;
    }
    // The user may browse in their own tab before the next cell.
    caller.resetState((tabId) => ownership.ownerOf(tabId) === undefined);
    const open = call.tabId !== undefined && driver.tabs.has(call.tabId) ? call.tabId : undefined;
    const tabUrl = open === undefined ? BLANK : viewOf(services, access.rights, open).url;
    const { timing, error } = record.finish(ending, tabUrl, !this.#client.machine.closed);
    const { warnings } = call.trace;
    return {
      success: ending.status === "completed",
      repl_id: repl.id,
      content: output.content,
      content_truncated: output.truncated,
      duration_ms: timing.duration_ms,
      tab_id: open,
      error:
        ending.text &&
        cutErrorText(terminated ? `${ending.text} The REPL was ended, and its bindings are gone.` : ending.text),
      code: ending.code,
      stack: error?.stack || undefined,
      repl_terminated: terminated || undefined,
      opened_tabs: await popups.openedBy(services, call, access.rights),
      warnings: warnings.length > 0 ? warnings : undefined,
    };
  }

  async #evaluate(repl: Repl, call: Call, request: Request<"repl">): Promise<{ ending: Ending; replied: boolean }> {
    const { code, timeout_sec: timeoutSec = TIMING.cellSec, screenshot_on_error: wantsScreenshot = true } = request;
    call.startClock(timeoutSec);
    const reply = call.ending
      ? call.ended
      : endingOfRun(repl.worker.peer.call("runCell", { code, replId: repl.id, budgetMs: timeoutSec * 1000 }), () => ({
          status: "completed",
        })).catch(failed);
    const own = await Promise.race([reply, call.ended.then(() => undefined)]);
    if (!own) return { ending: await call.ended, replied: false };
    if (own.thrown && wantsScreenshot) await within(addScreenshot(repl, call).catch(ignore), { ms: SCREENSHOT_MS });
    call.end(own);
    return { ending: own, replied: true };
  }
}
