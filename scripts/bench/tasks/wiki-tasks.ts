import { isDeepStrictEqual } from "node:util";
import { type MediaWiki, WIKI_USER } from "../../../tests/support/wiki.ts";
import {
  append,
  button,
  click,
  fill,
  follow,
  link,
  open,
  searchbox,
  submit,
  type Task,
  textbox,
  upload,
} from "./task.ts";

const SOURCE = textbox("Wikitext source editor");
const SUMMARY = textbox("Summary:");

const wikitext = async (wiki: MediaWiki, title: string) => (await wiki.history(title))[0]?.text ?? "";

/** The page's revisions by the contestants' account. */
async function edits(wiki: MediaWiki, title: string) {
  return (await wiki.history(title))
    .filter(({ user }) => user === WIKI_USER)
    .map(({ text, comment }) => [text, comment]);
}

export const WIKI_TASKS: Task[] = [
  {
    name: "look_up_height",
    async arrange({ wiki, lesson }) {
      const title = lesson ? "Gull Rock Light" : "Long Sand Light";
      return {
        text: `What height does ${wiki.pageUrl(title)} give?`,
        inputs: { page: title.replaceAll(" ", "_") },
        legs: [{ steps: [open(wiki.pageUrl(title))], find: "height" }],
        answer: (await wikitext(wiki, title)).match(/(?<=! Height\n\| ).*/g) ?? [],
      };
    },
  },
  {
    name: "search_wiki",
    async arrange({ wiki, lesson }) {
      const word = lesson ? "clockwork" : "diaphone";
      const { query } = await wiki.api({ action: "query", list: "search", srwhat: "text", srsearch: word });
      return {
        text: `Search the wiki at ${wiki.url()} for "${word}". Which pages mention it?`,
        inputs: { word },
        legs: [
          { steps: [open(wiki.url())], find: "search" },
          { steps: [submit(searchbox("Search Coast wiki"), word)] },
        ],
        answer: query.search.map(({ title }: { title: string }) => title),
      };
    },
  },
  {
    name: "filter_table",
    async arrange({ wiki, lesson }) {
      const [title, status] = ["List of lighthouses", lesson ? "staffed" : "retired"];
      const rows = (await wikitext(wiki, title)).split("\n").filter((row) => row.endsWith(status));
      return {
        text: `Which lights in the table at ${wiki.pageUrl(title)} are "${status}"?`,
        inputs: { status },
        legs: [{ steps: [open(wiki.pageUrl(title))], find: status, shows: [status] }],
        answer: rows.flatMap((row) => row.match(/(?<=\[\[).*(?=]])/) ?? []),
      };
    },
  },
  {
    name: "create_page",
    async arrange({ wiki, serial }) {
      const title = `Inspection ${serial}`;
      const [text, summary] = [`The lamp and lens passed inspection ${serial}.`, `Record visit ${serial}`];
      return {
        text: `Create the page ${wiki.pageUrl(title)} with the text "${text}", and save it with the summary "${summary}".`,
        inputs: { page: title.replaceAll(" ", "_"), text, summary },
        legs: [
          { steps: [open(wiki.pageUrl(title))], find: "create" },
          { steps: [follow(link("Create"))], find: "text|summary|save" },
          { steps: [fill(SOURCE, text), fill(SUMMARY, summary), click(button("Save page"))], confirms: text },
        ],
        done: async () => isDeepStrictEqual(await edits(wiki, title), [[text, summary]]),
      };
    },
  },
  {
    name: "add_to_page",
    async arrange({ wiki, serial }) {
      const title = `Station ${serial}`;
      const before = await wikitext(wiki, "Long Sand Light");
      await wiki.put(title, before.replaceAll(/\n*\[\[Category.*/g, ""));
      const [text, summary] = [`The path is shut until day ${serial}.`, `Add notice ${serial}`];
      const after = `${await wikitext(wiki, title)}\n${text}`;
      return {
        text: `Edit ${wiki.pageUrl(title)}: add "${text}" at the end of its text, and save it with the summary "${summary}".`,
        inputs: { page: title.replaceAll(" ", "_"), text, summary },
        legs: [
          { steps: [open(wiki.pageUrl(title))], find: "edit" },
          { steps: [follow({ ...link("Edit"), last: true })], find: "text|summary|save" },
          { steps: [append(SOURCE, text), fill(SUMMARY, summary), click(button("Save changes"))], confirms: text },
        ],
        done: async () => isDeepStrictEqual(await edits(wiki, title), [[after, summary]]),
      };
    },
  },
  {
    name: "upload_file",
    async arrange({ wiki, serial, file }) {
      const [name, content] = [`Tides-${serial}.txt`, `High water on day ${serial}.\n`];
      const [path, summary] = [file(name, content), `Tide table for day ${serial}`];
      const form = [upload(button("Source filename:"), path), fill(SUMMARY, summary)];
      return {
        text: `Upload the file ${path} to the wiki at ${wiki.url()} with the summary "${summary}".`,
        inputs: { file: path, summary },
        legs: [
          { steps: [open(wiki.url())], find: "upload" },
          { steps: [follow(link("Upload file"))], find: "file|summary" },
          { steps: [...form, click(button("Upload file"))], confirms: summary },
        ],
        async done() {
          const what = { action: "query", titles: `File:${name}`, prop: "imageinfo", iiprop: "url|comment" };
          const [stored] = (await wiki.api(what)).query.pages[0].imageinfo ?? [];
          return stored?.comment === summary && String(await wiki.download(stored.url)) === content;
        },
      };
    },
  },
];
