import { bareRelay } from "../contestants/bare.ts";
import type { Contestant } from "../contestants/contestant.ts";
import { fieldTable, peersOf, startField } from "../contestants/field.ts";
import { TITLE, toolSource } from "../fixtures.ts";
import { atMost, type Findings, ratio, spread, under } from "../report.ts";
import { takeTurns, timed } from "../samples.ts";
import { cell, outputOf, type Stage } from "../stage.ts";

type Field = Awaited<ReturnType<typeof startField>>;
type Bare = Awaited<ReturnType<typeof bareRelay>>;

const ROUNDS = { rounds: 200, warmUp: 100 };

const add = (who: Pick<Contestant, "add">, a: number) => timed(() => who.add({ a, b: 1 }), { sum: a + 1 });
const readTitle = (who: Pick<Contestant, "readTitle">) => timed(() => who.readTitle(), TITLE);

/** Calls that go ever further along the path. A peer's call comes before each, so that none warms up the next. */
async function alongThePath(stage: Stage, { mcp, contestants: { ours, playwright } }: Field, bare: Bare) {
  const source = toolSource("cdp", stage.site.pattern(), "empty", "async ({ round }) => round");
  await mcp.must("install_tool", { namespace: "bench", source });
  const listNothing = async () => (await mcp.must("list_custom_tools", { namespace: "none" })).tools;
  const cold = (sample: (round: number) => Promise<number>) => async (round: number) => {
    await add(playwright, round);
    return sample(round);
  };
  const ms = await takeTurns(
    {
      server: cold(() => timed(() => mcp.client.ping(), {})),
      bareServer: cold(() => timed(bare.ping, {})),
      worker: cold(() => timed(listNothing, [])),
      bareWorker: cold(() => timed(bare.isReady, true)),
      page: cold((round) => add(ours, round)),
      barePage: cold((round) => add(bare, round)),
      tool: cold((round) => timed(() => outputOf(mcp, { tool: "bench/empty", input: { round } }), round)),
      cell: cold((round) => timed(() => cell(mcp, `repl.write("${round}")`), round)),
    },
    ROUNDS,
  );
  const table = [
    ["from the client to, and back", "xwebmcp", "a bare relay"],
    ["the MCP server (`ping`)", spread(ms.server), spread(ms.bareServer)],
    ["the service worker (an empty listing)", spread(ms.worker), spread(ms.bareWorker)],
    ["the page (a site's tool)", spread(ms.page), spread(ms.barePage)],
    ["the sandbox (an empty `cdp` tool)", spread(ms.tool), ""],
    ["the sandbox (a cell with no helper)", spread(ms.cell), ""],
  ];
  return { table, emptyTool: ratio(ms.tool, ms.page) };
}

export async function calls(stage: Stage): Promise<Findings> {
  const field = await startField(stage);
  const bare = await bareRelay(stage);
  const tool = await takeTurns(
    { ...field.arms(add, { playwrightDefault: 25 }), bare: (round: number) => add(bare, round) },
    ROUNDS,
  );
  const slow = { playwrightDefault: 25, devtools: 25, devtoolsDefault: 25 };
  const title = await takeTurns({ ...field.arms(readTitle, slow), bare: () => readTitle(bare) }, ROUNDS);
  const path = await alongThePath(stage, field, bare);
  return {
    tables: [fieldTable({ "call a site's tool": tool, "read the title by script": title }), path.table],
    targets: [
      atMost("a site's tool ÷ best peer", ratio(tool.ours, ...peersOf(tool)), 1.1),
      under("a site's tool ÷ raw CDP", ratio(tool.ours, tool.raw), 3),
      atMost("the title ÷ best peer", ratio(title.ours, ...peersOf(title)), 0.6),
      under("the title ÷ raw CDP", ratio(title.ours, title.raw), 6),
      atMost("an empty `cdp` tool ÷ a site's tool", path.emptyTool, 3),
    ],
  };
}
