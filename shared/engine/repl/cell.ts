import { type ErrorCode, ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { within } from "../../base/waiting.ts";
import type { Request } from "../../protocol/browser.ts";
import { REPL_CALL } from "../../protocol/runner.ts";
import type { ReplResult } from "../../protocol/shapes.ts";
import type { Call } from "../call/call.ts";
import { COMPLETED, type Ending } from "../call/endings.ts";
import type { Plan, Report } from "../call/pipeline.ts";
import { cutErrorText } from "../call/record.ts";
import { sessionIdOf } from "../gate/caller.ts";
import { judgeSite } from "../gate/gate.ts";
import { noteSigns } from "../journal/handlers.ts";
import { glance, glanceBefore } from "../page/glance.ts";
import type { PageNote } from "../page/look/news.ts";
import { endingOfRun, spareOrEnd } from "../run/run-in-worker.ts";
import { CellOutput } from "./output.ts";
import type { Repl } from "./repl.ts";
import { takeScreenshot } from "./screenshot.ts";
import type { Session } from "./session.ts";

const SCREENSHOT_MS = 3000;
/** The other codes' messages say all that a picture would. */
const PAGE_FAULTS: ErrorCode[] = ["target_not_found", "input_mismatch", "step_failed"];

/** One cell, from the moment that it has its REPL and its tab's turn. */
export class Cell implements Plan<ReplResult> {
  readonly timeoutSec: number;
  readonly #call: Call;
  readonly #session: Session;
  readonly #repl: Repl;
  readonly #request: Request<"repl">;
  #reply: Promise<unknown> | undefined;
  #value: unknown;
  #before: PageNote | undefined;
  #page: string | undefined;
  #output = new CellOutput();

  constructor(call: Call, session: Session, repl: Repl, request: Request<"repl">) {
    this.timeoutSec = request.timeout_sec ?? TIMING.cellSec;
    this.#call = call;
    this.#session = session;
    this.#repl = repl;
    this.#request = request;
  }

  async run(): Promise<Ending> {
    const call = this.#call;
    const { caller, effects, worker, id: replId } = this.#repl;
    const { code, screenshot_on_error: wantsScreenshot = true } = this.#request;
    effects.beforeActing = async () => {
      this.#before = (await glanceBefore(caller)) ?? this.#repl.beforeDialog;
    };
    worker.shareClock(call, REPL_CALL);
    this.#reply = worker.peer.call(
      "runCell",
      { code, replId, budgetMs: this.timeoutSec * 1000 },
      { signal: call.signal },
    );
    const ending = await endingOfRun(this.#reply, ({ value }) => ((this.#value = value), COMPLETED));
    call.spare(SCREENSHOT_MS);
    if (!call.ending) await this.#lookBack(ending, wantsScreenshot).catch(ignore);
    return ending;
  }

  async conclude(ending: Ending): Promise<Ending> {
    const repl = this.#repl;
    const { caller } = repl;
    await spareOrEnd(repl.worker, this.#reply, ending);
    this.#output = repl.output;
    repl.output = new CellOutput();
    repl.beforeDialog = caller.attachedTab?.page?.dialog ? (this.#before ?? repl.beforeDialog) : undefined;
    this.#session.moveTo(caller.attached);
    this.#call.tab = caller.attachedTab;
    if (!repl.alive) this.#session.repl = undefined;
    // The user may browse in their own tab before the next cell.
    caller.resetState((tab) => !caller.ownership.ownerOf(tab));
    return ending;
  }

  reply({ ending, diagnostics, openedTabs, warnings }: Report): ReplResult {
    const { id, alive } = this.#repl;
    const { notes } = this.#call.trace;
    const page = this.#page && [...notes.map(({ message }) => message), this.#page].join("\n");
    const told = [...(warnings ?? []), ...(page ? [] : notes)];
    const lost = alive ? "" : " The REPL was ended, and its bindings are gone.";
    return {
      success: ending.status === "completed",
      repl_id: id,
      content: this.#output.content,
      content_truncated: this.#output.truncated,
      value: ending.status === "completed" ? this.#value : undefined,
      page,
      duration_ms: diagnostics.timing.duration_ms,
      tab_id: this.#call.tab?.id,
      error: ending.text && cutErrorText(ending.text + lost),
      code: ending.code,
      stack: diagnostics.error?.stack || undefined,
      repl_terminated: alive ? undefined : true,
      opened_tabs: openedTabs,
      warnings: told.length > 0 ? told : undefined,
    };
  }

  async #lookBack({ thrown, code }: Ending, wantsScreenshot: boolean): Promise<void> {
    const { trace } = this.#call;
    const { caller } = this.#repl;
    if (trace.unread && caller.attached) this.#page = await glance(caller, this.#before);
    await noteSigns(caller, this.#session.journal);
    const ofPage = code === undefined ? thrown?.name === "Error" : PAGE_FAULTS.includes(code);
    if (ofPage && trace.stumbled && wantsScreenshot) await within(this.#addScreenshot(), { ms: SCREENSHOT_MS });
  }

  /** Only where it needs no new answer from the user, and could not hang. */
  async #addScreenshot(): Promise<void> {
    const { caller, output } = this.#repl;
    const tab = caller.attachedTab;
    if (!tab?.page || tab.page.dialog || !caller.gate.clears(this.#call, judgeSite(this.#call, tab.address))) return;
    const sessionId = sessionIdOf({ tabId: tab.id });
    await output.addImage(tab.driver, await takeScreenshot(caller, sessionId));
  }
}
