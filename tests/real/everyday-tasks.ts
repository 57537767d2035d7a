import { GITEA_REPO, type Gitea } from "../support/gitea.ts";
import { type MediaWiki, WIKI_USER } from "../support/wiki.ts";

type Input = Record<string, string | number>;

export interface Task {
  name: string;
  writes: boolean;
  /** The first is shown, and the others are replayed. */
  inputs: Input[];
  cells(input: Input): string[];
  /** What the server says: what it now holds, or for a read, the facts that the result must have. */
  truth(input: Input): Promise<unknown>;
  /** For a write, what it must hold. */
  wanted?(input: Input): unknown;
  /** For a read, what must not be in the result. */
  stranger?: string;
}

const LINES = ['He said "it\'s <b>broken</b>" & left', "Übergröße: 価格 ≠ 5 € 😀", "100% of `a\\b` cost ${x}"];
const TEXTS = [
  "\"Quoted\" and 'single'\n\n- one\n- two",
  "Zeile eins\n  eingerückt 日本語 😀",
  "```js\nif (a < b) {\n  c(`${d}`);\n}\n```",
];
const [SHOWN_LINE, SHOWN_TEXT] = ["Basket icon overlaps the menu", "Seen on a narrow screen."];
const lines = [SHOWN_LINE, ...LINES];
const texts = [SHOWN_TEXT, ...TEXTS];

const json = (value: unknown) => JSON.stringify(value);
const each = (name: string, values: (string | number)[], more = (_index: number) => ({})) =>
  values.map((value, index) => ({ [name]: value, ...more(index) }));
const goTo = (url: string) => `await gotoUrl(${json(url)});`;
const click = (line: RegExp) => `await click(await ref(${line}));`;
const fill = (line: RegExp, text: unknown) => `await fillInput(await ref(${line}), ${json(text)});`;
const unix = (text: string) => text.replaceAll("\r\n", "\n");

