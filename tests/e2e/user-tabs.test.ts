// Lending a tab, and what is left of agents' tabs afterwards.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fileOfTools } from "../fixtures/tools.ts";
import { desktopOf } from "../support/desktop.ts";
import { startHarness, until } from "../support/harness.ts";
import { button, card, connectUi, expectPresentable, textOf } from "../support/ui.ts";

describe.runIf(process.platform === "linux")("in a headed browser", () => {
  let h;
  let mcp;
  let ui;
  let mine;

  beforeAll(async () => {
    // The page keeps its own `window.open`, so its popup gets a window to itself.
    const page = `<title>Mail</title><textarea></textarea><button onclick="early('/popup', '', 'width=300,height=300')">Help</button>
      <script>const early = window.open.bind(window)</script>`;
    h = await startHarness({
      headed: true,
      routes: { "*": page },
      grantSites: ["a"],
      flags: ["--restore-last-session"],
    });
    mcp = await h.mcp();
    ui = await connectUi(h.browser);
    const source = fileOfTools({ name: "where", pattern: h.site.pattern(), execute: "() => location.pathname" });
    await mcp.must("install_tool", { namespace: "mail", source });
    mine = await h.browser.openTab(h.site.url("/mine"));
    await mine.evaluate("document.querySelector('textarea').value = 'draft'");
  });
  afterAll(() => h?.close());

  const listed = async () => (await mcp.must("list_tabs")).tabs.find(({ target_id }) => target_id === mine.targetId);
  const draft = () => mine.evaluate("document.querySelector('textarea').value");
  const groups = () => h.browser.inExtension("chrome.tabGroups.query({})");
  const paths = async () =>
    (await h.browser.inExtension("chrome.tabs.query({})"))
      .filter(({ url }) => url.startsWith("http:"))
      .map(({ url }) => new URL(url).pathname);

  test("one click in the page's context menu lends the tab, and one takes it back", async () => {
    const desktop = desktopOf(h.browser);
    // Ours is the item before "View page source" and "Inspect".
    const choose = async () => {
      await desktop.click(500, 500, 3);
      await desktop.xdotool("sleep", 0.7, "key", "Up", "Up", "Up");
      await desktop.photograph("desktop-menu");
      await desktop.xdotool("key", "Return");
    };
    await choose();
    await until(listed, { timeoutMs: 10_000 });
    await until(async () => (await groups()).length === 1);
    await choose();
    await until(async () => !(await listed()), { timeoutMs: 10_000 });
    expect(await groups()).toEqual([]);
  });

  test("a tab lent in the popup is not navigated by a by-name call, nor closed by the agent or a clean-up", async () => {
    const [popup, panel] = [await ui.open("popup"), await ui.open("panel")];
    await button(popup, "Use this tab").click();
    const { tab_id } = await until(listed);
    await textOf(card(popup, "This tab")).toContain("Lent to your agents");
    await expectPresentable(popup, "popup-lent");

    expect(await mcp.must("invoke_tool", { tool: "mail/where", tab_id })).toMatchObject({ output: "/mine" });
    const url = h.site.url("/inbox");
    expect((await mcp.must("invoke_tool", { tool: "mail/where", url })).tab_id).not.toBe(tab_id);
    expect(await mcp.call("invoke_tool", { tool: "mail/where", url, tab_id })).toMatchObject({
      code: "tab_not_allowed",
    });
    expect(await mcp.call("close_tab", { tab_id })).toMatchObject({ code: "tab_not_allowed" });

    await button(panel, "Close 1 agent tab").click();
    await button(panel, "No agent tabs").waitFor();
    expect([await listed(), await paths(), await draft()]).toEqual([undefined, ["/mine"], "draft"]);
    await Promise.all([popup.close(), panel.close()]);
  });

  test("the group and a stray popup go with the last client, and the group is back for the next", async () => {
    const { tab_id } = await mcp.must("open_tab", { url: h.site.url("/first") });
    await mcp.must("open_tab", { url: h.site.url("/second") });
    await mcp.must("browser_repl", { tab_id, code: `await click("button")` });
    await until(async () => (await paths()).includes("/popup"));
    await mine.activate();
    await mcp.close();
    await until(async () => (await groups()).length === 0 && !(await paths()).includes("/popup"), {
      timeoutMs: 10_000,
    });

    mcp = await h.mcp();
    await mcp.must("invoke_tool", { tool: "mail/where", tab_id });
    await until(async () => (await groups()).length === 1);
    await mcp.close();
    await until(async () => (await groups()).length === 0);
  });

  test("a restart that restores the session brings back the user's tabs alone", async () => {
    await h.browser.openTab(h.site.url("/second"), { background: true });
    expect(await paths()).toEqual(["/mine", "/first", "/second", "/second"]);
    await h.browser.quit();
    const file = join(h.browser.userDataDir, "Default", "Preferences");
    writeFileSync(
      file,
      JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), bookmark_bar: { show_on_all_tabs: true } }),
    );
    await h.browser.launch();
    await expect.poll(paths, { timeout: 15_000 }).toEqual(["/mine", "/second"]);
    expect(await groups()).toEqual([]);
    await desktopOf(h.browser).photograph("desktop-after-restart");
  });

  test("closing the agents' tabs when they are the only ones leaves the browser running", async () => {
    mcp = await h.mcp();
    const { tab_id, target_id } = await mcp.must("open_tab", { url: h.site.url("/last") });
    for (const { type, targetId } of await h.browser.cdp.targets())
      if (type === "page" && targetId !== target_id) await h.browser.page(targetId).close();
    expect(await mcp.must("close_tab", { tab_id })).toEqual({ closed: tab_id });
    expect(await mcp.must("open_tab", { url: h.site.url("/next") })).toMatchObject({ title: "Mail" });
  });
});
