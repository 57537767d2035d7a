import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { listingWith, namesOf, refOf, siteTools, toolFile } from "../fixtures/tools.ts";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";

const SHOP = `<title>Shop</title><script>window.shopName = "Corner shop"</script>
  <form action="/found"><input name="q"><button>Search</button></form>
  ${siteTools({ add: "({ a, b }) => ({ sum: a + b })" }, { inputSchema: { type: "object", required: ["a", "b"] } })}`;

let h: Harness;
let mcp: Mcp;

beforeAll(async () => {
  const found = ({ query, headers }) => `<h1>${query.q} for ${headers.cookie}</h1>`;
  const login = { headers: { "set-cookie": "user=ada; HttpOnly" }, body: "Signed in" };
  h = await startHarness({ routes: { "/": SHOP, "/found": found, "/login": login }, grantSites: ["a"] });
  mcp = await h.mcp();
  await (await h.browser.openTab(h.site.url("/login"))).close();
  const pattern = h.site.pattern();
  await mcp.must("install_tool", {
    namespace: "shop",
    source: toolFile("page", pattern, { name: "() => ({ name: window.shopName })" }),
  });
  await mcp.must("install_tool", {
    namespace: "shop",
    source: toolFile("cdp", pattern, {
      search: `async ({ q }) => {
        await gotoUrl("${h.site.url("/")}");
        await fillInput("input", q);
        await click("button");
        await waitForElement("h1");
        return js(() => document.querySelector("h1").textContent);
      }`,
    }),
  });
});
afterAll(() => h?.close());

test("the extension asks for no site up front, and exposes nothing to pages", () => {
  const manifest = JSON.parse(readFileSync(join(h.home.extension, "manifest.json"), "utf8"));
  for (const key of ["host_permissions", "content_scripts", "web_accessible_resources", "externally_connectable"]) {
    expect(manifest).not.toHaveProperty(key);
  }
});

test("a client runs a site's tool, a page tool and a cdp tool in the user's session", async () => {
  const tab = await mcp.must("open_tab", { url: h.site.url("/#top") });
  expect(tab).toMatchObject({ title: "Shop", status: "complete", active: false, owned: true, pending_origins: [] });
  expect(namesOf(tab)).toEqual(["add", "name", "search"]);
  expect(tab.tools[0].source).toMatchObject({ tab_id: tab.tab_id, page_url: h.site.url("/"), frame: null });
  const run = (name, input = {}) => mcp.must("invoke_tool", { tool_ref: refOf(tab, name), input });
  expect(await run("add", { a: 2, b: 3 })).toMatchObject({ status: "completed", output: { sum: 5 } });
  expect((await run("name")).output).toEqual({ name: "Corner shop" });
  const search = await run("search", { q: "tea" });
  expect(search).toMatchObject({ output: "tea for user=ada", tab_id: tab.tab_id, tab_url: h.site.url("/found?q=tea") });
  expect(await mcp.must("get_invocation", { invocation_id: search.invocation_id })).toMatchObject({
    tool: "shop/search",
    origin: "bridge",
    status: "completed",
    delivered: true,
  });
  expect(await mcp.must("close_tab", { tab_id: tab.tab_id })).toEqual({ closed: tab.tab_id });
  expect((await mcp.must("list_tabs")).tabs).toEqual([]);
});

test("before a grant nothing is listed or run; after it, the open tab works without a reload", async () => {
  const pattern = h.site.pattern("later");
  const installed = await mcp.must("install_tool", {
    namespace: "later",
    source: toolFile("page", pattern, { name: "() => window.shopName" }),
  });
  expect(installed.pending_origins).toEqual([pattern]);
  const tab = await mcp.must("open_tab", { url: h.site.url("/?secret", "later") });
  expect(tab).toMatchObject({ url: h.site.origin("later"), title: "", tools: [], pending_origins: [pattern] });
  for (const request of [{ tool: "later/name" }, { tool: "add", tab_id: tab.tab_id }]) {
    const refusal = await mcp.call("invoke_tool", request);
    expect(refusal).toEqual({ code: "site_not_granted", message: expect.stringContaining(pattern) });
  }
  await h.browser.grant(pattern);
  const listing = await listingWith(mcp, tab, 2);
  expect([namesOf(listing), listing.pending_origins]).toEqual([["add", "name"], []]);
  expect((await mcp.must("invoke_tool", { tool: "later/name" })).output).toBe("Corner shop");
  expect((await mcp.must("invoke_tool", { tool_ref: refOf(listing, "add"), input: { a: 1, b: 1 } })).output.sum).toBe(
    2,
  );
  expect(h.site.count("later.localhost/")).toBe(1);
  await mcp.must("close_tab", { tab_id: tab.tab_id });
});

