import type { ErrorCode } from "../shared/base/errors.ts";

/** For docs/mcp.md. The product's own messages are written where each error is thrown. */
export const ERROR_GUIDE: Record<ErrorCode, [meaning: string, remedy: string]> = {
  invalid_input: [
    "An argument is wrong, or the input does not fit the tool's schema.",
    "Correct what the message names.",
  ],
  invalid_output: [
    "The tool ran, but its output is not JSON or does not fit its `outputSchema`.",
    "Mend the tool. Check the site before calling again.",
  ],
  invalid_tool: [
    "A tool file does not load, breaks a rule, or no longer matches its hash.",
    "Mend the file, or add its source again.",
  ],
  tool_not_found: ["No tool has that name or id, or the `tool_ref` has gone stale.", "List the tools again."],
  custom_tool_conflict: [
    "A cell, or Kernel, was given a tool whose name is taken.",
    "Rename it, or pass `forceOverwriteNamespace`.",
  ],
  page_required: [
    "No page that the tool works on is open, or could be opened.",
    "Pass a `url` that matches its patterns.",
  ],
  tab_not_found: ["The tab or frame has closed, or never existed.", "Call `list_tabs` or `open_tab`."],
  tab_not_allowed: ["The tab is not this caller's.", "Open your own, or have the user drag it into the xwebmcp group."],
  tab_busy: [
    "Another call holds the tab, or too many calls were made at once.",
    "Wait and try again, or use another tab.",
  ],
  site_not_granted: ["The user has not granted the site.", "Ask them to grant it in the popup."],
  site_not_allowed: ["A tool reached for a site outside its own.", "Ask the user to allow it in the popup."],
  command_not_allowed: [
    "This caller may not send that CDP command or use that helper.",
    "Take the way that the message names.",
  ],
  path_not_allowed: [
    "The file is outside the folders that may be used.",
    "Use the scratch folder, or start with `--allow-dir`.",
  ],
  dialog_open: ["A JavaScript dialog blocks the page.", "Call `handleDialog` in a cell, or ask the user."],
  debugger_unavailable: [
    "Chrome refused the debugger, or detached it. A command under way may have run.",
    "Remove the cause that the message names, and check the page.",
  ],
  outcome_unknown: [
    "The call may have run, and its end was not seen.",
    "Check the site, or `get_invocation`, before calling again.",
  ],
  stopped_by_user: ["The user stopped this call, or all agents.", "Ask them before trying again."],
  denied_by_user: ["The user was asked to approve the call, and did not.", "Ask them before trying again."],
  too_large: ["An input, output, source or image is past its limit.", "Send or return less at once."],
  unsupported: [
    "This browser cannot do it, or two parts differ in version.",
    "Take the way that the message names, or update and run `xwebmcp setup chrome`.",
  ],
  browser_not_connected: ["No browser could be reached.", "Open it, or run `xwebmcp status` to find the broken link."],
  ambiguous_profile: ["Several Chrome profiles are connected.", "Choose one with `--profile`."],
  ambiguous_target: [
    "Several visible elements match. Nothing was done.",
    "Use a listed ref, or add `within` or `nth`.",
  ],
  target_not_found: ["No element matches. Nothing was done.", "Use one of the nearest that it lists, or `look` again."],
  stale_target: ["The ref's element has gone, or now stands for something else. Nothing was done.", "`look` again."],
  input_mismatch: [
    "The field does not hold the text that was asked for.",
    "Read what it holds, and give text that it accepts.",
  ],
  step_failed: [
    "A saved tool's step did not have the effect that it had when shown.",
    "Sign in, correct the input, or use the `repair_tool` prompt.",
  ],
};
