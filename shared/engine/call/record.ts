import { LIMITS } from "../../base/limits.ts";
import { cutBytes } from "../../base/text.ts";
import { BLANK, originOf } from "../../policy/sites.ts";
import { QUOTE_MARK } from "../../protocol/page/acting.ts";
import type { Diagnostics, Invocation, ThrownError } from "../../protocol/shapes.ts";
import { redactor, withoutSecrets } from "../../tools/redact.ts";
import { viewOf } from "../tab/view.ts";
import type { Access } from "../user/access.ts";
import type { CallLog } from "../user/log.ts";
import type { Call } from "./call.ts";
import type { Ending } from "./endings.ts";

/** What a field kept of a text is a part of the input, and too changed for the redactor to know it. */
const QUOTED_FIELD = new RegExp(`${QUOTE_MARK}.*`, "g");

const REFUSALS: Ending["code"][] = ["denied_by_user", "site_not_granted", "site_not_allowed", "path_not_allowed"];

export const cutErrorText = (text: string) => cutBytes(text, LIMITS.errorTextBytes);

function mapError({ name, message, stack }: ThrownError, change: (text: string) => string): ThrownError {
  return { name: change(name), message: change(message), stack: change(stack) };
}

/** One call's entry in the log, from its start to its ending. */
export class CallRecord {
  readonly #log: CallLog;
  readonly #access: Access;
  readonly #call: Call;
  readonly #startedAt = new Date();

  constructor(log: CallLog, access: Access, call: Call, tabAction: boolean | undefined) {
    this.#log = log;
    this.#access = access;
    this.#call = call;
    log.add({
      clientKey: call.client?.key ?? null,
      clientName: call.client?.name ?? "The page",
      site: this.#site() ?? BLANK,
      tabAction,
      invocation: {
        invocation_id: call.id,
        definition_id: call.definitionId,
        tool: call.tool,
        origin: call.client ? "bridge" : "page",
        status: "running",
        started_at: this.#startedAt.toISOString(),
        finished_at: null,
        duration_ms: null,
        tab_id: call.tab?.id ?? 0,
        delivered: false,
        diagnostics: null,
      },
    });
  }

  /** Gives the diagnostics whole; the log gets them without the input. */
  finish(ending: Ending, delivered: boolean): Diagnostics {
    const { id, inputs, tab, trace, rights } = this.#call;
    const finishedAt = new Date();
    const timing = {
      started_at: this.#startedAt.toISOString(),
      finished_at: finishedAt.toISOString(),
      duration_ms: finishedAt.getTime() - this.#startedAt.getTime(),
    };
    const thrown =
      ending.thrown ?? (ending.text === undefined ? null : { name: "Error", message: ending.text, stack: "" });
    const whole = {
      error: thrown && mapError(thrown, cutErrorText),
      console: trace.console,
      steps: trace.steps(),
      timing,
      tab_id: tab?.id ?? 0,
      tab_url: tab ? viewOf(rights(), tab).url : BLANK,
    };
    const redact = redactor(inputs);
    const keep = (text: string) => cutErrorText(redact(text.replace(QUOTED_FIELD, "")));
    const changes: Partial<Invocation> = {
      ...timing,
      status: ending.code === "outcome_unknown" ? "outcome_unknown" : ending.status,
      tab_id: whole.tab_id,
      error_text: ending.text && keep(ending.text),
      delivered,
      output: withoutSecrets(ending.output, inputs),
      diagnostics: {
        ...whole,
        error: thrown && mapError(thrown, keep),
        console: trace.console.map((entry) => ({ ...entry, text: redact(entry.text) })),
        tab_url: redact(whole.tab_url),
      },
    };
    const { sites, declined } = this.#call;
    const refused = REFUSALS.includes(ending.code) ? declined : undefined;
    this.#log.update(id, changes, { site: this.#site(), sites: [...sites], steps: trace.did.map(redact), refused });
    return whole;
  }

  /** A cell is filed under the last site that it could read. */
  #site(): string | undefined {
    const { site, tab } = this.#call;
    return site ?? (tab && this.#access.granted(tab.address) ? originOf(tab.address) : undefined);
  }
}