export function giteaTasks(gitea: Gitea, file: (name: string, content: string) => string): Task[] {
  const api = (path: string) => gitea.api(`/repos/${GITEA_REPO}${path}`);
  const page = (path: string) => goTo(gitea.url(`/${GITEA_REPO}${path}`));
  const LABELS = /combobox (= )?Labels/;
  const COMMENT = /textbox Leave a comment/;
  return [
    {
      name: "read_comments",
      writes: false,
      inputs: each("issue", [12, 9, 13, 19]),
      cells: ({ issue }) => [page(`/issues/${issue}`), 'await pageText({ role: "main" })'],
      truth: async ({ issue }) => (await api(`/issues/${issue}/comments`)).map(({ body }) => body),
      stranger: "The last two versions",
    },
    {
      name: "search_issues",
      writes: false,
      inputs: each("words", ["checkout", "cart", "server's", "Crash on"]),
      cells: ({ words }) => [page("/issues"), fill(/searchbox/, `${words}\n`), 'await pageText("#issue-list")'],
      truth: async ({ words }) =>
        (await api(`/issues?type=issues&q=${encodeURIComponent(words)}`)).map(({ title }) => title),
      stranger: "Translate the checkout",
    },
    {
      name: "read_file",
      writes: false,
      inputs: each("folder", ["src", "config", "docs", "src"], (index) => ({
        file: ["cart.js", "shop.toml", "deploy.md", "server.js"][index],
      })),
      cells: ({ folder, file }) => [
        page(""),
        click(new RegExp(`link ${folder}\\b`)),
        click(new RegExp(`link ${file}`)),
        'await pageText(".file-view")',
      ],
      async truth({ folder, file }) {
        const text = Buffer.from((await api(`/contents/${folder}/${file}`)).content, "base64").toString();
        return text
          .split("\n")
          .map((line) => line.replace(/^(#|\d\.)/, "").trim())
          .filter(Boolean);
      },
      stranger: "items.reduce",
    },
    {
      name: "create_issue",
      writes: true,
      inputs: each("title", lines, (index) => ({ body: texts[index] })),
      cells: ({ title, body }) => [
        page("/issues"),
        click(/New Issue/),
        fill(/textbox Title/, title) + fill(COMMENT, body) + click(/button Create Issue/),
      ],
      truth: async ({ title }) =>
        (await api("/issues?type=issues")).filter((issue) => issue.title === title).map(({ body }) => unix(body)),
      wanted: ({ body }) => [body],
    },
    {
      name: "comment",
      writes: true,
      inputs: each("issue", [20, 22, 23, 24], (index) => ({ text: texts[index] })),
      cells: ({ issue, text }) => [page(`/issues/${issue}`), fill(COMMENT, text) + click(/button Comment$/)],
      truth: async ({ issue }) => (await api(`/issues/${issue}/comments`)).map(({ body }) => unix(body)),
      wanted: ({ text }) => [text],
    },
    {
      name: "close_issue",
      writes: true,
      inputs: each("title", [
        "Offer pick-up in the shop",
        "How do I run one test?",
        "Focus is lost when the cart closes",
        "Sitemap lists deleted products",
      ]),
      cells: ({ title }) => [page("/issues"), click(new RegExp(`link ${title}`)), click(/button Close Issue/)],
      truth: async ({ title }) =>
        (await api("/issues?state=all&limit=50")).filter((issue) => issue.title === title).map(({ state }) => state),
      wanted: () => ["closed"],
    },
    {
      name: "label_issue",
      writes: true,
      inputs: each("issue", [8, 14, 26, 29], (index) => ({
        label: ["question", "won't fix", "übersetzung", "good first issue"][index],
      })),
      cells: ({ issue, label }) => [
        page(`/issues/${issue}`),
        click(LABELS),
        click(new RegExp(`link ${label}`)) + click(LABELS),
      ],
      truth: async ({ issue, label }) =>
        (await api(`/issues/${issue}/labels`)).map(({ name }) => name === label).sort(),
      wanted: () => [false, true],
    },
    {
      name: "attach_file",
      writes: true,
      inputs: each("issue", [16, 17, 18, 27], (index) => ({
        text: texts[index],
        path: file(["trace.txt", "two words.txt", "größe.txt", "it's.log"][index], `Trace ${index}`),
      })),
      cells: ({ issue, text, path }) => [
        page(`/issues/${issue}`),
        `await uploadFile(await ref(/Drop files/), ${json(path)});`,
        fill(COMMENT, text) + click(/button Comment$/),
      ],
      truth: async ({ issue }) =>
        (await api(`/issues/${issue}/comments`)).map(({ body, assets }) => [
          unix(body),
          ...assets.map(({ name }) => name),
        ]),
      wanted: ({ text, path }) => [[text, String(path).split(/[/\\]/).at(-1)]],
    },
  ];
}

export function wikiTasks(wiki: MediaWiki): Task[] {
  const edits = async ({ title }: Input) =>
    (await wiki.history(String(title)))
      .filter(({ user }) => user === WIKI_USER)
      .map(({ text, comment }) => [text, comment]);
  const SOURCE = /textbox Wikitext/;
  return [
    {
      name: "read_figures",
      writes: false,
      inputs: each("title", ["Gull Rock Light", "Skärholm Light", "Pilot's Ledge Light", "Cap Brûlé Light"]),
      cells: ({ title }) => [goTo(wiki.pageUrl(String(title))), "await readTable(await ref(/ table/))"],
      truth: async ({ title }) => (await wiki.history(String(title)))[0].text.match(/\d+ (m|nmi)\b/g),
      stranger: "28 m",
    },
    {
      name: "search_wiki",
      writes: false,
      inputs: each("words", ["clockwork", "diaphone", '"concentric prisms"', "Brûlé"]),
      cells: ({ words }) => [goTo(wiki.url()), fill(/searchbox/, `${words}\n`), 'await pageText({ role: "main" })'],
      async truth({ words }) {
        const { query } = await wiki.api({ action: "query", list: "search", srwhat: "text", srsearch: String(words) });
        return query.search.map(({ title }) => title);
      },
      stranger: "clockwork",
    },
    {
      name: "create_page",
      writes: true,
      inputs: each(
        "title",
        ["Spring inspection", 'The "Old" Keeper\'s log', "Fyr på Öland", "Q&A: 100% lit?"],
        (index) => ({
          text: texts[index],
          summary: lines[index],
        }),
      ),
      cells: ({ title, text, summary }) => [
        goTo(`${wiki.pageUrl(String(title))}&action=edit`),
        fill(SOURCE, text) + fill(/textbox Summary/, summary) + click(/button Save page/),
      ],
      truth: edits,
      wanted: ({ text, summary }) => [[text, summary]],
    },
    {
      name: "rewrite_listed_page",
      writes: true,
      inputs: each(
        "title",
        ["Ferry Pier Light", "Salt Marsh Light", "Two Sisters Light", "Outer Reef Light"],
        (index) => ({
          text: texts[index],
          summary: lines[index],
        }),
      ),
      cells: ({ title, text, summary }) => [
        goTo(wiki.pageUrl("List of lighthouses")),
        click(new RegExp(`link ${title}`)),
        click(/link Edit$/),
        fill(SOURCE, text) + fill(/textbox Summary/, summary) + click(/button Save changes/),
      ],
      truth: edits,
      wanted: ({ text, summary }) => [[text, summary]],
    },
  ];
}
