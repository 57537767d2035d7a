import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { EXTENSION_URL, TestBrowser, until, Workspace } from "../support/harness.ts";
import { badgeOf, button, card, connectUi, expectPresentable, pressOn, textOf } from "../support/ui.ts";

const workspace = new Workspace();
afterAll(() => workspace.close());

test("the first-run page opens by itself, and ticks off each step as it is done", async () => {
  const browser = new TestBrowser(workspace, { headed: true, setup: false, webmcp: false });
  await browser.setup();
  rmSync(join(browser.userDataDir, "NativeMessagingHosts"), { recursive: true });
  await browser.launch();
  await until(async () => (await browser.cdp.targets()).some(({ url }) => url === `${EXTENSION_URL}/ui/welcome.html`));

  const ui = await connectUi(browser);
  const [welcome, popup] = [await ui.open("welcome"), await ui.open("popup")];
  const step = (title) => welcome.getByRole("listitem").filter({ has: welcome.getByRole("heading", { name: title }) });
  const progress = welcome.getByRole("heading", { level: 2 });

  await textOf(progress).toBe("3 steps to go");
  await textOf(step("Connect the bridge")).toMatch(/To do[^]*xwebmcp setup chrome[^]*Chrome says: .*not found/);
  await textOf(step("Turn on WebMCP")).toContain("Optional");
  await textOf(popup.getByRole("banner")).toContain("Bridge not connected");
  await textOf(card(popup, "Connect the bridge")).toMatch(/xwebmcp setup chrome --browser chrom(e|ium)/);
  await badgeOf(popup).toBe("!");
  await expectPresentable(welcome, "welcome-start");
  await expectPresentable(popup, "popup-not-connected");

  await browser.setup();
  await textOf(step("Connect the bridge")).toContain("Done");
  await badgeOf(popup).toBe("");

  await browser.agreeTo("https://*/*", "http://*/*");
  await pressOn(button(welcome, "Grant access to all sites"));
  await textOf(progress).toBe("1 step to go");

  const [mcp, panel] = [await workspace.mcp([], { name: "my-editor" }), await ui.open("panel")];
  await mcp.must("list_tabs");
  await textOf(card(panel, "Now")).toContain("my-editor");
  await mcp.close();
  await textOf(card(panel, "Now")).toContain("No agent is connected");
  await textOf(progress).toBe("You are all set");
  expect(await step("Connect an MCP client").innerText()).toContain("my-editor");
  await expectPresentable(welcome, "welcome-done");

  await pressOn(button(welcome, "Open the flag"));
  await until(async () => (await browser.cdp.targets()).some(({ url }) => url.startsWith("chrome://flags/")));
});