describe("by name", () => {
  test("opens one tab for calls sent together, and never takes the user's", async () => {
    const own = await h.browser.openTab(h.site.url("/"));
    const results = await Promise.all([1, 2, 3].map(() => mcp.must("invoke_tool", { tool: "shop/name" })));
    const { tabs } = await mcp.must("list_tabs");
    expect(tabs).toHaveLength(1);
    expect(tabs[0].target_id).not.toBe(own.targetId);
    expect(results.map((result) => result.tab_id)).toEqual([1, 2, 3].map(() => tabs[0].tab_id));
    await own.close();
  });

  test("finds a site's own tool at a url", async () => {
    const result = await mcp.must("invoke_tool", { tool: "add", url: h.site.url("/"), input: { a: 4, b: 4 } });
    expect(result.output).toEqual({ sum: 8 });
  });

  test("names the patterns when the start page does not have the tool", async () => {
    const pattern = h.site.url("/*/edit");
    await mcp.must("install_tool", {
      namespace: "deep",
      source: toolFile("page", pattern, { edit: "() => location.pathname" }),
    });
    expect(await mcp.call("invoke_tool", { tool: "deep/edit" })).toEqual({
      code: "page_required",
      message: expect.stringContaining(pattern),
    });
    expect((await mcp.must("invoke_tool", { tool: "deep/edit", url: h.site.url("/7/edit") })).output).toBe("/7/edit");
  });

  test.each([0, 200])("waits for the navigation that the last tool left on a timer, %i ms late", async (late) => {
    const source = toolFile("page", h.site.pattern(), {
      go: `() => {
        setTimeout(() => { for (const end = Date.now() + ${late}; Date.now() < end; ); }, 90);
        setTimeout(() => location.assign("/found?late=${late}"), 100);
      }`,
      where: "() => location.search",
    });
    await mcp.must("install_tool", { namespace: "hop", source });
    await mcp.must("invoke_tool", { tool: "hop/go" });
    expect((await mcp.must("invoke_tool", { tool: "hop/where" })).output).toBe(`?late=${late}`);
  });
});

describe("tabs", () => {
  test("a server reaches only its own, unless it has --all-tabs", async () => {
    const own = await h.browser.openTab(h.site.url("/?mine"));
    const [other, wide] = [await h.mcp(), await h.mcp(["--all-tabs"])];
    const agents = await mcp.must("open_tab", { url: h.site.url("/") });
    const users = (await wide.must("list_tabs")).tabs.find((tab) => tab.target_id === own.targetId);
    const ref = refOf(await wide.must("list_tools", { tab_id: users.tab_id }), "name");
    expect((await other.must("list_tabs", { all_tabs: true })).tabs).toEqual([]);
    for (const { tab_id } of [users, agents]) {
      for (const [tool, input] of [
        ["list_tools", {}],
        ["navigate_tab", { url: h.site.url("/") }],
        ["close_tab", {}],
        ["show_tab", {}],
        ["invoke_tool", { tool: "shop/name" }],
        ["browser_repl", { code: "1" }],
      ] as const) {
        expect((await other.call(tool, { tab_id, ...input })).code, tool).toBe("tab_not_allowed");
      }
    }
    expect((await other.call("invoke_tool", { tool_ref: ref })).code).toBe("tab_not_allowed");
    expect((await wide.must("invoke_tool", { tool_ref: ref })).tab_id).toBe(users.tab_id);
    await Promise.all([own.close(), other.close(), wide.close()]);
  });

  test("dragging a tab out of the group takes it back, and dragging it in offers it", async () => {
    const { tab_id } = await mcp.must("open_tab", { url: h.site.url("/") });
    const listed = async () => (await mcp.must("list_tabs")).tabs.find((tab) => tab.tab_id === tab_id);
    const groupId = await h.browser.inExtension(async (id) => {
      const tab = await chrome.tabs.get(id);
      await chrome.tabs.ungroup(id);
      return tab.groupId;
    }, tab_id);
    await until(async () => !(await listed()));
    await h.browser.inExtension((tabIds, groupId) => chrome.tabs.group({ tabIds, groupId }), tab_id, groupId);
    expect(await until(listed)).toMatchObject({ owned: false });
    await mcp.must("invoke_tool", { tool: "shop/name", tab_id });
    expect(await listed()).toMatchObject({ owned: true });
  });
});

describe("bad input", () => {
  test.each([
    ["invoke_tool", {}, "invalid_input"],
    ["invoke_tool", { tool_ref: "nonsense" }, "tool_not_found"],
    ["invoke_tool", { tool: "shop/nonsense" }, "tool_not_found"],
    ["invoke_tool", { tool: "shop/name", tab_id: 1 }, "tab_not_found"],
    ["open_tab", { url: "file:///etc/hostname" }, "invalid_input"],
    ["open_tab", { url: "shop.example" }, "invalid_input"],
    ["get_invocation", { invocation_id: "inv_0" }, "invalid_input"],
  ])("%s %j is refused with %s", async (tool, input, code) => {
    const refusal = await mcp.call(tool, input);
    expect([refusal.isError, refusal]).toEqual([true, { code, message: expect.any(String) }]);
  });

  test("a broken file names its line, and the version before it keeps working", async () => {
    const path = h.workspace.write("shop/name.js", "[{\n  kind: 'page',\n  tool: {{\n}]");
    const refusal = await mcp.call("install_tool", { path });
    expect(refusal).toEqual({ code: "invalid_tool", message: expect.stringMatching(/name\.js.*3/) });
    expect((await mcp.must("invoke_tool", { tool: "shop/name", url: h.site.url("/") })).output.name).toBe(
      "Corner shop",
    );
  });

  test("a page that cannot be reached is a warning, not an empty success", async () => {
    h.site.routes["/reset"] = (_request, response) => void response.destroy();
    const tab = await mcp.must("open_tab", { url: h.site.url("/reset") });
    expect(tab.warnings[0]).toEqual({ code: "navigation_failed", message: expect.stringContaining("ERR_") });
  });
});
