import { once } from "node:events";
import type { TestBrowser } from "../../tests/support/browser.ts";

const LOAD_MS = 30_000;

/** A foreground tab under a bare DevTools session, which must be the only one on the connection with Page events on. */
export async function rawTab(browser: TestBrowser, url: string) {
  const { cdp } = browser;
  const sessionId = await cdp.attach((await browser.openTab(url)).targetId);
  await cdp.send("Page.enable", {}, sessionId);
  return {
    evaluate: (expression: string) => cdp.evaluate(sessionId, expression),
    goto: (to: string) =>
      Promise.all([
        once(cdp, "Page.loadEventFired", { signal: AbortSignal.timeout(LOAD_MS) }),
        cdp.send("Page.navigate", { url: to }, sessionId),
      ]),
  };
}
