import { afterAll, beforeAll, expect, test } from "vitest";
import { type Gitea, GITEA_REPO, startGitea } from "../support/gitea.ts";
import { type Harness, type Mcp, startHarness } from "../support/harness.ts";
import { startMediaWiki } from "../support/wiki.ts";

let h: Harness;
let gitea: Gitea;
let wiki: Awaited<ReturnType<typeof startMediaWiki>>;

beforeAll(async () => {
  [gitea, wiki] = await Promise.all([startGitea(), startMediaWiki()]);
  h = await startHarness({ grants: [gitea.pattern, wiki.pattern] });
  await gitea.logIn(h.browser.cdp);
  await wiki.logIn(h.browser.cdp);
});
afterAll(() => Promise.all([h?.close(), gitea?.close(), wiki?.close()]));

/** An agent that knows nothing of the site: it acts only on refs that the last reply showed. */
function firstVisit(mcp: Mcp) {
  const visit = {
    calls: 0,
    page: "",
    async call(tool: string, input: object) {
      visit.calls++;
      const reply = await mcp.must(tool, input);
      visit.page = reply.page ?? reply.value;
    },
    /** The ref, as source text, of the one line that starts so. */
    ref: (line: RegExp) => {
      const found = [...visit.page.matchAll(new RegExp(`^ *(@e\\d+) ${line.source}`, "gm"))];
      expect(found.length, `${line.source} in\n${visit.page}`).toBe(1);
      return JSON.stringify(found[0][1]);
    },
  };
  return visit;
}

const BODY = `Steps (on a phone):

1. Open the cart
2. Press "Pay"
   - twice, quickly

\`\`\`js
if (total) {
\tpay([total]);
}
\`\`\`

- [ ] Zoë will check @maintainer's fix for #6 🙂`;

test("an issue with a body, a label and an attachment is filed on Gitea in at most four calls", async () => {
  const visit = firstVisit(await h.mcp());
  const { ref } = visit;
  await visit.call("open_tab", { url: gitea.url(`/${GITEA_REPO}/issues`) });
  await visit.call("browser_repl", { code: `await click(${ref(/link New Issue/)})` });
  await visit.call("browser_repl", {
    code: `await fillInput(${ref(/textbox Title/)}, "Paid twice");
      await fillInput(${ref(/textbox Leave a comment/)}, ${JSON.stringify(BODY)});
      await selectOption(${ref(/combobox (= )?Labels/)}, "bug");
      await uploadFile(${ref(/\w+ Drop files/)}, await writeFile("trace.txt", "line 1\\nline 2\\n"));
      await click(${ref(/button Create Issue/)})`,
  });

  expect(visit.calls).toBeLessThanOrEqual(4);
  expect(visit.page).toContain("Paid twice");
  const [issue] = await gitea.api(`/repos/${GITEA_REPO}/issues?limit=1`);
  // A form sends its line breaks as CRLF.
  expect([issue.title, issue.body.replaceAll("\r\n", "\n")]).toEqual(["Paid twice", BODY]);
  expect(issue.labels.map(({ name }) => name)).toEqual(["bug"]);
  expect(issue.assets.map(({ name }) => name)).toEqual(["trace.txt"]);
  expect(String(await gitea.download(issue.assets[0].browser_download_url))).toBe("line 1\nline 2\n");
});

test("a label is added to an issue, which Gitea saves once the list has closed, and is not taken off again", async () => {
  const visit = firstVisit(await h.mcp());
  await visit.call("open_tab", { url: gitea.url(`/${GITEA_REPO}/issues/6`) });
  await visit.call("browser_repl", {
    code: `await selectOption(${visit.ref(/combobox (= )?Labels/)}, ["bug", "won't fix"])`,
  });
  const labels = async () => (await gitea.api(`/repos/${GITEA_REPO}/issues/6`)).labels.map(({ name }) => name);
  await expect.poll(labels).toEqual(["bug", "won't fix"]);
});

test("a page is edited on MediaWiki in at most four calls", async () => {
  const title = "Gull Rock Light";
  const added = "\n== Keepers ==\n* Zoë (1859–1871)\n** {{unknown}} & <nowiki>[[kin]]</nowiki>\n  two spaces first";
  const [before] = await wiki.history(title);
  const visit = firstVisit(await h.mcp());
  const { ref } = visit;
  await visit.call("open_tab", { url: wiki.pageUrl(title) });
  await visit.call("browser_repl", { code: `await look({ within: ${ref(/navigation .*\| Edit \|/)} })` });
  await visit.call("browser_repl", { code: `await click(${ref(/link Edit$/)})` });
  await visit.call("browser_repl", {
    code: `await fillInput(${ref(/textbox Wikitext/)}, ${JSON.stringify(added)}, { clearFirst: false });
      await fillInput(${ref(/textbox Summary/)}, "Name the keepers");
      await setChecked(${ref(/checkbox Watch this page/)}, false);
      await click(${ref(/button Save changes/)})`,
  });

  expect(visit.calls).toBeLessThanOrEqual(4);
  expect(visit.page).toContain("Keepers");
  const [after] = await wiki.history(title);
  // The wiki's editor ends the old text with a line break.
  expect(after).toMatchObject({ comment: "Name the keepers", text: `${before.text}\n${added}` });
});
