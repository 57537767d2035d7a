import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ROOT } from "../support/harness.ts";
import { WIKI, WIKI_USER } from "../support/wiki.ts";
import { startWikiHarness, WIKI_TOOLS } from "./wiki-harness.ts";

let h;
let mcp;

beforeAll(async () => {
  h = await startWikiHarness();
  mcp = await h.mcp();
  const { tools } = JSON.parse(readFileSync(join(ROOT, "registry.json"), "utf8"));
  for (const { tool } of tools.filter(({ domain }) => domain === "wikipedia.org"))
    await mcp.must("install_tool", { path: join(WIKI_TOOLS, `${tool}.js`) });
});
afterAll(() => h?.close());

async function use(name, input = {}) {
  const result = await mcp.must("invoke_tool", { tool: `wikipedia.org/${name}`, input });
  expect(result.warnings).toBeUndefined();
  return result.output;
}

async function cell(code) {
  const result = await mcp.must("browser_repl", { code });
  expect(result).toMatchObject({ success: true });
  return JSON.parse(result.content[0].text);
}

const append = (title, text, more = {}) =>
  use("edit_page", { title, mode: "append", text, summary: "Add a line", ...more });

test("this repository's tools keep the rules of a tool repository", async () => {
  const { code, stdout, stderr } = await h.cli(["validate", ROOT]);
  expect([code, stderr.replace(/^Checking tool files.*\n/gm, "")]).toEqual([0, ""]);
  expect(stdout).not.toMatch(/warning:/i);
});

describe("logged out", () => {
  test("a search works with no tab open, from the portal where the new tab lands", async () => {
    const result = await mcp.must("invoke_tool", { tool: "wikipedia.org/search", input: { query: "diaphone" } });
    expect(result.tab_url).toBe("https://www.wikipedia.org/");
    expect(result.output).toEqual({
      status: "ok",
      total: 1,
      results: [{ title: "Foghorn", url: `${WIKI}/wiki/Foghorn`, snippet: expect.stringContaining("is the diaphone") }],
    });
  });

  test("the watchlist and an edit say so, and nothing is saved", async () => {
    const refusal = { status: "not_logged_in", message: expect.stringContaining(`${WIKI}/wiki/Special:UserLogin`) };
    expect(await use("list_watchlist")).toEqual(refusal);
    expect(await append("Foghorn", "Anonymous words.")).toEqual(refusal);
    expect(await h.wiki.history("Foghorn")).toHaveLength(1);
  });
});

