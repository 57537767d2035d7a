import { join } from "node:path";
import { chromium } from "playwright";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { backgroundTabTests } from "../fixtures/background-tab.ts";
import { codesOf, namesOf, siteTools, toolFile } from "../fixtures/tools.ts";
import { type Harness, type Mcp, startHarness, until, Workspace } from "../support/harness.ts";

/** Stands for a password manager: it adds a frame of its own on load, or while a field has the focus. */
const MENU_EXTENSION = {
  "manifest.json": JSON.stringify({
    manifest_version: 3,
    name: "Menu",
    version: "1",
    content_scripts: [{ matches: ["http://*/menu*"], js: ["menu.js"] }],
    web_accessible_resources: [{ resources: ["menu.html"], matches: ["http://*/*"] }],
  }),
  "menu.html": "Menu",
  "menu.js": `const frame = Object.assign(document.createElement("iframe"), { src: chrome.runtime.getURL("menu.html") });
    if (location.search === "?always") document.body.append(frame);
    frame.onload = () => location.search === "?passing" && (frame.remove(), (document.body.id = "passed"));
    document.querySelector("input").addEventListener("focus", () => document.body.append(frame), { once: true });`,
};

let h: Harness;
let mcp: Mcp;
const files = new Workspace();

beforeAll(async () => {
  for (const [name, text] of Object.entries(MENU_EXTENSION)) files.write(`menu/${name}`, text);
  const page = `<title>Page</title><input><button onclick="fetch('/step')">Go</button>${siteTools({ own: "() => 'own'" })}`;
  const routes = {
    "/": page,
    "/menu": page,
    "/step": "",
    "/spin": `<script>onload = () => setTimeout(() => { navigator.sendBeacon("/step"); for (;;); })</script>`,
  };
  h = await startHarness({ grantSites: ["a"], routes, extensions: [join(files.dir, "menu")] });
  mcp = await h.mcp();
  await mcp.must("install_tool", {
    namespace: "page",
    source: toolFile("page", h.site.pattern(), { title: "() => document.title" }),
  });
  await mcp.must("install_tool", {
    namespace: "cdp",
    source: toolFile("cdp", h.site.pattern(), {
      title: `() => js("document.title")`,
      steps: `async () => {
        await click("button");
        await js(() => document.querySelector("input").focus()).catch(() => {});
        await waitForElement("#passed");
        return js("document.title");
      }`,
    }),
  });
});
afterAll(() => Promise.all([h?.close(), files.close()]));

backgroundTabTests(() => h);

describe("with another extension's frame in the page", () => {
  test("listing, site tools and page tools work, and a cdp tool fails fast with the cause", async () => {
    const tab = await mcp.must("open_tab", { url: h.site.url("/menu?always") });
    const run = (tool) => mcp.call("invoke_tool", { tool, tab_id: tab.tab_id });
    await until(async () => codesOf(await run("own")).includes("debugger_unavailable"));
    expect(namesOf(await mcp.must("list_tools", { tab_id: tab.tab_id }))).toEqual(["own", "steps", "title", "title"]);
    expect([(await run("own")).output, (await run("page/title")).output]).toEqual(["own", "Page"]);
    expect(await run("cdp/title")).toEqual({
      code: "debugger_unavailable",
      message: expect.stringContaining("another extension's frame"),
    });
    await mcp.must("navigate_tab", { tab_id: tab.tab_id, url: h.site.url("/") });
    expect((await run("cdp/title")).output).toBe("Page");
  });

  test("a cdp tool gets past one that passes, without repeating a step", async () => {
    const result = await mcp.must("invoke_tool", { tool: "cdp/steps", url: h.site.url("/menu?passing") });
    expect([result.output, codesOf(result), h.site.count("/step")]).toEqual([
      "Page",
      expect.arrayContaining(["debugger_unavailable"]),
      1,
    ]);
  });
});

test("a tool runs while another CDP client is attached to its tab", async () => {
  const tab = await mcp.must("open_tab", { url: h.site.url("/?shared") });
  const other = await chromium.connectOverCDP(h.browser.chromium.url);
  const page = other
    .contexts()[0]
    .pages()
    .find((each) => each.url().endsWith("?shared"));
  await page.evaluate("document.title = 'Set by the other client'");
  expect((await mcp.must("invoke_tool", { tool: "cdp/title", tab_id: tab.tab_id })).output).toBe(
    "Set by the other client",
  );
  expect(await page.title()).toBe("Set by the other client");
  await other.close();
});

test("a listing of thirty tabs names the discarded, the frozen and the stuck, and wakes none", async () => {
  await h.browser.grant(h.site.pattern("many"), h.site.pattern("frozen"), h.site.pattern("stuck"));
  const urls = Array.from({ length: 28 }, (_, n) => h.site.url(`/?${n}`, "many"));
  for (const url of urls) await h.browser.openTab(url, { background: true });
  const frozen = await h.browser.openTab(h.site.url("/", "frozen"), { background: true });
  await frozen.send("Page.setWebLifecycleState", { state: "frozen" });
  await h.browser.cdp.send("Target.createTarget", { url: h.site.url("/spin", "stuck"), background: true });
  await until(() => h.site.count("stuck.localhost/step") === 1);
  const discarded = await h.browser.inExtension(
    async (urls) => {
      const tabs = (await chrome.tabs.query({})).filter(({ url }) => urls.includes(url));
      return Promise.all(tabs.map(async ({ id }) => (await chrome.tabs.discard(id)).id));
    },
    urls.slice(0, 5),
  );
  const wide = await h.mcp(["--all-tabs"]);
  const { tools, warnings } = await wide.must("list_tools", { exclude_custom: true });
  const { tabs } = await wide.must("list_tabs");
  const idOn = (name) => tabs.find(({ url }) => url.startsWith(h.site.origin(name))).tab_id;
  const named = (code) =>
    warnings
      .filter((warning) => code.test(warning.code))
      .map(({ tab_id }) => tab_id)
      .sort();
  expect(named(/discarded/)).toEqual(discarded.sort());
  expect(named(/frozen|unreadable/)).toEqual(expect.arrayContaining([idOn("frozen"), idOn("stuck")]));
  await until(async () => (await wide.must("list_tools", { query: "many" })).tools.length === 23);
  expect(tools.filter(({ source }) => discarded.includes(source.tab_id))).toEqual([]);
  expect([h.site.count("many.localhost/"), tabs.filter(({ status }) => status === "unloaded").length]).toEqual([28, 5]);
});
