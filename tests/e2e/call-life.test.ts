import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { codesOf, refOf, siteTools, toolFile } from "../fixtures/tools.ts";
import { answerApproval } from "../support/control.ts";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";

let h: Harness;
let mcp: Mcp;
/** By name, the function that answers a request to `/gate?name=`, once it has arrived. */
let gates: Record<string, () => void> = {};

const WAIT = "({ name }) => fetch(`/gate?name=${name}`).then(() => name)";
const open = (path = "/") => mcp.must("open_tab", { url: h.site.url(path) });
const run = (tab, tool: string, more = {}, request = {}) =>
  mcp.call("invoke_tool", { tool, tab_id: tab.tab_id, ...more }, request);
const install = (namespace: string, kind, bodies, tool = {}) =>
  mcp.must("install_tool", { namespace, source: toolFile(kind, h.site.pattern(), bodies, tool) });
/** `Page.crash` never replies. */
const crash = (tab) =>
  void h.browser
    .page(tab.target_id)
    .send("Page.crash")
    .catch(() => {});
const latest = async () => (await mcp.must("get_invocation")).invocations[0];

beforeAll(async () => {
  const gate = ({ query }) => new Promise((resolve) => (gates[query.name] = () => resolve("open")));
  const routes = {
    "/": `<title>A</title>${siteTools({ wait: WAIT, echo: "(input) => input" })}`,
    "/gate": gate,
    "/mark": "",
    "/never": () => {},
    "/stalled": '<script src="/never"></script>',
  };
  h = await startHarness({ grantSites: ["a"], routes });
  mcp = await h.mcp();
  await install("page", "page", {
    wait: WAIT,
    abortable: `(_, { signal }) => { signal.onabort = () => fetch("/mark"); return fetch("/gate?name=abortable"); }`,
    write_and_leave: `() => fetch("/mark", { method: "POST" }).then(() => new Promise(() => location.assign("/?next")))`,
    ask: `async (_, { signal }) => confirm("Really?") && (await fetch("/mark", { signal })).status`,
    where: "() => location.search",
    big: `() => "x".repeat(1100000)`,
    cyclic: "() => window",
  });
  await install("cdp", "cdp", {
    wait: `({ name }) => js(${WAIT}, { arg: { name } })`,
    post: `() => js(() => fetch("/never", { method: "POST" }))`,
    spin: `async () => { await js("fetch('/mark')"); for (;;); }`,
    stubborn: `async () => { for (;;) await js("fetch('/mark').then(() => 1)").catch(() => {}); }`,
    straggler: `() => { setTimeout(() => js("fetch('/mark')"), 20); waitMs(20).then(() => js("fetch('/mark')")); return 1; }`,
    patient: `() => waitForElement("#never", { timeoutSec: 60 })`,
    big: `() => "é".repeat(600000)`,
    deep: `() => Array.from({ length: 101 }).reduce((inner) => [inner], 0)`,
    noisy: `() => { for (let n = 0; n < 1000; n++) console.log("😀".repeat(3000)); throw new Error("a" + "😀".repeat(50000)); }`,
    leave: `async () => { await gotoUrl("${h.site.url("/?left")}"); await waitForLoad(); return js("location.search"); }`,
  });
});
afterEach(async () => {
  for (const { target_id } of (await mcp.must("list_tabs")).tabs) await h.browser.page(target_id).close();
  h.site.requests.length = 0;
  gates = {};
});
afterAll(() => h?.close());

test("calls on one tab run in order, and tabs run side by side", async () => {
  const [one, two] = [await open(), await open()];
  const progress = [];
  const onprogress = ({ message }) => progress.push(message);
  const calls = ["wait", "cdp/wait", "page/wait"].map((tool, name) =>
    run(one, tool, { input: { name } }, { onprogress }),
  );
  const beside = run(two, "cdp/wait", { input: { name: "beside" } });
  await until(() => gates[0] && gates.beside);
  gates.beside();
  expect((await beside).output).toBe("beside");
  for (const name of [0, 1, 2]) {
    await until(() => gates[name]);
    expect(gates[name + 1]).toBeUndefined();
    gates[name]();
  }
  expect((await Promise.all(calls)).map(({ output }) => output)).toEqual([0, 1, 2]);
  expect(progress).toContain(`Waiting for its turn on tab ${one.tab_id}`);
});

