import * as z from "zod";
import { TIMING } from "../../../shared/base/limits.ts";
import { fitListing, fitTabs } from "../fit/listing.ts";
import { flag, maxChars, tabId, text, tool } from "../record.ts";

const loading = { url: z.string(), look: flag.describe("false leaves out `page`"), max_chars: maxChars };
const ASK_FOR_TOOLS = "list_tools {tab_id, query}";

export const openTab = tool({
  name: "open_tab",
  description:
    "Open a background tab with the user's logins. Returns its tools, and `page`: what it shows, with refs for browser_repl.",
  arguments: loading,
  effect: "adds",
  openWorld: true,
  advice: "open_tab returns a page's tools, the site's own too, and `page`: what it shows.",
  returns:
    "A `Tab` once loaded (or after 15 s, still loading), with `tools` in brief, `pending_origins`, and `page`, which is a `look()`.",
  run: async ({ max_chars, ...args }, context) => ({
    value: fitListing(await context.browser.openTab(args, context), ASK_FOR_TOOLS, max_chars),
  }),
});

export const navigateTab = tool({
  name: "navigate_tab",
  description: "Load a URL in one of your tabs. Returns the same as open_tab.",
  arguments: { tab_id: tabId, ...loading },
  effect: "changes",
  openWorld: true,
  returns: "The same as `open_tab`.",
  run: async ({ max_chars, ...args }, context) => ({
    value: fitListing(await context.browser.navigateTab(args, context), ASK_FOR_TOOLS, max_chars),
  }),
});

export const showTab = tool({
  name: "show_tab",
  description: "Hand a tab to the user, to sign in or check a form. Never ask for their password.",
  arguments: {
    tab_id: tabId,
    message: text.describe("What they should do"),
    wait_sec: z.number().min(0).max(TIMING.maxSec).optional().describe("Wait up to 300 for their Done; default 0"),
    record: flag.describe("Their steps until Done join the journal, for save_tool"),
    session_id: text,
  },
  effect: "adds",
  openWorld: false,
  advice: "To sign in, or before anything hard to undo, hand the tab over with show_tab.",
  returns:
    "`{outcome}`: `shown`, `done`, `closed` or `timeout`. With `record` and `wait_sec`, also `steps`, each with what was `typed`, passwords aside.",
  run: async (args, context) => ({ value: await context.browser.showTab(args, context) }),
});

export const requestTab = tool({
  name: "request_tab",
  description: `Ask for the tab that the user is on ("this page"). Returns the same as open_tab.`,
  arguments: { message: text.describe("What for") },
  effect: "adds",
  openWorld: true,
  advice: "For the page that the user is on, use request_tab.",
  returns: "The same as `open_tab`, once the user has lent the tab; `denied_by_user` after a no, or 45 s.",
  run: async (args, context) => ({
    value: fitListing(await context.browser.requestTab(args, context), ASK_FOR_TOOLS, undefined),
  }),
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
  arguments: { max_chars: maxChars },
  effect: "reads",
  openWorld: true,
  returns: "`{tabs: Tab[]}`",
  run: async ({ max_chars }, context) => ({ value: fitTabs(await context.browser.listTabs({}, context), max_chars) }),
});
