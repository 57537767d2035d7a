import { ok } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import type { Mcp } from "../../../tests/support/mcp.ts";
import { installPeers, startDevtools, startPlaywright } from "../peers.ts";
import { atMost, type Findings, ratio, spread, under } from "../report.ts";
import { takeTurns } from "../samples.ts";
import type { Stage } from "../stage.ts";

/** In which the last server's end comes to rest. */
const REST_MS = 200;

export async function start(stage: Stage): Promise<Findings> {
  installPeers();
  const [ours, plain] = [await stage.browser(), await stage.plainBrowser()];
  const bytes: Record<string, number> = {};
  const arm = (name: string, expectedTool: string, spawn: () => Promise<Mcp>) => async () => {
    await sleep(REST_MS);
    const began = performance.now();
    const mcp = await spawn();
    const listing = await mcp.client.listTools();
    const ms = performance.now() - began;
    await mcp.close();
    ok(listing.tools.some((tool) => tool.name === expectedTool));
    bytes[name] = Buffer.byteLength(JSON.stringify(listing));
    return ms;
  };
  const samples = await takeTurns(
    {
      xwebmcp: arm("xwebmcp", "invoke_tool", () => ours.workspace.mcp()),
      "playwright-mcp": arm("playwright-mcp", "browser_click", () => startPlaywright(plain)),
      "chrome-devtools-mcp": arm("chrome-devtools-mcp", "click", () => startDevtools(plain)),
    },
    { rounds: 5, warmUp: 1 },
  );
  const { xwebmcp, ...peers } = samples;
  const rows = Object.entries(samples).map(([name, times]) => [
    name,
    spread(times),
    `${bytes[name]?.toLocaleString("en-US")} bytes`,
  ]);
  return {
    tables: [[["", "spawn to `tools/list`", "size of `tools/list`"], ...rows]],
    targets: [
      atMost("spawn to `tools/list` ÷ best peer", ratio(xwebmcp, ...Object.values(peers)), 0.7),
      under("size of `tools/list`", (bytes.xwebmcp ?? Number.NaN) / 1000, 10, "KB"),
    ],
  };
}
