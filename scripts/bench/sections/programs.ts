import { articleText, formValues, LINKS, receiptOf } from "../fixtures.ts";
import { ask, installPeers, startPlaywright } from "../peers.ts";
import { atMost, type Findings, ratio, spread } from "../report.ts";
import { takeTurns, timed } from "../samples.ts";
import { cell, type Stage } from "../stage.ts";

const ROUNDS = { rounds: 5, warmUp: 1 };
const IDS = Array.from({ length: LINKS }, (_, id) => id);

/** Many steps in one call, against Playwright's code mode, which is the fastest peer at that. */
export async function programs(stage: Stage): Promise<Findings> {
  installPeers();
  const mcp = await (await stage.browser()).workspace.mcp();
  await mcp.must("open_tab", { url: stage.site.url("/") });
  const playwright = await startPlaywright(await stage.plainBrowser());
  const theirs = async (body: string) => {
    const code = `async (page) => {${body}}`;
    return JSON.parse(await ask(playwright, "browser_run_code_unsafe", { code }, /### Result\n(.*?)(?:\n###|$)/s));
  };
  const [form, article] = [stage.site.url("/form"), stage.site.url("/article?id=")];

  const ordering = (order: (entries: string) => Promise<unknown>) => (round: number) => {
    const values = formValues(round);
    return timed(() => order(JSON.stringify(Object.entries(values))), receiptOf(values));
  };
  const typed = await takeTurns(
    {
      ours: ordering((entries) =>
        cell(
          mcp,
          `await gotoUrl("${form}");
          await waitForLoad();
          for (const [field, text] of ${entries}) await fillInput("#" + field, text);
          await click("#send");
          await waitForElement("#receipt");
          repl.write(JSON.stringify(await js('document.querySelector("#receipt").textContent')));`,
        ),
      ),
      theirs: ordering((entries) =>
        theirs(`await page.goto("${form}");
          for (const [field, text] of ${entries}) await page.locator("#" + field).pressSequentially(text);
          await page.click("#send");
          return page.textContent("#receipt");`),
      ),
    },
    ROUNDS,
  );

  const loop = (load: string, evaluate: string) => `const texts = [];
    for (const id of [${IDS.join()}]) {
      ${load};
      texts.push(await ${evaluate}('document.querySelector("article").textContent'));
    }`;
  const ourLoop = `${loop(`await gotoUrl("${article}" + id); await waitForLoad()`, "js")} repl.write(JSON.stringify(texts))`;
  const theirLoop = `${loop(`await page.goto("${article}" + id)`, "page.evaluate")} return texts`;
  const read = await takeTurns(
    {
      ours: () => timed(() => cell(mcp, ourLoop), IDS.map(articleText)),
      theirs: () => timed(() => theirs(theirLoop), IDS.map(articleText)),
    },
    ROUNDS,
  );
  return {
    tables: [
      [
        ["", "xwebmcp", "playwright-mcp"],
        ["a form, typed key by key", spread(typed.ours), spread(typed.theirs)],
        [`${LINKS} pages, loaded and read`, spread(read.ours), spread(read.theirs)],
      ],
    ],
    targets: [
      atMost("the form ÷ playwright-mcp", ratio(typed.ours, typed.theirs), 0.9),
      atMost("the pages ÷ playwright-mcp", ratio(read.ours, read.theirs), 1),
    ],
  };
}
