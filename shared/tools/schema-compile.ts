import { dereference, type Schema } from "@cfworker/json-schema";
import { LIMITS } from "../base/limits.ts";
import { isRecord } from "../base/text.ts";

type Path = (string | number)[];

export class UnusableSchema extends Error {
  readonly path: Path;
  readonly rule: string;

  constructor(path: Path, rule: string) {
    super(`${path.length > 0 ? path.join(".").slice(0, 200) : "the schema"} ${rule}`);
    this.path = path;
    this.rule = rule;
  }
}

export interface CompiledSchema {
  schema: Schema | boolean;
  lookup: Record<string, Schema | boolean>;
  mayTakeLong: boolean;
}

const TYPES = ["null", "boolean", "object", "array", "number", "integer", "string"];
const isType = (value: unknown) => TYPES.some((type) => type === value);
const isString = (value: unknown) => typeof value === "string";
const isNames = (value: unknown) => Array.isArray(value) && value.every(isString);
const isCount = (value: unknown) => typeof value === "number" && Number.isInteger(value) && value >= 0;

type Rule = [test: (value: unknown) => boolean, wanted: string];
const each = (keywords: string, rule: Rule) => keywords.split(" ").map((keyword) => [keyword, rule] as const);

/** The keywords that assert something about a value. `format` and `default` are left out on purpose. */
const RULES = new Map<string, Rule>([
  ...each("type", [(value) => [value].flat().every(isType), `one of ${TYPES.join(", ")}, or an array of them`]),
  ...each("const", [() => true, "any value"]),
  ...each("enum", [Array.isArray, "an array"]),
  ...each("required", [isNames, "an array of property names"]),
  ...each("dependentRequired", [(value) => isRecord(value) && Object.values(value).every(isNames), "arrays of names"]),
  ...each("$id $anchor $ref $recursiveRef", [isString, "a string"]),
  ...each("uniqueItems $recursiveAnchor", [(value) => typeof value === "boolean", "true or false"]),
  ...each("minimum maximum exclusiveMinimum exclusiveMaximum", [Number.isFinite, "a number"]),
  ...each("multipleOf", [(value) => typeof value === "number" && value > 0, "a number above 0"]),
  ...each("minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains", [
    isCount,
    "a whole number, 0 or more",
  ]),
]);
const ONE_SCHEMA = new Set(
  "not if then else items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames".split(
    " ",
  ),
);
/** In a schema's JSON: a pattern can backtrack, and `uniqueItems` compares every pair. */
const SLOW_KEYWORD = /"(pattern":"|patternProperties":|uniqueItems":true)/;
const SCHEMA_LIST = new Set(["allOf", "anyOf", "oneOf", "prefixItems"]);
const SCHEMA_MAP = new Set(["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"]);

function compiles(pattern: string, flags: string): boolean {
  try {
    return Boolean(new RegExp(pattern, flags));
  } catch {
    return false;
  }
}

const escapeUnit = (character: string) => `\\u{${character.charCodeAt(0).toString(16)}}`;

/** The validator uses the `u` flag, which refuses much that authors write: `\-`, `[\w-.]`, a lone brace. */
function unicodePattern(pattern: unknown, path: Path): string {
  if (typeof pattern !== "string") throw new UnusableSchema(path, "must be a string");
  if (compiles(pattern, "u")) return pattern;
  const plainEscapes = (text: string) =>
    text.replace(/\\(.)/gs, (whole, character: string) =>
      /[^A-Za-z0-9]/.test(character) ? escapeUnit(character) : whole,
    );
  const strict = pattern.replace(/\[(?:\\.|[^\]\\])*\]|\\[pPu]\{\w[\w=]*\}|\\.|\{\d+,?\d*\}|[{}\]]/gs, (piece) => {
    if (piece.length === 1) return escapeUnit(piece);
    if (!piece.startsWith("[")) return plainEscapes(piece);
    return plainEscapes(piece).replace(/(?<=\\[dDwWsS])-|-(?=\\[dDwWsS])/g, escapeUnit);
  });
  if (compiles(pattern, "") && compiles(strict, "u")) return strict;
  throw new UnusableSchema(path, "must be a JavaScript regular expression");
}

