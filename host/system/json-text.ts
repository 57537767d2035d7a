import { type ParseError, parse, printParseErrorCode, stripComments } from "jsonc-parser";
import { placeAt } from "../../shared/tools/source.ts";

/**
 * JSON as people save it: comments and a closing semicolon are allowed. A failure names line and column, never the
 * text, which may hold a password.
 */
export function parseJsonText(text: string, name: string): unknown {
  const bare = stripComments(text, " ").replace(/(?<![\s;])[\s;]+$/, "");
  try {
    return JSON.parse(bare);
  } catch {
    const errors: ParseError[] = [];
    parse(text, errors);
    const { line, column } = placeAt(text, errors[0]?.offset ?? 0);
    const cause = errors[0] ? printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&") : "invalid symbol";
    throw new Error(`${name}:${line}:${column}: this is not JSON (${cause.toLowerCase()}).`);
  }
}
