import { strictEqual } from "node:assert";
import { startRelay } from "../../../tests/support/relay.ts";
import type { Contestant } from "../contestants/contestant.ts";
import { xwebmcp } from "../contestants/ours.ts";
import { rawCdp } from "../contestants/raw.ts";
import { atMost, type Findings, ratio, spread } from "../report.ts";
import { takeTurns, timed } from "../samples.ts";
import { cell, type Stage } from "../stage.ts";

const DELAY_MS = 50;
const FIELD_CHARS = 40;

async function fillThroughRelay(stage: Stage) {
  const { workspace, chromium } = await stage.plainBrowser();
  const relay = await startRelay(chromium.url);
  workspace.onClose(() => relay.close());
  const mcp = await workspace.mcp(["--cdp", relay.url]);
  await mcp.must("open_tab", { url: stage.site.url("/form") });
  const readField = () =>
    cell(mcp, 'repl.write(JSON.stringify(await js(() => document.querySelector("#note").value)))');
  await readField();
  relay.delayMs = DELAY_MS;
  const [trips, times]: [number[], number[]] = [[], []];
  for (let round = 0; round < 7; round++) {
    const text = `Round ${round} `.padEnd(FIELD_CHARS, "abc");
    const began = performance.now();
    trips.push(await relay.roundTrips(() => cell(mcp, `await fillInput("#note", "${text}"); repl.write("true")`)));
    times.push(performance.now() - began);
    strictEqual(await readField(), text);
  }
  return { trips, times };
}

export async function remote(stage: Stage): Promise<Findings> {
  const { workspace, chromium } = await stage.plainBrowser();
  const ours = await xwebmcp(await workspace.mcp(["--cdp", chromium.url]), stage.site);
  const raw = await rawCdp(await stage.plainBrowser(), stage.site);
  const add = (who: Contestant) => (a: number) => timed(() => who.add({ a, b: 1 }), { sum: a + 1 });
  const tool = await takeTurns({ raw: add(raw), ours: add(ours) }, { rounds: 300, warmUp: 100 });
  const { trips, times } = await fillThroughRelay(stage);
  return {
    tables: [
      [
        ["", "raw CDP", "xwebmcp `--cdp`"],
        ["call a site's tool", spread(tool.raw), spread(tool.ours)],
        [`type ${FIELD_CHARS} characters into a field, ${DELAY_MS} ms away`, "", spread(times)],
      ],
    ],
    targets: [
      atMost("a site's tool ÷ raw CDP", ratio(tool.ours, tool.raw), 2),
      atMost("typing into the field, at worst", Math.max(...trips), 8, "round trips"),
    ],
  };
}
