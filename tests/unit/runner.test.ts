import { expect, test, vi } from "vitest";
import { CodedError } from "../../shared/base/errors.ts";
import { LIMITS } from "../../shared/base/limits.ts";
import { runnerHere } from "../support/runner.ts";

const file = (body: string) => `[{ tool: { name: "t" }, async execute(input, { signal }) {\n${body}\n} }]`;
const ELEMENT = { ref: "@e1", frameId: "frame", sessionId: "session" };
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

test("a file is sent once and evaluated for each call", async () => {
  const { tool } = runnerHere();
  const source = `// A counter.\n(async () => { let n = 0; return ${file("return ++n")} })();; // The end.`;
  expect(await tool(source, { hash: "h" })).toEqual({ json: "1" });
  expect(await tool(undefined, { hash: "h" })).toEqual({ json: "1" });
  expect(await tool(file(""))).toEqual({ json: "null" });
});

test("a stack names the file's own line and column, and none of our frames", async () => {
  const source = `[{ tool: { name: "t" }, execute: () => { throw new TypeError("no") } }]`;
  const { error } = await runnerHere().tool(source, { file: "my tools/it's (1).js" });
  const place = `my tools/it's (1).js:1:${source.indexOf("new") + 1}`;
  expect(error).toEqual({ name: "TypeError", message: "no", stack: `TypeError: no\n    at Object.execute (${place})` });
});

test("a refusal reaches the code with its code and the line of the call", async () => {
  const { tool, of } = runnerHere((method) => {
    if (method === "cdp" || method === "onDocument") throw new CodedError("site_not_granted", "Grant it.");
  });
  const caught = await tool(file("return click({ x: 1, y: 1 }).catch((error) => [error.code, error.message])"));
  expect(caught).toEqual({ json: '["site_not_granted","site_not_granted: Grant it."]' });
  const thrown = await tool(file("await waitMs(0);\nawait browser.gotoUrl('https://a.test');"));
  expect(thrown).toMatchObject({ code: "site_not_granted", error: { stack: expect.stringMatching(/t\.js:3:\d+\)$/) } });
  expect(of("stepStarted").map(({ helper, line }) => `${helper} ${line}`)).toEqual([
    "click 2",
    "waitMs 2",
    "gotoUrl 3",
  ]);
  expect(of("stepEnded").map(({ ok }) => ok)).toEqual([false, true, false]);
});

test("once a call has ended, its timers, helpers and console do nothing", async () => {
  const { tool, sent } = runnerHere(() => pause(20));
  const left = `
    setInterval(() => (globalThis.leftOver = "timer"), 5);
    gotoUrl("https://a.test").finally(() => (globalThis.leftOver = "helper"));
    globalThis.later = () => (console.log("late"), gotoUrl("https://b.test").finally(() => (globalThis.leftOver = "late")));`;
  await tool(file(left));
  const before = sent.length;
  globalThis.later();
  await pause(60);
  expect([globalThis.leftOver, sent.length]).toEqual([undefined, before]);
});

test("cancelling aborts the signal and frees the worker", async () => {
  const { tool, of } = runnerHere();
  const controller = new AbortController();
  const waiting = file("signal.addEventListener('abort', () => console.log('aborted')); await waitMs(9000)");
  const outcome = tool(waiting, {}, { signal: controller.signal });
  await vi.waitUntil(() => of("stepStarted").length);
  controller.abort();
  expect(await outcome).toHaveProperty("error");
  expect(of("print")).toMatchObject([{ text: "aborted" }]);
});

test("a wait ends before the deadline with its own result", async () => {
  const outcome = await runnerHere().tool(file("return [await waitForEvent('Page.x')]"), {
    budgetMs: 550,
  });
  expect(outcome).toEqual({ json: "[null]" });
});

test.each([
  ["const a = []; a.push(a); return a", "invalid_output"],
  ["return { n: 1n }", "invalid_output"],
  ["return 'é'.repeat(600_000)", "too_large"],
])("%s is %s", async (body, code) => {
  expect(await runnerHere().tool(file(body))).toMatchObject({ code });
});

test.each([
  ["return { get a() { return null.total } }", "reading 'total'"],
  ["return { toJSON: () => 1n + 1 }", "Cannot mix BigInt"],
  ["return { toJSON: () => new Date(NaN).toISOString() }", "Invalid time value"],
])("%s fails with its own error and line", async (body, words) => {
  const { error } = await runnerHere().tool(file(body));
  expect([error.message, error.stack]).toEqual([expect.stringContaining(words), expect.stringContaining("t.js:2")]);
});

