import { afterAll, beforeAll, expect, test } from "vitest";
import { TAB_GROUP_TITLE } from "../../shared/base/product.ts";
import { counterRoutes, installCounter, post } from "../support/counter-site.ts";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";
import { isAlive } from "../support/processes.ts";

let h: Harness;
let mcp: Mcp;
beforeAll(async () => {
  h = await startHarness({ routes: counterRoutes, grantSites: ["a"] });
  mcp = await h.mcp();
  await installCounter(mcp, h.site);
});
afterAll(() => h?.close());

test("five servers come and go, two by a kill: one tab group, and the user's tabs untouched", async () => {
  await h.browser.openTab(h.site.url("/?mine"));
  const usersTab = await h.browser.openTab(h.site.url("/?typing"));
  await usersTab.evaluate("window.draft = 'unsaved'");
  const ungrouped = () =>
    h.browser.inExtension(async () =>
      (await chrome.tabs.query({ groupId: -1 }))
        .filter((tab) => !tab.url.startsWith("chrome-extension:"))
        .map(({ id, url, active }) => ({ id, url, active })),
    );
  const before = await ungrouped();

  const visit = async (killed: boolean) => {
    const server = await h.mcp();
    const { tab_id } = await server.must("open_tab", { url: h.site.url("/") });
    await server.must("invoke_tool", { tool: "counter/post", input: { path: "/write" }, tab_id });
    if (killed) process.kill(server.pid, "SIGKILL");
    else await server.close();
    await until(() => !isAlive(server.pid));
  };
  await Promise.all([visit(true), visit(false), visit(false)]);
  await visit(true);
  await visit(false);

  expect(await h.browser.inExtension("chrome.tabGroups.query({})")).toMatchObject([{ title: TAB_GROUP_TITLE }]);
  expect(await ungrouped()).toEqual(before);
  expect(await usersTab.evaluate("window.draft")).toBe("unsaved");
  await until(async () => (await h.browser.cdp.targets()).every(({ type, attached }) => type !== "page" || !attached));
});

test.each([
  ["the service worker stops", () => h.browser.stopServiceWorker()],
  ["the native host is killed", () => process.kill(h.browser.nativeHostPid() as number, "SIGKILL")],
  ["the extension is reloaded", () => h.browser.reloadExtension()],
  ["the browser restarts", () => h.browser.restart()],
])("when %s in mid-call, the call ends and the next one works with no click", async (_name, disturb) => {
  const [hangs, writes] = [h.site.count("POST /hang"), h.site.count("POST /write")];
  const pending = post(mcp, "/hang");
  await until(() => h.site.count("POST /hang") > hangs);
  const not = h.browser.nativeHostPid();
  await disturb();
  // Its own deadline is 120 s, twice this test's.
  expect(await pending).toMatchObject({ status: "error", code: "outcome_unknown" });
  await h.browser.connected({ not });
  expect(await post(mcp)).toMatchObject({ status: "completed" });
  expect([h.site.count("POST /hang"), h.site.count("POST /write")]).toEqual([hangs + 1, writes + 1]);
});
