import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fileOfTools } from "../fixtures/tools.ts";
import { startHarness, until } from "../support/harness.ts";
import { badgeOf, button, card, connectUi, expectPresentable, pressOn, textOf } from "../support/ui.ts";

let h;
let mcp;
let ui;
let panel;

beforeAll(async () => {
  h = await startHarness({ routes: { "*": "<title>Shop</title>" }, grantSites: ["a"] });
  ui = await connectUi(h.browser);
  panel = await ui.open("panel");
});
afterAll(() => h?.close());

const openTab = (name = "a") => mcp.must("open_tab", { url: h.site.url("/", name) });
const invoke = (name, rest = {}) => mcp.call("invoke_tool", { tool: `shop/${name}`, ...rest });
const entry = (section, tool) => card(panel, section).getByRole("listitem").filter({ hasText: tool }).first();

/** Resolves once the tool's body is under way. */
async function startWaiting(name) {
  const before = h.site.count("/started");
  const result = invoke(name, { tab_id: (await openTab()).tab_id });
  await until(() => h.site.count("/started") > before);
  return { result };
}

test("it starts empty, and names a client that connects", async () => {
  await textOf(card(panel, "Now")).toContain("No agent is connected");
  await expectPresentable(panel, "panel-empty");
  await badgeOf(panel).toBe("");

  mcp = await h.mcp([], { name: "my-editor" });
  const pattern = h.site.pattern();
  const source = fileOfTools(
    { name: "find_order", pattern },
    {
      name: "watch_price",
      pattern,
      kind: "cdp",
      execute: `async () => { await js("fetch('/started').then(String)"); await waitMs(100_000); }`,
    },
    { name: "watch_stock", pattern, execute: "() => fetch('/started').then(() => new Promise(() => {}))" },
    {
      name: "check_out",
      pattern,
      kind: "cdp",
      execute: `async () => { await pageInfo(); console.warn("cart is <i>empty</i>"); throw new Error("No <b>Pay</b> button"); }`,
    },
  );
  await mcp.must("install_tool", { namespace: "shop", source });
  await textOf(card(panel, "Now")).toContain("Connected: my-editor");
});

test("a call is shown with its client, tool, site, status and time, and never its input", async () => {
  await invoke("find_order", { input: { password: "hunter2" } });
  await textOf(entry("Lately", "find_order")).toMatch(
    /find_order\s+Completed\s+.*a\.localhost.*\s+my-editor · \d+:\d\d:\d\d.* · [\d.]+ m?s/,
  );
  expect(await panel.content()).not.toContain("hunter2");
});

test("a failure opens to its diagnostics, as text", async () => {
  const { invocation_id } = await invoke("check_out");
  const failure = entry("Lately", "check_out");
  await textOf(failure).toMatch(/Failed[^]*No <b>Pay<\/b> button/);
  await pressOn(failure.locator("summary"));
  const block = (name) => failure.getByRole("group", { name, exact: true });
  await textOf(block("Steps")).toMatch(/^pageInfo \(line \d+\): ok/);
  await textOf(block("Stack")).toMatch(/\.js:\d+/);
  await textOf(block("Console")).toContain("cart is <i>empty</i>");
  await textOf(block("Invocation id")).toBe(invocation_id);
  await expectPresentable(panel, "panel-failure");
  await failure.locator("summary").click();
});

test("a long error says that it was cut", async () => {
  const execute = `() => { throw new Error("word ".repeat(200)); }`;
  await mcp.must("install_tool", {
    namespace: "shop",
    source: fileOfTools({ name: "ramble", pattern: h.site.pattern(), execute }),
  });
  await invoke("ramble");
  await textOf(entry("Lately", "ramble")).toContain("… [cut]");
});

test("Stop ends one call and leaves the other, and the badge shows that agents are at work", async () => {
  const [price, stock] = [await startWaiting("watch_price"), await startWaiting("watch_stock")];
  await badgeOf(panel).not.toBe("");
  await textOf(entry("Now", "watch_stock")).toContain("Running");
  await expectPresentable(panel, "panel-running");

  await pressOn(button(panel, /^Stop .*watch_price$/));
  expect(await price.result).toMatchObject({ status: "canceled", code: "stopped_by_user" });
  await textOf(entry("Lately", "watch_price")).toContain("Canceled");
  await textOf(entry("Now", "watch_stock")).toContain("Running");

  await button(panel, /^Stop .*watch_stock$/).click();
  expect(await stock.result).toMatchObject({ status: "canceled", code: "stopped_by_user" });
  await badgeOf(panel).toBe("");
});

