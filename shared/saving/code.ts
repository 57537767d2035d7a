// Prints values as JavaScript, laid out as a formatter would.
import { isRecord } from "../base/text.ts";

const WIDTH = 120;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

/** Source text among plain values. */
export class Code {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export const memberOf = (object: string, name: string) =>
  IDENTIFIER.test(name) ? `${object}.${name}` : `${object}[${JSON.stringify(name)}]`;

const inTemplate = (text: string) =>
  JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\(.)|`|\$(?=\{)/g, (all, escaped) => (escaped === '"' ? '"' : escaped ? all : `\\${all}`));

/** The pieces as one string: a plain one, or a template. */
export function joined(pieces: (string | Code)[]): string | Code {
  if (pieces.every((piece) => typeof piece === "string")) return pieces.join("");
  const body = pieces.map((piece) => (piece instanceof Code ? `\0${piece.text}\0` : inTemplate(piece))).join("");
  return new Code(`\`${body.replace(/\0(.*?)\0/g, (_, code: string) => `\${${code}}`)}\``);
}

function partsOf(value: unknown): { open: string; close: string; items: [prefix: string, value: unknown][] } | null {
  if (Array.isArray(value)) return { open: "[", close: "]", items: value.map((item) => ["", item]) };
  if (!isRecord(value) || value instanceof Code) return null;
  const keyOf = (key: string) =>
    key === "__proto__" ? '["__proto__"]' : IDENTIFIER.test(key) ? key : JSON.stringify(key);
  const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return { open: "{", close: "}", items: entries.map(([key, inner]) => [`${keyOf(key)}: `, inner]) };
}

export function inOneLine(value: unknown): string {
  const parts = partsOf(value);
  if (!parts) return value instanceof Code ? value.text : (JSON.stringify(value) ?? "undefined");
  const body = parts.items.map(([prefix, inner]) => prefix + inOneLine(inner)).join(", ");
  return parts.open === "{" && body ? `{ ${body} }` : `${parts.open}${body}${parts.close}`;
}

/** `taken`: the columns that stand before it on its first line. */
export function print(value: unknown, indent: string, taken = indent.length): string {
  const [line, parts] = [inOneLine(value), partsOf(value)];
  if (!parts || (taken + line.length < WIDTH && !line.includes("\n"))) return line;
  const deeper = `${indent}  `;
  const lines = parts.items.map(
    ([prefix, inner]) => `${deeper}${prefix}${print(inner, deeper, deeper.length + prefix.length)},\n`,
  );
  return `${parts.open}\n${lines.join("")}${indent}${parts.close}`;
}

/** A statement that calls a function: `start(args);`. */
export function printCall(start: string, args: unknown[], indent: string): string {
  const line = `${indent}${start}(${args.map(inOneLine).join(", ")});`;
  if (line.length <= WIDTH) return line;
  const last = args.at(-1);
  const head = `${indent}${start}(${args
    .slice(0, -1)
    .map((arg) => `${inOneLine(arg)}, `)
    .join("")}`;
  if (partsOf(last) && head.length < WIDTH) return `${head}${print(last, indent, WIDTH)});`;
  return `${indent}${start}(\n${args.map((arg) => `${indent}  ${print(arg, `${indent}  `)},\n`).join("")}${indent});`;
}
