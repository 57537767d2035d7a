import type { TestBrowser } from "../../../tests/support/browser.ts";
import type { Site } from "../../../tests/support/site.ts";
import { LINKS } from "../fixtures.ts";
import { type Contestant, READ_ARTICLE, READ_RECEIPT } from "./contestant.ts";
import { ask, startPeer } from "./peers.ts";

const FLAGS = ["--no-usage-statistics", "--no-performance-crux", "--categoryExperimentalWebmcp"];

export function startDevtools({ workspace, chromium }: TestBrowser) {
  return startPeer(workspace, "chrome-devtools-mcp", ["--wsEndpoint", chromium.url, ...FLAGS]);
}

/** It has no program mode, and always types a form key by key. */
export async function devtools(browser: TestBrowser, site: Site, tuned: boolean): Promise<Contestant> {
  const mcp = await startDevtools(browser);
  const pageId = Number(await ask(mcp, "list_pages", {}, /^(\d+): /m));
  const goto = (url: string) => ask(mcp, "navigate_page", { pageId, type: "url", url });
  const read = async (expression: string) => {
    const input = { pageId, function: `() => ${expression}`, ...(tuned && { waitForStableDom: false }) };
    return JSON.parse(await ask(mcp, "evaluate_script", input, /```json\n(.*)\n```/s));
  };
  const callTool = async (toolName: string, input: object) =>
    JSON.parse(await ask(mcp, "execute_webmcp_tool", { pageId, toolName, input: JSON.stringify(input) })).output;
  await goto(site.url("/"));
  return {
    add: (input) => callTool("add", input),
    readTitle: () => read("document.title"),
    async order(values) {
      await goto(site.url("/form"));
      const snapshot = await ask(mcp, "take_snapshot", { pageId });
      const uidOf = (label: string) => new RegExp(`uid=(\\S+) \\w+ "${label}"`).exec(snapshot)?.[1];
      const elements = Object.entries(values).map(([field, value]) => ({ uid: uidOf(field), value }));
      await ask(mcp, "fill_form", { pageId, elements });
      await ask(mcp, "click", { pageId, uid: uidOf("Send") });
      return read(READ_RECEIPT);
    },
    async readLinks() {
      await goto(site.url("/"));
      const texts: unknown[] = [];
      for (const link of (await callTool("latest", { limit: LINKS })).links) {
        await goto(link);
        texts.push(await read(READ_ARTICLE));
      }
      return texts;
    },
  };
}
