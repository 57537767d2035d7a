import { strictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { TestBrowser } from "../../../tests/support/browser.ts";
import { until } from "../../../tests/support/until.ts";
import { rawTab } from "../raw-tab.ts";
import { atMost, type Findings, ratio, spread } from "../report.ts";
import { takeTurns } from "../samples.ts";
import type { Stage } from "../stage.ts";
import { TOOLS_PER_NAMESPACE, writeLibrary } from "../tool-library.ts";

const TOOLS = 100;
/** The pause before each load, in which the one before comes to rest. */
const REST_MS = 50;

async function loader(browser: TestBrowser, url: string, stubs: number) {
  const tab = await rawTab(browser, url);
  const countStubs = () => tab.evaluate("document.modelContext.getTools().then((all) => all.length)");
  return async (round: number) => {
    await sleep(REST_MS);
    const began = performance.now();
    await tab.goto(`${url}?round=${round}`);
    const ms = performance.now() - began;
    strictEqual(await tab.evaluate("document.title"), "200 products");
    await until(async () => (await countStubs()) === stubs);
    return ms;
  };
}

/** A second browser without the extension shows how far two equal ones differ. */
export async function browsing(stage: Stage): Promise<Findings> {
  const url = stage.site.url("/catalog", "site0");
  const workspace = stage.workspace();
  const added = await workspace.cli(["add", pathToFileURL(writeLibrary(workspace, stage.site, TOOLS)).href]);
  strictEqual(added.code, 0);
  const arms = {
    without: await loader(await stage.plainBrowser(), url, 0),
    again: await loader(await stage.plainBrowser(), url, 0),
    ours: await loader(await stage.browser(workspace), url, TOOLS_PER_NAMESPACE),
  };
  const ms = await takeTurns(arms, { rounds: 40, warmUp: 3 });
  const row = (label: string, name: keyof typeof arms) => [label, spread(ms[name])];
  return {
    tables: [
      [
        ["", "a page load"],
        row("no extension", "without"),
        row("no extension, a second browser", "again"),
        row(`xwebmcp with ${TOOLS} tools`, "ours"),
      ],
    ],
    targets: [atMost("a page load ÷ no extension", ratio(ms.ours, [...ms.without, ...ms.again]), 1.05)],
  };
}
