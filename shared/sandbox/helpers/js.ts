import type { Helper } from "../step/helper.ts";
import { isRecord } from "../../base/text.ts";
import { optional, optionsArg, textArg } from "../step/arguments.ts";
import { evaluate } from "../step/evaluate.ts";
import { SPECIAL } from "../../protocol/page/special.ts";
import { plain } from "../step/plain.ts";
import { sessionOf } from "./tabs.ts";

function isExpression(source: string): boolean {
  try {
    // oxlint-disable-next-line no-implied-eval -- Only compiled, to learn how to wrap it; it runs in the page.
    new Function(`return(${source}\n)`);
    return true;
  } catch {
    return false;
  }
}

/** A value as source text, which unlike JSON keeps `undefined`, `NaN`, `-0` and bigints. */
function literal(value: unknown, ancestors: unknown[]): string {
  if (typeof value === "function" || typeof value === "symbol")
    throw new TypeError(`arg cannot hold a ${typeof value}.`);
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (ancestors.includes(value)) throw new TypeError("arg cannot refer to itself.");
  const inner = (each: unknown) => literal(each, [...ancestors, value]);
  if (Array.isArray(value)) return `[${Array.from(value, inner).join()}]`;
  if (value instanceof Set) return `new Set(${inner([...value])})`;
  if (value instanceof Map) return `new Map(${inner([...value])})`;
  if ("toJSON" in value && typeof value.toJSON === "function") return inner(value.toJSON());
  const properties = Object.entries(value).map(([key, each]) => `[${JSON.stringify(key)}]:${inner(each)}`);
  return `{${properties.join()}}`;
}

function callSource(code: object, arg: unknown): string {
  const text = Function.prototype.toString.call(code);
  if (/\{\s*\[native code\]\s*\}$/.test(text))
    throw new TypeError("A built-in or bound function has no source to send.");
  const callee = isExpression(text) ? `(${text})` : `Object.values({${text}})[0]`;
  return `${callee}(${literal(arg, [])})`;
}

function scriptSource(script: string): string {
  const expression = script.trimEnd().replace(/;$/, "");
  if (isExpression(expression) && !/^\s*(async\s+)?(function|class)\b/.test(expression)) return `(${expression}\n)`;
  // Statements give their last value. The debugger lifts the page's ban on `eval` while it evaluates.
  return `(0,eval)(${JSON.stringify(script)})`;
}

/** So that the content also outlasts the caller's own `JSON.stringify`. */
const withJson = (value: object) => Object.defineProperty(value, "toJSON", { value: () => plain(value) });

function decode(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(decode);
  if (!isRecord(value)) return value;
  const special = value[SPECIAL];
  if (typeof special !== "string") {
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, decode(each)]));
  }
  if (special === "undefined") return undefined;
  if (special === "Set") return withJson(new Set(decode(value.content) as unknown[]));
  if (special === "Map") return withJson(new Map(decode(value.content) as [unknown, unknown][]));
  if (special === "Error") return withJson(Object.assign(new Error(), decode(value.content)));
  return special.endsWith("n") ? BigInt(special.slice(0, -1)) : Number(special);
}

export const scriptHelpers: Helper[] = [
  {
    name: "js",
    parameters: "expressionOrFunction, {arg?, targetId?}",
    types: [
      "expressionOrFunction: string | ((arg: $Data) => unknown), options?: { arg?: unknown; targetId?: string }",
      "$Data",
    ],
    description:
      "Runs code once in the page, awaits it and returns its value. A function is sent as text, so pass it values in `arg`. `NaN`, `-0`, bigints, Sets, Maps and Errors survive; a DOM node becomes `undefined`.",
    effect: "runs",
    async run(context, code: unknown, options?: unknown): Promise<unknown> {
      const { arg, targetId } = optionsArg(options, ["arg", "targetId"]);
      if (typeof code !== "string" && typeof code !== "function")
        throw new TypeError("js takes a string or a function.");
      if (typeof code === "string" && arg !== undefined)
        throw new TypeError("arg needs a function: js(arg => …, {arg}).");
      const source = typeof code === "string" ? scriptSource(code) : callSource(code, arg);
      const target = optional(targetId, textArg, "targetId");
      // No `await` unless it is needed: commands that are not awaited must keep their order.
      const sessionId = target === undefined ? undefined : await sessionOf(context, target);
      // The code comes first, so that the lines of its errors are its own.
      const expression = `(async(value,encode)=>encode(await value))(${source},${context.pageCode.encode}.encode)`;
      return decode((await evaluate(context, expression, { sessionId, untimed: true })).value);
    },
  },
];
