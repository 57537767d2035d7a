import { expect, test } from "vitest";
import { LIMITS } from "../../shared/base/limits.ts";
import { inspect } from "../../shared/sandbox/code/inspect.ts";
import { runnerHere } from "../support/runner.ts";

test("a cell's stack has its own lines and those of older cells, and none of ours", async () => {
  const { cell } = runnerHere();
  await cell("const {\n  a,\n} = { a: 1 };\nconst fail = () => {\n  throw new Error('no');\n};");
  const { error } = await cell("class A {}\nlet b\n\nfail()");
  expect(error?.stack).toBe("Error: no\n    at Object.fail (cell-1:5)\n    at cell-2:4");
});

test("a syntax error names its line and changes nothing", async () => {
  const { cell } = runnerHere();
  await cell("let a = 1");
  const { error, out } = await cell("repl.write('ran'); let a = 2;\n\nlet b = ;");
  expect(error).toMatchObject({ name: "SyntaxError", message: "Unexpected token (line 3). Nothing ran." });
  expect(error?.stack).toMatch(/at cell-2:3$/);
  expect([out, (await cell("repl.write(a)")).out]).toEqual([[], ["1"]]);
});

test("declarations keep their functions' names and text, however tightly they are written", async () => {
  const { cell } = runnerHere();
  await cell(
    "const f=(x)=>{var y=x;return import(y)};class A{}class B extends A{}let{c,...d}={c:1,e:2},g=class{};var h",
  );
  const { out } = await cell("console.log(f.name, String(f), B.name, new B() instanceof A, c, d, g.name, h)");
  expect(out).toEqual(["f (x)=>{var y=x;return import(y)} B true 1 { e: 2 } g undefined"]);
});

test("a name that the runner itself uses can be declared", async () => {
  const { cell } = runnerHere();
  await cell("const URL = 1, JSON = 2, Promise = 3, Error = 4, setTimeout = 5, name = 6");
  expect(await cell("await waitMs(1); repl.write([URL, JSON, name, new globalThis.URL('a:b')])")).toEqual({
    out: ["[ 1, 2, 6, URL a:b ]"],
  });
});

test("cells are strict, and a helper comes back when its redeclaration is never reached", async () => {
  const { cell } = runnerHere();
  expect((await cell("undeclared = 1")).error?.name).toBe("ReferenceError");
  await cell("throw 1; const waitMs = 2");
  expect((await cell("repl.write(typeof waitMs)")).out).toEqual(["function"]);
});

test.each([
  ["await import('node:fs')", "repl.help()"],
  ["import fs from 'node:fs'", "repl.help()"],
  ["require('fs')", "repl.help()"],
  ["process.env.HOME", "repl.memory"],
  ["await fetch('https://a.test')", "httpGet"],
  ["document.title", "js("],
  ["return 1", "repl.write"],
])("%s fails with advice", async (code, advice) => {
  expect((await runnerHere().cell(code)).error?.message).toContain(advice);
});

test("between cells a timer still runs, but its helpers reject and send nothing", async () => {
  const { cell, of } = runnerHere();
  await cell("var late = new Promise((done) => setTimeout(() => gotoUrl('https://a.test').catch(done), 20))");
  await new Promise((resolve) => setTimeout(resolve, 60));
  expect((await cell("repl.write((await late).message)")).out[0]).toMatch(/^No cell is running/);
  expect(of("cdp")).toEqual([]);
});

test("printing stops just past the limits, and starts again with the next cell", async () => {
  const { cell } = runnerHere();
  const long = await cell("for (let i = 0; i < 1e5; i++) repl.write('x'.repeat(1024))");
  expect(long.out).toHaveLength(LIMITS.replTextBytes / 1024 + 1);
  expect((await cell("for (let i = 0; i < 1e5; i++) console.log()")).out).toHaveLength(LIMITS.replItems + 1);
  expect((await cell("console.log('%s of %o', 1, 'a', 2)")).out).toEqual(['1 of "a" 2']);
});

test("help lists every signature, or describes one name or family", async () => {
  const { cell } = runnerHere();
  const [all, one, family] = (await cell("repl.help(); repl.help('click'); repl.help('memory')")).out;
  expect(all).toMatch(/gotoUrl\(url\)[^]*webmcp\.invokeTool/);
  expect(one).toMatch(/^click\(.*\n {2}Waits until[^\n]*$/);
  expect(family.match(/^repl\.memory/gm)).toHaveLength(4);
});

test("the inspector shows cycles, odd values and huge ones, and runs no getter", () => {
  const cyclic = { map: new Map([[1n, new Set([NaN])]]), zero: -0, self: {} };
  cyclic.self = cyclic;
  expect(inspect(cyclic)).toBe("{ map: Map(1) { 1n => Set(1) { NaN } }, zero: -0, self: [Circular] }");
  expect(inspect(Object.defineProperty({}, "a b", { enumerable: true, get: () => expect.unreachable() }))).toBe(
    '{ "a b": [Getter] }',
  );
  expect(inspect(new Uint8Array(5000))).toMatch(/^Uint8Array\(5000\) \[ 0, .* … 4000 more \]$/);
  let wide: unknown = 1;
  for (let depth = 0; depth < 8; depth++) wide = Array.from({ length: 1000 }).fill(wide);
  expect(inspect(wide).length).toBeLessThan(2_000_000);
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  expect(inspect([proxy])).toBe("[ [Unreadable] ]");
});