test("the console is sent up to one entry and one character past its limits", async () => {
  const { tool, of } = runnerHere();
  await tool(file("for (let i = 0; i < 1000; i++) console.warn('x'.repeat(5000))"));
  expect(of("print")).toHaveLength(LIMITS.consoleEntries + 1);
  expect(of("print")[0].text).toHaveLength(LIMITS.consoleEntryChars + 1);
});

test("a loop that forgot await is stopped before it floods the engine", async () => {
  const { error } = await runnerHere().tool(file("for (;;) drainEvents()"));
  expect(error.message).toMatch(/await missing/);
});

test.each([
  "click('#a', { secret: 1 }.secret)",
  "click('#a', { button: input.text })",
  "pressKey(input.text)",
  "pressKey('a', [input.text])",
  "fillInput({ text: input.text }, input.text)",
  "waitForElement('#a', { state: input.text })",
  "waitMs(input.text)",
  "scroll(input.text, 1)",
  "httpGet('https://a.test', input.text)",
  "js(() => 1, { arg: [input.text, () => {}] })",
])("the error of %s does not hold the argument", async (call) => {
  const { tool, of } = runnerHere();
  const { error } = await tool(file(`await ${call}`), { input: { text: "hunter2" } });
  expect(error.name).toBe("TypeError");
  expect(JSON.stringify(error)).not.toContain("hunter2");
  expect(of("cdp")).toEqual([]);
});

test("typing is pipelined: the keys of 40 characters cost two round trips", async () => {
  let roundTrips = 0;
  let underWay: Promise<unknown> | undefined;
  const text = "x".repeat(40);
  const { tool, of } = runnerHere(async (method, params) => {
    if (method === "onTarget") return { element: ELEMENT, value: { field: ELEMENT, isOneLine: true } };
    if (method === "onElement") return { value: params.name === "startFill" ? { type: text } : { value: text } };
    if (method !== "cdp") return {};
    underWay ??= pause(5).then(() => {
      roundTrips++;
      underWay = undefined;
    });
    await underWay;
    return {};
  });
  expect(await tool(file(`return fillInput('#a', '${text}')`))).toEqual({ json: JSON.stringify({ value: text }) });
  expect(of("cdp").filter(({ method }) => method === "Input.dispatchKeyEvent")).toHaveLength(80);
  expect(roundTrips).toBe(2);
});

test("a wait outlasts a passing loss of the debugger, but input is never sent again", async () => {
  let failures = 2;
  const { tool, of } = runnerHere((method, params) => {
    const isLost = method === "onTarget" ? failures-- > 0 : params?.params?.type === "mousePressed";
    if (isLost) throw new CodedError("debugger_unavailable", "Away.");
    return method === "frameOwner" ? null : { element: ELEMENT, value: [{ x: 1, y: 2 }] };
  });
  expect(await tool(file("await click('#a')"))).toMatchObject({ code: "debugger_unavailable" });
  expect(of("onTarget")).toHaveLength(3);
  expect(of("cdp").map(({ params }) => params.type)).toEqual(["mouseMoved", "mousePressed"]);
});

test("a cell that waits just after an action hears what came while the journal took the step", async () => {
  const { cell, peer } = runnerHere(async (method, { call }) => {
    if (method !== "noteStep") return {};
    await pause(0);
    peer.notify("event", { call, method: "Page.frameNavigated", params: {}, sessionId: "s", attached: true, time: 1 });
    await pause(5);
  });
  const wait = "await waitForEvent('Page.frameNavigated', { timeoutSec: 1 })";
  const { out } = await cell(`await gotoUrl('https://a.test'); repl.write(String((${wait})?.time))`);
  expect(out).toEqual(["1"]);
});

test("an output keeps the content of a Set, a Map and an Error", async () => {
  const body = "return [new Set([1]), new Map([['a', new Set()]]), new Map([[1, 2]]), new RangeError('no')]";
  const { json } = await runnerHere().tool(file(body));
  expect(JSON.parse(json)).toEqual([[1], { a: [] }, [[1, 2]], { name: "RangeError", message: "no" }]);
});
