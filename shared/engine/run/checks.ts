import { CodedError, hasCode } from "../../base/errors.ts";
import { cutChars } from "../../base/text.ts";
import type { Request } from "../../protocol/browser.ts";
import type { CheckOutcome } from "../../protocol/journal.ts";
import type { CallOptions } from "../../protocol/rpc.ts";
import type { Result } from "../../protocol/shapes.ts";
import { isWrite } from "../../saving/steps.ts";
import { startUrl } from "../../tools/patterns.ts";
import type { Call } from "../call/call.ts";
import { COMPLETED } from "../call/endings.ts";
import type { Calls, Plan } from "../call/pipeline.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { CustomTool } from "../catalog/custom-tool.ts";
import type { Client } from "../client.ts";
import { TabActivity } from "../journal/activity.ts";
import { nameOf } from "../journal/verdict.ts";
import { WriteBlock } from "../journal/write-block.ts";
import type { Ownership } from "../tab/ownership.ts";
import type { ToolCalls } from "./tool-calls.ts";

/** These say nothing of the tool. */
const NO_VERDICT = [
  "site_not_granted",
  "site_not_allowed",
  "denied_by_user",
  "path_not_allowed",
  "debugger_unavailable",
  "unsupported",
] as const;

const unchecked = (message: string): CheckOutcome => ({ status: "unchecked", message });

/** Its author says that it writes only by requests which a check blocks, so it can run until it sends one. */
const hasSafeGets = ({ entry: { tool, navigates } }: CustomTool) =>
  tool.annotations?.safeGetsHint === true && !tool.annotations.readOnlyHint && !navigates;

function outcomeOf({ check }: Call, tool: CustomTool, result: Result, blocked: string | undefined): CheckOutcome {
  const { status, code, error_text: message = "" } = result;
  if (check?.outcome) return check.outcome;
  if (status === "canceled" || NO_VERDICT.some((each) => each === code)) return unchecked(message);
  if (code === "step_failed") return { status: "failed", step: result.step, message };
  if (blocked && hasSafeGets(tool)) return { status: "passed_to_write" };
  if (status === "completed" && hasSafeGets(tool)) {
    return unchecked(`Its example ended before any write: ${cutChars(JSON.stringify(result.output ?? null), 300)}`);
  }
  if (blocked) return unchecked(`It is marked as read-only, but sends ${blocked}, which a check blocks.`);
  return status === "completed" ? { status: "passed" } : { status: "failed", message };
}

/** Runs tools in a fresh tab from which no write can leave. */
export class Checks {
  readonly #calls: Calls;
  readonly #ownership: Ownership;
  readonly #catalog: Catalog;
  readonly #toolCalls: ToolCalls;

  constructor(calls: Calls, ownership: Ownership, catalog: Catalog, toolCalls: ToolCalls) {
    this.#calls = calls;
    this.#ownership = ownership;
    this.#catalog = catalog;
    this.#toolCalls = toolCalls;
  }

  async run(client: Client, { tool: name, input }: Request<"checkTool">, options: CallOptions): Promise<CheckOutcome> {
    const tool = this.#catalog.named(client, name);
    if (!tool) throw new CodedError("tool_not_found", "No tool has that name. See list_custom_tools.");
    const { tool: spec, kind, navigates } = tool.entry;
    if (!spec.annotations?.readOnlyHint && !hasSafeGets(tool) && !(kind === "cdp" && navigates)) {
      return unchecked("It is not read-only, and has neither steps nor safeGetsHint to tell where it first writes.");
    }
    let block: WriteBlock | undefined;
    const plan = (call: Call) => this.#plan(call, client, tool, input, (made) => (block = made));
    try {
      return await this.#calls.perform({ tool: name, client, options, plan });
    } catch (error) {
      if (hasCode(error, ...NO_VERDICT)) return unchecked(error.message);
      if (hasCode(error, "page_required")) return { status: "failed", message: error.message };
      throw error;
    } finally {
      await block?.closeTab();
    }
  }

  async #plan(
    call: Call,
    client: Client,
    tool: CustomTool,
    input: unknown,
    own: (block: WriteBlock) => void,
  ): Promise<Plan<CheckOutcome>> {
    const url = tool.patterns[0] && startUrl(tool.patterns[0]);
    if (!url) throw new CodedError("unsupported", "Its url_patterns name no page to start on.");
    const tab = await this.#ownership.openBlank(client);
    const runsWhole = tool.entry.tool.annotations?.readOnlyHint || hasSafeGets(tool);
    const check: Call["check"] = { mode: runsWhole ? "whole" : "to_write", tab };
    call.check = check;
    await call.queueFor(tab);
    const block = new WriteBlock(tab, await tab.debugger.attach(), () =>
      call.endCheck(unchecked("The debugger was detached, so writes could no longer be blocked.")),
    );
    own(block);
    await block.start();
    const plan = await this.#toolCalls.planByName(
      call,
      client,
      { tool: tool.fullName, tab_id: tab.id, url: tool.entry.navigates ? undefined : url },
      input,
    );
    const activity = new TabActivity(tab, call.rights);
    call.defer(() => activity.stop());
    // A saved tool's steps tell its own writes from those of the pages that it loads.
    const blocked = () => (tool.entry.navigates ? undefined : activity.between(0).requests.find(isWrite));
    return {
      ...plan,
      async conclude(ending) {
        const concluded = await plan.conclude?.(ending);
        call.closing.add(tab);
        await block.closeTab();
        return check.outcome ? COMPLETED : (concluded ?? ending);
      },
      reply(report) {
        const write = blocked();
        return outcomeOf(call, tool, plan.reply(report), write && nameOf(write));
      },
    };
  }
}
