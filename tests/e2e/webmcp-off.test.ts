import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { POLYFILLS, siteToolCases } from "../fixtures/site-tool-cases.ts";
import { codesOf, listingWith, namesOf, refOf, siteTools, toolFile } from "../fixtures/tools.ts";
import { type Harness, type Mcp, startHarness } from "../support/harness.ts";

describe.each(["the extension", "--cdp"])("with WebMCP off, through %s", (backend) => {
  const extension = backend === "the extension";
  let h: Harness;
  let mcp: Mcp;

  const open = (html: string, site = "a") => {
    const path = `/page-${Object.keys(h.site.routes).length}`;
    h.site.routes[path] = html;
    return mcp.must("open_tab", { url: h.site.url(path, site) });
  };
  const outputOf = async (listing, name: string, input = {}) =>
    (await mcp.must("invoke_tool", { tool_ref: refOf(listing, name), input })).output;
  const inPage = (tab, code) => h.browser.page(tab.target_id).evaluate(code);

  beforeAll(async () => {
    h = await startHarness({ webmcp: false, extension, grantSites: extension ? ["a", "guest"] : [] });
    mcp = await h.mcp(extension ? [] : ["--cdp", h.browser.chromium.url]);
  });
  afterAll(() => h?.close());

  siteToolCases(() => ({ h, mcp }));

  test("the page can call its own tools, with an object or with text", async () => {
    const tab = await open(siteTools({ twice: "({ n }) => 2 * n" }));
    const results = await inPage(tab, async () => {
      const [tool] = await document.modelContext.getTools();
      return Promise.all([{ n: 1 }, `{"n":2}`].map((input) => document.modelContext.executeTool(tool, input)));
    });
    expect(results).toEqual(["2", "4"]);
  });

  test("a page that does not use the API is left as it is, and custom tools work there", async () => {
    const tab = await open("<title>Plain</title>", "a");
    for (const [kind, execute] of [
      ["page", "() => document.title"],
      ["cdp", `() => js("document.title")`],
    ] as const) {
      const source = toolFile(kind, tab.url, { [kind]: execute });
      await mcp.must("install_tool", { namespace: "a", source });
      expect((await mcp.must("invoke_tool", { tool: `a/${kind}`, tab_id: tab.tab_id })).output).toBe("Plain");
    }
    expect(codesOf(await mcp.must("list_tools", { tab_id: tab.tab_id }))).toEqual([]);
    expect(await inPage(tab, `["ModelContext" in window, "respondWith" in SubmitEvent.prototype]`)).toEqual([
      false,
      false,
    ]);
  });

  test("a frame of another site that wants the API is told of", async () => {
    h.site.routes["/guest"] = siteTools({ guest: "() => 1" });
    const tab = await open(`<iframe allow="tools" src="${h.site.url("/guest", "guest")}"></iframe>`);
    const listed = () => mcp.must("list_tools", { tab_id: tab.tab_id });
    await expect.poll(async () => codesOf(await listed())).toEqual(["webmcp_off"]);
    expect((await listed()).warnings[0].message).toMatch(extension ? /chrome:\/\/flags/ : /--enable-features=WebMCP/);
  });

  if (!extension) return;

  test("a page that loaded before its grant keeps its polyfill's tools, or is told to reload", async () => {
    const tools = siteTools({ twice: "({ n }) => 2 * n" });
    const [shipped, bare] = [
      await open(POLYFILLS["@mcp-b/webmcp-polyfill"] + tools, "late"),
      await open(tools, "late"),
    ];
    expect(await inPage(bare, `"modelContext" in document`)).toBe(false);
    await h.browser.grant(h.site.pattern("late"));
    expect(await outputOf(await listingWith(mcp, shipped, 1), "twice", { n: 4 })).toBe(8);
    expect(codesOf(await mcp.must("list_tools", { tab_id: bare.tab_id }))).toEqual(["webmcp_off"]);
    const url = await inPage(bare, "location.href");
    expect(namesOf(await mcp.must("navigate_tab", { tab_id: bare.tab_id, url }))).toEqual(["twice"]);
  });

  test("the tools of a user's background tab are listed and run, after an extension reload too", async () => {
    h.site.routes["/theirs"] = siteTools(
      { theirs: "() => (window.runs = (window.runs ?? 0) + 1)" },
      { outputSchema: { type: "number" } },
    );
    await h.browser.openTab(h.site.url("/theirs"), { background: true });
    const wide = await h.mcp(["--all-tabs"]);
    for (const runs of [1, 2]) {
      const { tools } = await wide.must("list_tools", { query: "theirs" });
      expect(tools[0].tool).toMatchObject({ name: "theirs", outputSchema: { type: "number" } });
      expect((await wide.must("invoke_tool", { tool_ref: tools[0].tool_ref })).output).toBe(runs);
      if (runs === 1) await h.browser.reloadExtension();
    }
  });
});
