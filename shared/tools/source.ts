import { type Expression, type Options, parseExpressionAt, tokenizer, tokTypes } from "acorn";
import { CodedError } from "../base/errors.ts";
import { isRecord } from "../base/text.ts";

export const SYNTAX: Options = { ecmaVersion: "latest", preserveParens: true, allowHashBang: false };

const ONE_EXPRESSION = "A tool file is one expression, such as [{ kind, match, tool, execute }]";

export interface Place {
  line: number;
  column: number;
}

export function placeAt(source: string, offset: number): Place {
  const lines = source.slice(0, offset).split(/\r\n?|[\n\u2028\u2029]/);
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}

/** `problem` must not quote the file: a client may name any path, and would read it through the message. */
export function invalidTool(file: string, place: Place | null, problem: string): CodedError {
  return new CodedError("invalid_tool", `${file}${place ? `:${place.line}:${place.column}` : ""}: ${problem}`);
}

/** The parser's own words, up to the first piece of the file that they would quote. */
function syntaxProblem(message: string): string {
  const words = message.replace(/ \(\d+:\d+\)$/, "");
  if (words.startsWith("Identifier '")) return "A name is declared twice";
  if (words.startsWith("Cannot use 'import.meta'") || words.startsWith("'import'")) return "A tool file cannot import";
  if (words.startsWith("Cannot use keyword 'await'")) return "await is outside an async function";
  return /^(Label|Private field|The keyword) /.test(words)
    ? "Unexpected name"
    : (/^[A-Za-z ,-]+/.exec(words)?.[0].trim() ?? "Unexpected token");
}

/** The offset of the first token from `from` on that is not a semicolon, or `null` if there is none. */
function skipSemicolons(source: string, from: number): number | null {
  // Padding keeps the offsets in the tokenizer's errors right. Megabytes of leading space would overflow its stack.
  const padding = from > 0 ? ";".padEnd(from) : "";
  for (const token of tokenizer(padding + source.slice(from), SYNTAX)) {
    if (token.type !== tokTypes.semi) return token.start;
  }
  return null;
}

export const blank = (text: string) => text.replace(/.+/g, (line) => " ".repeat(line.length));

export function parseToolFile(source: string, file: string): Expression {
  const text = source.replace(/^\uFEFF?#!.*/, blank);
  try {
    const start = skipSemicolons(text, 0);
    if (start === null) throw invalidTool(file, { line: 1, column: 1 }, `The file is empty. ${ONE_EXPRESSION}.`);
    if (/^(const|let|var|import|export|return)\b/.test(text.slice(start, start + 8))) {
      const problem = `This is a statement. ${ONE_EXPRESSION}; put declarations inside (() => { …; return [ … ]; })().`;
      throw invalidTool(file, placeAt(text, start), problem);
    }
    const expression = parseExpressionAt(text, start, SYNTAX);
    const rest = skipSemicolons(text, expression.end);
    if (rest === null) return expression;
    throw invalidTool(file, placeAt(text, rest), `More code follows the expression. ${ONE_EXPRESSION}.`);
  } catch (error) {
    if (error instanceof RangeError) throw invalidTool(file, null, "The code is nested too deeply. Flatten it.");
    if (!(error instanceof SyntaxError) || !isRecord(error) || typeof error.pos !== "number") throw error;
    const problem = `Syntax error: ${syntaxProblem(error.message)}. Correct the file and try again.`;
    throw invalidTool(file, placeAt(text, error.pos), problem);
  }
}

/**
 * The file as one expression, every token on its own line and column. It may start with line breaks, so put it in
 * parentheses; it never ends in a comment or a semicolon.
 */
export function toolExpression(source: string, file: string): string {
  const { start, end } = parseToolFile(source, file);
  return blank(source.slice(0, start)) + source.slice(start, end);
}
