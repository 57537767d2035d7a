import { CodedError } from "../../base/errors.ts";
import { LIMITS, TIMING } from "../../base/limits.ts";
import type { Request } from "../../protocol/browser.ts";
import type { CallOptions } from "../../protocol/rpc.ts";
import type { Result } from "../../protocol/shapes.ts";
import { requireFittingInput } from "../../tools/values.ts";
import type { Call, Consent } from "../call/call.ts";
import { type Ending, staleRef } from "../call/endings.ts";
import type { Calls, Plan, Report } from "../call/pipeline.ts";
import { cutErrorText } from "../call/record.ts";
import { isLive, type LiveTools, nameOf, type Startable } from "../catalog/live-tools.ts";
import type { Client } from "../client.ts";
import { Caller } from "../gate/caller.ts";
import type { Gate } from "../gate/gate.ts";
import { dialogRefusal } from "../tab/dialogs.ts";
import type { Document } from "../tab/document.ts";
import type { Ownership } from "../tab/ownership.ts";
import type { Tab } from "../tab/tab.ts";
import type { ToolHealth } from "../user/tool-health.ts";
import { followSiteTool } from "./follow-site-tool.ts";
import { runInPage } from "./run-in-page.ts";
import { prepareInWorker } from "./run-in-worker.ts";
import { type ByName, ToolFinder } from "./tool-finder.ts";
import { inputProblem, withOutputChecked } from "./validation.ts";
import type { Workers } from "./workers.ts";

function consentFor({ client }: Call, { custom, spec, id }: Startable, input: unknown): Consent | undefined {
  const shown = { arguments: () => JSON.stringify(input, null, 2), answers: new Map() };
  // The debugger gives a page's script powers that the page does not have.
  if (!client && custom?.entry.kind === "cdp") return { ...shown, contentKey: `page:${id}`, everywhere: true };
  // An agent could mark any tool that it writes as read-only, so there the mark counts for nothing.
  const byAgent = custom?.file.layer === "installed" || custom?.file.layer === "repl";
  if (spec.annotations?.readOnlyHint === true && !byAgent) return undefined;
  // A REPL's tool can close over anything, so its text does not fix what it does.
  return { ...shown, contentKey: custom?.repl ? undefined : id };
}

function resultOf(call: Call, { ending, diagnostics, openedTabs, warnings }: Report): Result {
  return {
    invocation_id: call.id,
    status: ending.status,
    output: ending.output,
    error_text: ending.text && cutErrorText(ending.text),
    code: ending.code,
    step: ending.code === "step_failed" ? call.trace.latestStep : undefined,
    tab_id: diagnostics.tab_id,
    tab_url: diagnostics.tab_url,
    opened_tabs: openedTabs,
    warnings,
    diagnostics: ending.status === "error" || ending.status === "canceled" ? diagnostics : undefined,
  };
}

/** So that no page can crowd out the user or a client. */
function admitPageCall({ pageCalls }: Tab): void {
  pageCalls.startedAt = pageCalls.startedAt.filter((time) => Date.now() - time < 60_000);
  if (pageCalls.running >= LIMITS.pageCallsAtOnce || pageCalls.startedAt.length >= LIMITS.pageCallsPerMinute)
    throw new CodedError("tab_busy", "This page has made too many calls. Wait, then try again.");
  pageCalls.startedAt.push(Date.now());
}

/** Calls of tools: by a client, by its cell, or by a page through our stubs. */
export class ToolCalls {
  readonly #calls: Calls;
  readonly #gate: Gate;
  readonly #ownership: Ownership;
  readonly #live: LiveTools;
  readonly #workers: Workers;
  readonly #health: ToolHealth;
  readonly #finder: ToolFinder;

  constructor(calls: Calls, gate: Gate, ownership: Ownership, live: LiveTools, workers: Workers, health: ToolHealth) {
    this.#health = health;
    this.#calls = calls;
    this.#gate = gate;
    this.#ownership = ownership;
    this.#live = live;
    this.#workers = workers;
    this.#finder = new ToolFinder(gate, ownership, live);
  }

