import type { TestBrowser } from "../../../tests/support/browser.ts";
import type { Site } from "../../../tests/support/site.ts";
import { LINKS } from "../fixtures.ts";
import { type Contestant, READ_ARTICLE } from "./contestant.ts";
import { ask, startPeer } from "./peers.ts";

const TUNED = ["--snapshot-mode", "none", "--timeout-settle", "0"];
const RESULT = /### Result\n(.*?)(?:\n###|$)/s;

export function startPlaywright({ workspace, chromium }: TestBrowser, tuned: boolean) {
  return startPeer(workspace, "@playwright/mcp", ["--cdp-endpoint", chromium.url, ...(tuned ? TUNED : [])]);
}

/** A job of many steps goes as one program, which is its fastest way. */
export async function playwright(browser: TestBrowser, site: Site, tuned: boolean): Promise<Contestant> {
  const mcp = await startPlaywright(browser, tuned);
  const run = async (body: string) =>
    JSON.parse(await ask(mcp, "browser_run_code_unsafe", { code: `async (page) => {${body}}` }, RESULT));
  await ask(mcp, "browser_navigate", { url: site.url("/") });
  // It finds a page's tools when it takes a snapshot.
  await ask(mcp, "browser_snapshot", {});
  return {
    add: async (input) => JSON.parse(await ask(mcp, "webmcp_add", input, /untrusted:\n(.*?)(?:\n###|$)/s)),
    readTitle: async () => JSON.parse(await ask(mcp, "browser_evaluate", { function: "() => document.title" }, RESULT)),
    order: (values, typed) =>
      run(`await page.goto("${site.url("/form")}");
        for (const [field, text] of Object.entries(${JSON.stringify(values)})) {
          await page.locator("#" + field).${typed ? "pressSequentially" : "fill"}(text);
        }
        await page.click("#send");
        return page.textContent("#receipt");`),
    readLinks: () =>
      run(`await page.goto("${site.url("/")}");
        const { links } = await page.webmcp.callTool("latest", { limit: ${LINKS} });
        const texts = [];
        for (const link of links) {
          await page.goto(link);
          texts.push(await page.evaluate('${READ_ARTICLE}'));
        }
        return texts;`),
  };
}
