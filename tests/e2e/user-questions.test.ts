// Questions reach a user who has no page of ours open, and are answered with the real mouse.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fileOfTools } from "../fixtures/tools.ts";
import { desktopOf } from "../support/desktop.ts";
import { startHarness, until } from "../support/harness.ts";
import { attachTo, button, card, expectPresentable, textOf } from "../support/ui.ts";

describe.runIf(process.platform === "linux")("in a headed browser", () => {
  let h;
  let mcp;
  let desktop;
  let elsewhere;
  let panel;

  beforeAll(async () => {
    const page = `<title>Shop</title><h1>Basket</h1><button onclick="fetch('/pay', {method: 'POST'})">Pay</button>`;
    h = await startHarness({ headed: true, routes: { "*": page }, grantSites: ["a"] });
    desktop = desktopOf(h.browser);
    elsewhere = await desktop.otherProgram();
    mcp = await h.mcp(["--site-wait", "45"], { name: "my-editor" });
  });
  afterAll(() => h?.close());

  const notified = (count = 1) => until(async () => (await desktop.notifications()).length === count);
  const isGranted = (name) =>
    h.browser.inExtension((origin) => chrome.permissions.contains({ origins: [origin] }), h.site.pattern(name));

  test("a first visit is noticed from another program, takes no key, and goes on after a yes", async () => {
    let visit: Promise<object> | undefined;
    const lost = await desktop.keysLostDuring(elsewhere, async () => {
      visit = mcp.call("browser_repl", {
        code: `await gotoUrl("${h.site.url("/", "b")}"); await waitForLoad(); await js("document.title")`,
      });
      await notified();
    });
    expect(lost).toBe(0);
    await desktop.photograph("desktop-site-question");
    await desktop.pressNotification("first");
    await desktop.agreeToPrompt(() => isGranted("b"));
    expect(await visit).toMatchObject({ success: true, value: "Shop" });
    await notified(0);
  });

  test("Deny refuses the call at once, and the next one without asking", async () => {
    const visit = () =>
      mcp.call("browser_repl", { code: `await gotoUrl("${h.site.url("/", "c")}"); await pageText()` });
    const first = visit();
    await desktop.pressNotification("second");
    expect(await first).toMatchObject({ code: "site_not_granted", error: expect.stringContaining("said no") });
    await notified(0);
    expect(await visit()).toMatchObject({ code: "site_not_granted", error: expect.stringContaining("said no") });
  });

  test("a no to Chrome's own prompt allows nothing, even when the site is granted next", async () => {
    const execute = `async () => { await gotoUrl("${h.site.url("/", "d")}"); return js("document.title"); }`;
    await mcp.must("install_tool", {
      namespace: "shop",
      source: fileOfTools({ name: "visit", kind: "cdp", pattern: h.site.pattern(), execute }),
    });
    const visit = () => mcp.call("invoke_tool", { tool: "shop/visit", url: h.site.url("/") });
    let reply;
    const first = visit().then((given) => (reply = given));
    await desktop.pressNotification("first");
    await until(async () => (await desktop.xdotool("sleep", 0.3, "key", "Escape"), reply));
    expect(await first).toMatchObject({ status: "error", error_text: expect.stringContaining("said no") });
    await h.browser.grant(h.site.pattern("d"));
    expect(await visit()).toMatchObject({ code: "site_not_allowed" });
  });

  test("a file outside the cell's folders is reviewed in the side panel, and a yes is for that file alone", async () => {
    const [wanted, other] = ["documents/cv.txt", "documents/diary.txt"].map(
      (name) => (h.workspace.write(name, name), join(h.workspace.dir, name)),
    );
    const read = (path) => mcp.call("browser_repl", { code: `await readFile(${JSON.stringify(path)})` });
    const first = read(wanted);
    await desktop.pressNotification("first");
    panel = await attachTo(h.browser, "panel");
    await panel.setViewportSize({ width: 320, height: 600 });
    await textOf(card(panel, "Allow this file?")).toContain(wanted);
    await expectPresentable(panel, "panel-file");
    await button(panel, "Allow").click();
    expect(await first).toMatchObject({ success: true, value: "documents/cv.txt" });
    expect(await read(wanted)).toMatchObject({ success: true });

    const overwrite = mcp.call("browser_repl", { code: `await writeFile(${JSON.stringify(wanted)}, "")` });
    await textOf(card(panel, "Allow this file?")).toContain("replacing");
    await button(panel, "Deny").click();
    expect(await overwrite).toMatchObject({ code: "path_not_allowed" });
    const second = read(other);
    await textOf(card(panel, "Allow this file?")).toContain(other);
    await button(panel, "Deny").click();
    expect(await second).toMatchObject({ code: "path_not_allowed" });
    await textOf(card(panel, "Lately")).toMatch(/^Lately\s+Script\s+Denied/);
    expect(readFileSync(wanted, "utf8")).toBe("documents/cv.txt");

    const ours = join(h.home.root, "planted.json");
    expect(await mcp.call("browser_repl", { code: `await writeFile(${JSON.stringify(ours)}, "")` })).toMatchObject({
      code: "path_not_allowed",
    });
    expect(existsSync(ours)).toBe(false);
  });

  test("a click waits for its approval past the cell's own time, and two hurried clicks on Deny are one no", async () => {
    const { tab_id } = await mcp.must("open_tab", { url: h.site.url("/") });
    await panel.evaluate(() => {
      const port = chrome.runtime.connect({ name: "control" });
      port.postMessage({ id: 1, method: "setAskBeforeChanges", params: { domain: "a.localhost", ask: true } });
    });
    await until(() =>
      panel.evaluate(async () => (await chrome.storage.local.get("settings")).settings.askSites.length > 0),
    );
    const pay = () => mcp.call("browser_repl", { tab_id, timeout_sec: 3, code: `await click({ text: "Pay" })` });
    const paid = pay();
    await textOf(card(panel, "Now")).toMatch(/Waiting for you[^]*· [4-9] s/);
    await expectPresentable(panel, "panel-asking");
    await button(panel, "Allow").click();
    expect(await paid).toMatchObject({ success: true });

    const refused = pay();
    await button(panel, "Deny").dblclick();
    expect(await refused).toMatchObject({ code: "denied_by_user" });
    await textOf(card(panel, "Lately")).toMatch(/^Lately\s+Script\s+Denied/);
    expect(h.site.count("/pay")).toBe(1);
    await expectPresentable(panel, "panel-denied");
  });

  test("an agent asks for the user's tab, and reads it after one click", async () => {
    const mine = await h.browser.openTab(h.site.url("/mine", "b"));
    await notified(0);
    const refused = mcp.call("request_tab", { message: "To summarize it" });
    await textOf(card(panel, "Lend your tab?")).toMatch(/my-editor wants .*“Shop”[^]*To summarize it/);
    await expectPresentable(panel, "panel-tab-request");
    await button(panel, "Deny").click();
    expect(await refused).toMatchObject({ code: "denied_by_user" });
    expect(JSON.stringify(await mcp.must("list_tabs"))).not.toContain(mine.targetId);

    await notified(0);
    const lent = mcp.call("request_tab", { message: "To summarize it" });
    await desktop.pressNotification("first");
    expect(await lent).toMatchObject({ target_id: mine.targetId, page: expect.stringContaining("Basket") });
    expect(await mcp.must("browser_repl", { code: `await js("location.pathname")` })).toMatchObject({ value: "/mine" });
    expect(h.site.count("/mine")).toBe(1);
  });
});
