// What only a real window has: the toolbar's popup, the side panel, Chrome's permission prompt and its debugging bar.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fileOfTools } from "../fixtures/tools.ts";
import { desktopOf } from "../support/desktop.ts";
import { startHarness, until } from "../support/harness.ts";
import { attachTo, button, card, clickToClose, textOf } from "../support/ui.ts";

// Chrome's own controls are pressed through X11.
describe.runIf(process.platform === "linux")("in a headed browser", () => {
  let h;
  let mcp;
  let panel;

  const openPopup = async () => {
    await h.browser.inExtension(() => chrome.action.openPopup());
    return attachTo(h.browser, "popup");
  };
  /** Whether the extension itself is attached: other DevTools clients do not count. */
  const attached = (tabId) =>
    panel.evaluate(
      (tabId) => chrome.debugger.sendCommand({ tabId }, "Page.getFrameTree").then(Boolean, () => false),
      tabId,
    );

  beforeAll(async () => {
    h = await startHarness({ headed: true, routes: { "*": "<title>Marker</title>" }, grantSites: ["a"] });
    mcp = await h.mcp();
    const pattern = h.site.pattern();
    const source = fileOfTools(
      {
        name: "visit",
        kind: "cdp",
        pattern,
        execute: `async () => { await gotoUrl("${h.site.url("/", "b")}"); return js("document.title"); }`,
      },
      {
        name: "persist",
        kind: "cdp",
        pattern,
        execute: `async () => { for (;;) await js("fetch('/beat').then(String)").catch(String).then(() => waitMs(50)); }`,
      },
      { name: "title", kind: "cdp", pattern, execute: `() => js("document.title")` },
    );
    await mcp.must("install_tool", { namespace: "shop", source });
    await h.browser.openTab(h.site.url("/"));
  });
  afterAll(() => h?.close());

  test("one click in the toolbar's popup, and a yes to Chrome's own prompt, grant and allow a site", async () => {
    const visit = () => mcp.call("invoke_tool", { tool: "shop/visit", url: h.site.url("/") });
    expect(await visit()).toMatchObject({ status: "error" });
    const popup = await openPopup();
    await textOf(popup.getByRole("main")).toMatch(/a\.localhost[^]*Tools in this tab\s+3/);

    // The prompt closes the popup.
    await clickToClose(button(popup, /^Grant and allow /));
    await desktopOf(h.browser).agreeToPrompt(() =>
      h.browser.inExtension((origin) => chrome.permissions.contains({ origins: [origin] }), h.site.pattern("b")),
    );
    await expect.poll(visit, { timeout: 30_000 }).toMatchObject({ status: "completed", output: "Marker" });
  });

  test("the popup opens the side panel", async () => {
    await clickToClose(button(await openPopup(), "Activity"));
    panel = await attachTo(h.browser, "panel");
    await textOf(card(panel, "Lately")).toMatch(/visit\s+Completed/);
    expect(await panel.evaluate(() => chrome.runtime.getContexts({ contextTypes: ["SIDE_PANEL"] }))).toHaveLength(1);
  });

  test("Cancel on the debugging bar is stopped_by_user, and nothing attaches again until Resume", async () => {
    const { tab_id } = await mcp.must("open_tab", { url: h.site.url("/") });
    const running = mcp.call("invoke_tool", { tool: "shop/persist", tab_id });
    await until(() => h.site.count("/beat") > 0);
    expect(await attached(tab_id)).toBe(true);

    // Chrome's shortcut for the bar puts the focus on its Cancel button.
    await until(async () => {
      await desktopOf(h.browser).xdotool("mousemove", 400, 500, "click", 1, "key", "alt+shift+a", "space");
      return !(await attached(tab_id));
    });
    expect(await running).toMatchObject({ status: "canceled", code: "stopped_by_user" });
    const title = () => mcp.call("invoke_tool", { tool: "shop/title", tab_id });
    expect(await title()).toMatchObject({ code: "stopped_by_user" });
    expect(await attached(tab_id)).toBe(false);

    await button(panel, "Resume").click();
    await button(panel, "Stop all agents").waitFor();
    expect(await title()).toMatchObject({ status: "completed", output: "Marker" });
    expect(await attached(tab_id)).toBe(true);
    await mcp.close();
    await until(async () => !(await attached(tab_id)), { timeoutMs: 20_000 });
  });
});
