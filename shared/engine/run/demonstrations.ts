// "Show me": a hand-over during which the user's steps join the client's journal.
import { CodedError, ignore } from "../../base/errors.ts";
import { cutChars } from "../../base/text.ts";
import type { BrowserResults, Request } from "../../protocol/browser.ts";
import { typedBy } from "../../saving/calls.ts";
import { listStep } from "../../saving/steps.ts";
import type { Call } from "../call/call.ts";
import type { Client } from "../client.ts";
import type { Journal } from "../journal/journal.ts";
import type { Tab } from "../tab/tab.ts";
import type { Questions } from "../user/questions.ts";
import { giveToUser, outcomeOf } from "./handover.ts";

/** With no call waiting, nothing else would end a recording that the user has walked away from. */
const LONGEST_MS = 15 * 60_000;
const TYPED_CHARS = 2000;

/** Starts to note the user's steps in a tab, and keeps agents out of it.
 *  The function that it gives ends that, and tells why steps may be missing. */
export type Recorder = (tab: Tab, journal: Journal, client: string) => () => Promise<string[]>;

export class Demonstrations {
  /** Only a browser with a person at it has one. */
  recorder: Recorder | undefined;
  readonly #questions: Questions;
  readonly #journalOf: (client: Client, session: string | undefined) => Journal;

  constructor(questions: Questions, journalOf: (client: Client, session: string | undefined) => Journal) {
    this.#questions = questions;
    this.#journalOf = journalOf;
  }

  async watch(call: Call, client: Client, tab: Tab, request: Request<"showTab">): Promise<BrowserResults["showTab"]> {
    if (!this.recorder)
      throw new CodedError("unsupported", "Only the extension can record. Do the task in browser_repl.");
    const journal = this.#journalOf(client, request.session_id);
    const from = journal.steps().at(-1)?.n ?? 0;
    const shown = await giveToUser(this.#questions, call, tab, request);
    const stop = this.recorder(tab, journal, client.name);
    const bounds = shown.waiting ? { ms: (request.wait_sec ?? 0) * 1000, signal: call.signal } : { ms: LONGEST_MS };
    const asking = { client: client.name, moot: () => tab.closed || client.machine.closed, ...bounds };
    let gaps: string[] = [];
    const answer = this.#questions.ask({ kind: "handover", ...shown, recording: true }, asking).finally(async () => {
      gaps = await stop();
    });
    answer.catch(ignore);
    if (!shown.waiting) return { outcome: "shown" };
    call.onProgress("Recording until the user presses Done");
    const outcome = outcomeOf(await call.untimed(() => answer));
    const steps = journal.steps().flatMap((step) => {
      const typed = cutChars(typedBy(step).join("\n"), TYPED_CHARS);
      return step.n > from ? { ...listStep(step), typed: typed || undefined } : [];
    });
    const warnings = gaps.map((message) => ({ code: "not_recorded", message }));
    return { outcome, steps, warnings: warnings.length > 0 ? warnings : undefined };
  }
}
