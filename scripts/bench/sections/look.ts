import { ok } from "node:assert";
import { ask, installPeers, startDevtools, startPlaywright } from "../peers.ts";
import { atMost, type Findings, ratio, spread } from "../report.ts";
import { takeTurns } from "../samples.ts";
import type { Stage } from "../stage.ts";

const ROWS = [20, 200, 2000];
const LAST_WORDS = "New order";

/** Nine elements a row. */
function ordersPage(rows: number): string {
  const row = (n: number) =>
    `<tr><td><input type=checkbox aria-label="Select"><td><a href="/article?id=${n}">Order ${n}</a><td>Tea, ${n % 7} boxes<td>paid<td><button>Cancel</button>`;
  const links = Array.from({ length: 15 }, (_, n) => `<a href="/article?id=${n}">Section ${n}</a>`);
  const table = `<table><tr><th><th>Order<th>Items<th>State<th>${Array.from({ length: rows }, (_, n) => row(n)).join("")}</table>`;
  return `<!doctype html><title>Orders</title><nav>${links.join(" ")}</nav><main>${table}<button>${LAST_WORDS}</button></main>`;
}

/** Each sample is the first view of a document that has just loaded, as an agent meets it, timed at the MCP client. */
export async function look(stage: Stage): Promise<Findings> {
  installPeers();
  const [ownBrowser, forPlaywright, forDevtools] = [
    await stage.browser(),
    await stage.plainBrowser(),
    await stage.plainBrowser(),
  ];
  const [ours, playwright, devtools] = [
    await ownBrowser.workspace.mcp(),
    await startPlaywright(forPlaywright),
    await startDevtools(forDevtools),
  ];
  const pageId = Number(await ask(devtools, "list_pages", {}, /^(\d+): /m));
  const cell = (code: string) => ask(ours, "browser_repl", { code });
  const contestants = {
    ours: [
      (url: string) => cell(`await gotoUrl("${url}"); await waitForLoad(); repl.write(await js("document.title"))`),
      () => cell("repl.write(await look())"),
    ],
    playwright: [
      (url: string) => ask(playwright, "browser_navigate", { url }),
      () => ask(playwright, "browser_snapshot", {}),
    ],
    devtools: [
      (url: string) => ask(devtools, "navigate_page", { pageId, url }),
      () => ask(devtools, "take_snapshot", { pageId }),
    ],
  } as const;

  const times = [];
  for (const rows of ROWS) {
    stage.site.routes[`/orders-${rows}`] = ordersPage(rows);
    const arm = (name: keyof typeof contestants) => async (round: number) => {
      const [load, view] = contestants[name];
      await load(stage.site.url(`/orders-${rows}?round=${round}`));
      const began = performance.now();
      const text = await view();
      const ms = performance.now() - began;
      ok(text.includes(LAST_WORDS), `${name} did not show the page's last button`);
      return ms;
    };
    const arms = { ours: arm("ours"), playwright: arm("playwright"), devtools: arm("devtools") };
    times.push({ rows, ...(await takeTurns(arms, { rounds: rows > 1000 ? 3 : 9, warmUp: 1 })) });
  }
  return {
    tables: [
      [
        ["rows of a table", "`look()`", "Playwright MCP", "chrome-devtools-mcp"],
        ...times.map(({ rows, ...ms }) => [`${rows}`, spread(ms.ours), spread(ms.playwright), spread(ms.devtools)]),
      ],
    ],
    targets: times.flatMap(({ rows, ...ms }, at, all) => {
      const smaller = all[at - 1];
      return [
        atMost(`\`look()\` ÷ the faster peer's snapshot, ${rows} rows`, ratio(ms.ours, ms.playwright, ms.devtools), 1),
        ...(smaller
          ? [atMost(`\`look()\`, ${rows} rows ÷ ${smaller.rows} rows`, ratio(ms.ours, smaller.ours), 12)]
          : []),
      ];
    }),
  };
}
