import { chmodSync, cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { EXTENSION_ID, EXTENSION_KEY } from "../../../shared/base/product.ts";
import { TestBrowser } from "../../../tests/support/browser.ts";
import { connectMcp } from "../../../tests/support/mcp.ts";
import { until } from "../../../tests/support/until.ts";
import type { Workspace } from "../../../tests/support/workspace.ts";
import type { Stage } from "../stage.ts";

const part = (name: string) => fileURLToPath(new URL(`bare/${name}`, import.meta.url));

const MANIFEST = {
  manifest_version: 3,
  name: "bare",
  version: "1",
  key: EXTENSION_KEY,
  permissions: ["debugger", "nativeMessaging"],
  background: { service_worker: "worker.js" },
  content_scripts: [{ matches: ["http://*/*"], js: ["frame.js"] }],
};

/** Gives the extension's folder. */
function install(workspace: Workspace, socket: string): string {
  const path = workspace.write("host", `#!/bin/sh\nexec "${process.execPath}" "${part("host.js")}" "${socket}"\n`);
  chmodSync(path, 0o700);
  const name = "dev.xwebmcp.bare";
  const allowed_origins = [`chrome-extension://${EXTENSION_ID}/`];
  const host = { name, description: name, path, type: "stdio", allowed_origins };
  workspace.write(`profile/NativeMessagingHosts/${name}.json`, JSON.stringify(host));
  workspace.write("extension/manifest.json", JSON.stringify(MANIFEST));
  const folder = join(workspace.dir, "extension");
  cpSync(part("extension"), folder, { recursive: true });
  return folder;
}

/** The floor for any extension: our hops, with no SDK, checks, log or sandbox, in a foreground tab. */
export async function bareRelay(stage: Stage) {
  const workspace = stage.workspace();
  const socket = join(workspace.dir, "socket");
  const browser = await TestBrowser.start(workspace, { extension: false, extensions: [install(workspace, socket)] });
  await until(() => existsSync(socket));
  await browser.openTab(stage.site.url("/"));
  const mcp = await connectMcp([process.execPath, part("server.js"), socket], workspace.desktopEnv, workspace.dir, {});
  workspace.onClose(mcp.close);
  const ask = async (name: string, input = {}) => (await mcp.must(name, input)).value;
  await until(() => ask("ready"));
  return {
    ping: () => mcp.client.ping(),
    isReady: () => ask("ready"),
    add: (input: object) => ask("add", input),
    readTitle: () => ask("title"),
  };
}
