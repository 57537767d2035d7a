import { CodedError } from "../../../shared/base/errors.ts";
import { LIMITS } from "../../../shared/base/limits.ts";
import type { Invocation, InvocationBrief, Result, Tool } from "../../../shared/protocol/shapes.ts";
import { redactor, withoutSecrets } from "../../../shared/tools/redact.ts";

/** Kernel has no route for past calls, so this process remembers its own. Never their input. */
export class CallLog {
  readonly #entries: { invocation: Invocation; size: number }[] = [];
  #size = 0;

  add(result: Result, input: unknown, startedAt: number, tool: Tool | undefined): void {
    const custom = tool?.source.custom;
    const finishedAt = Date.now();
    const redact = redactor([{ value: input }]);
    const errorText = result.error_text && redact(result.error_text);
    const { diagnostics } = result;
    const invocation: Invocation = {
      invocation_id: result.invocation_id,
      definition_id: custom?.id,
      tool: `${custom ? `${custom.namespace}/` : ""}${tool?.tool.name ?? "unknown"}`,
      origin: "bridge",
      status: result.code === "outcome_unknown" ? result.code : result.status,
      started_at: new Date(startedAt).toISOString(),
      finished_at: new Date(finishedAt).toISOString(),
      duration_ms: finishedAt - startedAt,
      tab_id: result.tab_id ?? 0,
      error_text: errorText,
      delivered: true,
      output: withoutSecrets(result.output, [{ value: input }]),
      diagnostics: diagnostics
        ? {
            ...diagnostics,
            error: diagnostics.error && { ...diagnostics.error, message: redact(diagnostics.error.message) },
            tab_url: redact(diagnostics.tab_url),
          }
        : null,
    };
    const size = JSON.stringify(invocation).length;
    this.#entries.unshift({ invocation, size });
    this.#size += size;
    while (this.#entries.length > LIMITS.loggedCalls || this.#size > LIMITS.logBytes) {
      this.#size -= this.#entries.pop()?.size ?? 0;
    }
  }

  get(id: string): Invocation {
    const found = this.#entries.find(({ invocation }) => invocation.invocation_id === id);
    if (found) return found.invocation;
    throw new CodedError(
      "invalid_input",
      "With --kernel only this server's recent calls are kept. Leave out the id to list them.",
    );
  }

  recent(): InvocationBrief[] {
    return this.#entries.map(({ invocation: { output: _output, diagnostics: _diagnostics, ...brief } }) => brief);
  }
}
