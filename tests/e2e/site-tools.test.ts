import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { codesOf, listingWith, namesOf, refOf, siteTools, toolFile, written } from "../fixtures/tools.ts";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";

const form = (
  attributes = "",
  onSubmit = "",
) => `<form method="post" action="/sent" toolname="book" tooldescription="Books a table." ${attributes}>
  <input name="guest"><button>Book</button></form><script>document.forms[0].onsubmit = (event) => { ${onSubmit} }</script>`;

let h: Harness;
let mcp: Mcp;

const open = (path: string, site = "a") => mcp.must("open_tab", { url: h.site.url(path, site) });
const list = ({ tab_id }) => mcp.must("list_tools", { tab_id });
const run = (listing, name: string, input = {}) => mcp.call("invoke_tool", { tool_ref: refOf(listing, name), input });
const inPage = (tab, code, ...args) => h.browser.page(tab.target_id).evaluate(code, ...args);
const registered = (tab) =>
  inPage(tab, async () => (await document.modelContext.getTools()).map(({ name }) => name).sort());

beforeAll(async () => {
  h = await startHarness({
    grantSites: ["a"],
    hosts: { "insecure.test": "127.0.0.1" },
    routes: {
      "/who": siteTools({ who: "() => location.search" }),
      "/plain": "<h1>Plain</h1>",
      "/form": form(),
      "/auto": form("toolautosubmit"),
      "/answering": form("toolautosubmit", `event.preventDefault(); event.respondWith(Promise.resolve({ table: 4 }))`),
      "/sent": "<h1>Booked</h1>",
    },
  });
  mcp = await h.mcp();
});
afterEach(async () => {
  for (const { target_id } of (await mcp.must("list_tabs")).tabs) await h.browser.page(target_id).close();
  h.site.requests.length = 0;
});
afterAll(() => h?.close());

test("output is the value, and a throw keeps its message, stack and console", async () => {
  h.site.routes["/values"] = siteTools({
    text: `() => "123"`,
    nothing: "() => {}",
    half: `() => "a\\ud83d"`,
    fail: `() => { console.warn("about to fail"); throw new RangeError("no such table"); }`,
    leave: `() => { location.assign("/plain"); return "left"; }`,
  });
  const tab = await open("/values");
  const outputs = [await run(tab, "text"), await run(tab, "nothing"), await run(tab, "half")].map(
    ({ output }) => output,
  );
  expect(outputs).toEqual(["123", null, "a\uFFFD"]);
  const failure = await run(tab, "fail");
  expect([failure.isError, failure.error_text]).toEqual([true, "RangeError: no such table"]);
  expect(failure.diagnostics.error.stack).toContain("/values:4:");
  expect(failure.diagnostics.console).toEqual([{ level: "warn", at: expect.any(String), text: "about to fail" }]);
  expect(await run(tab, "leave")).toMatchObject({ status: "completed", output: "left" });
});

test("the right tab answers, a ref dies with its document, and a restored page's tools are listed again", async () => {
  const [one, two] = [await open("/who?one"), await open("/who?two")];
  expect([(await run(one, "who")).output, (await run(two, "who")).output]).toEqual(["?one", "?two"]);
  await h.browser.page(one.target_id).goto(h.site.url("/who?one"));
  expect((await run(one, "who")).code).toBe("tool_not_found");

  await inPage(two, "window.kept = true");
  await mcp.must("navigate_tab", { tab_id: two.tab_id, url: h.site.url("/plain") });
  expect(namesOf(await list(two))).toEqual([]);
  await inPage(two, "history.back()");
  await until(async () => namesOf(await list(two)).length === 1);
  expect(await inPage(two, "window.kept")).toBe(true);
  expect((await run(await list(two), "who")).output).toBe("?two");
});

test("late tools and route changes are followed, by stubs too", async () => {
  const { tools } = await mcp.must("install_tool", {
    namespace: "route",
    source: toolFile("page", h.site.url("/cart*"), { total: "() => 9" }),
  });
  const tab = await open("/plain");
  await inPage(tab, async () => {
    window.life = new AbortController();
    await document.modelContext.registerTool(
      { name: "late", description: "Late.", execute: () => 1 },
      { signal: life.signal },
    );
    history.pushState(null, "", "/cart");
  });
  const onCart = await list(tab);
  expect(namesOf(onCart)).toEqual(["late", "total"]);
  await until(async () => (await registered(tab)).includes(`custom.${tools[0].id}.total`));
  await inPage(tab, `life.abort(); history.pushState(null, "", "/home")`);
  await until(async () => (await registered(tab)).length === 0);
  expect([(await run(onCart, "late")).code, (await run(onCart, "total")).code]).toEqual([
    "tool_not_found",
    "tool_not_found",
  ]);
});

