import { afterAll, beforeAll, expect, test } from "vitest";
import { ROOT, startHarness } from "../support/harness.ts";
import { startWiki, WIKI, WIKI_USER } from "../support/wiki.ts";

let wiki;
let h;
let mcp;

beforeAll(async () => {
  wiki = await startWiki({ Lighthouse: "A tower that guides ships with a bright light, which clockwork once turned." });
  h = await startHarness({ ...wiki.browserOptions, extension: false });
  expect(await h.cli(["add", ROOT])).toMatchObject({ code: 0 });
  mcp = await h.mcp(["--cdp", h.browser.chromium.url]);
});
afterAll(async () => {
  await h?.close();
  await wiki?.close();
});

async function use(name, input = {}) {
  const result = await mcp.must("invoke_tool", { tool: `wikipedia.org/${name}`, input });
  expect(result.warnings).toBeUndefined();
  return result.output;
}

const edit = { title: "Lighthouse", mode: "append", text: "The tallest is in Jeddah (جدة). 🌊", summary: "Add a line" };

test("logged out, the wiki tools say so", async () => {
  expect(await use("list_watchlist")).toMatchObject({ status: "not_logged_in" });
  expect(await use("edit_page", edit)).toMatchObject({ status: "not_logged_in" });
  expect(await wiki.history("Lighthouse")).toHaveLength(1);
});

test("logged in, they search, read, edit and list the watchlist, unchanged", async () => {
  await wiki.logIn(h.browser.cdp);
  expect((await use("search", { query: "clockwork" })).results).toMatchObject([{ title: "Lighthouse" }]);
  const page = await use("read_page", { title: "Lighthouse" });
  expect(page.text).toContain("guides ships with a bright light");

  const saved = await use("edit_page", { ...edit, base_revision_id: page.revision_id });
  const [latest, earlier] = await wiki.history("Lighthouse");
  expect(saved).toMatchObject({ status: "saved", revision_id: latest.revid });
  expect(latest).toMatchObject({ user: WIKI_USER, comment: edit.summary, text: `${earlier.text}\n\n${edit.text}` });
  expect((await use("list_watchlist")).pages).toContainEqual({ title: "Lighthouse", url: `${WIKI}/wiki/Lighthouse` });
});