test("a full queue and a move to a held tab are tab_busy", async () => {
  const [tab, other] = [await open(), await open()];
  const holding = run(tab, "page/wait", { input: { name: "hold" } });
  await until(() => gates.hold);
  const queued = Array.from({ length: 100 }, (_, n) =>
    mcp.call("invoke_tool", { tool_ref: refOf(tab, "echo"), input: { n } }),
  );
  expect((await mcp.call("invoke_tool", { tool_ref: refOf(tab, "echo") })).code).toBe("tab_busy");
  const moved = await mcp.call("browser_repl", { tab_id: other.tab_id, code: `await switchTab("${tab.target_id}")` });
  expect(moved.code).toBe("tab_busy");
  gates.hold();
  expect((await holding).status).toBe("completed");
  expect((await Promise.all(queued)).map(({ output }) => output.n)).toEqual(queued.map((_, n) => n));
});

describe("the outcome is unknown, and nothing is sent twice", () => {
  test("when the server takes a write and never answers", async () => {
    const result = await run(await open(), "cdp/post", { timeout_sec: 2 });
    expect(result).toMatchObject({
      status: "error",
      code: "outcome_unknown",
      error_text: expect.stringMatching(/waiting for js on line 4/),
    });
    expect(result.diagnostics.steps).toEqual([
      { helper: "js", line: 4, ms: expect.any(Number), outcome: "unfinished" },
    ]);
    expect([h.site.count("POST /never"), (await latest()).status]).toEqual([1, "outcome_unknown"]);
  });

  test("when a page tool's document goes", async () => {
    const result = await run(await open(), "page/write_and_leave");
    expect([result.code, h.site.count("POST /mark")]).toEqual(["outcome_unknown", 1]);
  });

  test.each([
    ["page/wait", "closed"],
    ["cdp/wait", "closed"],
    ["page/wait", "crashed"],
    ["cdp/wait", "crashed"],
  ])("when the tab of %s is %s", async (tool, fate) => {
    const tab = await open();
    const running = run(tab, tool, { input: { name: "doomed" } });
    await until(() => gates.doomed);
    if (fate === "closed") await h.browser.page(tab.target_id).close();
    else crash(tab);
    expect([(await running).code, h.site.count("/gate")]).toEqual(["outcome_unknown", 1]);
    const next = await mcp.must("invoke_tool", { tool: "cdp/leave", url: h.site.url("/") });
    expect(next.output).toBe("?left");
  });
});

test("a call in a tab that has crashed says so, and works with a url", async () => {
  const tab = await open();
  const running = run(tab, "page/wait", { input: { name: "crashing" } });
  await until(() => gates.crashing);
  crash(tab);
  await running;
  expect(await run(tab, "cdp/leave")).toMatchObject({
    code: "page_required",
    message: expect.stringContaining("crashed"),
  });
  expect(await run(tab, "cdp/leave", { url: h.site.url("/") })).toMatchObject({ output: "?left" });
});

test("a call whose tab crashes while its page loads says so, and so does a listing", async () => {
  const tab = await open();
  const waiting = run(tab, "page/where", { url: h.site.url("/stalled") });
  await until(() => h.site.count("/never") === 1);
  crash(tab);
  expect(await waiting).toMatchObject({ code: "page_required", message: expect.stringContaining("has crashed") });
  expect((await mcp.must("list_tools", { tab_id: tab.tab_id })).warnings).toEqual([
    {
      code: "tab_unreadable",
      tab_id: tab.tab_id,
      message: `Tab ${tab.tab_id} has crashed. navigate_tab loads it again.`,
    },
  ]);
  expect(await run(tab, "page/where", { url: h.site.url("/?again") })).toMatchObject({ output: "?again" });
});

