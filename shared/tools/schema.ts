import { type OutputUnit, type Schema, validate } from "@cfworker/json-schema";
import { cutChars, isRecord, wellFormedJson } from "../base/text.ts";
import type { JsonSchema, Verdict } from "../protocol/shapes.ts";
import { type CompiledSchema, compileSchema, UnusableSchema } from "./schema-compile.ts";

const SHOWN_PROBLEMS = 4;
/** A page's schema is not trusted, and a few `$ref`s can describe more work than would ever end. */
const REFERENCES_PER_CHECK = 200_000;

const compiled = new WeakMap<JsonSchema, CompiledSchema>();

function compileOnce(schema: JsonSchema): CompiledSchema {
  const result = compiled.get(schema) ?? compileSchema(schema);
  compiled.set(schema, result);
  return result;
}

/** `#` stands for the keyword's value in the schema. */
const RULES: Record<string, string> = {
  minimum: "must be at least #",
  maximum: "must be at most #",
  exclusiveMinimum: "must be above #",
  exclusiveMaximum: "must be below #",
  multipleOf: "must be a multiple of #",
  minLength: "must have at least # characters",
  maxLength: "must have at most # characters",
  minItems: "must have at least # items",
  maxItems: "must have at most # items",
  minProperties: "must have at least # properties",
  maxProperties: "must have at most # properties",
  enum: "must be one of #",
  const: "must be #",
  false: "is not allowed",
  not: "has a form that the schema rules out",
  anyOf: "must fit one of the schema's alternatives",
  oneOf: "must fit exactly one of the schema's alternatives",
  pattern: "must match the schema's pattern",
  uniqueItems: "must not repeat an item",
  contains: "must contain an item of the kind that the schema asks for",
  minContains: "has too few items of the kind that the schema asks for",
  maxContains: "has too many items of one kind",
  propertyNames: "has a property whose name is not allowed",
};

const keysOf = (pointer: string) =>
  pointer
    .split("/")
    .slice(1)
    .map((key) => decodeURIComponent(key).replaceAll("~1", "/").replaceAll("~0", "~"));

const childOf = (parent: unknown, key: string): unknown => Object(parent)[key];

/** The part of the schema that holds the keyword at `location`, which leads through references. */
function holderAt({ schema, lookup }: CompiledSchema, location: string): Schema {
  const step = (node: unknown, key: string) => {
    const target = key === "$ref" ? "__absolute_ref__" : key === "$recursiveRef" && "__absolute_recursive_ref__";
    const address = target && childOf(node, target);
    return typeof address === "string" ? lookup[address] : childOf(node, key);
  };
  return Object(keysOf(location).slice(0, -1).reduce(step, schema));
}

/** Our own sentences, since the validator's quote the value. None for an error that only says that a part failed. */
function sentences(usable: CompiledSchema, value: unknown, error: OutputUnit): string[] {
  const path = keysOf(error.instanceLocation);
  const given = path.reduce(childOf, value);
  const holder = holderAt(usable, error.keywordLocation);
  const name = (...keys: string[]) => (keys.length > 0 ? `"${cutChars(keys.join("."), 200)}"` : "the value");
  const has = (key: string) => isRecord(given) && Object.hasOwn(given, key);
  const missing = (keys: string[] = []) =>
    keys.filter((key) => !has(key)).map((key) => `${name(...path, key)} is required`);

  if (error.keyword === "required") return missing(holder.required);
  if (error.keyword === "dependentRequired") {
    return Object.entries(holder.dependentRequired ?? {}).flatMap(([key, keys]) =>
      has(key) ? missing(keys).map((text) => `${text} with ${name(key)}`) : [],
    );
  }
  if (error.keyword === "type") {
    const type = given === null ? "null" : Array.isArray(given) ? "array" : typeof given;
    return [`${name(...path)} must be of type ${[holder.type].flat().join(" or ")}, not ${type}`];
  }
  const rule = RULES[error.keyword]?.replace("#", () => cutChars(JSON.stringify(holder[error.keyword] ?? null), 500));
  return rule ? [`${name(...path)} ${rule}`] : [];
}

function problemOf(usable: CompiledSchema, value: unknown, errors: OutputUnit[]): string {
  const problems = new Set(errors.slice(0, 100).flatMap((error) => sentences(usable, value, error)));
  return [...problems].slice(0, SHOWN_PROBLEMS).join("; ") || "the value does not fit the schema";
}

function errorsOf({ schema, lookup }: CompiledSchema, value: unknown): OutputUnit[] {
  let followed = 0;
  const counted = new Proxy(lookup, {
    get(target, uri: string) {
      if (++followed > REFERENCES_PER_CHECK) throw new RangeError();
      return target[uri];
    },
  });
  return validate(value, schema, "2020-12", counted).errors;
}

export function judgeValue(schema: JsonSchema, given: unknown): Verdict {
  // The validator throws on `undefined`, and on half a surrogate pair in a key.
  const value: unknown = JSON.parse(wellFormedJson(JSON.stringify(given ?? null)));
  try {
    const usable = compileOnce(schema);
    const errors = errorsOf(usable, value);
    if (errors.length === 0) return { outcome: "fits" };
    // The validator stops at the first bad property, so a miss may hide a real fault.
    const lenient = errors.some(({ keyword }) => keyword === "pattern") && compileSchema(schema, { patterns: false });
    const faults = lenient ? errorsOf(lenient, value) : errors;
    return faults.length > 0
      ? { outcome: "misfit", problem: problemOf(lenient || usable, value, faults) }
      : { outcome: "pattern_miss", problem: problemOf(usable, value, errors) };
  } catch (error) {
    const problem = error instanceof UnusableSchema ? error.message : "the schema's references do not end";
    return { outcome: "unchecked", problem };
  }
}

/** Whether a small value can keep a check going for minutes. */
export function mayTakeLong(schema: JsonSchema): boolean {
  try {
    return compileOnce(schema).mayTakeLong;
  } catch {
    return false;
  }
}
