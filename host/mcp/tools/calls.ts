import * as z from "zod";
import { CodedError } from "../../../shared/base/errors.ts";
import { TIMING } from "../../../shared/base/limits.ts";
import { flag, tabId, text, timeout, tool } from "../record.ts";

export const listTools = tool({
  name: "list_tools",
  description: "List the tools that are live in your tabs: sites' own (WebMCP) and installed ones.",
  arguments: {
    query: text.describe("Words to match in site, name and description"),
    brief: flag.describe("Shorter descriptions"),
    tab_id: tabId.optional(),
    exclude_custom: flag.describe("Only sites' own"),
  },
  effect: "reads",
  openWorld: true,
  returns: "`{tools: Tool[], pending_origins, warnings?}`. `warnings` names tabs that could not be read, and why.",
  run: async (args, context) => ({ value: await context.browser.listTools(args, context) }),
});

export const invokeTool = tool({
  name: "invoke_tool",
  description:
    "Call a tool by tool_ref, or an installed one by name, which finds or opens its tab. Check status. After outcome_unknown it may have run: verify before you repeat it.",
  arguments: {
    tool_ref: text.describe("From list_tools or open_tab; dies with its page"),
    tool: text.describe("namespace/name; with tab_id or url, also a site's own tool name"),
    input: z.unknown().optional().meta({ type: "object", description: "As the tool's inputSchema says" }),
    tab_id: tabId.optional(),
    url: text.describe("Load this page first"),
    timeout_sec: timeout(TIMING.callSec),
  },
  effect: "changes",
  openWorld: true,
  advice: "Call them with invoke_tool, and read status and warnings.",
  returns: "A `Result`.",
  async run(args, context) {
    if ((args.tool_ref === undefined) === (args.tool === undefined)) {
      throw new CodedError("invalid_input", "Give either `tool_ref`, or `tool` as namespace/name.");
    }
    const value = await context.browser.invoke({ input: {}, ...args }, context);
    return { value, failed: value.status === "error" };
  },
});

export const getInvocation = tool({
  name: "get_invocation",
  description: "Get a past call's status, output and diagnostics. Without an id: the recent calls.",
  arguments: { invocation_id: text },
  effect: "reads",
  openWorld: true,
  returns:
    "`{invocation_id, definition_id?, tool, origin, status, started_at, finished_at, duration_ms, tab_id, error_text?, delivered, output?, diagnostics}`, where `status` may also be `running` or `outcome_unknown`. Without an id: `{invocations}`, in brief.",
  run: async ({ invocation_id }, context) => ({
    value: invocation_id
      ? await context.browser.getInvocation({ invocation_id }, context)
      : await context.browser.listInvocations({}, context),
  }),
});