  /** A client's call, or with `inside`, one made from inside its cell. */
  invoke(client: Client, request: Request<"invoke">, options: CallOptions, inside?: Call): Promise<Result> {
    const { tool_ref: ref, tool, input = {}, timeout_sec: timeoutSec = TIMING.callSec } = request;
    if (Boolean(ref) === Boolean(tool))
      throw new CodedError(
        "invalid_input",
        "Give exactly one of tool_ref (from list_tools) and tool (namespace/name).",
      );
    if (ref && request.url) {
      const message = "A tool_ref dies when its page is left, so it cannot go with url. Call the tool by name.";
      throw new CodedError("invalid_input", message);
    }
    requireFittingInput(input);
    const plan = async (call: Call) => {
      const live = tool
        ? await this.#finder.byName(call, client, { ...request, tool })
        : await this.#finder.byRef(call, client, ref ?? "", request.tab_id);
      if (live.custom) client.tabForNamespace.set(live.custom.file.namespace, live.tab.id);
      return this.#plan(call, live, input, timeoutSec);
    };
    return this.#calls.perform({ tool: tool?.slice(0, 260) ?? "invoke_tool", client, options, inside, plan });
  }

  /** For a check, which has made its own call. */
  async planByName(call: Call, client: Client, request: ByName, input: unknown): Promise<Plan<Result>> {
    return this.#plan(call, await this.#finder.byName(call, client, request), input, TIMING.callSec);
  }

  async callStub(tab: Tab, document: Document, id: string, input: unknown = {}, signal?: AbortSignal) {
    const live = this.#live.stubsIn(tab).find((stub) => stub.document === document && stub.id === id);
    if (!live) throw staleRef();
    requireFittingInput(input);
    admitPageCall(tab);
    // Only the page's own abort cancels the call: if its document goes, the call still finishes.
    const cancel = new AbortController();
    signal?.addEventListener("abort", () => document.peer.closed || cancel.abort());
    // It may come from inside the running call. But page calls alone must not keep a waiting client out.
    const holder = tab.turn.holders.find(({ client }) => client !== null || tab.turn.waiting.length === 0);
    tab.pageCalls.running++;
    const result = await this.#calls
      .perform({
        tool: nameOf(live),
        client: null,
        options: { signal: cancel.signal },
        inside: [...this.#calls.open.values()].find((call) => call === holder),
        listening: () => !document.peer.closed,
        plan: (call) => call.queueFor(tab).then(() => this.#plan(call, live, input, TIMING.callSec)),
      })
      .finally(() => tab.pageCalls.running--);
    if (result.status === "completed") return { output: result.output };
    throw new Error(result.error_text);
  }

  /** For a call that holds its tab's turn. */
  async #plan(call: Call, live: Startable, input: unknown, timeoutSec: number): Promise<Plan<Result>> {
    const { tab, document, custom, spec } = live;
    const { catalog } = this.#live;
    call.tool = nameOf(live);
    call.site = document.url.origin;
    if (call.root === call && call.client) tab.addressed = {};
    call.definitionId = custom?.entry.id;
    call.rights = this.#live.rightsOf(live, call.client === null);
    for (const { inputs } of new Set([call, call.root])) inputs.push({ value: input, schema: spec.inputSchema });
    const reply = (report: Report) => resultOf(call, report);

    const problem = await inputProblem(this.#workers, call, live, input);
    if (problem !== null) {
      const text = `input failed JSON Schema validation: ${problem}`;
      return {
        run: async () => ({ status: "error", code: "invalid_input", text }),
        reply: (report) => ({ ...reply(report), input_schema: spec.inputSchema }),
      };
    }
    call.consent = consentFor(call, live, input);
    await this.#gate.authorizeSite(call, document.url.href);
    const checked = (ending: Ending) => withOutputChecked(this.#workers, call, live, ending);
    if (custom?.entry.kind === "cdp") {
      const caller = new Caller(this.#gate, this.#ownership, call);
      caller.attached = { tabId: tab.id };
      call.defer(() => caller.close());
      const run = await prepareInWorker(this.#workers, catalog, caller, custom);
      const conclude = (ending: Ending) => {
        call.client?.tabForNamespace.set(custom.file.namespace, (call.tab ?? tab).id);
        const worked = ending.status === "completed" || call.check?.outcome?.status === "passed_to_write";
        if (worked || ending.code === "step_failed")
          this.#health.note(live.id, worked ? undefined : call.trace.latestStep);
        return run.conclude(ending).then(() => checked(ending));
      };
      return { timeoutSec, run: () => run.start(input), conclude, reply };
    }
    if (!isLive(live)) throw staleRef();
    const dialog = call.client ? (await call.tryAttach(tab))?.page.dialog : undefined;
    if (dialog) throw call.refuse(dialogRefusal(call.rights(), dialog));
    const { documents } = tab;
    return {
      timeoutSec,
      run: (onLater) => runInPage(catalog, call, { live, input, onLater }),
      conclude: (ending) => (custom ? checked(ending) : followSiteTool(call, live, documents, ending)),
      reply,
    };
  }
}
