import { runInThisContext, Script } from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { describeToolFiles } from "../../host/quickjs/describe.ts";
import { toolEntrySchema } from "../../shared/protocol/tool-files.ts";
import { checkDefinitions } from "../../shared/tools/definitions.ts";
import { describeDefinitions } from "../../shared/tools/describe.ts";
import { toolExpression } from "../../shared/tools/source.ts";

const definition = ({
  kind = '"page"',
  patterns = '["https://shop.example/*"]',
  name = '"find"',
  schema = '{ type: "object" }',
  execute = "execute: async (input) => input",
} = {}) => `{
  kind: ${kind},
  match: { url_patterns: ${patterns} },
  tool: { name: ${name},
    inputSchema: ${schema} },
  ${execute},
}`;

const origin = (source, namespace = "shop.example") => ({ namespace, file: "shop/find.js", source });
const read = async (source, namespace?) => (await describeToolFiles([origin(source, namespace)]))[0];
const withPrelude = (prelude, parts?) => `(() => {\n${prelude}\nreturn [${definition(parts)}];\n})()`;
const evaluate = (code) => runInThisContext(`(${code})`);

describe("a tool file as one expression", () => {
  test("whatever surrounds it, each token keeps its line and column", () => {
    const filler = fc
      .array(fc.constantFrom(" ", "\n", "\r\n", ";", "// a ] ) note\n", "/* ; \n 東京 */", "\t"))
      .map((pieces) => pieces.join(""));
    const start = fc.constantFrom("", "\uFEFF", "#!/usr/bin/env node\n");
    fc.assert(
      fc.property(start, filler, filler, fc.constantFrom("", "// last"), (first, before, after, last) => {
        const source = `${first}${before}(["mark;", /;/.source])${after}${last}`;
        const expression = toolExpression(source, "a.js");
        expect(evaluate(expression)).toEqual(["mark;", ";"]);
        expect(expression.indexOf("mark")).toBe(source.indexOf("mark"));
        expect(expression.split("\n").length).toBe(`${first}${before}`.split("\n").length);
      }),
      { seed: 1 },
    );
  });

  test("any text gives an expression or invalid_tool", () => {
    const pieces = fc.constantFrom(..."[](){}`'\"/*;,\n\\#@".split(""), "=>", "a", "${", "await ", "class ", "1");
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 12 }), (parts) => {
        let expression: string;
        try {
          expression = toolExpression(parts.join(""), "a.js");
        } catch (error) {
          expect(error).toMatchObject({ code: "invalid_tool", message: expect.stringMatching(/^a\.js:\d+:/) });
          return;
        }
        expect(() => new Script(`(${expression})`)).not.toThrow();
      }),
      { seed: 2, numRuns: 2000 },
    );
  });
});

describe("reading a file", () => {
  test("an array, a function that is called and a promise all give their tools", async () => {
    const sources = [
      `// head\n[${definition()}];;\n// tail`,
      withPrelude("const unused = 1;"),
      `new Promise((resolve) => setTimeout(resolve, 5, [${definition()}]))`,
    ];
    const progress = [];
    const results = await describeToolFiles(
      sources.map((source) => origin(source)),
      (done) => progress.push(done),
    );
    for (const { tools } of results) {
      expect(toolEntrySchema.parse(tools[0])).toMatchObject({
        kind: "page",
        tool: { name: "find", description: "", inputSchema: { type: "object" } },
      });
    }
    expect(progress).toEqual([1, 2, 3]);
  });

  test.each([
    ["execute: (n) => n + 1", "expression"],
    ["execute: n => n + 1", "expression"],
    ["execute: async n => n + 1", "expression"],
    ["execute: async /* 👩‍💻 */ (n) => { return n + 1; }", "expression"],
    ["execute: function (n) { return n + 1; }", "expression"],
    ["execute: async function named(n) { return n + 1; }", "expression"],
    ["execute(n) { return n + 1; }", "method"],
    ["async execute(n) { return n + 1; }", "method"],
    ['async "execute"(n) { return n + 1; }', "method"],
  ])("a page can rebuild `%s` from its place in the file", async (execute, form) => {
    for (const source of [`// Zoë 東京 👩‍💻\n[${definition({ execute })}]`, withPrelude("// 東京", { execute })]) {
      const { body } = (await read(source)).tools[0];
      expect(body).toEqual({ form, start: expect.any(Number), end: expect.any(Number) });
      const text = source.slice(body.start, body.end);
      expect(await (form === "method" ? evaluate(`{${text}}`).execute : evaluate(text))(1)).toBe(2);
    }
  });

  test("a tool that has no file carries its own text", () => {
    const described = describeDefinitions(evaluate(`[${definition()}]`));
    expect(checkDefinitions(described, origin(""))[0].body.text).toBe("async (input) => input");
  });

  test("the id follows the namespace, the name and anything that the tool can close over", async () => {
    const idOf = async (limit, name = '"find"', namespace = "a") =>
      (await read(withPrelude(`const LIMIT = ${limit};`, { kind: '"cdp"', name }), namespace)).tools[0].id;
    const ids = [await idOf(1), await idOf(2), await idOf(1, '"other"'), await idOf(1, '"find"', "b")];
    expect(new Set(ids).size).toBe(4);
    expect(await idOf(1)).toBe(ids[0]);
  });

  test("the promised globals work at file level, helpers exist, and nothing of Node does", async () => {
    const probe = `[new URL("/a?b=1", "https://x.example").searchParams.get("b"), btoa("a"), typeof click,
      typeof browser.js, new TextEncoder().encode("é").length, crypto.randomUUID().length, structuredClone([7])[0],
      new AbortController().signal.aborted, typeof process, typeof require, typeof fetch].join(".")`;
    const { tools } = await read(withPrelude("console.log('dropped');", { name: `${probe}.replaceAll("=", "")` }));
    expect(tools[0].tool.name).toBe("1.YQ.function.function.2.36.7.false.undefined.undefined.undefined");
  });

  test("one file's changes to the globals do not reach the next", async () => {
    const results = await describeToolFiles([
      origin(withPrelude("globalThis.left = 1; Array.prototype.left = 1;")),
      origin(withPrelude("", { name: '[typeof left, typeof [].left].join("-")' })),
    ]);
    expect(results[1].tools[0].tool.name).toBe("undefined-undefined");
  });
});

