import { once } from "node:events";
import type { TestBrowser } from "../../../tests/support/browser.ts";
import type { Site } from "../../../tests/support/site.ts";
import { LINKS } from "../fixtures.ts";
import { type Contestant, READ_ARTICLE, READ_RECEIPT } from "./contestant.ts";

const LOAD_MS = 30_000;

/** A foreground tab under a bare DevTools session, which must be the only one on the connection with Page events on. */
export async function rawTab(browser: TestBrowser, url: string) {
  const { cdp } = browser;
  const sessionId = await cdp.attach((await browser.openTab(url)).targetId);
  const send = (method: string, params = {}) => cdp.send(method, params, sessionId);
  const loadedAfter = (work: () => Promise<unknown>) =>
    Promise.all([once(cdp, "Page.loadEventFired", { signal: AbortSignal.timeout(LOAD_MS) }), work()]);
  await send("Page.enable");
  return {
    send,
    loadedAfter,
    evaluate: (expression: string) => cdp.evaluate(sessionId, expression),
    goto: (to: string) => loadedAfter(() => send("Page.navigate", { url: to })),
  };
}

/** The floor: no MCP, no checks, and no waiting for an element to be ready. */
export async function rawCdp(browser: TestBrowser, site: Site): Promise<Contestant> {
  const { send, loadedAfter, evaluate, goto } = await rawTab(browser, site.url("/"));
  const callTool = async (name: string, input: object) =>
    JSON.parse(
      await evaluate(`document.modelContext.getTools().then((tools) =>
        document.modelContext.executeTool(tools.find((tool) => tool.name === "${name}"), ${JSON.stringify(input)}))`),
    );
  return {
    add: (input) => callTool("add", input),
    readTitle: () => evaluate("document.title"),
    async order(values, typed) {
      await goto(site.url("/form"));
      for (const [field, text] of Object.entries(values)) {
        await evaluate(`document.querySelector("#${field}").focus()`);
        const keys = Array.from(text).flatMap((key) => [
          { type: "keyDown", key, text: key },
          { type: "keyUp", key },
        ]);
        if (typed) await Promise.all(keys.map((key) => send("Input.dispatchKeyEvent", key)));
        else await send("Input.insertText", { text });
      }
      const { x, y } = await evaluate('document.querySelector("#send").getBoundingClientRect().toJSON()');
      const press = (type: string) =>
        send("Input.dispatchMouseEvent", { type, x: x + 5, y: y + 5, button: "left", clickCount: 1 });
      await loadedAfter(() => Promise.all([press("mousePressed"), press("mouseReleased")]));
      return evaluate(READ_RECEIPT);
    },
    async readLinks() {
      await goto(site.url("/"));
      const texts: unknown[] = [];
      for (const link of (await callTool("latest", { limit: LINKS })).links) {
        await goto(link);
        texts.push(await evaluate(READ_ARTICLE));
      }
      return texts;
    },
  };
}
