import { cpSync, readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { VERSION } from "../../shared/base/product.ts";
import { fileOfTools } from "../fixtures/tools.ts";
import { copyOfBuild } from "../support/builds.ts";
import { startHarness } from "../support/harness.ts";
import { button, card, connectUi, expectPresentable, pressOn, textOf, unfold } from "../support/ui.ts";

const MARKUP = '<img src="/beacon" onerror="document.title=1"><b>bold</b>\u001b[31m';
const STUB_LIKE = `custom.ct_${"a".repeat(24)}.find_order`;

const registering = (tools) => `<title>Shop</title><script>
  for (const tool of ${tools}) document.modelContext.registerTool({ ...tool, execute: () => "ok" });
</script>`;

let h;
let mcp;
let popup;
let tab;

beforeAll(async () => {
  h = await startHarness({
    headed: true,
    routes: {
      "/": registering('[{ name: "search_products", description: "Searches the catalogue by name." }]'),
      "/hostile": registering(JSON.stringify([{ name: STUB_LIKE, description: MARKUP }])),
      "/crowded": registering(
        `Array.from({ length: 1000 }, (_, i) => ({ name: i + "_" + "n".repeat(120), description: "d".repeat(900) }))`,
      ),
      "/secret": "<title>Marker of the other site</title>",
    },
  });
  mcp = await h.mcp();
  popup = await (await connectUi(h.browser)).open("popup");
});
afterAll(() => h?.close());

const thisTab = () => card(popup, "This tab");
const tabTools = () => card(popup, "Tools in this tab");
const sitesList = () => card(popup, "Sites");
const granted = () => popup.evaluate(async () => (await chrome.permissions.getAll()).origins);
const install = (namespace, ...tools) => mcp.must("install_tool", { namespace, source: fileOfTools(...tools) });

test("at first it is connected, and nothing is granted or installed", async () => {
  await textOf(popup.getByRole("banner")).toContain("Bridge connected");
  await textOf(thisTab()).toContain("Agents work only on web pages");
  await textOf(sitesList()).toContain("None granted");
  await expectPresentable(popup, "popup-fresh");
});

test("the current site is granted and revoked from the keyboard, and its tools follow without a reload", async () => {
  tab = await h.browser.openTab(h.site.url("/"));
  await textOf(thisTab()).toContain("Not granted");
  expect(await popup.content()).not.toContain("search_");
  await expectPresentable(popup, "popup-not-granted");

  await h.browser.agreeTo(h.site.pattern());
  await pressOn(button(popup, "Grant this site"));
  await textOf(await unfold(popup, "Tools in this tab")).toContain("Searches the catalogue by name.");
  expect(await granted()).toHaveLength(1);

  await pressOn(button(popup, "Revoke this site"));
  await textOf(thisTab()).toContain("Not granted");
  expect(await granted()).toEqual([]);
  await tabTools().waitFor({ state: "detached" });
  expect(h.site.count("/")).toBe(1);
});

test("one click grants the installed tools' sites, and a tool that is not live says why", async () => {
  await install(
    "shop",
    { name: "find_order", description: "Finds an order by its number.", pattern: h.site.pattern() },
    { name: "apply_coupon", pattern: h.site.url("/cart*") },
  );
  await textOf(card(popup, "Sites that tools need")).toContain("Installed tools need 1 site");
  await textOf(await unfold(popup, "Tools in this tab")).toContain("2 installed tools not live here");
  await expectPresentable(popup, "popup-tools-need-access");

  await button(popup, "Grant access").click();
  await textOf(popup.getByRole("list", { name: "tools", exact: true })).toMatch(/find_order\s+shop/);
  await textOf(popup.getByRole("list", { name: "tools that are not live" })).toMatch(/apply_coupon[^]*\/cart\*/);
  expect(await button(popup, "Grant access").count()).toBe(0);
  await expectPresentable(popup, "popup-granted");
});

test("a refused site becomes a request, which can be dismissed or granted", async () => {
  const [b, c] = [h.site.origin("b"), h.site.origin("c")];
  const opened = await mcp.must("open_tab", { url: `${b}/` });
  await mcp.must("open_tab", { url: `${c}/` });
  await button(popup, `Dismiss ${c}`).waitFor();
  await expectPresentable(popup, "popup-requests");
  await pressOn(button(popup, `Dismiss ${c}`));
  await button(popup, `Dismiss ${c}`).waitFor({ state: "detached" });

  await h.browser.agreeTo(h.site.pattern("b"));
  await button(popup, `Grant ${b}`).click();
  await card(popup, "Waiting for access").waitFor({ state: "detached" });
  const listed = async () =>
    (await mcp.must("list_tools", { tab_id: opened.tab_id })).tools.map(({ tool }) => tool.name);
  await expect.poll(listed, { timeout: 30_000 }).toEqual(["search_products"]);
  expect(await granted()).not.toContain(h.site.pattern("c"));
});

test("one click both grants and allows a tool's second site, and the allowance can be revoked", async () => {
  const visit = `async () => { await gotoUrl("${h.site.url("/secret", "d")}"); return js("document.title"); }`;
  await install("sign-in", { name: "visit", kind: "cdp", pattern: h.site.pattern(), execute: visit });
  const run = () => mcp.call("invoke_tool", { tool: "sign-in/visit", url: h.site.url("/") });
  expect(await run()).toMatchObject({ status: "error", code: expect.stringMatching(/^site_not_/) });

  await unfold(popup, "Sites");
  const whoMayUse = (name) => popup.getByRole("list", { name: `Who may use ${h.site.origin(name)}` });
  await textOf(whoMayUse("a")).toMatch(/Your agents: you granted it\s+Tools of shop and sign-in: their own site/);
  await expectPresentable(popup, "popup-tool-asks");

  await h.browser.agreeTo(h.site.pattern("d"));
  await button(popup, `Grant and allow ${h.site.origin("d")} for sign-in`).click();
  await textOf(whoMayUse("d")).toContain("Tools of sign-in: you allowed them");
  expect(await run()).toMatchObject({ status: "completed", output: "Marker of the other site" });

  await pressOn(button(popup, `Disallow sign-in on ${h.site.origin("d")}`));
  await textOf(whoMayUse("d")).not.toContain("sign-in");
  expect(await run()).toMatchObject({ status: "error", code: "site_not_allowed" });

  await button(popup, `Allow ${h.site.origin("d")} for sign-in`).click();
  await textOf(whoMayUse("d")).toContain("Tools of sign-in: you allowed them");
  expect(await run()).toMatchObject({ status: "completed" });
});

test("a namespace that has an allowance but no tools is listed until that is revoked", async () => {
  h.workspace.write(
    "home/allowed.json",
    JSON.stringify({ version: 1, allowed: [{ namespace: "draft", domain: "d.localhost" }] }),
  );
  await pressOn(button(popup, `Disallow draft on ${h.site.origin("d")}`));
  await textOf(sitesList()).not.toContain("draft");
  expect(JSON.parse(readFileSync(h.home.allowed, "utf8")).allowed).toEqual([]);
});

test("an Allow that cannot be saved says why, and can be tried again", async () => {
  const run = () => mcp.call("invoke_tool", { tool: "sign-in/visit", url: h.site.url("/") });
  expect(await run()).toMatchObject({ code: "site_not_allowed" });
  h.workspace.write("home/allowed.json", "{ damaged");
  await textOf(await unfold(popup, "Installed tools")).toContain("allowed.json");
  const allow = button(popup, `Allow ${h.site.origin("d")} for sign-in`);
  await allow.click();
  await textOf(popup.getByRole("alert")).toMatch(/That did not work\..*allowed\.json/);
  await expectPresentable(popup, "popup-failed-action");
  await pressOn(button(popup.getByRole("alert"), "Close"));
  await popup.getByRole("alert").waitFor({ state: "detached" });

  rmSync(h.home.allowed);
  await allow.click();
  await allow.waitFor({ state: "detached" });
  expect(await run()).toMatchObject({ status: "completed" });
});

test("a page's markup stays text, and a name like a stub's is still the site's own", async () => {
  await tab.goto(h.site.url("/hostile"));
  const entry = tabTools().getByRole("listitem").filter({ hasText: STUB_LIKE });
  await textOf(entry).toContain(MARKUP);
  expect(await entry.locator(".tag").innerText()).toBe("site’s own");
  expect(await popup.locator("main :is(img, b)").count()).toBe(0);
  await expectPresentable(popup, "popup-markup");
});

test("a thousand tools with long names stay a short list that can be filtered", async () => {
  await tab.goto(h.site.url("/crowded"));
  await textOf(tabTools()).toMatch(/Tools in this tab\s+1,002/);
  const items = popup.getByRole("list", { name: "tools", exact: true }).getByRole("listitem");
  expect(await items.count()).toBe(4);
  await expectPresentable(popup, "popup-crowded");
  await pressOn(button(popup, "Show 50 more of 998"));
  await expect.poll(() => items.count(), { timeout: 30_000 }).toBe(54);
  await popup.getByRole("searchbox", { name: "Filter tools" }).fill("987_");
  await textOf(items).toMatch(/^987_n/);
  await popup.getByRole("searchbox", { name: "Filter tools" }).fill("");
  await tab.goto(h.site.url("/"));
});

test("undoing all sites takes both schemes, and leaves the sites that were granted by name", async () => {
  const before = await granted();
  await h.browser.agreeTo("https://*/*", "http://*/*");
  await pressOn(button(popup, "Grant access to all sites"));
  await textOf(thisTab()).toContain("Granted with all sites");
  expect(await granted()).toEqual(expect.arrayContaining(["https://*/*", "http://*/*"]));
  expect(await button(sitesList(), /^Revoke /).allInnerTexts()).toHaveLength(1);
  await expectPresentable(popup, "popup-all-sites");

  await button(popup, "Revoke All sites").click();
  await expect.poll(granted, { timeout: 30_000 }).toEqual(before);
});

test("a site and its subdomains are one row, which one click revokes, with no other", async () => {
  const before = await granted();
  await h.browser.grant("https://shop.example/*", "https://mail.other.example/*", "https://docs.other.example/*");
  await h.browser.grant("https://*.shop.example/*", "http://www.shop.example/*");
  await textOf(sitesList()).toContain("shop.example and its subdomains");
  await expectPresentable(popup, "popup-sites");
  await button(popup, "Revoke shop.example").click();
  await button(popup, "Revoke docs.other.example").click();
  const added = async () => (await granted()).filter((origin) => !before.includes(origin));
  await expect.poll(added, { timeout: 30_000 }).toEqual(["https://mail.other.example/*"]);
});

test("the second click of a double click does nothing to the button that has taken the first one's place", async () => {
  const doubleClick = async (control, replaced) => {
    await control.hover();
    for (const clickCount of [1, 2]) {
      await popup.mouse.down({ clickCount });
      await popup.mouse.up({ clickCount });
      await replaced.click({ trial: true });
    }
  };
  const others = (await granted()).filter((origin) => origin !== h.site.pattern());
  await doubleClick(button(popup, "Revoke this site"), button(popup, "Grant this site"));
  expect(await granted()).toEqual(others);
  await button(popup, "Grant this site").click();
  await button(popup, "Revoke this site").waitFor();

  const [e, f] = [h.site.origin("e"), h.site.origin("f")];
  for (const origin of [e, f]) await mcp.call("open_tab", { url: `${origin}/` });
  await button(popup, `Dismiss ${f}`).waitFor();
  await doubleClick(button(popup, `Dismiss ${e}`), button(popup, `Grant ${f}`));
  await button(popup, `Dismiss ${f}`).click();
});

test("tools for thirty sites ask for thirty sites, never for all, and long names wrap between their parts", async () => {
  const tools = Array.from({ length: 30 }, (_, n) => ({ name: `open_${n}`, pattern: `*://*.shop-${n}.example/*` }));
  const long = "download_the_quarterly_statement_of_every_account";
  await install("thirty-shops", ...tools, { name: long, pattern: "*://*/*" });
  const needs = card(popup, "Sites that tools need");
  await textOf(needs).toMatch(/need 30 sites[^]*and 27 more[^]*does not grant all sites/);
  await expectPresentable(popup, "popup-thirty-sites");
  const brokenWords = await popup.getByTitle(long).evaluate((name) =>
    [...name.childNodes].filter((part) => {
      const range = new Range();
      range.selectNodeContents(part);
      return range.getClientRects().length > 1;
    }),
  );
  expect(brokenWords).toEqual([]);

  await h.browser.agreeTo(...tools.flatMap(({ pattern }) => ["http", "https"].map((is) => pattern.replace("*", is))));
  await button(needs, "Grant access").click();
  await needs.waitFor({ state: "detached" });
  await textOf(sitesList()).toContain("34 granted");
  expect(await granted()).not.toContain("https://*/*");
});

test("the profile's new name is what --profile takes", async () => {
  await (await unfold(popup, "This profile")).getByRole("textbox", { name: "Profile name" }).fill("  Work ");
  await popup.keyboard.press("Enter");
  await expect.poll(async () => (await h.cli(["tools", "--profile", "Work"])).code, { timeout: 30_000 }).toBe(0);
  expect((await h.cli(["tools", "--profile", "Home"])).code).toBe(1);
});

test("an open popup follows the service worker through a restart", async () => {
  const not = h.browser.nativeHostPid();
  await h.browser.stopServiceWorker();
  await h.browser.connected({ not });
  await install("after-restart", { name: "late", pattern: h.site.pattern() });
  await textOf(await unfold(popup, "Installed tools")).toContain("after-restart");
  await textOf(popup.getByRole("banner")).toContain("Bridge connected");
});

test("a bridge of another version is named, with the repair", async () => {
  cpSync(dirname(copyOfBuild(h.workspace, "0.0.9").cli), h.workspace.home.app, { recursive: true });
  process.kill(h.browser.nativeHostPid());
  await textOf(card(popup, "Versions differ")).toContain(`version ${VERSION}, but the bridge is 0.0.9`);
  await textOf(card(popup, "Versions differ")).toContain("xwebmcp setup chrome");
  await expectPresentable(popup, "popup-versions-differ");
});
