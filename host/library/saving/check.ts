import { CodedError } from "../../../shared/base/errors.ts";
import { isRecord } from "../../../shared/base/text.ts";
import type { Browser } from "../../../shared/protocol/browser.ts";
import type { CheckOutcome } from "../../../shared/protocol/journal.ts";
import type { CallOptions } from "../../../shared/protocol/rpc.ts";
import type { Definition } from "../../../shared/protocol/shapes.ts";

export type CheckResult = { namespace: string; name: string } & CheckOutcome;

/** The worst first. */
const STATUSES: CheckOutcome["status"][] = ["failed", "unchecked", "passed_to_write", "passed"];

/** An example holds no secret. Any text will do for a password, if the check stops before it is sent. */
function completed({ tool }: Definition, example: Record<string, unknown>): Record<string, unknown> | string {
  const { properties, required } = tool.inputSchema;
  const input = { ...example };
  for (const name of Array.isArray(required) && isRecord(properties) ? (required as string[]) : []) {
    const field = (properties as Record<string, unknown>)[name];
    if (name in input || !isRecord(field) || !(field.writeOnly || field.format === "password")) continue;
    if (field.format !== "password" || tool.annotations?.readOnlyHint)
      return `It needs ${name}, a secret that no example holds.`;
    input[name] = "Not-the-passw0rd";
  }
  return input;
}

export async function checkWith(
  browser: Browser,
  definition: Definition,
  example: Record<string, unknown>,
  options: CallOptions,
): Promise<CheckOutcome> {
  const input = completed(definition, example);
  if (typeof input === "string") return { status: "unchecked", message: input };
  return browser.checkTool({ tool: `${definition.namespace}/${definition.tool.name}`, input }, options);
}

async function checkTool(browser: Browser, definition: Definition, options: CallOptions): Promise<CheckOutcome> {
  const outcomes: CheckOutcome[] = [];
  for (const { input } of definition.examples ?? [])
    outcomes.push(await checkWith(browser, definition, input, options));
  const [worst] = outcomes.sort((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status));
  return worst ?? { status: "unchecked", message: "It has no examples." };
}

/** Runs the examples of the tools that are named, or of all, one after another. */
export async function checkTools(
  browser: Browser,
  { namespace, name }: { namespace?: string; name?: string },
  options: CallOptions,
): Promise<CheckResult[]> {
  const { tools } = await browser.listCustomTools({ namespace, limit: Number.MAX_SAFE_INTEGER }, options);
  const chosen = tools.filter(({ tool }) => (name ?? tool.name) === tool.name);
  if (chosen.length === 0 && (namespace ?? name) !== undefined) {
    const asked = [namespace, name].filter(Boolean).join("/");
    throw new CodedError(
      "tool_not_found",
      `No installed tool is ${asked}. \`xwebmcp list\` and list_custom_tools show what there is.`,
    );
  }
  const results: CheckResult[] = [];
  for (const definition of chosen) {
    const named = { namespace: definition.namespace, name: definition.tool.name };
    if (definition.examples?.length) options.onProgress?.(`Checking ${named.namespace}/${named.name}`);
    results.push({ ...named, ...(await checkTool(browser, definition, options)) });
  }
  return results;
}
