import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { siteToolCases } from "../fixtures/site-tool-cases.ts";
import { codesOf, listingWith, refOf } from "../fixtures/tools.ts";
import { type Harness, type Mcp, startHarness } from "../support/harness.ts";

/** Gives the API the shape that it has in Chrome 160. */
function asChrome160() {
  const { getTools, executeTool } = ModelContext.prototype;
  const entries = new WeakMap();
  class Tool {}
  const define = (field, read) =>
    Object.defineProperty(Tool.prototype, field, {
      get() {
        return read(entries.get(this));
      },
    });
  for (const field of ["name", "title", "description", "origin", "inputSchema", "annotations"]) {
    define(field, (entry) => entry[field] ?? null);
  }
  define("outputSchema", ({ name }) => (name === "typed" ? { type: "number" } : null));
  define("source", (entry) => entry.window);
  ModelContext.prototype.getTools = async function () {
    return (await getTools.call(this)).map((entry) => {
      const tool = new Tool();
      entries.set(tool, entry);
      return tool;
    });
  };
  ModelContext.prototype.executeTool = async function (tool, ...rest) {
    if (!entries.has(tool)) throw new TypeError("parameter 1 is not of type 'Tool'");
    return executeTool.call(this, entries.get(tool), ...rest);
  };
}

describe("with the browser's own API", () => {
  let h: Harness;
  let mcp: Mcp;

  beforeAll(async () => {
    const routes = { "/empty": "<h1>Empty</h1>", "/framed": `<iframe src="/empty"></iframe>` };
    h = await startHarness({ grantSites: ["a"], routes });
    mcp = await h.mcp();
  });
  afterAll(() => h?.close());

  /** Changes the API in every world of every frame, as another version of Chrome would have it. */
  async function openReshaped(path: string, reshape: () => void) {
    const tab = await mcp.must("open_tab", { url: h.site.url(path) });
    const { cdp } = h.browser;
    const page = h.browser.page(tab.target_id);
    await page.withSession(async (session) => {
      const contexts = [];
      const note = ({ context }) => contexts.push(context.uniqueId);
      await cdp.on("Runtime.executionContextCreated", note).send("Runtime.enable", {}, session);
      cdp.off("Runtime.executionContextCreated", note);
      for (const uniqueContextId of contexts) {
        const reply = await cdp.send(
          "Runtime.evaluate",
          { expression: `(${String(reshape)})()`, uniqueContextId },
          session,
        );
        expect(reply.exceptionDetails).toBeUndefined();
      }
    });
    const register = (name: string, where = "window") =>
      page.evaluate(
        `${where}.eval('document.modelContext.registerTool({ name: "${name}", description: "A tool.", execute: ({ n }) => n + 1 })')`,
      );
    return { tab, register };
  }

  siteToolCases(() => ({ h, mcp }));

  test.each([
    ["has no getTools", () => delete ModelContext.prototype.getTools],
    ["gives tools with no name", () => (ModelContext.prototype.getTools = async () => [{ id: "typed" }])],
    ["gives no list", () => (ModelContext.prototype.getTools = async () => ({ tools: [] }))],
  ])("an API that %s is told of, and is no bare empty list", async (_, reshape) => {
    const { tab, register } = await openReshaped("/empty", reshape);
    await register("typed");
    const listed = () => mcp.must("list_tools", { tab_id: tab.tab_id });
    await expect.poll(async () => codesOf(await listed())).toEqual(["webmcp_unreadable"]);
    const refusal = await mcp.call("invoke_tool", { tool: "typed", tab_id: tab.tab_id });
    expect(JSON.stringify(refusal)).toContain("a shape that this version cannot read");
  });

  test("in the shape of Chrome 160, each tool is listed once, in its frame, and runs", async () => {
    const { tab, register } = await openReshaped("/framed", asChrome160);
    await register("typed");
    await register("inner", "frames[0]");
    const listing = await listingWith(mcp, tab, 2);
    expect(listing.tools.map(({ tool, source }) => [tool, source.frame?.url])).toEqual([
      [
        { name: "typed", description: "A tool.", inputSchema: { type: "object" }, outputSchema: { type: "number" } },
        undefined,
      ],
      [{ name: "inner", description: "A tool.", inputSchema: { type: "object" } }, h.site.url("/empty")],
    ]);
    for (const name of ["typed", "inner"]) {
      expect((await mcp.must("invoke_tool", { tool_ref: refOf(listing, name), input: { n: 1 } })).output).toBe(2);
    }
  });
});