describe("a form tool", () => {
  test("without autosubmit is filled and not sent, and its record follows a later submit", async () => {
    const tab = await open("/form");
    const [first, second] = [await run(tab, "book", { guest: "Ada" }), await run(tab, "book", { guest: "Zoë" })];
    expect([first.status, second.status, second.isError]).toEqual([
      "awaiting_submission",
      "awaiting_submission",
      false,
    ]);
    expect([await inPage(tab, "document.forms[0].guest.value"), h.site.count("/sent")]).toEqual(["Zoë", 0]);
    const sent = await mcp.must("browser_repl", {
      code: `await click("button"); await waitForElement("h1"); repl.write(await pageText())`,
    });
    expect([written(sent), h.site.received("/sent").map(({ body }) => body)]).toEqual(["Booked", ["guest=Zo%C3%AB"]]);
    const status = async ({ invocation_id }) => (await mcp.must("get_invocation", { invocation_id })).status;
    expect([await status(first), await status(second)]).toEqual(["canceled", "completed"]);
  });

  test("with autosubmit completes, with null if it navigated", async () => {
    expect(await run(await open("/auto"), "book", { guest: "Ada" })).toMatchObject({
      status: "completed",
      output: null,
    });
    await until(() => h.site.count("/sent") === 1);
    expect((await run(await open("/answering"), "book", { guest: "Ada" })).output).toEqual({ table: 4 });
  });
});

test("tools in frames that were registered before the grant are each listed once, with their frame", async () => {
  const guest = h.site.url("/who?guest", "guest");
  h.site.routes["/framed"] =
    `${siteTools({ top: "() => 'top'" })}<iframe src="/who?same"></iframe><iframe allow="tools" src="${guest}"></iframe>`;
  await mcp.must("install_tool", {
    namespace: "guest",
    source: toolFile("cdp", h.site.pattern("guest"), {
      inside: `async (_, { matches: [match, ...more] }) => ({
        more, sameTab: match.top_target_id === (await currentTab()).targetId, url: match.url,
        own: (await cdp("Runtime.evaluate", { expression: "location.search" }, match.session_id)).result.value,
        top: await js("location.href").catch((error) => error.code),
      })`,
    }),
  });
  const tab = await open("/framed", "host");
  await h.browser.grant(h.site.pattern("host"));
  const half = await until(async () => {
    const listing = await list(tab);
    return listing.tools.length === 2 && listing;
  });
  expect(half.warnings).toEqual([
    expect.objectContaining({ message: expect.stringContaining(h.site.pattern("guest")) }),
  ]);
  await h.browser.grant(h.site.pattern("guest"));
  await until(async () => (await list(tab)).tools.length === 4);
  const { tools } = await list(tab);
  const answers = [];
  for (const { tool_ref, source } of tools)
    answers.push([source.frame?.url, (await mcp.must("invoke_tool", { tool_ref })).output]);
  expect(answers).toEqual([
    [undefined, "top"],
    [h.site.url("/who?same", "host"), "?same"],
    [guest, "?guest"],
    [guest, { more: [], sameTab: true, url: guest, own: "?guest", top: "site_not_allowed" }],
  ]);
  expect([await registered(tab), h.site.count("/framed")]).toEqual([["top", "who"], 1]);
});

test("300 tools, a long name and odd schemas can all be called, and do not change our own list", async () => {
  const before = await mcp.client.listTools();
  const long = "n".repeat(100);
  const many = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`t${index}`, `() => ${index}`]));
  h.site.routes["/many"] =
    siteTools({ ...many, [long]: "() => 'long'" }) +
    siteTools({ either: "() => 'either'" }, { inputSchema: { oneOf: [{ required: ["a"] }, { required: ["b"] }] } }) +
    siteTools({ nonsense: "() => 'nonsense'" }, { inputSchema: { type: 7, $ref: "#/nowhere", required: "x" } });
  const tab = await listingWith(mcp, await open("/many"), 303);
  expect(tab.tools).toHaveLength(303);
  for (const index of [0, 150, 299]) expect((await run(tab, `t${index}`)).output).toBe(index);
  expect([(await run(tab, long)).output, (await run(tab, "nonsense")).output]).toEqual(["long", "nonsense"]);
  expect([(await run(tab, "either", { a: 1 })).output, (await run(tab, "either")).code]).toEqual([
    "either",
    "invalid_input",
  ]);
  expect(await mcp.client.listTools()).toEqual(before);
});

