import { existsSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { siteToolCases } from "../fixtures/site-tool-cases.ts";
import { toolFile } from "../fixtures/tools.ts";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";
import { OLDEST_CHROMIUM, OLDEST_VERSION } from "../support/oldest-chromium.ts";

describe.runIf(existsSync(OLDEST_CHROMIUM))("Chromium 150", () => {
  let h: Harness;
  let mcp: Mcp;

  beforeAll(async () => {
    vi.stubEnv("CHROME_PATH", OLDEST_CHROMIUM);
    h = await startHarness({ grantSites: ["a"], routes: { "/": "<title>Old</title>" } });
    mcp = await h.mcp();
  });
  afterAll(() => h?.close());

  siteToolCases(() => ({ h, mcp }));

  test("has an API of its own, through which a page can call a custom tool", async () => {
    expect((await h.browser.cdp.send("Browser.getVersion")).product).toContain(`/${OLDEST_VERSION}.`);
    const source = toolFile("page", h.site.url("/"), { title: "({ mark }) => document.title + mark" });
    await mcp.must("install_tool", { namespace: "old", source });
    const tab = await mcp.must("open_tab", { url: h.site.url("/") });
    const callStub = async () => {
      const [stub] = await document.modelContext.getTools();
      return stub && document.modelContext.executeTool(stub, `{"mark":"!"}`);
    };
    expect(await until(() => h.browser.page(tab.target_id).evaluate(callStub))).toBe("Old!");
    expect(tab.tools.map(({ tool }) => tool.name)).toEqual(["title"]);
  });
});
