import { LIMITS } from "../../base/limits.ts";
import type { Diagnostics, Invocation, ThrownError } from "../../protocol/shapes.ts";
import { cutBytes } from "../../base/text.ts";
import { originOf } from "../../policy/sites.ts";
import type { Services } from "../services.ts";
import type { Call, Ending } from "./call.ts";
import { redactor, withoutSecrets } from "./redact.ts";

export const cutErrorText = (text: string) => cutBytes(text, LIMITS.errorTextBytes);

function mapError({ name, message, stack }: ThrownError, change: (text: string) => string): ThrownError {
  return { name: change(name), message: change(message), stack: change(stack) };
}

/** One call's entry in the log, from its start to its ending. */
export class CallRecord {
  readonly #services: Services;
  readonly #call: Call;
  readonly #startedAt = new Date();

  constructor(services: Services, call: Call, what: { tool: string; definitionId?: string; address: string }) {
    this.#services = services;
    this.#call = call;
    services.log.add({
      clientKey: call.client?.key ?? null,
      clientName: call.client?.name ?? "The page",
      site: originOf(what.address),
      invocation: {
        invocation_id: call.id,
        definition_id: what.definitionId,
        tool: what.tool,
        origin: call.client ? "bridge" : "page",
        status: "running",
        started_at: this.#startedAt.toISOString(),
        finished_at: null,
        duration_ms: null,
        tab_id: call.tabId ?? 0,
        delivered: false,
        diagnostics: null,
      },
    });
  }

  /** Gives the diagnostics whole; the log gets them without the input. */
  finish(ending: Ending, tabUrl: string, delivered: boolean): Diagnostics {
    const { id, inputs, tabId = 0, trace } = this.#call;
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
      tab_id: tabId,
      tab_url: tabUrl,
    };
    const redact = redactor(inputs);
    const keep = (text: string) => cutErrorText(redact(text));
    const changes: Partial<Invocation> = {
      ...timing,
      status: ending.code === "outcome_unknown" ? "outcome_unknown" : ending.status,
      tab_id: tabId,
      error_text: ending.text && keep(ending.text),
      delivered,
      output: withoutSecrets(ending.output, inputs),
      diagnostics: {
        ...whole,
        error: thrown && mapError(thrown, keep),
        console: trace.console.map((entry) => ({ ...entry, text: redact(entry.text) })),
        tab_url: redact(tabUrl),
      },
    };
    const { access, log } = this.#services;
    // A cell may roam, so it is filed under the last site that it could read.
    log.update(id, changes, this.#call.resumes && access.granted(tabUrl) ? originOf(tabUrl) : undefined);
    return whole;
  }
}
