import * as z from "zod";
import { TIMING } from "../../../shared/base/limits.ts";
import { tabId, text, tool } from "../record.ts";

export const openTab = tool({
  name: "open_tab",
  description: "Open a background tab with the user's logins. Returns it with its tools.",
  arguments: { url: z.string() },
  effect: "adds",
  openWorld: true,
  advice: "open_tab returns a page's live tools, the site's own too.",
  returns: "A `Tab` once loaded (or after 15 s, still loading), with `tools` in brief and `pending_origins`.",
  run: async (args, context) => ({ value: await context.browser.openTab(args, context) }),
});

export const navigateTab = tool({
  name: "navigate_tab",
  description: "Load a URL in one of your tabs. Returns it with its tools.",
  arguments: { tab_id: tabId, url: z.string() },
  effect: "changes",
  openWorld: true,
  returns: "The same as `open_tab`.",
  run: async (args, context) => ({ value: await context.browser.navigateTab(args, context) }),
});

export const showTab = tool({
  name: "show_tab",
  description: "Hand a tab to the user, to sign in or check a form. Never ask for their password.",
  arguments: {
    tab_id: tabId,
    message: text.describe("What they should do"),
    wait_sec: z.number().min(0).max(TIMING.maxSec).optional().describe("Wait up to 300 for their Done; default 0"),
  },
  effect: "adds",
  openWorld: false,
  advice: "To sign in, or before anything hard to undo, hand the tab over with show_tab.",
  returns: "`{outcome}`: `shown`, `done`, `closed` or `timeout`.",
  run: async (args, context) => ({ value: await context.browser.showTab(args, context) }),
});

export const closeTab = tool({
  name: "close_tab",
  description: "Close one of your tabs.",
  arguments: { tab_id: tabId },
  effect: "changes",
  openWorld: false,
  returns: "`{closed: tab_id}`",
  run: async (args, context) => ({ value: await context.browser.closeTab(args, context) }),
});

export const listTabs = tool({
  name: "list_tabs",
  description: "List the tabs that you may use.",
  arguments: {},
  effect: "reads",
  openWorld: true,
  returns: "`{tabs: Tab[]}`",
  run: async (args, context) => ({ value: await context.browser.listTabs(args, context) }),
});
