import { type BrowserOptions, TestBrowser } from "./browser.ts";
import { type Route, startSite } from "./site.ts";
import { Workspace } from "./workspace.ts";

export { EXTENSION_URL, TestBrowser } from "./browser.ts";
export type { Mcp } from "./mcp.ts";
export { type Site, startSite } from "./site.ts";
export { until } from "./until.ts";
export { CLI, ROOT, Workspace } from "./workspace.ts";

export interface HarnessOptions extends BrowserOptions {
  routes?: Record<string, Route>;
  /** Fixture sites to grant, by name: `["a"]` is `site.pattern("a")`. */
  grantSites?: string[];
  homeName?: string;
}

/**
 * A temporary home, a fixture server and a browser that is set up and connected. Run `npm run build` first.
 *
 *     const h = await startHarness({ routes: { "/": "<h1>Hello</h1>" }, grantSites: ["a"] });
 *     const mcp = await h.mcp();
 *     const tab = await mcp.call("open_tab", { url: h.site.url("/") });
 *     await h.browser.page(tab.target_id).evaluate("document.title");
 *     await h.close();
 */
export async function startHarness({
  routes,
  grantSites = [],
  grants = [],
  homeName,
  ...options
}: HarnessOptions = {}) {
  const workspace = new Workspace({ homeName });
  try {
    const site = await startSite(routes);
    workspace.onClose(() => site.close());
    const patterns = [...grants, ...grantSites.map((name) => site.pattern(name))];
    const browser = await TestBrowser.start(workspace, { ...options, grants: patterns });
    return {
      workspace,
      home: workspace.home,
      site,
      browser,
      cli: workspace.cli.bind(workspace),
      mcp: workspace.mcp.bind(workspace),
      close: () => workspace.close(),
    };
  } catch (error) {
    await workspace.close();
    throw error;
  }
}

export type Harness = Awaited<ReturnType<typeof startHarness>>;
