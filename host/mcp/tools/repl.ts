import * as z from "zod";
import { TIMING } from "../../../shared/base/limits.ts";
import { fitCell } from "../fit/cell.ts";
import { withImages } from "../fit/images.ts";
import { flag, maxChars, tabId, text, timeout, tool } from "../record.ts";
import { REPL_GUIDE } from "../guide.ts";

export const browserRepl = tool({
  name: "browser_repl",
  description: `Run JavaScript that drives a tab in the user's logged-in Chrome. ${REPL_GUIDE}`,
  arguments: {
    code: z.string(),
    tab_id: tabId.optional().describe("Default: your latest tab, else a new one"),
    timeout_sec: timeout(TIMING.cellSec),
    reset: flag.describe("Clear variables first"),
    session_id: text.describe("A separate REPL and tab. Parallel workers must each pass their own"),
    screenshot_on_error: flag.describe("Default true"),
    max_chars: maxChars,
  },
  effect: "changes",
  openWorld: true,
  advice:
    "Else use browser_repl: look, act by ref or name, and read the reply's `page`. Subagents and parallel workers share this server: each must pass a session_id of its own, and the tab_id of any tab that it opened.",
  returns:
    '`{success, repl_id, content, content_truncated, duration_ms, tab_id?, value?, page?, error?, code?, stack?, repl_terminated?, content_file?, warnings?}`. An item of `content` is `{index, type: "text", channel, text}` or `{index, type: "image", mime_type}`, whose bytes come as MCP image content.',
  async run({ max_chars, ...args }, context) {
    const { browser, home } = context;
    return withImages(await fitCell(await browser.repl(args, context), home, max_chars), home);
  },
});