/** Spells the keywords of drafts 4 to 7 as later drafts do. */
function modernized({ dependencies, ...schema }: Record<string, unknown>): Record<string, unknown> {
  for (const [bound, exclusive] of [
    ["minimum", "exclusiveMinimum"],
    ["maximum", "exclusiveMaximum"],
  ] as const) {
    if (typeof schema[exclusive] === "boolean") schema[exclusive] = schema[exclusive] ? schema[bound] : undefined;
  }
  if (isRecord(dependencies)) {
    const entries = Object.entries(dependencies);
    schema.dependentRequired ??= Object.fromEntries(entries.filter(([, value]) => Array.isArray(value)));
    schema.dependentSchemas ??= Object.fromEntries(entries.filter(([, value]) => !Array.isArray(value)));
  }
  return schema;
}

/** A checked copy with only what the validator should assert, since it changes its input and checks none of it. */
function copy(schema: unknown, path: Path, references: Map<Schema, Path>): Schema | boolean {
  if (typeof schema === "boolean") return schema;
  if (!isRecord(schema)) throw new UnusableSchema(path, "must be a schema: an object, true or false");
  if (path.length > 2 * LIMITS.valueDepth) throw new UnusableSchema([], "is nested too deeply");
  const result: Schema = {};
  for (const [keyword, value] of Object.entries(modernized(schema))) {
    if (value === undefined) continue;
    const here = [...path, keyword];
    const rule = RULES.get(keyword);
    if (rule) {
      if (!rule[0](value)) throw new UnusableSchema(here, `must be ${rule[1]}`);
      result[keyword] = value;
    } else if (keyword === "pattern") {
      result.pattern = unicodePattern(value, here);
    } else if (SCHEMA_LIST.has(keyword) || (keyword === "items" && Array.isArray(value))) {
      if (!Array.isArray(value)) throw new UnusableSchema(here, "must be an array of schemas");
      result[keyword] = value.map((item, index) => copy(item, [...here, index], references));
    } else if (ONE_SCHEMA.has(keyword)) {
      result[keyword] = copy(value, here, references);
    } else if (SCHEMA_MAP.has(keyword)) {
      if (!isRecord(value)) throw new UnusableSchema(here, "must be an object of schemas");
      result[keyword] = Object.fromEntries(
        Object.entries(value).map(([name, item]) => [
          keyword === "patternProperties" ? unicodePattern(name, here) : name,
          copy(item, [...here, name], references),
        ]),
      );
    }
  }
  if (result.$ref !== undefined) references.set(result, [...path, "$ref"]);
  return result;
}

/** Throws `UnusableSchema`. */
export function compileSchema(given: unknown, { patterns = true } = {}): CompiledSchema {
  const references = new Map<Schema, Path>();
  const schema = copy(given, [], references);
  let lookup: CompiledSchema["lookup"];
  try {
    lookup = dereference(schema);
  } catch {
    throw new UnusableSchema([], "has an $id or $ref that is repeated or is no address");
  }
  for (const part of patterns ? [] : Object.values(lookup)) {
    if (typeof part === "boolean") continue;
    // Alternatives that differed only in their patterns now all fit.
    Object.assign(part, { pattern: undefined, oneOf: undefined, anyOf: part.oneOf ?? part.anyOf });
  }
  for (const [holder, path] of references) {
    if (lookup[holder.__absolute_ref__ ?? ""] === undefined) {
      throw new UnusableSchema(path, "must point into this schema, such as #/$defs/name");
    }
  }
  return { schema, lookup, mayTakeLong: SLOW_KEYWORD.test(JSON.stringify(schema)) };
}
