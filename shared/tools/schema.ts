import { type OutputUnit, validate } from "@cfworker/json-schema";
import type { JsonSchema } from "../protocol/shapes.ts";
import { cutChars, isRecord } from "../base/text.ts";
import { type CompiledSchema, compileSchema, UnusableSchema } from "./schema-compile.ts";

const SHOWN_PROBLEMS = 4;
/** A page's schema is not trusted, and a few `$ref`s can describe more work than would ever end. */
const REFERENCES_PER_CHECK = 200_000;

const compiled = new WeakMap<JsonSchema, CompiledSchema | UnusableSchema>();

function compileOnce(schema: JsonSchema): CompiledSchema | UnusableSchema {
  let result = compiled.get(schema);
  if (!result) {
    try {
      result = compileSchema(schema);
    } catch (error) {
      if (!(error instanceof UnusableSchema)) throw error;
      result = error;
    }
    compiled.set(schema, result);
  }
  return result;
}

const BOUNDS: Record<string, string> = {
  minimum: "must be at least #",
  maximum: "must be at most #",
  exclusiveMinimum: "must be above #",
  exclusiveMaximum: "must be below #",
  multipleOf: "must be a multiple of #",
  minLength: "must have at least # characters",
  maxLength: "must have at most # characters",
  minItems: "must have at least # items",
  maxItems: "must have at most # items",
};

const PLAIN: Record<string, string> = {
  false: "is not allowed",
  not: "has a form that the schema rules out",
  anyOf: "must fit one of the schema's alternatives",
  oneOf: "must fit exactly one of the schema's alternatives",
  pattern: "must match the schema's pattern",
  uniqueItems: "must not repeat an item",
  contains: "must contain an item of the kind that the schema asks for",
  minContains: "has too few items of the kind that the schema asks for",
  maxContains: "has too many items of one kind",
  minProperties: "has too few properties",
  maxProperties: "has too many properties",
  propertyNames: "has a property whose name is not allowed",
};

function nameOf(instanceLocation: string, ...further: string[]): string {
  const keys = instanceLocation.split("/").slice(1);
  const path = [...keys.map((key) => decodeURI(key).replaceAll("~1", "/").replaceAll("~0", "~")), ...further];
  return path.length > 0 ? `"${cutChars(path.join("."), 200)}"` : "the value";
}

/** Our own sentence. Of the validator's, which may quote the value, it takes only what came from the schema. */
function sentence({ keyword, instanceLocation, error }: OutputUnit): string | null {
  const subject = nameOf(instanceLocation);
  const part = (shape: RegExp) => cutChars(shape.exec(error)?.[1] ?? "", 500);
  switch (keyword) {
    case "required":
      return `${nameOf(instanceLocation, part(/property "(.*)"\.$/s))} is required`;
    case "dependentRequired":
      return `${nameOf(instanceLocation, part(/not have "(.*)"\.$/s))} is required with "${part(/has "(.*)" but/s)}"`;
    case "type":
      return `${subject} must be of type ${part(/Expected "(.*)"\.$/).replaceAll('", "', " or ")}, not ${part(/type "(\w+)"/)}`;
    case "enum":
      return `${subject} must be one of ${part(/any of (.*)\.$/s)}`;
    case "const":
      return `${subject} must be ${part(/not match (.*)\.$/s)}`;
  }
  const rule = BOUNDS[keyword]?.replace("#", part(/ (\S+?)\)?\.$/)) ?? PLAIN[keyword];
  // What is left only says that a part failed, and that part's own error follows.
  return rule ? `${subject} ${rule}` : null;
}

function errorsOf({ schema, lookup }: CompiledSchema, value: unknown): OutputUnit[] {
  let followed = 0;
  const counted = new Proxy(lookup, {
    get(target, uri: string) {
      if (++followed > REFERENCES_PER_CHECK) throw new RangeError("The schema's references do not end.");
      return target[uri];
    },
  });
  return validate(value, schema, "2020-12", counted).errors;
}

/** The validator throws on `undefined`, and on half a surrogate pair in a key. */
function asJson(value: unknown): unknown {
  const wellFormedKeys = (_key: string, item: unknown) =>
    isRecord(item) ? Object.fromEntries(Object.entries(item).map(([key, each]) => [key.toWellFormed(), each])) : item;
  return JSON.parse(JSON.stringify(value ?? null, wellFormedKeys));
}

/** What is wrong with `value`, naming the property and never its value. `null` if it fits or the schema is unusable. */
export function checkValue(schema: JsonSchema, value: unknown): string | null {
  const usable = compileOnce(schema);
  if (usable instanceof UnusableSchema) return null;
  let errors: OutputUnit[];
  try {
    errors = errorsOf(usable, value);
  } catch {
    try {
      errors = errorsOf(usable, asJson(value));
    } catch {
      return null;
    }
  }
  if (errors.length === 0) return null;
  const problems = new Set(errors.slice(0, 100).flatMap((error) => sentence(error) ?? []));
  return [...problems].slice(0, SHOWN_PROBLEMS).join("; ") || "the value does not fit the schema";
}

/** Whether a small value can keep a check going for minutes. */
export function mayTakeLong(schema: JsonSchema): boolean {
  const usable = compileOnce(schema);
  return !(usable instanceof UnusableSchema) && usable.mayTakeLong;
}
