import type { Command } from "commander";
import { messageOf } from "../../../shared/base/errors.ts";
import { TIMING } from "../../../shared/base/limits.ts";
import { withMessageOnce } from "../../mcp/fit/result.ts";
import { exactly, parseInput } from "../../mcp/tool-input.ts";
import { addBrowserOptions, type BrowserOptions, timeoutOption, withBrowser } from "../browser-options.ts";
import { printJson, UsageError } from "../output.ts";
import { readArgument } from "./read-argument.ts";

interface InvokeOptions extends BrowserOptions {
  input: string;
  timeout: number;
  url?: string;
}

async function readInput(argument: string): Promise<unknown> {
  const text = argument === "-" || argument.startsWith("@") ? await readArgument(argument.replace(/^@/, "")) : argument;
  try {
    return exactly(
      parseInput(text, "--input", `Give an object such as '{"query": "tea"}', - for stdin, or @file.`),
      "input",
    );
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

async function invoke(target: string, options: InvokeOptions): Promise<void> {
  // Kernel's refs have no fixed form.
  const isRef = !target.includes("/") && (options.kernel !== undefined || target.startsWith("tr_"));
  const byName = !isRef || options.url !== undefined;
  const request = {
    ...(byName ? { tool: target, url: options.url } : { tool_ref: target }),
    input: await readInput(options.input),
    timeout_sec: options.timeout,
  };
  // A ref comes from `tools`, which sees every tab. A name must never land in one of the user's own.
  await withBrowser(options, { name: "xwebmcp invoke", allTabs: !byName }, async (browser, callOptions) => {
    const result = await browser.invoke(request, callOptions);
    printJson(withMessageOnce(result));
    if (result.status === "error" || result.status === "canceled") process.exitCode = 1;
  });
}

export function register(program: Command): void {
  addBrowserOptions(program.command("invoke"))
    .description("call one tool and print its result")
    .argument("<tool>", "a tool_ref from `tools`, or namespace/name")
    .option("--input <json>", "the input: JSON, - for stdin, or @file", "{}")
    .addOption(timeoutOption(TIMING.callSec))
    .option("--url <url>", "load this page first; a bare name then also finds the site's own tool")
    .action(invoke);
}
