import { join } from "node:path";
import { ROOT, startHarness } from "../support/harness.ts";
import { startWiki, WIKI_GRANTS } from "../support/wiki.ts";

export const WIKI_TOOLS = join(ROOT, "domains", "wikipedia.org");

const PAGES = {
  Lighthouse: `A '''lighthouse''' is a tower that guides ships with a bright light.

== Optics ==
Most use a [[Fresnel lens]], which gathers the lamp's light into a beam.

== Keepers ==
Keepers trimmed wicks and wound clockwork until the lights were automated.`,
  "Fresnel lens": "A '''Fresnel lens''' is made of concentric prisms. The first was lit in 1823, in a [[lighthouse]].",
  Foghorn: "A '''foghorn''' warns ships by sound when no light can be seen. One kind is the diaphone.",
  Pharos: "#REDIRECT [[Lighthouse]]",
};

/** A real wiki with a few articles, and a browser that reaches it as wikipedia.org. Nobody is logged in. */
export async function startWikiHarness() {
  const wiki = await startWiki(PAGES);
  try {
    const harness = await startHarness({ ...wiki.browserOptions, grants: WIKI_GRANTS });
    return { ...harness, wiki, close: () => harness.close().finally(() => wiki.close()) };
  } catch (error) {
    await wiki.close();
    throw error;
  }
}
