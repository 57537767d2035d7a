import fc from "fast-check";
import { expect, test } from "vitest";
import { judgeValue, mayTakeLong } from "../../shared/tools/schema.ts";
import { compileSchema } from "../../shared/tools/schema-compile.ts";

const checkValue = (schema, value) => judgeValue(schema, value).problem ?? null;
const field = (schema) => ({ type: "object", properties: { pin: schema } });

test.each([
  [{ type: "string" }, "a", 4711, '"pin" must be of type string, not number'],
  [{ type: ["integer", "null"] }, null, "4711", '"pin" must be of type integer or null, not string'],
  [{ maximum: 9.5 }, 9, 4711, '"pin" must be at most 9.5'],
  [{ exclusiveMinimum: -1 }, 0, -4711, '"pin" must be above -1'],
  [{ minimum: 5, exclusiveMinimum: true }, 6, 5, '"pin" must be above 5'],
  [{ multipleOf: 10 }, 20, 4711, '"pin" must be a multiple of 10'],
  [{ minLength: 8 }, "12345678", "4711", '"pin" must have at least 8 characters'],
  [{ enum: ["a", "b"] }, "a", "4711", '"pin" must be one of ["a","b"]'],
  [{ const: 1 }, 1, 4711, '"pin" must be 1'],
  [{ pattern: "^(?!47)\\d+$" }, "11", "4711", '"pin" must match the schema\'s pattern'],
  [{ pattern: "^\\d\\-[\\w-.]{2}\\_{$" }, "1-a-_{", "4711", '"pin" must match the schema\'s pattern'],
  [{ not: { type: "number" } }, "a", 4711, '"pin" has a form that the schema rules out'],
  [{ items: { type: "string" } }, ["a"], ["a", 4711], '"pin.1" must be of type string, not number'],
  [{ required: ["a/b é"] }, { "a/b é": 1 }, {}, '"pin.a/b é" is required'],
  [{ additionalProperties: false }, {}, { "a/b é": 4711 }, '"pin.a/b é" is not allowed'],
  [{ dependencies: { id: ["b"] } }, { id: 1, b: 1 }, { id: 4711 }, '"pin.b" is required with "id"'],
  [
    JSON.parse('{"allOf": [{"if": {"required": ["a"]}, "then": {"required": ["b"]}}]}'),
    {},
    { a: 4711 },
    '"pin.b" is required',
  ],
  [
    { oneOf: [{ required: ["a"] }, { required: ["b"] }] },
    { a: 1 },
    {},
    '"pin" must fit exactly one of the schema\'s alternatives; "pin.a" is required; "pin.b" is required',
  ],
])("%j names the property and not its value", (schema, good, bad, problem) => {
  expect(checkValue(field(schema), { pin: good })).toBeNull();
  expect(checkValue(field(schema), { pin: bad })).toBe(problem);
});

const TIME = { type: "string", pattern: "^\\d\\d:\\d\\d$" };

test.each([
  [TIME, { pin: "7:30 PM" }, "pattern_miss", '"pin" must match'],
  [{ anyOf: [TIME, { type: "null" }] }, { pin: "7:30 PM" }, "pattern_miss", '"pin" must match'],
  [{ oneOf: [TIME, { pattern: "^noon$" }] }, { pin: "7:30 PM" }, "pattern_miss", '"pin" must match'],
  [{ items: { $ref: "#/$defs/time" } }, { pin: ["7:30 PM"] }, "pattern_miss", '"pin.0" must match'],
  [{ ...TIME, maxLength: 5 }, { pin: "7:30 PM" }, "misfit", "at most 5 characters"],
  [TIME, { pin: "7:30 PM", seats: "two" }, "misfit", '"seats" must be of type number'],
  [{ oneOf: [{ minimum: 1 }, { minimum: 2 }] }, { pin: 3 }, "misfit", "exactly one"],
])("against %j, %j is a %s", (pin, value, outcome, words) => {
  const schema = { $defs: { time: TIME }, properties: { pin, seats: { type: "number" } } };
  expect(judgeValue(schema, value)).toEqual({ outcome, problem: expect.stringContaining(words) });
});

