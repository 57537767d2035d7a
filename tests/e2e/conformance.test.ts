import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { homeAt } from "../../host/system/home.ts";
import { CdpBrowser } from "../../host/backends/cdp/cdp-browser.ts";
import { fileOfTools } from "../fixtures/tools.ts";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";
import { browserFleet, startKernel } from "../support/kernel.ts";
import { SHOP_ROUTES, shopTool } from "../support/shop.ts";

/** How each back end is reached. `--kernel` talks to the loopback stand-in, which drives a real Chromium. */
const BACK_ENDS = {
  extension: async () => ({ args: [], env: {} }),
  "--cdp": async (h: Harness) => ({ args: ["--cdp", h.browser.chromium.url], env: {} }),
  "--kernel": async (h: Harness) => {
    const browser = new CdpBrowser(h.browser.chromium.url, homeAt(join(h.workspace.dir, "fleet")), {});
    const kernel = await startKernel(browserFleet(browser));
    h.workspace.onClose(() => Promise.all([kernel.close(), browser.close()]));
    return kernel;
  },
};

describe.each(Object.keys(BACK_ENDS))("%s", (backEnd) => {
  let h: Harness;
  let mcp: Mcp;
  let reach: { args: string[]; env: Record<string, string> };

  beforeAll(async () => {
    const extension = backEnd === "extension";
    h = await startHarness({ routes: SHOP_ROUTES, extension, grantSites: extension ? ["a", "b"] : [] });
    reach = await BACK_ENDS[backEnd](h);
    mcp = await h.mcp(reach.args, { env: reach.env });
  });
  afterAll(() => h?.close());

  async function cell(code: string) {
    const result = await mcp.call("browser_repl", { code });
    expect(result.error).toBeUndefined();
    return result.content.map(({ text }) => text);
  }
  const visit = (path: string, url = JSON.stringify(h.site.url(path))) =>
    cell(`if ((await currentTab()).url !== ${url}) await gotoUrl(${url}); await waitForLoad();`);
  const listed = (name: string) =>
    until(async () => (await mcp.must("list_tools")).tools.find(({ tool }) => tool.name === name), { what: name });
  const callListed = async (name: string, input = {}, more = {}) =>
    mcp.call("invoke_tool", { tool_ref: (await listed(name)).tool_ref, input, ...more });
  const install = (kind: string, name: string, execute: string, outputSchema?: string) =>
    mcp.must("install_tool", { namespace: "shop", source: shopTool(h.site, kind, name, execute, outputSchema) });
  const use = (name: string, input = {}) => mcp.call("invoke_tool", { tool: `shop/${name}`, input });

  beforeEach(() => visit("/"));

  describe("a site's own tools", () => {
    test("are listed with their page, and called", async () => {
      expect(await listed("add")).toMatchObject({
        tool: { description: "The add tool. More words.", inputSchema: { required: ["a", "b"] } },
        source: { page_url: h.site.url("/"), page_title: "Shop", frame: null },
      });
      const result = await callListed("add", { a: 2, b: 3 });
      expect(result).toMatchObject({ status: "completed", output: { sum: 5 }, tab_url: h.site.url("/") });
      expect(await mcp.must("get_invocation", { invocation_id: result.invocation_id })).toMatchObject({
        status: "completed",
        output: { sum: 5 },
      });
      expect((await mcp.must("list_tabs")).tabs).toMatchObject([{ tab_id: result.tab_id, title: "Shop" }]);
    });

    test("are found in a same-origin frame and a cross-site one, once each", async () => {
      expect((await callListed("in_near_frame")).output).toBe("a.localhost");
      expect((await callListed("in_far_frame")).output).toBe("b.localhost");
      const { tools } = await mcp.must("list_tools", { query: "frame", brief: true, exclude_custom: true });
      expect(tools.map(({ tool, source }) => [tool.description, source.frame.url]).sort()).toEqual([
        ["The in_far_frame tool.", h.site.url("/frame?far", "b")],
        ["The in_near_frame tool.", h.site.url("/frame?near")],
      ]);
    });

    test("refuse a wrong input by its property, and keep the message of a throw", async () => {
      const refused = await callListed("add", { a: 1, b: "hunter2" });
      expect(refused).toMatchObject({ status: "error", code: "invalid_input", isError: true });
      expect(refused.error_text).toMatch(/^input failed JSON Schema validation: "b"/);
      expect(JSON.stringify(refused.raw)).not.toContain("hunter2");
      expect(await callListed("fail")).toMatchObject({
        status: "error",
        error_text: expect.stringContaining("out of tea"),
      });
    });

    test("lose their refs with their document", async () => {
      const { tool_ref } = await listed("add");
      await visit("/about");
      expect(await mcp.call("invoke_tool", { tool_ref, input: { a: 1, b: 1 } })).toMatchObject({
        code: "tool_not_found",
      });
      expect((await callListed("about")).output).toBe("about us");
    });

    test("give outcome_unknown when no answer comes, and are not sent again", async () => {
      expect(await callListed("commit", {}, { timeout_sec: 2 })).toMatchObject({
        status: "error",
        code: "outcome_unknown",
      });
      await until(() => h.site.count("POST /commit"));
      expect((await callListed("add", { a: 1, b: 1 })).output).toEqual({ sum: 2 });
      expect(h.site.count("POST /commit")).toBe(1);
    });
  });

  describe("custom tools", () => {
    test("a page tool sees the site's globals, and runs under the strictest script policy", async () => {
      await install("page", "look", "async ({ item }) => ({ left: window.stock?.[item], title: document.title })");
      expect((await use("look", { item: "tea" })).output).toEqual({ left: 3, title: "Shop" });
      await visit("/strict");
      expect((await use("look")).output).toEqual({ title: "Strict" });
    });

    test("a cdp tool types, clicks and goes on across a navigation", async () => {
      await install(
        "cdp",
        "order",
        `async ({ item }, { matches }) => {
          const sameTab = matches[0].top_target_id === (await currentTab()).targetId;
          await fillInput("#item", item);
          await click("#send");
          await waitForElement("#done");
          return { sameTab, path: new URL((await pageInfo()).url).pathname, done: await js("done.textContent") };
        }`,
      );
      const item = "Zoë 東京 שלום 👩‍💻";
      expect(await use("order", { item })).toMatchObject({ output: { sameTab: true, path: "/order", done: item } });
      expect(h.site.received("POST /order").map(({ body }) => new URLSearchParams(body).get("item"))).toEqual([item]);
    });

    test("a throw and an output that breaks its schema are errors", async () => {
      await install(
        "cdp",
        "broken",
        '({ fail }) => { if (fail) throw new Error("no tea"); return 1; }',
        '{ type: "string" }',
      );
      expect(await use("broken", { fail: true })).toMatchObject({
        status: "error",
        error_text: expect.stringContaining("no tea"),
      });
      expect(await use("broken")).toMatchObject({ status: "error", code: "invalid_output" });
    });

    test("patterns hold for input and output, and one that backtracks for ever costs only its own call", async () => {
      const schema = (pattern: string) => ({ properties: { text: { pattern } } });
      const source = fileOfTools({
        name: "spell",
        kind: "cdp",
        pattern: h.site.pattern(),
        inputSchema: schema("^(?!x)(\\p{L}+)+$"),
        outputSchema: schema("^[a-z]+$"),
        execute: "(input) => input",
      });
      await mcp.must("install_tool", { namespace: "shop", source });
      expect(await use("spell", { text: `${"a".repeat(60)}!` })).toMatchObject({
        code: "invalid_input",
        error_text: expect.stringContaining("may backtrack"),
      });
      expect((await use("spell", { text: "xylem" })).error_text).toMatch(/^input failed .* "text" must match/);
      expect((await use("spell", { text: "Zoë" })).error_text).toMatch(/^output failed .* "text" must match/);
      expect((await use("spell", { text: "tea" })).output).toEqual({ text: "tea" });
    });

    test("one is replaced, survives a broken update, and is removed, while its neighbour stays", async () => {
      await install("page", "neighbour", "() => 0");
      const [first] = (await install("page", "version", "() => 1")).tools;
      const [second] = (await install("page", "version", "() => 2")).tools;
      expect(second.id).not.toBe(first.id);
      const broken = await mcp.call("install_tool", {
        namespace: "shop",
        source: shopTool(h.site, "page", "version", "() =>"),
      });
      expect(broken).toMatchObject({ code: "invalid_tool", message: expect.stringMatching(/:5:\d+/) });
      expect((await use("version")).output).toBe(2);
      expect((await listed("version")).source.custom).toEqual({ id: second.id, namespace: "shop" });
      expect((await mcp.must("list_custom_tools", { query: "version" })).tools).toEqual([second]);

      expect(await mcp.must("remove_tool", { id: second.id })).toEqual({ removed: second.id });
      expect(await use("version")).toMatchObject({ code: "tool_not_found" });
      expect((await use("neighbour")).output).toBe(0);
    });

    test("the CLI attaches and lists the same library", async () => {
      const [{ id }] = (await install("page", "shared", "() => 7")).tools;
      const attached = await h.cli(["attach", ...reach.args], { env: reach.env });
      expect(attached).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(new RegExp(`${id} +shop/shared +page`)),
      });
      const { tools } = (await h.cli(["tools", "--json", ...reach.args], { env: reach.env })).json();
      const names = tools.map(({ tool }) => tool.name);
      expect(names).toEqual(expect.arrayContaining(["add", "in_far_frame", "shared"]));
      expect(names.filter((name) => name.startsWith("custom."))).toEqual([]);
      expect((await use("shared")).output).toBe(7);
    });
  });

  describe("the REPL", () => {
    test("keeps its state through a throw, and calls tools", async () => {
      await cell("let total = 40;");
      const failed = await mcp.call("browser_repl", { code: 'console.warn("so far");\nthrow new Error("stop");' });
      expect(failed).toMatchObject({
        success: false,
        error: expect.stringContaining("stop"),
        stack: expect.stringMatching(/:2\b/),
      });
      expect(failed.content[0]).toMatchObject({ channel: "stderr", text: expect.stringContaining("so far") });
      const written = await cell(`
        const { tool_ref } = (await webmcp.listTools()).find((entry) => entry.tool.name === "add");
        repl.write((await webmcp.invokeTool(tool_ref, { a: total, b: 2 })).output.sum);`);
      expect(written).toEqual(["42"]);
    });

    test("an image arrives as image content", async () => {
      const code = 'await repl.emitImage("data:image/png;base64," + (await cdp("Page.captureScreenshot")).data)';
      const { raw } = await mcp.must("browser_repl", { code });
      const [image] = raw.content.filter(({ type }) => type === "image");
      expect(Buffer.from(image.data, "base64").subarray(1, 4).toString()).toBe("PNG");
    });

    test("an endless loop ends the REPL, and the library is still there", async () => {
      await install("page", "survivor", "() => document.title");
      await cell("var before = 1;");
      const stuck = await mcp.call("browser_repl", { code: "for (;;) {}", timeout_sec: 1 });
      expect(stuck).toMatchObject({ success: false, repl_terminated: true });
      expect(await cell("repl.write(typeof before)")).toEqual(["undefined"]);
      await visit("/");
      expect((await use("survivor")).output).toBe("Shop");
    });
  });

  test("tabs are opened, moved and closed, or the refusal points to the REPL", async () => {
    const opened = await mcp.call("open_tab", { url: h.site.url("/about") });
    if (backEnd === "--kernel") {
      expect(opened).toMatchObject({ code: "unsupported", message: expect.stringContaining("browser_repl") });
      return;
    }
    const { tab_id } = opened;
    expect(opened).toMatchObject({ title: "About", status: "complete", owned: true, active: false });
    expect(opened.tools.map(({ tool }) => tool.name)).toContain("about");
    expect(await mcp.must("navigate_tab", { tab_id, url: h.site.url("/strict#part") })).toMatchObject({
      url: h.site.url("/strict#part"),
      title: "Strict",
    });
    expect(await mcp.must("close_tab", { tab_id })).toEqual({ closed: tab_id });
    expect(await mcp.call("close_tab", { tab_id })).toMatchObject({ code: "tab_not_found" });
  });
});