test.each([
  ["webmcp_forbidden", "policy.localhost", { "permissions-policy": "tools=()" }],
  ["webmcp_not_origin_keyed", "cluster.localhost", { "origin-agent-cluster": "?0" }],
  ["webmcp_insecure", "insecure.test", {}],
])("where WebMCP cannot work, the warning is %s and custom tools still run", async (code, host, headers) => {
  const origin = `http://${host}:${h.site.port}`;
  h.site.routes[`${host}/`] = { headers, body: "<title>Here</title>" };
  await h.browser.grant(`${origin}/*`);
  await mcp.must("install_tool", {
    namespace: host,
    source: toolFile("page", `${origin}/*`, { title: "() => document.title" }),
  });
  const tab = await mcp.must("open_tab", { url: `${origin}/` });
  expect([codesOf(tab), (await run(tab, "title")).output]).toEqual([[code], "Here"]);
});

test("a page tool runs under script-src 'none' with Trusted Types, in every function form", async () => {
  const policy = "script-src 'none'; require-trusted-types-for 'script'";
  h.site.routes["/strict"] = { headers: { "content-security-policy": policy }, body: "<title>Strict</title>" };
  const source = toolFile("page", h.site.url("/strict"), {
    arrow: "() => document.title",
    plain: "function () { return 2; }",
    method: "METHOD",
  });
  await mcp.must("install_tool", {
    namespace: "strict",
    source: source.replace("execute: METHOD", "async execute() { return 3; }"),
  });
  const tab = await open("/strict");
  for (const [name, output] of [
    ["arrow", "Strict"],
    ["plain", 2],
    ["method", 3],
    ["arrow", "Strict"],
  ]) {
    expect((await run(tab, name)).output).toBe(output);
  }
});

test("browsing a site that has tools attaches no debugger and compiles no body", async () => {
  await mcp.must("install_tool", {
    namespace: "idle",
    source: toolFile("page", h.site.url("/plain"), { unused: "() => 'BODY_TEXT'" }),
  });
  const page = await h.browser.openTab(h.site.url("/plain"));
  await until(async () => (await registered({ target_id: page.targetId })).length === 1);
  expect((await h.cli(["tools"])).stdout).toContain("unused");
  const compiled = () =>
    page.withSession(async (sessionId) => {
      const urls = [];
      const note = ({ url }) => urls.push(url);
      await h.browser.cdp.on("Debugger.scriptParsed", note).send("Debugger.enable", {}, sessionId);
      h.browser.cdp.off("Debugger.scriptParsed", note);
      return urls.some((url) => url.startsWith("idle/"));
    });
  const attached = async () =>
    (await h.browser.cdp.targets()).find(({ targetId }) => targetId === page.targetId).attached;
  expect([await attached(), await compiled()]).toEqual([false, false]);
  const wide = await h.mcp(["--all-tabs"]);
  await wide.must("invoke_tool", { tool_ref: refOf(await wide.must("list_tools"), "unused") });
  expect([await attached(), await compiled()]).toEqual([true, true]);
  await wide.close();
  await until(async () => !(await attached()));
  await page.close();
});

test("an extension reload clears and restores our stubs, and leaves the site's tools alone", async () => {
  const source = toolFile("page", h.site.url("/who?reload"), { count: "() => (window.runs = (window.runs ?? 0) + 1)" });
  const { tools } = await mcp.must("install_tool", { namespace: "reload", source });
  const tab = await open("/who?reload");
  expect((await run(tab, "count")).output).toBe(1);
  await inPage(tab, () => {
    window.counts = [];
    document.modelContext.addEventListener("toolchange", async () =>
      counts.push((await document.modelContext.getTools()).length),
    );
  });
  await h.browser.reloadExtension();
  await until(async () => (await inPage(tab, "counts.join()")) === "1,2");
  expect(await registered(tab)).toEqual([`custom.${tools[0].id}.count`, "who"]);
  const listing = await list(tab);
  expect([(await run(listing, "count")).output, (await run(listing, "who")).output]).toEqual([2, "?reload"]);
});