test("format is not asserted, defaults are not filled, and the schema is left alone", () => {
  const schema = { properties: { format: { format: "email", default: "x", type: "string" } } };
  const value = {};
  expect(checkValue(schema, { format: "no address" })).toBeNull();
  expect(checkValue(schema, { format: 1 })).toContain('"format"');
  expect(checkValue(schema, value)).toBeNull();
  expect(value).toEqual({});
  expect(Object.getOwnPropertyNames(schema)).toEqual(["properties"]);
});

test("references are followed, also in a circle", () => {
  const tree = { $defs: { node: { properties: { next: { $ref: "#/$defs/node" }, n: { type: "number" } } } } };
  expect(checkValue({ ...tree, $ref: "#/$defs/node" }, { next: { next: { n: "1" } } })).toBe(
    '"next.next.n" must be of type number, not string',
  );
});

test("undefined and half a surrogate pair do not switch the check off", () => {
  const schema = { additionalProperties: { type: "string" } };
  expect(checkValue(schema, { a: undefined, b: 1 })).toContain('"b"');
  expect(checkValue(schema, { "\ud83d": 1 })).toContain("must be of type string");
  expect(checkValue({ type: "null" }, undefined)).toBeNull();
});

test.each([
  [{ type: "text" }, "type must be one of"],
  [{ required: true }, "required must be an array"],
  [{ properties: { a: 3 } }, "properties.a must be a schema"],
  [{ pattern: "(" }, "regular expression"],
  [{ $ref: "#/nowhere" }, "$ref must point into this schema"],
])("the unusable schema %j is explained, and checks nothing", (schema, words) => {
  expect(() => compileSchema(schema)).toThrow(words);
  expect(judgeValue(schema, "anything")).toEqual({ outcome: "unchecked", problem: expect.stringContaining(words) });
});

test("references that never end, or double at each step, leave the value unchecked", () => {
  const step = (n) => ({ allOf: [{ $ref: `#/$defs/${n + 1}` }, { $ref: `#/$defs/${n + 1}` }] });
  const $defs = Object.fromEntries(Array.from({ length: 61 }, (_, n) => [n, n < 60 ? step(n) : true]));
  expect(judgeValue({ $defs, $ref: "#/$defs/0" }, 1).outcome).toBe("unchecked");
  expect(judgeValue({ $ref: "#" }, 1).outcome).toBe("unchecked");
});

test.each([
  [{ pattern: "a*a*b" }, true],
  [{ anyOf: [{ propertyNames: { pattern: "^a" } }] }, true],
  [{ patternProperties: { "^a": true } }, true],
  [{ uniqueItems: true }, true],
  [{ uniqueItems: false, properties: { pattern: { type: "string" } } }, false],
  [{ pattern: "(" }, false],
])("whether checking against %j may take long", (schema, expected) => {
  expect(mayTakeLong(field(schema))).toBe(expected);
});

test("no schema makes the check throw or repeat a value", () => {
  const keyword = fc.constantFrom(
    ..."type enum const required properties items not oneOf anyOf if then pattern $ref $id minimum maximum multipleOf maxLength uniqueItems contains additionalProperties dependencies pin".split(
      " ",
    ),
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(keyword, tie("part"), { maxKeys: 3, noNullPrototype: true }),
    part: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(2, true, false, null, "string", "object", "#", "^a", ["pin"]),
      tie("schema"),
      fc.array(tie("schema"), { maxLength: 2 }),
    ),
  }));
  const value = fc.constantFrom(4711, "4711", [4711, 4711], { pin: 4711 }, { pin: ["4711"] });
  let refused = 0;
  fc.assert(
    fc.property(schema, value, (given, input) => {
      const { outcome, problem } = judgeValue(given, input);
      if (outcome === "misfit") refused++;
      expect(problem ?? "").not.toContain("4711");
    }),
    { seed: 4, numRuns: 3000 },
  );
  expect(refused).toBeGreaterThan(100);
});
