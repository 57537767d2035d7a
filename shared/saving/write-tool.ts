// Turns the steps of a task into a tool file.
import type { Expectation, JournalStep } from "../protocol/journal.ts";
import { namespaceFor } from "../protocol/tool-files.ts";
import { registrableDomain } from "../tools/domains.ts";
import { parseWebUrl } from "../tools/patterns.ts";
import { namesSecret } from "../tools/secrets.ts";
import { argumentsOf, typedBy } from "./calls.ts";
import { Code, inOneLine, print, printCall } from "./code.ts";
import { expectationOf, homeOf, routineOf } from "./expectations.ts";
import { type Input, Inputs, refusal } from "./inputs.ts";
import { isAction, isByAddress, isRead, wrote } from "./steps.ts";

export interface ToolRequest {
  name: string;
  description: string;
  /** Each with the value that was used. */
  inputs?: Record<string, unknown> | undefined;
  read_only?: boolean | undefined;
}

export interface WrittenTool {
  source: string;
  /** The site's name. */
  namespace: string;
  readOnly: boolean;
  /** The values shown, secrets too, for one check that is not stored. */
  shown: Record<string, unknown>;
}

const INDENT = " ".repeat(6);
/** A wait that was shown is a hint, as another input may never bring that element. */
const HINT_SEC = 5;
const TEXT_READS = ["look", "pageText", "httpGet"];

const isSecret = ({ secret, name }: Input) => secret !== undefined || namesSecret(name);

function schemaOf(input: Input): object {
  const { value = "", uses, names, secret } = input;
  const words = [...uses].slice(0, 2).join("; ");
  return {
    type: Array.isArray(value) ? "array" : Number.isInteger(value) && names ? "integer" : typeof value,
    items: Array.isArray(value) ? { type: "string" } : undefined,
    minLength: names && typeof value === "string" ? 1 : undefined,
    format: secret && "password",
    writeOnly: isSecret(input) || undefined,
    description: `${words.charAt(0).toUpperCase()}${words.slice(1)}.`,
  };
}

function outputSchemaOf(steps: JournalStep[]): object {
  const text = { type: "string" };
  const read = steps.slice(-1).find(isRead)?.action;
  const result = read && (read === "js" ? {} : TEXT_READS.includes(read) ? text : { type: "object" });
  return { type: "object", properties: { url: text, title: text, result } };
}

/** The body's statements. */
function bodyOf(steps: JournalStep[], inputs: Inputs, readOnly: boolean): string[] {
  const varying = inputs.all.map(({ text }) => text).filter(Boolean);
  const routine = routineOf(steps);
  const lastAction = steps.findLast((step) => !isRead(step));
  const presumedWrite = readOnly || steps.some(wrote) ? undefined : lastAction;
  const lines: string[] = [];
  /** The variables that hold tabs. */
  const tabs = new Map<number, string>();
  const nameTab = (tab: number) => tabs.set(tab, `tab${tabs.size + 1}`).get(tab);
  const statement = (start: string, ...args: unknown[]) => lines.push(printCall(start, args, INDENT));

  for (const [index, step] of steps.entries()) {
    const [before, later] = [steps[index - 1], steps.slice(index + 1)];
    const [next] = later;
    const moved = before !== undefined && before.tab !== step.tab;
    if (moved && later.some(({ tab }) => tab === before.tab) && !tabs.has(before.tab)) {
      statement(`const ${nameTab(before.tab)} = await currentTab`);
    }
    const known = tabs.get(step.tab);
    if (moved && known) statement("await switchTab", new Code(known));
    else if (moved && !isByAddress(step)) {
      throw refusal(`Step ${step.n} is in a tab that none of the saved steps opened. Start from an earlier step.`);
    }
    const action = !isByAddress(step) ? step.action : moved && !known && tabs.has(before.tab) ? "newTab" : "gotoUrl";
    const { args, targetVaries } = argumentsOf(step, steps, inputs);
    const beforeRead = next !== undefined && isRead(next);
    const around = {
      beforeDialog: next?.action === "handleDialog",
      filled: steps
        .slice(0, index)
        .flatMap(({ action, elements: [field] }) => (action === "fillInput" && field ? field.name : [])),
      beforeWrite: later.some(wrote),
      afterPassword: before?.effects.asksPassword === true,
    };
    const expected: Expectation = isAction(step)
      ? expectationOf(step, { varying, routine, targetVaries, beforeRead, ...around })
      : {};
    if (step === presumedWrite) expected.writes = true;
    const { opened } = step.effects;
    const keepsTab = opened !== undefined && later.some(({ tab }) => tab === opened);
    const variable = !next && isRead(step) ? "result" : keepsTab && nameTab(opened);
    const call = new Code(`() => ${action}(${args.map(inOneLine).join(", ")})`);
    const parts = [index + 1, call, expected].filter((part) => inOneLine(part) !== "{}");
    statement(`${variable ? `const ${variable} = ` : ""}await step`, ...parts);
    if (beforeRead && step.awaited && !varying.some((text) => JSON.stringify(step.awaited).includes(text))) {
      statement("await waitForElement", step.awaited, { timeoutSec: HINT_SEC });
    }
  }
  const endsWithRead = steps.slice(-1).some(isRead);
  return [
    ...lines,
    `${INDENT}const { url, title } = await pageInfo();`,
    `${INDENT}return { url, title${endsWithRead ? ", result" : ""} };`,
  ];
}

