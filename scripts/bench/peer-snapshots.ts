import type { TestBrowser } from "../../tests/support/browser.ts";
import { ask, installPeers, startAgentBrowser, startDevtools, startPlaywright } from "./peers.ts";

/** Gives a function that loads a page in the browser's one tab, and returns what each peer shows of it. */
export async function peerSnapshots(browser: TestBrowser) {
  installPeers();
  const [playwright, devtools] = [await startPlaywright(browser), await startDevtools(browser)];
  const { shell } = startAgentBrowser(browser);
  const agentBrowser = async (command: string) => {
    const { text, failed } = await shell(`agent-browser ${command}`);
    if (failed) throw new Error(`agent-browser answered:\n${text}`);
    return text;
  };
  const pageId = Number(await ask(devtools, "list_pages", {}, /^(\d+): /m));
  return async (url: string) => {
    await agentBrowser(`open '${url}'`);
    return {
      "playwright-mcp": await ask(playwright, "browser_snapshot", {}),
      "chrome-devtools-mcp": await ask(devtools, "take_snapshot", { pageId }),
      "agent-browser, compact": await agentBrowser("snapshot -c"),
      "agent-browser, controls only": await agentBrowser("snapshot -i"),
    };
  };
}
