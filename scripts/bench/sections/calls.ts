import { fieldTable, peersOf, startField } from "../contestants/field.ts";
import { TITLE, toolSource } from "../fixtures.ts";
import { atMost, type Findings, ratio, spread, under } from "../report.ts";
import { takeTurns, timed } from "../samples.ts";
import { cell, outputOf, type Stage } from "../stage.ts";

const ROUNDS = { rounds: 200, warmUp: 100 };

/** Our calls that go ever further along the path. A peer's call comes before each, so that none warms up the next. */
async function alongThePath(stage: Stage, { mcp, contestants }: Awaited<ReturnType<typeof startField>>) {
  const source = toolSource("cdp", stage.site.pattern(), "empty", "async ({ round }) => round");
  await mcp.must("install_tool", { namespace: "bench", source });
  const arm =
    (work: (round: number) => Promise<unknown>, expected: (round: number) => unknown) => async (round: number) => {
      await contestants.playwright.add({ a: 1, b: 1 });
      return timed(() => work(round), expected(round));
    };
  return takeTurns(
    {
      "the MCP server (`ping`)": arm(
        () => mcp.client.ping(),
        () => ({}),
      ),
      "the service worker (an empty listing)": arm(
        async () => (await mcp.must("list_custom_tools", { namespace: "none" })).tools,
        () => [],
      ),
      "the page (a site's tool)": arm(
        (a) => contestants.ours.add({ a, b: 1 }),
        (a) => ({ sum: a + 1 }),
      ),
      "the sandbox (an empty `cdp` tool)": arm(
        (round) => outputOf(mcp, { tool: "bench/empty", input: { round } }),
        (round) => round,
      ),
      "the sandbox (a cell with no helper)": arm(
        (round) => cell(mcp, `repl.write("${round}")`),
        (round) => round,
      ),
    },
    { rounds: 60, warmUp: 30 },
  );
}

export async function calls(stage: Stage): Promise<Findings> {
  const field = await startField(stage);
  const tool = await takeTurns(
    field.arms((who, a) => timed(() => who.add({ a, b: 1 }), { sum: a + 1 }), { playwrightDefault: 50 }),
    ROUNDS,
  );
  const title = await takeTurns(
    field.arms((who) => timed(() => who.readTitle(), TITLE), {
      playwrightDefault: 50,
      devtools: 30,
      devtoolsDefault: 30,
    }),
    ROUNDS,
  );
  const path = await alongThePath(stage, field);
  const emptyTool = ratio(path["the sandbox (an empty `cdp` tool)"], path["the page (a site's tool)"]);
  return {
    tables: [
      fieldTable({ "call a site's tool": tool, "read the title by script": title }),
      [["xwebmcp, from the client to", "and back"], ...Object.entries(path).map(([place, ms]) => [place, spread(ms)])],
    ],
    targets: [
      atMost("a site's tool ÷ best peer", ratio(tool.ours, ...peersOf(tool)), 1.1),
      under("a site's tool ÷ raw CDP", ratio(tool.ours, tool.raw), 3),
      atMost("the title ÷ best peer", ratio(title.ours, ...peersOf(title)), 0.6),
      under("the title ÷ raw CDP", ratio(title.ours, title.raw), 6),
      atMost("an empty `cdp` tool ÷ a site's tool", emptyTool, 3),
    ],
  };
}
