import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { type Harness, startHarness } from "../../tests/support/harness.ts";
import { hardware } from "../bench/hardware.ts";
import { atMost, type Findings, markdown, spread } from "../bench/report.ts";
import { seededRandom } from "../bench/samples.ts";
import { audit } from "./audit.ts";
import { type Outcome, SoakClient } from "./client.ts";
import { KILLS, type Kill, killAndRecover } from "./kills.ts";
import { MemoryWatch, ONLY_TABS_FROM } from "./memory.ts";
import { countingShop, TOOL_FILES } from "./shop.ts";

const CLIENTS = 8;
const MOST_RECOVERY_MS = 2000;
/** The calls between one recovery and the next kill. */
const GAP = { least: 50, most: 200 };
/** A shorter run ends before memory has warmed up. */
const CALLS_FOR_MEMORY = 10_000;

const START_MS = 120_000;
const MOST_MS_PER_CALL = 100;

const { values } = parseArgs({
  options: { calls: { type: "string", default: "10000" }, seed: { type: "string", default: "1" } },
});
const [calls, seed] = [Number(values.calls), Number(values.seed)];
if (!Number.isInteger(calls) || calls < 1 || !Number.isInteger(seed)) {
  console.error("Usage: npm run soak [-- --calls COUNT --seed NUMBER]");
  process.exit(2);
}

async function soak(h: Harness, writes: Map<string, number>): Promise<Required<Findings>[]> {
  const clients: SoakClient[] = [];
  for (let index = 1; index <= CLIENTS; index++) {
    clients.push(new SoakClient(await h.mcp(), h.site.url("/", `shop${index}`), seededRandom(seed * 100 + index)));
  }
  for (const source of TOOL_FILES) await clients[0]?.mcp.must("install_tool", { namespace: "soak", source });

  const outcomes: Outcome[] = [];
  const recoveries = new Map<Kill, number[]>();
  const memory = new MemoryWatch(h.browser, clients);
  let sent = 0;
  let over = false;

  async function work(client: SoakClient): Promise<void> {
    while (!over) outcomes.push(await client.step(`call-${sent++}`));
  }

  async function killAtRandom(): Promise<void> {
    const random = seededRandom(seed);
    const pick = <T>(items: readonly T[]) => items[Math.floor(random() * items.length)] as T;
    for (;;) {
      const due = Math.min(calls, sent + GAP.least + random() * (GAP.most - GAP.least));
      while (sent < due) await sleep(5);
      await memory.sample(sent / calls);
      if (sent >= calls) return;
      const kill = pick(KILLS.filter((each) => sent / calls < ONLY_TABS_FROM || each.startsWith("a tab")));
      const ms = await killAndRecover(h.browser, clients, kill, pick(clients));
      console.error(`Killed ${kill}: back in ${Math.round(ms)} ms, at call ${sent}.`);
      recoveries.set(kill, [...(recoveries.get(kill) ?? []), ms]);
    }
  }

  const killing = killAtRandom().catch((error: unknown) => {
    console.error(error, "\nThe last failures:", outcomes.filter(({ ending }) => ending !== "completed").slice(-5));
    process.exitCode = 1;
  });
  await Promise.all([killing.finally(() => (over = true)), ...clients.map(work)]);
  console.log(`${outcomes.length} calls from ${CLIENTS} clients in ${Math.round(process.uptime())} s.`);

  const kills = [...recoveries];
  const recovery = {
    tables: [
      [
        ["killed", "times", "service is back after"],
        ...kills.map(([kill, ms]) => [kill, String(ms.length), spread(ms)]),
      ],
    ],
    targets: kills.map(([kill, ms]) =>
      atMost(`the slowest recovery: ${kill}`, Math.max(...ms), MOST_RECOVERY_MS, "ms"),
    ),
  };
  if (calls < CALLS_FOR_MEMORY) console.log(`Memory is judged only from ${CALLS_FOR_MEMORY} calls.`);
  return [audit(outcomes, writes), recovery, ...(calls < CALLS_FOR_MEMORY ? [] : [memory.findings()])];
}

console.log(`# Soak\n\n${hardware()}. Seed ${seed}.`);
setTimeout(
  () => {
    console.error("The run has taken far too long, so something is stuck.");
    process.exit(1);
  },
  START_MS + calls * MOST_MS_PER_CALL,
).unref();
const { routes, writes } = countingShop(seededRandom(-seed));
const h = await startHarness({ routes, grants: ["http://*/*"] });
const parts = await soak(h, writes).finally(() => h.close());
const targets = parts.flatMap((part) => part.targets);
console.log(`\n${markdown({ tables: parts.flatMap((part) => part.tables), targets })}`);
if (targets.some(({ holds }) => !holds)) process.exitCode = 1;
