// These are most of a worker's code and most calls need neither, so each is compiled on first use.
import type * as Validator from "../../tools/schema.ts";
import validatorCode from "../../tools/schema.ts?bundle";
import type * as Parser from "./parser.ts";
import parserCode from "./parser.ts?bundle";
import { evaluateWithSourceUrl } from "./scripts.ts";

let parser: typeof Parser | undefined;
let validator: typeof Validator | undefined;

export function loadParser(): typeof Parser {
  parser ??= evaluateWithSourceUrl(parserCode, "xwebmcp-parser") as typeof Parser;
  return parser;
}

export function loadValidator(): typeof Validator {
  validator ??= evaluateWithSourceUrl(validatorCode, "xwebmcp-validator") as typeof Validator;
  return validator;
}
