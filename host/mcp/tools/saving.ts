import * as z from "zod";
import { cutChars } from "../../../shared/base/text.ts";
import { flag, text, tool } from "../record.ts";

/** A failure's message ends with a look at the page, which is too much for each of many. */
const MESSAGE_CHARS = 400;

export const saveTool = tool({
  name: "save_tool",
  description:
    "Keep the task that you just did in browser_repl as a typed tool, then check it without writing. It returns {url, title, result}: result is the task's last read, if it ended with one.",
  arguments: {
    name: z.string(),
    description: z.string(),
    inputs: z.record(z.string(), z.unknown()).optional().describe("{name: the value that you used}"),
    read_only: flag.describe("The task changes nothing"),
    namespace: text,
    session_id: text,
    from_step: z.int().optional().describe("Of repl.steps(); default: the last navigation by address"),
    skip_steps: z.array(z.int()).optional(),
  },
  effect: "changes",
  openWorld: true,
  returns:
    "`{tools: Definition[], file, source, proof: {status, step?, message?}, note}`. `proof` is a check, as by `check_tools`, and its `step` counts the saved steps from 1. A tool of the same name is replaced.",
  async run(args, context) {
    const { browser, home } = context;
    const { steps } = await browser.journal({ session_id: args.session_id }, context);
    const { saveSteps } = await import("../../library/saving/save.ts");
    return { value: await saveSteps(browser, home, steps, args, context) };
  },
});

export const checkTools = tool({
  name: "check_tools",
  description: "See whether installed tools still work, by running their examples. It never writes.",
  arguments: { namespace: text, name: text },
  effect: "reads",
  openWorld: true,
  returns:
    "`{results: [{namespace, name, status, step?, message?}]}`. `status` is `passed` (it ran to its end), `passed_to_write` (it ran up to its first write, whose target is there), `failed`, or `unchecked` (no example, or no safe way).",
  async run(args, context) {
    const library = await import("../../library/saving/check.ts");
    const all = await library.checkTools(context.browser, args, context);
    const results = all.map((each) =>
      all.length > 1 && each.message ? { ...each, message: cutChars(each.message, MESSAGE_CHARS) } : each,
    );
    return { value: { results } };
  },
});
