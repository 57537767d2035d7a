import { type ParseError, parse, printParseErrorCode, stripComments } from "jsonc-parser";
import { placeAt } from "../../shared/tools/source.ts";

/** How people and models go wrong, by the text from the place where reading stops. */
const SLIPS: [RegExp, string][] = [
  [/^(```|~~~)/, "it is inside a Markdown fence; leave that out"],
  [/^'/, "single quotes; use double ones"],
  [/^[“”„‘’]/, "curly quotes; use straight double ones"],
  [/^(True|False|None|undefined|NaN|Infinity)\b/, "write true, false or null"],
  [/^[a-z_$][\w$]*\s*:/i, "a property's name needs double quotes"],
  [/^$/, "it ends too early"],
];

function causeOf(text: string, { error, offset }: ParseError): string {
  const rest = text.slice(offset);
  if (/^[\]}]/.test(rest) && stripComments(text.slice(0, offset)).trimEnd().endsWith(","))
    return "a trailing comma; remove it";
  const general = printParseErrorCode(error).replace(/\B[A-Z]/g, " $&");
  return SLIPS.find(([start]) => start.test(rest))?.[1] ?? general.toLowerCase();
}

/** Names line, column and cause, never the text, which may hold a password. */
export function notJson(text: string, name: string, [first]: ParseError[]): Error {
  const { line, column } = placeAt(text, first?.offset ?? 0);
  const cause = first ? causeOf(text, first) : "invalid symbol";
  return new Error(`${name}:${line}:${column}: this is not JSON (${cause}).`);
}

/** JSON as people save it: comments and a closing semicolon are allowed. */
export function parseJsonText(text: string, name: string): unknown {
  try {
    return JSON.parse(stripComments(text, " ").replace(/(?<![\s;])[\s;]+$/, ""));
  } catch {
    const errors: ParseError[] = [];
    parse(text, errors);
    throw notJson(text, name, errors);
  }
}
