import { CodedError } from "../../../shared/base/errors.ts";
import { TIMING } from "../../../shared/base/limits.ts";
import { fitListing } from "../fit/listing.ts";
import { fitResult } from "../fit/result.ts";
import { anyObject, flag, maxChars, tabId, text, timeout, tool } from "../record.ts";
import { exactly } from "../tool-input.ts";

export const listTools = tool({
  name: "list_tools",
  description: "List the tools that are live in your tabs: sites' own (WebMCP) and installed ones.",
  arguments: {
    query: text,
    brief: flag,
    tab_id: tabId.optional(),
    exclude_custom: flag.describe("Only sites' own"),
    max_chars: maxChars,
  },
  effect: "reads",
  openWorld: true,
  returns:
    "`{tools: Tool[], pending_origins, more?, warnings?}`. `warnings` names tabs that could not be read, and why.",
  run: async ({ max_chars, ...args }, context) => ({
    value: fitListing(await context.browser.listTools(args, context), "query or tab_id", max_chars),
  }),
});

export const invokeTool = tool({
  name: "invoke_tool",
  description:
    "Call a tool by tool_ref, or an installed one by name, which finds or opens its tab. After outcome_unknown it may have run: check before you repeat it.",
  arguments: {
    tool_ref: text.describe("From list_tools or open_tab; dies with its page"),
    tool: text.describe("namespace/name; with tab_id or url, also a site's own tool name"),
    input: anyObject.describe("As the tool's inputSchema says"),
    tab_id: tabId.optional(),
    url: text.describe("Load this page first"),
    timeout_sec: timeout(TIMING.callSec),
    max_chars: maxChars,
  },
  effect: "changes",
  openWorld: true,
  advice: "Where a tool fits, call it with invoke_tool, and read status and warnings.",
  returns: "A `Result`. Its `output` is never cut; a long one is also saved, and `output_file` comes first.",
  async run({ max_chars, input = {}, ...args }, context) {
    if ((args.tool_ref === undefined) === (args.tool === undefined)) {
      throw new CodedError("invalid_input", "Give either `tool_ref`, or `tool` as namespace/name.");
    }
    const result = await context.browser.invoke({ ...args, input: exactly(input, "input") }, context);
    return { value: await fitResult(result, context.home, max_chars), failed: result.status === "error" };
  },
});

export const getInvocation = tool({
  name: "get_invocation",
  description: "Get a past call's status, output and diagnostics. Without an id: the recent calls.",
  arguments: { invocation_id: text, max_chars: maxChars },
  effect: "reads",
  openWorld: true,
  returns:
    "`{invocation_id, definition_id?, tool, origin, status, started_at, finished_at, duration_ms, tab_id, error_text?, delivered, output?, diagnostics}`, where `status` may also be `running` or `outcome_unknown`. Without an id: `{invocations}`, in brief.",
  run: async ({ invocation_id, max_chars }, context) => ({
    value: invocation_id
      ? await fitResult(await context.browser.getInvocation({ invocation_id }, context), context.home, max_chars)
      : await context.browser.listInvocations({}, context),
  }),
});