describe("logged in through the wiki's own form", () => {
  beforeAll(() => h.wiki.logIn(h.browser.cdp));

  test("search, read and edit: the wiki's history shows the edit under the user", async () => {
    const { results } = await use("search", { query: "clockwork" });
    expect(results.map(({ title }) => title)).toEqual(["Lighthouse"]);
    const page = await use("read_page", { title: results[0].title });
    expect(page.text).toContain("ships with a bright light.\nOptics\nMost use a Fresnel lens, which");

    const added = "The tallest stands in Jeddah (جدة), at 133 m. 🌊";
    const edit = await append(page.title, added, { base_revision_id: page.revision_id });
    const [latest, earlier, ...rest] = await h.wiki.history("Lighthouse");
    expect(edit).toMatchObject({ status: "saved", user: WIKI_USER, revision_id: latest.revid });
    expect(latest).toMatchObject({ user: WIKI_USER, comment: "Add a line", text: `${earlier.text}\n\n${added}` });
    expect(rest).toEqual([]);
  });

  test("the watchlist holds the page that the user edited, beside their own", async () => {
    const pages = [
      { title: "Lighthouse", url: `${WIKI}/wiki/Lighthouse` },
      { title: `User:${WIKI_USER}`, url: `${WIKI}/wiki/User%3ATest_editor` },
    ];
    expect(await use("list_watchlist")).toEqual({ status: "ok", user: WIKI_USER, pages, next_cursor: null });
  });

  test("a page is read in parts and through a redirect", async () => {
    const first = await use("read_page", { title: "Pharos", format: "wikitext", max_chars: 100 });
    const rest = await use("read_page", { title: "Pharos", format: "wikitext", offset: first.next_offset });
    expect([first.title, first.next_offset, rest.next_offset]).toEqual(["Lighthouse", 100, null]);
    expect(first.text + rest.text).toBe((await h.wiki.history("Lighthouse"))[0].text);
  });

  test("each failure is named, and saves nothing", async () => {
    await h.wiki.maintain("protect", "Fresnel lens");
    const titles = ["Foghorn", "Fresnel lens", "Pharos", "Lightship"];
    const before = await Promise.all(titles.map(h.wiki.history));
    expect(await use("read_page", { title: "Lightship" })).toMatchObject({ status: "not_found" });
    expect(await use("search", { query: "x", language: "de" })).toMatchObject({ status: "failed" });
    expect(await append("Lightship", "A ship.")).toMatchObject({ status: "not_found" });
    expect(await append("Foghorn", "Late.", { base_revision_id: 1 })).toMatchObject({ status: "conflict" });
    expect(await append("Fresnel lens", "Mine.")).toMatchObject({ status: "rejected" });
    expect(await append("Pharos", "Lost.")).toMatchObject({ status: "rejected" });
    const spam = await append("Foghorn", "A forbidden phrase.");
    expect(spam).toMatchObject({ status: "rejected", message: expect.stringContaining("spam filter") });
    expect(await Promise.all(titles.map(h.wiki.history))).toEqual(before);
  });

  test("a page is created on request, and the same text again changes nothing", async () => {
    const input = { title: "Lightship", mode: "replace", text: "A ship.", summary: "Start", create: true };
    expect(await use("edit_page", input)).toMatchObject({ status: "saved" });
    expect(await use("edit_page", input)).toMatchObject({ status: "unchanged" });
    expect(await h.wiki.history("Lightship")).toMatchObject([{ user: WIKI_USER, text: "A ship." }]);
  });

  test("explore in cells, save a new tool, restart, and call it in one step", async () => {
    const links = await cell(`
      await gotoUrl("${WIKI}/wiki/Lighthouse");
      await waitForElement("#ca-history");
      const { nodes } = await accessibilitySnapshot();
      repl.write(JSON.stringify(nodes.filter((node) => node.role === "link").map((node) => node.name)));`);
    expect(links).toContain("View history");

    const authors = await cell(`
      await click(nodes.find((node) => node.role === "link" && node.name === "View history"));
      await waitForElement("#pagehistory");
      await waitForLoad();
      const readAuthors = () => [...document.querySelectorAll("#pagehistory .mw-userlink")].map((link) => link.innerText);
      repl.write(JSON.stringify({ names: await js(readAuthors), reader: String(readAuthors) }));`);
    expect(authors.names).toEqual([WIKI_USER, "Admin"]);

    const source = `[{
      kind: "cdp",
      match: { url_patterns: ["${WIKI}/*"] },
      tool: { name: "list_authors", inputSchema: { type: "object", properties: { title: { type: "string" } } } },
      execute: async ({ title }) => {
        await gotoUrl("${WIKI}/w/index.php?action=history&title=" + encodeURIComponent(title));
        await waitForLoad();
        return { authors: await js(${authors.reader}), me: await js("RLCONF.wgUserName") };
      },
    }]`;
    const tried = await cell(`
      await webmcp.addCustomTools({ namespace: "trial", tools: ${source} });
      repl.write(JSON.stringify(await webmcp.invokeTool("trial/list_authors", { title: "Foghorn" })));`);
    expect(tried).toMatchObject({ status: "completed", output: { authors: ["Admin"] } });
    await mcp.must("install_tool", { source, namespace: "wikipedia.org" });

    await mcp.close();
    await h.browser.restart();
    mcp = await h.mcp();
    expect(await use("list_authors", { title: "Lighthouse" })).toEqual({
      authors: [WIKI_USER, "Admin"],
      me: WIKI_USER,
    });
  });
});