test("a wait ends before the deadline, with its own answer", async () => {
  expect(await run(await open(), "cdp/patient", { timeout_sec: 3 })).toMatchObject({
    status: "completed",
    output: false,
  });
});

test("cancelling aborts the tool's signal and frees the tab", async () => {
  const tab = await open();
  const cancel = new AbortController();
  const running = run(tab, "page/abortable", {}, { signal: cancel.signal });
  await until(() => gates.abortable);
  cancel.abort();
  await expect(running).rejects.toThrow();
  await until(() => h.site.count("/mark") === 1);
  expect(await latest()).toMatchObject({ status: "canceled", delivered: false });
  expect((await run(tab, "echo")).status).toBe("completed");
});

test("an endless loop costs no other call, even of its own namespace", async () => {
  const [one, two] = [await open(), await open()];
  const beside = run(two, "cdp/wait", { input: { name: "beside" } });
  expect((await run(one, "cdp/spin", { timeout_sec: 2 })).code).toBe("outcome_unknown");
  await until(() => gates.beside && h.site.count("/mark") === 1);
  gates.beside();
  expect([(await beside).output, (await run(one, "cdp/leave")).output]).toEqual(["beside", "?left"]);
});

test("once a call has ended, its code sends nothing more", async () => {
  const tab = await open();
  const later = () => mcp.must("browser_repl", { tab_id: tab.tab_id, code: "await waitForNetworkIdle(0.3)" });
  await run(tab, "cdp/straggler");
  await later();
  expect(h.site.count("/mark")).toBe(0);
  const cancel = new AbortController();
  const running = run(tab, "cdp/stubborn", {}, { signal: cancel.signal });
  await until(() => h.site.count("/mark") > 0);
  cancel.abort();
  await expect(running).rejects.toThrow();
  await later();
  const sent = h.site.count("/mark");
  await later();
  expect(h.site.count("/mark")).toBe(sent);
});

test.each(["page", "cdp"] as const)(
  "a %s definition replaced mid-call finishes, and its old ref is dead",
  async (kind) => {
    const body = (version) =>
      `async () => { await ${kind === "cdp" ? "js" : "eval"}("fetch('/gate?name=v${version}')"); return ${version}; }`;
    await install("swap", kind, { version: body(1) });
    const tab = await open();
    const call = () => mcp.call("invoke_tool", { tool_ref: refOf(tab, "version") });
    const running = call();
    await until(() => gates.v1);
    await install("swap", kind, { version: body(2) });
    gates.v1();
    expect([(await running).output, (await call()).code]).toEqual([1, "tool_not_found"]);
  },
);

test("a page's call whose document navigates away finishes, and is recorded as undelivered", async () => {
  const tab = await open();
  await h.browser.page(tab.target_id).evaluate(async () => {
    const stub = (await document.modelContext.getTools()).find(({ name }) => name.endsWith(".leave"));
    void document.modelContext.executeTool(stub, {});
  });
  await answerApproval(h.browser, true);
  await until(async () => (await latest()).origin === "page" && (await latest()).status !== "running");
  const record = await mcp.must("get_invocation", { invocation_id: (await latest()).invocation_id });
  expect(record).toMatchObject({ tool: "cdp/leave", status: "completed", output: "?left", delivered: false });
});

test("a stub called from inside a running call shares its turn", async () => {
  const viaStub = `async () => document.modelContext.executeTool((await document.modelContext.getTools()).find(({ name }) => name.endsWith(".inner")), {})`;
  await install("nest", "page", { outer: viaStub, inner: "() => 'inner ran'" });
  expect((await run(await open(), "nest/outer")).output).toBe("inner ran");
});

