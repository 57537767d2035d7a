import { type BrowserOptions, TestBrowser } from "../../tests/support/browser.ts";
import type { Mcp } from "../../tests/support/mcp.ts";
import { type Site, startSite } from "../../tests/support/site.ts";
import { until } from "../../tests/support/until.ts";
import { Workspace } from "../../tests/support/workspace.ts";
import { ROUTES } from "./fixtures.ts";

/** One section's fixture site, homes and browsers, which all end with it. */
export class Stage {
  readonly site: Site;
  readonly #workspaces: Workspace[] = [];

  private constructor(site: Site) {
    this.site = site;
  }

  static async run<T>(work: (stage: Stage) => Promise<T>): Promise<T> {
    const stage = new Stage(await startSite({ ...ROUTES }));
    try {
      return await work(stage);
    } finally {
      await Promise.all(stage.#workspaces.map((workspace) => workspace.close())).finally(() => stage.site.close());
    }
  }

  workspace(): Workspace {
    const workspace = new Workspace();
    this.#workspaces.push(workspace);
    return workspace;
  }

  /** With our extension, set up, every fixture site granted, and the first-run page closed. */
  async browser(workspace = this.workspace(), options: BrowserOptions = {}): Promise<TestBrowser> {
    const browser = await TestBrowser.start(workspace, { grants: ["http://*/*"], ...options });
    const firstRun = async () => (await browser.cdp.targets()).find(({ url }) => url.endsWith("/welcome.html"));
    await browser.page((await until(firstRun)).targetId).close();
    return browser;
  }

  /** With WebMCP on and nothing of ours. */
  plainBrowser(): Promise<TestBrowser> {
    return TestBrowser.start(this.workspace(), { extension: false });
  }
}

/** Runs a cell, and gives the JSON value that it wrote last. */
export async function cell<T>(mcp: Mcp, code: string): Promise<T> {
  const reply = await mcp.must("browser_repl", { code });
  if (!reply.success) throw new Error(`The cell failed: ${JSON.stringify(reply)}`);
  return JSON.parse(reply.content.at(-1).text);
}

export async function outputOf(mcp: Mcp, request: object): Promise<unknown> {
  return (await mcp.must("invoke_tool", request)).output;
}
