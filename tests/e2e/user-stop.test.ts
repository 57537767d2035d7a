// Stop, for work that goes on inside a page, and what the panel says of calls.
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startHarness, until } from "../support/harness.ts";
import { button, card, connectUi, expectPresentable, textOf } from "../support/ui.ts";

/** Ten turns of the loops below. Nothing but time can show that nothing comes. */
const SILENCE_MS = 500;
const post = (path) => `fetch("${path}", { method: "POST" }).catch(() => {})`;
const nap = "await new Promise((done) => setTimeout(done, 50))";

let h;
let mcp;
let panel;

beforeAll(async () => {
  const page = `<title>Editor</title><textarea aria-label="Draft"></textarea><button onclick='setInterval(() => ${post("/own")}, 50)'>Send all</button>
    <script>var ticks = 0; setInterval(() => ticks++, 20)</script>`;
  h = await startHarness({ headed: true, routes: { "/": page, "*": "" }, grantSites: ["a", "b"] });
  mcp = await h.mcp([], { name: "my-editor" });
  panel = await (await connectUi(h.browser)).open("panel");
});
afterAll(() => h?.close());

const entry = (section, text) =>
  card(panel, section).getByRole("list").first().locator("> li").filter({ hasText: text }).first();
const held = () => card(panel, "A page is held");

/** Runs `code` in a page with a draft, presses Stop once `path` is being written to, and sees that this ends. */
async function stopDuring(code, path, { press = () => button(panel, "Stop Script").click(), tab = null } = {}) {
  const { tab_id, target_id } = tab ?? (await mcp.must("open_tab", { url: h.site.url("/") }));
  const page = h.browser.page(target_id);
  await page.evaluate("document.querySelector('textarea').value = 'unsaved'");
  const reply = mcp.call("browser_repl", { tab_id, code });
  await until(() => h.site.count(path) > 1);
  await press();
  await reply;
  // A request that had already left may still be on its way to the server.
  await page.evaluate("fetch('/after').then(String)");
  const writes = h.site.count(path);
  await sleep(SILENCE_MS);
  expect(h.site.count(path)).toBe(writes);
  expect(await page.evaluate("document.querySelector('textarea').value")).toBe("unsaved");
  return { tab_id, page, writes, reply: await reply };
}

test.each([
  ["a function that the cell awaits", (path) => `await js(async () => { for (;;) { await ${post(path)}; ${nap} } })`],
  [
    "statements that it left running",
    (path) =>
      `await js(${JSON.stringify(`let n; (async () => { for (;;) { fetch("${path}"); ${nap} } })(); 1`)}); await waitMs(50_000)`,
  ],
])("Stop ends a loop in %s, and the page lives on", async (name, code) => {
  const path = `/${name.length}`;
  const { tab_id, page, writes, reply } = await stopDuring(code(path), path);
  expect(reply).toMatchObject({ code: "stopped_by_user" });
  await textOf(entry("Lately", "Script")).toContain("Canceled");
  const ticks = await page.evaluate("ticks");
  const next = await mcp.must("browser_repl", {
    tab_id,
    code: `await js(() => fetch("/save", { method: "POST" }).then(({ ok }) => ok))`,
  });
  expect(next.value).toBe(true);
  expect(await page.evaluate("ticks")).toBeGreaterThan(ticks);
  expect([h.site.count(path), await held().count()]).toEqual([writes, 0]);
});

test("a second Stop in the same page ends the second loop, and the first stays ended", async () => {
  const loop = (path) => `await js(async () => { for (;;) { await fetch("${path}"); ${nap} } })`;
  const { tab_id, page, writes } = await stopDuring(loop("/once"), "/once");
  await stopDuring(loop("/twice"), "/twice", { tab: { tab_id, target_id: page.targetId } });
  expect(h.site.count("/once")).toBe(writes);
  await page.close();
});

test("an interval, which only a reload ends, is held until the user chooses that", async () => {
  const { tab_id, page, writes } = await stopDuring(
    `await js(() => void setInterval(() => ${post("/interval")}, 50)); await waitMs(50_000)`,
    "/interval",
  );
  await textOf(held()).toContain("loses what is unsaved");
  await expectPresentable(panel, "panel-held");
  expect(await mcp.call("browser_repl", { tab_id, code: "1" })).toMatchObject({ code: "tab_busy" });
  await button(held(), "Reload the page").click();
  await held().waitFor({ state: "detached" });
  await until(
    async () => (await mcp.call("browser_repl", { tab_id, code: `await js(() => ${post("/again")})` })).success,
  );
  expect([h.site.count("/interval"), h.site.count("/again")]).toEqual([writes, 1]);
  await page.close();
});

test("so is the page's own loop that a click set off, and the user may let it go on", async () => {
  const { page, writes } = await stopDuring(`await click("button"); await waitMs(50_000)`, "/own");
  await button(held(), "Let it go on").click();
  await until(() => h.site.count("/own") > writes);
  await page.close();
});

test("Stop all also ends what a finished cell left running", async () => {
  const code = `await js(() => void (async () => { for (;;) { await ${post("/left")}; ${nap} } })())`;
  const stopAll = async () => {
    await textOf(card(panel, "Now")).toContain("Nothing is running");
    await button(panel, "Stop all agents").click();
    let last;
    await until(
      async () => last === (last = h.site.count("/left")) && (await sleep(SILENCE_MS), last === h.site.count("/left")),
      { timeoutMs: 5000 },
    );
  };
  await stopDuring(code, "/left", { press: stopAll });
  await button(panel, "Resume").click();
  await button(panel, "Stop all agents").waitFor();
});

test("the log has a cell's steps and both its sites, a tab that was opened, and a call in the queue", async () => {
  const { tab_id } = await mcp.must("open_tab", { url: h.site.url("/") });
  await textOf(entry("Lately", "Open a tab")).toMatch(/Completed[^]*a\.localhost/);
  const code = `await fillInput({ label: "Draft" }, "hunter2"); await gotoUrl("${h.site.url("/", "b")}"); await waitForLoad();
    await fillInput({ label: "Draft" }, "hunter2"); await waitForUrl("#go", { timeoutSec: 50 })`;
  const running = mcp.call("browser_repl", { tab_id, code });
  await textOf(entry("Now", "Script")).toMatch(/a\.localhost.*b\.localhost/);
  const queued = mcp.call("navigate_tab", { tab_id, url: h.site.url("/never") });
  await textOf(entry("Now", "Load a page")).toContain("Queued");
  await expectPresentable(panel, "panel-queue");

  await button(panel, "Stop Load a page").click();
  expect(await queued).toMatchObject({ code: "stopped_by_user" });
  await panel.evaluate(
    (id) => chrome.tabs.get(id).then(({ url }) => chrome.tabs.update(id, { url: `${url}#go` })),
    tab_id,
  );
  expect(await running).toMatchObject({ success: true });
  await textOf(entry("Lately", "Script")).toMatch(/Completed[^]*a\.localhost.*b\.localhost/);
  await textOf(entry("Lately", "Script")).toMatch(/textbox Draft[^]*Go to b\.localhost[^]*textbox Draft/);
  expect(await panel.content()).not.toContain("hunter2");
  expect(h.site.count("/never")).toBe(0);
  await expectPresentable(panel, "panel-steps");
});
