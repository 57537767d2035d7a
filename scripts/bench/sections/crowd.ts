import { until } from "../../../tests/support/until.ts";
import { type Findings, under } from "../report.ts";
import { takeTurns, timed } from "../samples.ts";
import type { Stage } from "../stage.ts";

const TABS = 100;
const TOOLS_PER_TAB = 2;

async function listings(stage: Stage) {
  const browser = await stage.browser();
  const mcp = await browser.workspace.mcp(["--all-tabs"]);
  for (let tab = 0; tab < TABS; tab++) {
    await browser.cdp.send("Target.createTarget", { url: stage.site.url(`/?tab=${tab}`), background: true });
  }
  const countTools = async () => (await mcp.must("list_tools", { max_chars: 500_000 })).tools.length;
  const countTabs = async () =>
    (await mcp.must("list_tabs")).tabs.filter(({ url }: { url: string }) => url.includes("?tab=")).length;
  await until(async () => (await countTools()) === TABS * TOOLS_PER_TAB, { timeoutMs: 120_000 });
  return takeTurns(
    { list_tools: () => timed(countTools, TABS * TOOLS_PER_TAB), list_tabs: () => timed(countTabs, TABS) },
    { rounds: 20, warmUp: 5 },
  );
}

export async function crowd(stage: Stage): Promise<Findings> {
  const times = Object.entries(await listings(stage));
  return { targets: times.map(([tool, ms]) => under(`\`${tool}\` with ${TABS} tabs`, ms, 50, "ms")) };
}