test("a page tool's dialog comes back at once, and holds up that tab alone", async () => {
  const [tab, other] = [await open(), await open()];
  const result = await run(tab, "page/ask");
  expect([result.code, result.error_text, codesOf(result)]).toEqual([
    "dialog_open",
    expect.stringContaining("Really?"),
    ["dialog_open"],
  ]);
  expect([(await run(tab, "echo")).code, (await run(other, "echo")).status]).toEqual(["dialog_open", "completed"]);
  await mcp.must("browser_repl", { tab_id: tab.tab_id, code: "await handleDialog({ accept: true })" });
  await until(async () => (await mcp.must("get_invocation", { invocation_id: result.invocation_id })).output === 200);
  expect((await run(tab, "echo")).status).toBe("completed");
});

describe("schemas", () => {
  const inputSchema = { type: "object", properties: { count: { type: "integer" } }, required: ["count"] };
  const outputSchema = { type: "object", required: ["total"] };

  test.each(["page", "cdp"] as const)("check a %s tool's input before it runs, and its output after", async (kind) => {
    await install("typed", kind, { sum: "() => ({})" }, { inputSchema, outputSchema });
    const tab = await open();
    const wrong = await run(tab, "typed/sum", { input: { count: "many" } });
    expect(wrong).toMatchObject({ status: "error", code: "invalid_input", input_schema: inputSchema });
    expect(wrong.error_text).toMatch(/^input failed JSON Schema validation: .*count/);
    const result = await run(tab, "typed/sum", { input: { count: 1 } });
    const problem = kind === "cdp" ? { code: result.code, message: result.error_text } : result.warnings[0];
    expect(result.status).toBe(kind === "cdp" ? "error" : "completed");
    expect(problem).toEqual({
      code: "invalid_output",
      message: expect.stringMatching(/^output failed JSON Schema validation: .*total/),
    });
  });
});

test.each(["page", "cdp"] as const)("a %s tool's stack names its own file and line, among many files", async (kind) => {
  for (const name of ["first", "second", "third"]) {
    const source = `// ${name}\r\n\r\n${toolFile(kind, h.site.pattern(), { [name]: `() => {\r\n console.info("in ${name}");\r\n null.length;\r\n}` })};`;
    await mcp.must("install_tool", { path: h.workspace.write(`${kind}-files/${name}.js`, `\uFEFF${source}`) });
  }
  const { diagnostics, tab_id } = await run(await open(), `${kind}-files/second`);
  expect(diagnostics).toMatchObject({
    error: { name: "TypeError" },
    console: [{ level: "info", text: "in second" }],
    tab_id,
  });
  expect(diagnostics.error.stack.split("\n")[1]).toMatch(new RegExp(`${kind}-files/second\\.js:6:7`));
});

test("each limit gives its code, and the next call works", async () => {
  const tab = await open();
  const nested = (levels) => Array.from({ length: levels }).reduce((inner) => ({ inner }), 0);
  for (const input of [{ text: "x".repeat(1_100_000) }, nested(101)]) {
    expect(await run(tab, "echo", { input })).toEqual({ code: "too_large", message: expect.stringContaining("input") });
  }
  for (const tool of ["page/big", "cdp/big", "cdp/deep"])
    expect(await run(tab, tool), tool).toMatchObject({ status: "error", code: "too_large" });
  expect((await run(tab, "page/cyclic")).code).toBe("invalid_output");
  const { error_text: text, diagnostics } = await run(tab, "cdp/noisy", { max_chars: 9_000_000 });
  expect([Buffer.byteLength(text) <= 65_536, text.isWellFormed(), text.endsWith("[cut]")]).toEqual([true, true, true]);
  expect(diagnostics.console).toHaveLength(200);
  expect(
    diagnostics.console.every(
      (entry) => entry.text.length <= 4000 && entry.text.isWellFormed() && entry.text.includes("[cut"),
    ),
  ).toBe(true);
  const largest = { text: "x".repeat(1_047_000), nested: nested(99) };
  expect((await mcp.must("invoke_tool", { tool_ref: refOf(tab, "echo"), input: largest })).output).toEqual(largest);
});

