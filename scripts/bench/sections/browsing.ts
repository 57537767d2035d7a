import { strictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { TestBrowser } from "../../../tests/support/browser.ts";
import { descendantsOf } from "../../../tests/support/processes.ts";
import { until } from "../../../tests/support/until.ts";
import { rawTab } from "../contestants/raw.ts";
import { atMost, type Findings, figure, ratio, spread } from "../report.ts";
import { median, takeTurns } from "../samples.ts";
import type { Stage } from "../stage.ts";
import { TOOLS_PER_NAMESPACE, writeLibrary } from "../tool-library.ts";
import { cpuMeter, HAS_PROC } from "../usage.ts";

const TOOLS = 1000;
/** The pause before each load, in which the one before comes to rest. */
const REST_MS = 100;
const PARTS = ["the browser process", "the renderers", "the extension"];

/** One for each of `PARTS`. */
function metersOf({ chromium: { pid } }: TestBrowser): (() => number)[] {
  if (!HAS_PROC) return [];
  const renderers = descendantsOf(pid).filter(({ command }) => command.includes("--type=renderer"));
  const pids = (extension: boolean) =>
    renderers.filter(({ command }) => command.includes("--extension-process") === extension).map((each) => each.pid);
  return [[pid], pids(false), pids(true)].map(cpuMeter);
}

async function loader(browser: TestBrowser, url: string, stubs: number) {
  const tab = await rawTab(browser, url);
  const countStubs = () => tab.evaluate("document.modelContext.getTools().then((all) => all.length)");
  const cpu: number[][] = [];
  async function sample(round: number) {
    const meters = metersOf(browser);
    await sleep(REST_MS);
    for (const read of meters) read();
    const began = performance.now();
    await tab.goto(`${url}?round=${round}`);
    const ms = performance.now() - began;
    cpu.push(meters.map((read) => read()));
    strictEqual(await tab.evaluate("document.title"), "200 products");
    await until(async () => (await countStubs()) === stubs);
    return ms;
  }
  const usage = () =>
    PARTS.map((_, part) => (HAS_PROC ? `${figure(median(cpu.map((load) => load[part] ?? Number.NaN)))} ms` : ""));
  return { sample, usage };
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
  const ms = await takeTurns(arms, { rounds: 150, warmUp: 3 });
  const row = (label: string, name: keyof typeof arms) => [label, spread(ms[name]), ...arms[name].usage()];
  return {
    tables: [
      [
        ["", "a page load", ...PARTS],
        row("no extension", "without"),
        row("no extension, a second browser", "again"),
        row("xwebmcp with 1,000 tools", "ours"),
      ],
    ],
    targets: [atMost("a page load ÷ no extension", ratio(ms.ours, [...ms.without, ...ms.again]), 1.05)],
  };
}
