import { strictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { until } from "../../../tests/support/until.ts";
import { atMost, type Findings, figure, ratio, spread, under } from "../report.ts";
import { median, takeTurns, timed } from "../samples.ts";
import { cell, outputOf, type Stage } from "../stage.ts";
import { toolFile, toolPath, writeLibrary } from "../tool-library.ts";
import { extensionPids, footprintMb, hostPid, residentMb } from "../usage.ts";

const COUNTS = { one: 1, few: 100, many: 1000 };
const CALL = { tool: "site0/tool_0" };
const FIRST = { answer: "first" };
/** The pause before each save, in which the one before comes to rest. */
const REST_MS = 100;

/** A home and a browser with `count` tools, and what was measured on them. */
async function install(stage: Stage, count: number) {
  const workspace = stage.workspace();
  const folder = writeLibrary(workspace, stage.site, count);
  const add = (await timed(async () => (await workspace.cli(["add", pathToFileURL(folder).href])).code, 0)) / 1000;
  strictEqual((await workspace.cli(["list", "--json"])).json().sources[0].tools.length, count);
  const browser = await stage.browser(workspace);
  return { count, folder, browser, mcp: await workspace.mcp(), add, extension: [] as number[], host: [] as number[] };
}

type Installed = Awaited<ReturnType<typeof install>>;

async function restart({ browser, mcp, extension, host }: Installed): Promise<number> {
  await browser.quit();
  const firstCall = () => until(() => outputOf(mcp, CALL));
  const [ms] = await Promise.all([timed(firstCall, FIRST), browser.launch()]);
  // So that a running sandbox worker counts too.
  await timed(() => cell(mcp, "repl.write('1')"), 1);
  extension.push(footprintMb(extensionPids(browser)));
  host.push(residentMb(hostPid(browser)));
  return ms;
}

async function saves(stage: Stage, { browser: { workspace }, folder }: Installed): Promise<number[]> {
  const mcp = await workspace.mcp(["--dev", folder]);
  await outputOf(mcp, CALL);
  const save = async (round: number) => {
    await sleep(REST_MS);
    const answer = `save ${round}`;
    const began = performance.now();
    workspace.write(toolPath(0), toolFile(stage.site, 0, answer));
    while (((await outputOf(mcp, CALL)) as typeof FIRST).answer !== answer) {
      if (performance.now() - began > 30_000) throw new Error("A save never reached the live tool.");
      await sleep(5);
    }
    return performance.now() - began;
  };
  return (await takeTurns({ save }, { rounds: 9, warmUp: 1 })).save;
}

export async function library(stage: Stage): Promise<Findings> {
  const sizes = {} as Record<keyof typeof COUNTS, Installed>;
  const names = Object.keys(COUNTS) as (keyof typeof COUNTS)[];
  for (const name of names) sizes[name] = await install(stage, COUNTS[name]);
  const each = (sample: (size: Installed) => Promise<number>) =>
    Object.fromEntries(names.map((name) => [name, () => sample(sizes[name])])) as Record<
      keyof typeof COUNTS,
      () => Promise<number>
    >;

  const starts = await takeTurns(each(restart), { rounds: 2, warmUp: 0 });
  const warm = await takeTurns(
    each(({ mcp }) => timed(() => outputOf(mcp, CALL), FIRST)),
    { rounds: 100, warmUp: 30 },
  );
  const { one, few, many } = sizes;
  for (const { browser } of [one, few]) await browser.workspace.close();
  const saved = await saves(stage, many);

  const row = (name: keyof typeof COUNTS) => {
    const { count, add, extension, host } = sizes[name];
    return [
      count.toLocaleString("en-US"),
      `${figure(add)} s`,
      spread(starts[name]),
      spread(warm[name]),
      spread(extension, "MB"),
      spread(host, "MB"),
    ];
  };
  const growth = (what: string, large: number[], small: number[]) =>
    atMost(`${what}, 1,000 tools ÷ 100`, ratio(large, small), COUNTS.many / COUNTS.few);
  return {
    tables: [
      [
        ["tools", "`add`", "Chrome's start to a first call", "a warm call", "the extension", "the native host"],
        ...names.map(row),
      ],
    ],
    targets: [
      under("`add` of 1,000 tools", many.add, 10, "s"),
      under("start to a first call, 1,000 tools less one", median(starts.many) - median(starts.one), 2000, "ms"),
      atMost("a warm call, 1,000 tools ÷ one", ratio(warm.many, warm.one), 1.2),
      under("the extension with 1,000 tools", median(many.extension), 150, "MB"),
      under("the native host with 1,000 tools", median(many.host), 60, "MB"),
      under("a save to a live tool, `--dev` on 1,000 tools", saved, 300, "ms"),
      growth("`add`", [many.add], [few.add]),
      growth("start to a first call", starts.many, starts.few),
      growth("the extension's memory", many.extension, few.extension),
      growth("the native host's memory", many.host, few.host),
    ],
  };
}
