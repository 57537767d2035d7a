import { strictEqual } from "node:assert";
import { startRelay } from "../../../tests/support/relay.ts";
import { atMost, type Findings, spread } from "../report.ts";
import { cell, type Stage } from "../stage.ts";

const DELAY_MS = 50;
const FIELD_CHARS = 40;

export async function remote(stage: Stage): Promise<Findings> {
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
  for (let round = 0; round < 5; round++) {
    const text = `Round ${round} `.padEnd(FIELD_CHARS, "abc");
    const began = performance.now();
    trips.push(await relay.roundTrips(() => cell(mcp, `await fillInput("#note", "${text}"); repl.write("true")`)));
    times.push(performance.now() - began);
    strictEqual(await readField(), text);
  }
  return {
    tables: [
      [
        ["", "`--cdp`"],
        [`type ${FIELD_CHARS} characters into a field, ${DELAY_MS} ms away`, spread(times)],
      ],
    ],
    targets: [atMost("typing into the field, at worst", Math.max(...trips), 8, "round trips")],
  };
}
