import { forward } from "./front.ts";
import { startGitea } from "./gitea.ts";
import { TestBrowser, Workspace } from "./harness.ts";
import { startTlsFront } from "./tls-front.ts";

export const EXAMPLE = "https://git.example";

/** What the manual's reader has: a real Gitea at git.example, a browser that is signed in to it, and ~/.xwebmcp. */
export async function startExampleSite() {
  const workspace = new Workspace({ homeName: "user/.xwebmcp" });
  try {
    const gitea = await startGitea({}, EXAMPLE);
    workspace.onClose(gitea.close);
    const { browserOptions, close } = await startTlsFront("git.example", workspace.dir, (incoming, response) =>
      forward(incoming, response, { host: "127.0.0.1", port: new URL(gitea.origin).port, path: incoming.url }),
    );
    workspace.onClose(close);
    const browser = await TestBrowser.start(workspace, { ...browserOptions, grants: [`${EXAMPLE}/*`] });
    await gitea.logIn(browser.cdp);
    return { workspace, gitea, browser, browserOptions };
  } catch (error) {
    await workspace.close();
    throw error;
  }
}
