import type { Mcp } from "../../../tests/support/mcp.ts";
import { TITLE, toolSource } from "../fixtures.ts";
import { rawTab } from "../raw-tab.ts";
import { atMost, type Findings, ratio, spread, under } from "../report.ts";
import { takeTurns, timed } from "../samples.ts";
import { cell, outputOf, type Stage } from "../stage.ts";

const READ_TITLE = 'repl.write(JSON.stringify(await js("document.title")))';

const adding = (add: (input: object) => Promise<unknown>) => (a: number) =>
  timed(() => add({ a, b: 1 }), { sum: a + 1 });

async function siteTool(mcp: Mcp, url: string) {
  const { tab_id } = await mcp.must("open_tab", { url });
  const { tools } = await mcp.must("list_tools", { tab_id, query: "add", exclude_custom: true });
  return adding((input) => outputOf(mcp, { tool_ref: tools[0].tool_ref, input }));
}

/** Raw CDP is the floor: no MCP, no extension and no checks. */
export async function calls(stage: Stage): Promise<Findings> {
  const home = stage.site.url("/");
  const mcp = await (await stage.browser()).workspace.mcp();
  const remote = await stage.plainBrowser();
  const raw = await rawTab(await stage.plainBrowser(), home);
  const rawAdd = (input: object) =>
    raw.evaluate(`document.modelContext.getTools()
      .then((tools) => document.modelContext.executeTool(tools.find(({ name }) => name === "add"), ${JSON.stringify(input)})).then(JSON.parse)`);
  const source = toolSource("cdp", stage.site.pattern(), "empty", "async ({ round }) => round");
  await mcp.must("install_tool", { namespace: "bench", source });
  const ms = await takeTurns(
    {
      raw: adding(rawAdd),
      extension: await siteTool(mcp, home),
      remote: await siteTool(await remote.workspace.mcp(["--cdp", remote.chromium.url]), home),
      empty: (round: number) => timed(() => outputOf(mcp, { tool: "bench/empty", input: { round } }), round),
      cell: () => timed(() => cell(mcp, READ_TITLE), TITLE),
    },
    { rounds: 150, warmUp: 50 },
  );
  return {
    tables: [
      [
        ["", "a call"],
        ["a site's tool, by raw CDP", spread(ms.raw)],
        ["a site's tool, through the extension", spread(ms.extension)],
        ["a site's tool, with `--cdp`", spread(ms.remote)],
        ["an empty `cdp` tool", spread(ms.empty)],
        ["a cell that reads the title", spread(ms.cell)],
      ],
    ],
    targets: [
      under("through the extension ÷ raw CDP", ratio(ms.extension, ms.raw), 3),
      atMost("`--cdp` ÷ raw CDP", ratio(ms.remote, ms.raw), 2),
      atMost("an empty `cdp` tool ÷ a site's tool", ratio(ms.empty, ms.extension), 3),
      atMost("the cell ÷ a site's tool", ratio(ms.cell, ms.extension), 3),
    ],
  };
}
