import { expect, onTestFinished, test } from "vitest";
import { namesOf, siteTools, toolFile } from "../fixtures/tools.ts";
import { startHarness } from "../support/harness.ts";

test("with WebMCP off, custom tools work and a warning says why the site's own are missing", async () => {
  const routes = { "/": `<title>Plain</title>${siteTools({ own: "() => 1" })}` };
  const h = await startHarness({ webmcp: false, grantSites: ["a"], routes });
  onTestFinished(h.close);
  const mcp = await h.mcp();
  for (const [kind, execute] of [
    ["page", "() => document.title"],
    ["cdp", `() => js("document.title")`],
  ] as const) {
    await mcp.must("install_tool", { namespace: "a", source: toolFile(kind, h.site.pattern(), { [kind]: execute }) });
    expect((await mcp.must("invoke_tool", { tool: `a/${kind}` })).output).toBe("Plain");
  }
  const listing = await mcp.must("list_tools");
  expect(namesOf(listing)).toEqual(["cdp", "page"]);
  expect(listing.warnings).toEqual([{ code: "webmcp_off", message: expect.stringContaining("chrome://flags") }]);
});
