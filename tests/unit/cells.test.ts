import { expect, test, vi } from "vitest";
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

test.each([
  ["1 + 1", 2],
  ["const a = await 2; ({ a, b: [null], c: undefined });;", { a: 2, b: [null] }],
  ["let a = 1\n;(a, await a + 1) // the end", 2],
  ["'text'", "text"],
  ["null", null],
  ["if (true) return [1]; 2", [1]],
  ["console.log('a note'); 3", 3],
  ["repl.write('a'); 3", undefined],
  ["const a = 1", undefined],
  ["new Map([['a', new Set([1n])]])", 'Map(1) { "a" => Set(1) { 1n } }'],
  ["[NaN, undefined]", "[ NaN, undefined ]"],
  ["httpGet('https://a.test')", "body"],
  ["new Promise(() => {})", "Promise (await it to see its value)"],
  ["var next; next = waitForEvent('Page.x', { timeoutSec: 1 })", "Promise (await it to see its value)"],
  ["'x'.repeat(1e6)", expect.stringMatching(/^x{200000,262144}… \[cut\]$/)],
])("the value of %s", async (code, value) => {
  const outcome = await runnerHere(() => "body").peer.call("runCell", { code, replId: "repl", budgetMs: 10_000 });
  expect(outcome).toEqual({ json: "null", value });
});

test("repl.write shows all its arguments", async () => {
  expect((await runnerHere().cell("repl.write('%s', 1, [2])")).out).toEqual(["%s 1 [ 2 ]"]);
});

const ACT = "await gotoUrl('https://a.test')";

test.each([
  `await waitMs(30); ${ACT}`,
  `await earlier; ${ACT}`,
  `await new Promise((done) => setTimeout(done, 30)); ${ACT}`,
  `try { await waitForEvent('Page.x') } finally { await earlier; ${ACT} }`,
  `await (async () => { await new Promise((done) => setTimeout(done, 30)); ${ACT} })()`,
  `await (async () => { await waitMs(30).catch(() => {}); for (;;) try { ${ACT} } catch {} })()`,
  `await (async () => { await waitMs(30).catch(() => new Promise((done) => setTimeout(done, 30))); ${ACT} })()`,
])("a cancelled cell keeps its variables, and does not act within the next: %s", async (waiting) => {
  const { cell, peer, of } = runnerHere();
  await cell(
    "var { promise: earlier, resolve } = ((out) => ({ promise: new Promise((r) => (out.r = r)), resolve: out.r }))({})",
  );
  const controller = new AbortController();
  const code = `const kept = 1; ${waiting}`;
  const outcome = peer.call("runCell", { code, replId: "repl", budgetMs: 10_000 }, { signal: controller.signal });
  controller.abort();
  expect(await outcome).toHaveProperty("error");
  expect(await cell("resolve(); await waitMs(60); repl.write(kept)")).toEqual({ out: ["1"] });
  expect(of("cdp")).toEqual([]);
});

test("a cancelled trial tool does not act with the rights of the cell that called it", async () => {
  const controller = new AbortController();
  const request = { call: 7, namespace: "n", name: "t", input: {}, matches: [], budgetMs: 10_000 };
  const { cell, peer, of } = runnerHere((method) => {
    if (method === "addCustomTools") return [{ id: "1", tool: { name: "t" } }];
    if (method === "print") controller.abort();
    if (method === "invokeTool") return peer.call("runCellTool", request, { signal: controller.signal });
  });
  const { out } = await cell(`
    const execute = async () => { console.log("started"); await new Promise((done) => setTimeout(done, 30)); ${ACT} };
    await webmcp.addCustomTools({ namespace: "n", tools: [{ kind: "cdp", tool: { name: "t" }, execute }] });
    const { error } = await webmcp.invokeTool("n/t");
    await waitMs(60);
    repl.write(error.message)`);
  expect([out, of("cdp")]).toEqual([["started", "The call was cancelled."], []]);
});

test("while the clock is stopped, neither a wait's time nor the cell's runs out", async () => {
  const { cell, peer, of } = runnerHere();
  const running = cell(
    `const first = await waitForEvent("A", { timeoutSec: 0.2 });
    repl.write(first.method, (await waitForEvent("B")).method, await waitForEvent("C", { timeoutSec: 0 }))`,
    800,
  );
  const event = (method) =>
    peer.notify("event", { call: 0, attached: true, method, params: {}, sessionId: "", time: 0 });
  peer.notify("clock", { call: 0, stopped: true });
  await new Promise((resolve) => setTimeout(resolve, 400));
  peer.notify("clock", { call: 0, stopped: false });
  event("A");
  await vi.waitUntil(() => of("stepStarted").length > 1, { interval: 5 });
  event("B");
  expect((await running).out).toEqual(["A B null"]);
});