test("Stop all ends every call and refuses new ones, through a worker's restart, until Resume", async () => {
  const popup = await ui.open("popup");
  const tool = await startWaiting("watch_price");
  const cell = mcp.call("browser_repl", { code: "await waitMs(100_000)", tab_id: (await openTab()).tab_id });
  await entry("Now", "Script").waitFor();

  await button(panel, "Stop all agents").dblclick();
  expect(await tool.result).toMatchObject({ status: "canceled", code: "stopped_by_user" });
  expect(await cell).toMatchObject({ success: false, code: "stopped_by_user" });
  await textOf(popup.getByRole("banner")).toContain("Stopped");
  await badgeOf(panel).not.toBe("");
  await expectPresentable(panel, "panel-stopped");
  await expectPresentable(popup, "popup-stopped");

  const not = h.browser.nativeHostPid();
  await h.browser.stopServiceWorker();
  await h.browser.connected({ not });
  const refusals = [
    await invoke("find_order"),
    await mcp.call("browser_repl", { code: `await gotoUrl("${h.site.url("/while-stopped")}")` }),
    await mcp.call("open_tab", { url: h.site.url("/while-stopped") }),
  ];
  expect(refusals.map(({ code }) => code)).toEqual(Array(3).fill("stopped_by_user"));
  expect(h.site.count("/while-stopped")).toBe(0);

  await textOf(popup.getByRole("banner")).toContain("Stopped");
  await pressOn(button(popup, "Resume"));
  await button(panel, "Stop all agents").waitFor();
  expect(await invoke("find_order")).toMatchObject({ status: "completed" });
});

describe("show_tab", () => {
  const activeTabId = () => panel.evaluate(async () => (await chrome.tabs.query({ active: true }))[0].id);
  const turn = () => card(panel, "Your turn");

  test("brings the tab to the front, and waits for the user's Done", async () => {
    const { tab_id } = await openTab();
    expect(await activeTabId()).not.toBe(tab_id);
    const shown = mcp.call("show_tab", { tab_id, message: "Please <b>sign in</b>, then press Done.", wait_sec: 120 });
    await textOf(turn()).toMatch(/my-editor handed you a tab on .*a\.localhost[^]*Please <b>sign in<\/b>/);
    await expect.poll(activeTabId, { timeout: 30_000 }).toBe(tab_id);
    await badgeOf(panel).toBe("1");
    await expectPresentable(panel, "panel-handover");

    await h.browser.openTab("about:blank");
    await button(panel, "Go to tab").click();
    await expect.poll(activeTabId, { timeout: 30_000 }).toBe(tab_id);
    await pressOn(button(panel, "Done"));
    expect(await shown).toEqual({ outcome: "done" });
    await turn().waitFor({ state: "detached" });
    await badgeOf(panel).toBe("");
  });

  test("tells silence and a closed tab from Done", async () => {
    const { tab_id, target_id } = await openTab();
    expect(await mcp.call("show_tab", { tab_id, wait_sec: 1 })).toEqual({ outcome: "timeout" });
    expect(await mcp.call("show_tab", { tab_id })).toEqual({ outcome: "shown" });
    const shown = mcp.call("show_tab", { tab_id, message: "Check the form.", wait_sec: 120 });
    await textOf(turn()).toContain("Check the form.");
    await h.browser.page(target_id).close();
    expect(await shown).toEqual({ outcome: "closed" });
    await turn().waitFor({ state: "detached" });
  });
});

test("the badge counts a pending site, and closing the agents' tabs leaves the user's", async () => {
  const own = await h.browser.openTab(h.site.url("/mine"));
  await openTab("b");
  await badgeOf(panel).toBe("1");

  const { tabs } = await mcp.must("list_tabs");
  await pressOn(button(panel, `Close ${tabs.length} agent tabs`));
  await button(panel, "No agent tabs").waitFor();
  expect(await mcp.must("list_tabs")).toEqual({ tabs: [] });
  const left = (await h.browser.cdp.targets()).filter(({ url }) => url.startsWith("http:"));
  expect(left.map(({ targetId }) => targetId)).toEqual([own.targetId]);
});