/** `steps` start with a navigation by address, as `chooseSteps` gives them. A refusal is `invalid_input`. */
export function writeTool(steps: JournalStep[], request: ToolRequest): WrittenTool {
  const { name, description } = request;
  if (!/^[A-Za-z0-9_.-]{1,93}$/.test(name)) {
    throw refusal("name must be 1 to 93 letters, digits, dots, dashes or underscores, such as create_issue.");
  }
  const pages = steps
    .flatMap((step) => [homeOf(step), step.effects.url ?? "", ...step.elements.map(({ origin = "" }) => origin)])
    .flatMap((url) => parseWebUrl(url) ?? []);
  const [start] = pages;
  if (!start) throw refusal("None of these steps was on a web page. Start the task with gotoUrl.");
  const inputs = new Inputs(request.inputs ?? {}, steps.flatMap(typedBy));
  const readOnly = request.read_only === true && !steps.some(wrote);
  const body = bodyOf(steps, inputs, readOnly);
  const unused = inputs.all.filter(({ uses }) => uses.size === 0).map((input) => input.name);
  if (unused.length > 0) {
    throw refusal(
      `No step from ${steps[0]?.n} on used the value given for ${unused.join(", ")}. Give each value exactly as it was typed, chosen or named, or an earlier from_step: see repl.steps().`,
    );
  }
  const valuesOf = (list: Input[]) =>
    Object.fromEntries(list.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]])));
  const definition = {
    kind: "cdp",
    match: { url_patterns: [...new Set(pages.map(({ origin }) => `${origin}/*`))] },
    navigates: true,
    tool: {
      name,
      description,
      inputSchema: {
        type: "object",
        properties: Object.fromEntries(inputs.all.map((input) => [input.name, schemaOf(input)])),
        required: inputs.all.length > 0 ? inputs.all.map((input) => input.name) : undefined,
        additionalProperties: false,
      },
      outputSchema: outputSchemaOf(steps),
      annotations: { readOnlyHint: readOnly },
    },
    examples: [{ input: valuesOf(inputs.all.filter((input) => !isSecret(input))) }],
    execute: new Code(`async (${inputs.all.length > 0 ? "input" : ""}) => {\n${body.join("\n")}\n    }`),
  };
  return {
    source: `${print([definition], "")};\n`,
    namespace: namespaceFor(registrableDomain(start.hostname)),
    readOnly,
    shown: valuesOf(inputs.all),
  };
}
