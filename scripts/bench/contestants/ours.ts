import { strictEqual } from "node:assert";
import type { Mcp } from "../../../tests/support/mcp.ts";
import type { Site } from "../../../tests/support/site.ts";
import { LINKS } from "../fixtures.ts";
import { cell, outputOf } from "../stage.ts";
import { type Contestant, READ_ARTICLE, READ_RECEIPT } from "./contestant.ts";

/** Opens the home page in the background, and gives the ref of its `add` tool. */
export async function openHome(mcp: Mcp, site: Site): Promise<{ tabId: number; targetId: string; addRef: string }> {
  const { tab_id: tabId, target_id: targetId, active } = await mcp.must("open_tab", { url: site.url("/") });
  strictEqual(active, false);
  const { tools } = await mcp.must("list_tools", { tab_id: tabId, query: "add", exclude_custom: true });
  return { tabId, targetId, addRef: tools[0].tool_ref };
}

export async function xwebmcp(mcp: Mcp, site: Site): Promise<Contestant> {
  const { addRef } = await openHome(mcp, site);
  return {
    add: (input) => outputOf(mcp, { tool_ref: addRef, input }),
    readTitle: () => cell(mcp, 'repl.write(JSON.stringify(await js("document.title")))'),
    order: (values, typed) =>
      cell(
        mcp,
        `await gotoUrl("${site.url("/form")}");
        await waitForLoad();
        for (const [field, text] of Object.entries(${JSON.stringify(values)})) {
          await fillInput("#" + field, text, { keys: ${typed} });
        }
        await click("#send");
        await waitForElement("#receipt");
        repl.write(JSON.stringify(await js('${READ_RECEIPT}')));`,
      ),
    readLinks: () =>
      cell(
        mcp,
        `await gotoUrl("${site.url("/")}");
        await waitForLoad();
        const { output } = await webmcp.invokeTool("latest", { limit: ${LINKS} }, { tabId: (await currentTab()).tabId });
        const texts = [];
        for (const link of output.links) {
          await gotoUrl(link);
          await waitForLoad();
          texts.push(await js('${READ_ARTICLE}'));
        }
        repl.write(JSON.stringify(texts));`,
      ),
  };
}
