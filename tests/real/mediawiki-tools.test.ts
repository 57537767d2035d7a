import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type MediaWiki, startMediaWiki, WIKI_USER } from "../support/wiki.ts";
import { WIKI_PAGES } from "../support/wiki-seed.ts";
import { installFor } from "./own-host.ts";

const TEXT = "Größe & $& <b>\n\n* one\n** two 🙂\n\n code";
const summary = "A test";

let wiki: MediaWiki;
let h: Awaited<ReturnType<typeof installFor>>;

const use = (name: string, input = {}) => h.use(name, input);
const latest = async (title: string) => (await wiki.history(title))[0];

beforeAll(async () => {
  wiki = await startMediaWiki({ subPath: "/wiki" });
  h = await installFor(wiki, "mediawiki.org");
});
afterAll(() => Promise.all([h?.close(), wiki?.close()]));

test("pages are found, read whole, by section and in parts, and listed by category and link", async () => {
  expect((await use("search_pages", { query: "diaphone" })).pages).toMatchObject([{ title: "Foghorn" }]);
  expect(await use("read_page", { title: "Pharos" })).toMatchObject({
    title: "Lighthouse",
    text: WIKI_PAGES.Lighthouse,
    sections: [
      { section: 1, heading: "Optics" },
      { section: 2, heading: "Keepers" },
    ],
  });
  const part = await use("read_page", { title: "Lighthouse", section: 2, offset: 3, max_chars: 7 });
  expect(part).toMatchObject({ text: "Keepers", next_offset: 10 });
  const { text } = await use("read_page", { title: "List of lighthouses", format: "text" });
  expect(text).toContain("\nSkärholm Light | North | 1871 | 33 | 19 | staffed\n");

  const first = await use("list_category", { category: "Lighthouses", limit: 10 });
  const rest = await use("list_category", { category: "Lighthouses", cursor: first.cursor });
  expect([new Set([...first.titles, ...rest.titles]).size, rest.cursor]).toEqual([12, null]);
  expect((await use("list_backlinks", { title: "Lighthouse" })).pages).toContainEqual({
    title: "Pharos",
    redirect: true,
  });
  for (const name of ["read_page", "list_revisions"])
    expect((await use(name, { title: "Nope" })).status).toBe("not_found");
  expect((await use("list_category", { category: "Nope" })).status).toBe("not_found");
});

test("logged out, nothing is written, though this wiki would take it", async () => {
  expect((await use("edit_page", { title: "Foghorn", mode: "append", text: "No", summary })).status).toBe(
    "not_logged_in",
  );
  expect((await use("list_watchlist")).status).toBe("not_logged_in");
  expect(wiki.writes()).toEqual([]);
});

describe("logged in", () => {
  beforeAll(() => wiki.logIn(h.browser.cdp));

  test("every tool passes its check, which sends no write", async () => {
    const before = wiki.writes().length;
    const { found, wanted } = await h.check();
    expect(found).toEqual(wanted);
    expect([Object.keys(found).length, wiki.writes().length]).toEqual([15, before]);
  }, 300_000);

  test("a page is made, edited in each way, and an edit is compared and undone", async () => {
    const title = "Boats & crews";
    const edit = (input) => use("edit_page", { title, summary, ...input });
    await use("create_page", { title, text: "Lead\n\n== Boats ==\nOne.\n\n== Crews ==\nTwo.", summary });
    const { revision_id } = await edit({ mode: "replace_text", old_text: "One.", text: TEXT });
    await edit({ mode: "replace", section: 2, base_revision_id: revision_id, text: "== Crews ==\nThree." });
    const appended = await edit({ mode: "append", text: "End." });
    const text = `Lead\n\n== Boats ==\n${TEXT}\n\n== Crews ==\nThree.`;
    expect(await latest(title)).toEqual({
      revid: appended.revision_id,
      user: WIKI_USER,
      comment: summary,
      text: `${text}\n\nEnd.`,
    });

    expect((await use("compare_revisions", { revision_id })).text).toMatch(/^- One\.\n\+ Größe & \$& <b>$/m);
    const { revisions } = await use("list_revisions", { title });
    expect(revisions.map((each) => each.revision_id)).toEqual((await wiki.history(title)).map(({ revid }) => revid));
    await use("undo_edit", { title, revision_id: appended.revision_id, summary });
    expect((await latest(title)).text).toBe(text);
    expect((await use("list_recent_changes", { user: WIKI_USER, limit: 1 })).changes).toMatchObject([
      { title, bytes_added: -6 },
    ]);
  });

  test.each([
    ["create_page", { text: "No" }, "conflict"],
    ["edit_page", { mode: "replace", text: "No" }, "rejected"],
    ["edit_page", { mode: "replace", text: "No", base_revision_id: 1 }, "conflict"],
    ["edit_page", { mode: "replace_text", old_text: "s", text: "No" }, "rejected"],
    ["edit_page", { mode: "append", text: "a forbidden phrase" }, "rejected"],
    ["edit_page", { mode: "append", text: "No", title: "Nope" }, "not_found"],
  ])("%s with %j is %s, and the page stays", async (name, input, status) => {
    expect((await use(name, { title: "Foghorn", summary, ...input })).status).toBe(status);
    expect([(await wiki.history("Foghorn")).length, await wiki.history("Nope")]).toEqual([1, []]);
  });

  test("a page is discussed, watched and moved with its talk page", async () => {
    const [title, new_title] = ["Gull Rock Light", "Gull Light"];
    expect(await use("watch_page", { title })).toMatchObject({ watched: true });
    await use("add_topic", { title, heading: "Height", text: "Is it right?" });
    expect((await use("list_watchlist")).changes[0]).toMatchObject({ title: `Talk:${title}`, user: WIKI_USER });
    await use("move_page", { title, new_title, reason: summary });
    expect((await latest(`Talk:${new_title}`)).text).toMatch(/^== Height ==\n\nIs it right\? \[\[User:Test editor/);
    expect((await latest(title)).text).toBe(`#REDIRECT [[${new_title}]]`);
    await use("watch_page", { title: new_title, watch: false });
    expect((await use("list_watchlist")).changes.map((change) => change.title)).not.toContain(new_title);
  });

  test("a file is uploaded whole, and replaced only on request", async () => {
    const upload = { name: "Tide table.txt", description: "Tides" };
    const { file_url } = await use("upload_file", {
      ...upload,
      path: h.workspace.write("home/scratch/t.txt", "6:05\r\n18:31\n"),
    });
    expect((await use("upload_file", { ...upload, text: "other" })).status).toBe("conflict");
    expect((await wiki.download(file_url)).toString()).toBe("6:05\r\n18:31\n");
    await use("upload_file", { ...upload, text: "other", ignore_warnings: true });
    expect((await wiki.download(file_url)).toString()).toBe("other");
  });
});
