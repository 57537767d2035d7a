import { fieldTable, peersOf, startField } from "../contestants/field.ts";
import { TITLE, toolSource } from "../fixtures.ts";
import { atMost, type Findings, ratio, under } from "../report.ts";
import { takeTurns, timed } from "../samples.ts";
import { outputOf, type Stage } from "../stage.ts";

export async function calls(stage: Stage): Promise<Findings> {
  const { mcp, arms } = await startField(stage);
  const source = toolSource("cdp", stage.site.pattern(), "empty", "async ({ round }) => round");
  await mcp.must("install_tool", { namespace: "bench", source });

  const { empty, ...tool } = await takeTurns(
    {
      ...arms((who, a) => timed(() => who.add({ a, b: 1 }), { sum: a + 1 }), { playwrightDefault: 50 }),
      empty: (round) => timed(() => outputOf(mcp, { tool: "bench/empty", input: { round } }), round),
    },
    { rounds: 200, warmUp: 100 },
  );
  const title = await takeTurns(
    arms((who) => timed(() => who.readTitle(), TITLE), { playwrightDefault: 50, devtools: 30, devtoolsDefault: 30 }),
    { rounds: 200, warmUp: 100 },
  );
  return {
    tables: [
      fieldTable({
        "call a site's tool": tool,
        "read the title by script": title,
        "an empty `cdp` tool": { ours: empty },
      }),
    ],
    targets: [
      atMost("a site's tool ÷ best peer", ratio(tool.ours, ...peersOf(tool)), 1.1),
      under("a site's tool ÷ raw CDP", ratio(tool.ours, tool.raw), 3),
      atMost("the title ÷ best peer", ratio(title.ours, ...peersOf(title)), 0.6),
      under("the title ÷ raw CDP", ratio(title.ours, title.raw), 6),
      atMost("an empty `cdp` tool ÷ a site's tool", ratio(empty, tool.ours), 3),
    ],
  };
}
