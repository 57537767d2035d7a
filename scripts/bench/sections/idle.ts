import { setTimeout as sleep } from "node:timers/promises";
import { descendantsOf } from "../../../tests/support/processes.ts";
import { xwebmcp } from "../contestants/ours.ts";
import { TITLE } from "../fixtures.ts";
import { type Findings, figure, under } from "../report.ts";
import { mean, sum, timed } from "../samples.ts";
import type { Stage } from "../stage.ts";
import { cpuMeter, extensionPids, HAS_PROC, hostPid, residentMb } from "../usage.ts";

const CALLS = 200;
const SECONDS = 30;
/** In which V8 collects what the calls left behind, and the debugger detaches. */
const SETTLE_MS = 35_000;

export async function idle(stage: Stage): Promise<Findings> {
  const browser = await stage.browser();
  const mcp = await browser.workspace.mcp();
  const ours = await xwebmcp(mcp, stage.site);
  for (let a = 0; a < CALLS; a++) {
    await timed(() => ours.add({ a, b: 1 }), { sum: a + 1 });
    await timed(() => ours.readTitle(), TITLE);
  }
  const memory = under(
    `the native host's resident memory after ${CALLS * 2} calls`,
    residentMb(hostPid(browser)),
    60,
    "MB",
  );
  if (!HAS_PROC) return { targets: [memory] };

  const own = {
    "the native host": [hostPid(browser)],
    "the MCP server": [mcp.pid],
    "the extension": extensionPids(browser),
  };
  const ownPids = Object.values(own).flat();
  const { pid } = browser.chromium;
  const rest = [pid, ...descendantsOf(pid).map((child) => child.pid)].filter((each) => !ownPids.includes(each));
  await sleep(SETTLE_MS);
  const parts = Object.entries({ ...own, "the rest of Chromium": rest }).map(([name, pids]) => ({
    name,
    read: cpuMeter(pids),
    used: [] as number[],
  }));
  for (let second = 0; second < SECONDS; second++) {
    await sleep(1000);
    for (const { read, used } of parts) used.push(read());
  }
  const rows = parts.map(({ name, used }) => [name, `${figure(mean(used))} ms`, `${figure(Math.max(...used))} ms`]);
  const ownUse = sum(parts.filter(({ name }) => name in own).map(({ used }) => mean(used)));
  return {
    tables: [[["processor time while idle", "a second, on average", "in the busiest second"], ...rows]],
    targets: [under("our three parts together, a second on average", ownUse, 1, "ms"), memory],
  };
}
