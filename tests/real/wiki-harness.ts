import { join } from "node:path";
import { ROOT, startHarness } from "../support/harness.ts";
import { startWiki, WIKI_GRANTS } from "../support/wiki.ts";
import { WIKI_ARTICLES } from "../support/wiki-seed.ts";

export const WIKI_TOOLS = join(ROOT, "domains", "wikipedia.org");

/** A real wiki with a few articles, and a browser that reaches it as wikipedia.org. Nobody is logged in. */
export async function startWikiHarness() {
  const wiki = await startWiki(WIKI_ARTICLES);
  try {
    const harness = await startHarness({ ...wiki.browserOptions, grants: WIKI_GRANTS });
    return { ...harness, wiki, close: () => harness.close().finally(() => wiki.close()) };
  } catch (error) {
    await wiki.close();
    throw error;
  }
}