describe("a broken file is named by file and line, and never quoted", () => {
  const one = (parts) => `[${definition(parts)}]`;
  test.each([
    ["nothing", "// hunter2\n", 1, "empty"],
    ["a syntax error", "[\n{ hunter2 hunter2 }]", 2, "Syntax error"],
    ["a bad regular expression", "[\n\n/(hunter2/]", 3, "Invalid regular expression"],
    ["a name declared twice", withPrelude("let hunter2; let hunter2;"), 2, "declared twice"],
    ["a statement", "\nconst hunter2 = [];", 2, "one expression"],
    ["a second expression", "[];\nhunter2", 2, "More code"],
    ["a file of secrets", "\nTOKEN=hunter2", 2, "not defined"],
    ["a throw", withPrelude('\nthrow new Error("hunter2");'), 3, "thrown"],
    ["a rejection", "(async () => {\nawait 0;\nnull.hunter2;\n})()", 3, "TypeError"],
    ["a throw after a page body", `[${definition({ execute: "execute() {\n\n}" })},\nhunter2]`, 10, "not defined"],
    ["a throw in a timer", 'new Promise(() => setTimeout(() => {\nthrow new Error("hunter2");\n}))', 2, "thrown"],
    ["a thrown string", '\n(() => { throw "hunter2"; })()', 2, "thrown"],
    ["a helper at file level", withPrelude('click("hunter2");'), 2, "helper"],
    ["endless recursion", withPrelude("const hunter2 = () => hunter2() + 1; hunter2();"), 2, "calls itself"],
    ["an allocation over the limit", withPrelude("new ArrayBuffer(2 ** 30);"), 2, "memory"],
    ["a promise that never settles", "\nnew Promise(() => {})", 2, "never settles"],
    ["no array", '\n({ "token": "hunter2" })', 2, "must be an array"],
    ["no definitions", "[]", 1, "at least one"],
    ["a string for a definition", '[\n"hunter2"]', 2, "must be an object"],
    ["a wrong kind", one({ kind: '"hunter2"' }), 2, 'kind of the definition must be "page" or "cdp"'],
    ["a wrong pattern", one({ patterns: '["https://a.example/*",\n"hunter2"]' }), 4, "URL pattern"],
    ["no patterns", one({ patterns: "[]" }), 3, "at least one"],
    ["a wrong name", one({ name: '"hunter2 !"' }), 4, "letters, digits"],
    ["a name too long for its stub", one({ name: '"a".repeat(94)' }), 4, "93"],
    ["no schema", one({ schema: "undefined" }), 5, "inputSchema of the definition is missing"],
    ["a wrong schema", one({ schema: '{ properties: {\nq: { type: "hunter2" } } }' }), 6, "properties.q.type"],
    ["a schema that is not JSON", one({ schema: "{ const: 1n }" }), 4, "plain JSON"],
    ["no function", one({ execute: 'execute: "hunter2"' }), 6, "must be a function"],
    ["a bound function", one({ execute: "execute: (() => 1).bind(null)" }), 6, "written out"],
    ["a repeated name", `[${definition()},\n${definition()}]`, 11, "definition 2 repeats"],
    ["a bad definition inside a function", withPrelude("", { kind: '"hunter2"' }), 4, "kind"],
  ])("%s", async (_what, source, line, words) => {
    const { error } = await read(source);
    expect(error.code).toBe("invalid_tool");
    expect(error.message).toContain(`shop/find.js:${line}:`);
    expect(error.message).toContain(words);
    expect(error.message).not.toContain("hunter2");
  });

  test("an endless loop costs only its own file", async () => {
    const [stuck, sound] = await describeToolFiles([origin(withPrelude("for (;;) {}")), origin(withPrelude(""))]);
    expect(stuck.error.message).toMatch(/^shop\/find\.js:\d+:.*took over 3 s/);
    expect(sound.tools).toHaveLength(1);
  });

  test("any description from a sandbox gives entries or invalid_tool", () => {
    const [valid] = describeDefinitions(evaluate(`[${definition()}]`));
    const damaged = fc
      .tuple(fc.constantFrom("kind", "match", "tool", "execute"), fc.jsonValue())
      .map(([key, value]) => [{ ...valid, [key]: value }]);
    fc.assert(
      fc.property(fc.oneof(fc.jsonValue(), damaged), (described) => {
        let entries: unknown[];
        try {
          entries = checkDefinitions(described, origin("[]"));
        } catch (error) {
          expect(error.code).toBe("invalid_tool");
          return;
        }
        for (const entry of entries) toolEntrySchema.parse(entry);
      }),
      { seed: 3, numRuns: 500 },
    );
  });
});
