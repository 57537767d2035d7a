import { until } from "../../../tests/support/until.ts";
import { openHome } from "../contestants/ours.ts";
import { toolSource } from "../fixtures.ts";
import { type Findings, spread, under } from "../report.ts";
import { takeTurns, timed } from "../samples.ts";
import { outputOf, type Stage } from "../stage.ts";

const CLIENTS = 8;
const TABS = 100;
const TOOLS_PER_TAB = 2;
const PAUSE_TOOL = "async ({ a, b }) => { await waitMs(50); return { sum: a + b }; }";

async function sideBySide(stage: Stage): Promise<string[][]> {
  const { workspace } = await stage.browser();
  const clients = await Promise.all(Array.from({ length: CLIENTS }, () => workspace.mcp()));
  await clients[0]?.must("install_tool", {
    namespace: "bench",
    source: toolSource("cdp", stage.site.pattern(), "pause", PAUSE_TOOL),
  });
  const seats = await Promise.all(clients.map(async (mcp) => ({ mcp, ...(await openHome(mcp, stage.site)) })));

  async function row(name: string, callsEach: number, request: (seat: (typeof seats)[number]) => object) {
    const callsPerSecond = (count: number) => async () => {
      const began = performance.now();
      const work = seats.slice(0, count).map(async (seat, b) => {
        for (let a = 0; a < callsEach; a++) {
          await timed(() => outputOf(seat.mcp, { ...request(seat), input: { a, b } }), { sum: a + b });
        }
      });
      await Promise.all(work);
      return (count * callsEach * 1000) / (performance.now() - began);
    };
    const { one, all } = await takeTurns(
      { one: callsPerSecond(1), all: callsPerSecond(CLIENTS) },
      { rounds: 5, warmUp: 1 },
    );
    return [name, spread(one, "calls/s"), spread(all, "calls/s")];
  }

  const rows = [
    await row("a site's tool", 40, ({ addRef }) => ({ tool_ref: addRef })),
    await row("a `cdp` tool that waits 50 ms", 4, ({ tabId }) => ({ tool: "bench/pause", tab_id: tabId })),
  ];
  await workspace.close();
  return [["", "one client", `${CLIENTS} clients on ${CLIENTS} tabs`], ...rows];
}

async function listings(stage: Stage) {
  const browser = await stage.browser();
  const mcp = await browser.workspace.mcp(["--all-tabs"]);
  for (let tab = 0; tab < TABS; tab++) {
    await browser.cdp.send("Target.createTarget", { url: stage.site.url(`/?tab=${tab}`), background: true });
  }
  const countTools = async () => (await mcp.must("list_tools")).tools.length;
  const countTabs = async () =>
    (await mcp.must("list_tabs")).tabs.filter(({ url }: { url: string }) => url.includes("?tab=")).length;
  await until(async () => (await countTools()) === TABS * TOOLS_PER_TAB, { timeoutMs: 120_000 });
  return takeTurns(
    { list_tools: () => timed(countTools, TABS * TOOLS_PER_TAB), list_tabs: () => timed(countTabs, TABS) },
    { rounds: 40, warmUp: 10 },
  );
}

export async function crowd(stage: Stage): Promise<Findings> {
  const table = await sideBySide(stage);
  const times = Object.entries(await listings(stage));
  return { tables: [table], targets: times.map(([tool, ms]) => under(`\`${tool}\` with ${TABS} tabs`, ms, 50, "ms")) };
}