test("the log keeps the last 200 calls and 8 MiB", async () => {
  const tab = await open();
  const echo = async (input) => (await mcp.must("invoke_tool", { tool_ref: refOf(tab, "echo"), input })).invocation_id;
  const kept = async (invocation_id) => !(await mcp.call("get_invocation", { invocation_id })).isError;
  const small = [];
  for (let n = 0; n < 201; n++) small.push(await echo({ n }));
  expect([await kept(small[0]), await kept(small[1])]).toEqual([false, true]);
  const large = [];
  for (let n = 0; n < 9; n++) large.push(await echo({ text: "x".repeat(1_000_000) }));
  await until(async () => !(await kept(large[0])));
  expect(await kept(large[2])).toBe(true);
});

test("a call whose url does not load runs nothing in the page that is still there", async () => {
  h.site.routes["/empty"] = { status: 204 };
  const refusal = await run(await open("/?old"), "page/where", { url: h.site.url("/empty") });
  expect(refusal).toEqual({ code: "page_required", message: expect.stringContaining("did not load") });
});

test("calls that a cell makes together each get their own page", async () => {
  await open();
  const code = `const ask = (n) => webmcp.invokeTool("page/where", {}, { url: "${h.site.url("/?")}" + n });
    repl.write((await Promise.all([1, 2, 3].map(ask))).map(({ output }) => output).join())`;
  expect((await mcp.must("browser_repl", { code })).content[0].text).toBe("?1,?2,?3");
  expect((await mcp.must("list_tabs")).tabs).toHaveLength(1);
});

test("a site's tool does not get the late result of an earlier call with the same input", async () => {
  h.site.routes["/counted"] = siteTools({
    next: "() => { const n = (window.n = (window.n ?? 0) + 1); return fetch(`/gate?name=${n}`).then(() => fetch('/mark')).then(() => n); }",
  });
  const tab = await open("/counted");
  expect((await run(tab, "next", { timeout_sec: 1 })).code).toBe("outcome_unknown");
  const second = run(tab, "next");
  await until(() => gates[1] && gates[2]);
  gates[1]();
  await until(() => h.site.count("/mark") === 1);
  gates[2]();
  expect((await second).output).toBe(2);
});

test("a call that loses its client, or its cell, is recorded as unknown and not as cancelled", async () => {
  const doomed = await h.mcp();
  doomed.call("invoke_tool", { tool: "page/wait", input: { name: "lost" } }).catch(() => {});
  await until(() => gates.lost);
  process.kill(doomed.pid, "SIGKILL");
  await until(async () => (await latest()).status === "outcome_unknown");
  await mcp.call("browser_repl", { code: `await webmcp.invokeTool("page/wait", { name: "inner" })`, timeout_sec: 3 });
  await until(async () => (await latest()).status !== "running");
  expect(await latest()).toMatchObject({ tool: "page/wait", status: "outcome_unknown" });
});

test("a pattern that backtracks for ever in a site's input, or in an output, is a warning", async () => {
  const schema = { properties: { text: { pattern: "^(a+)+$" } } };
  h.site.routes["/pattern"] = siteTools({ take: "(input) => input" }, { inputSchema: schema });
  await install("pattern", "cdp", { give: "(input) => input" }, { outputSchema: schema });
  const [one, two] = [await open("/pattern"), await open()];
  const input = { text: `${"a".repeat(60)}!` };
  for (const result of await Promise.all([run(one, "take", { input }), run(two, "pattern/give", { input })])) {
    expect([result.output, codesOf(result)]).toEqual([input, ["schema_unchecked"]]);
  }
  expect(codesOf(await run(one, "take", { input: { text: "b" } }))).toEqual(["pattern_miss"]);
});
