import { exec, execSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { TestBrowser } from "../../tests/support/browser.ts";
import { connectMcp, type Mcp } from "../../tests/support/mcp.ts";
import { ROOT, type Workspace } from "../../tests/support/workspace.ts";

export const PEER_VERSIONS = {
  "@playwright/mcp": "0.0.86",
  "chrome-devtools-mcp": "1.13.0",
  "agent-browser": "0.41.2",
};

const FOLDER = join(ROOT, ".cache", "peers");
const NO_OUTSIDE_TRAFFIC = {
  CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1",
  CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1",
  AGENT_BROWSER_NO_VERSION_CHECK: "1",
};

export interface Reply {
  text: string;
  failed: boolean;
}

function installed(name: string): { version: string; bin: Record<string, string> } | undefined {
  const file = join(FOLDER, "node_modules", name, "package.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

/** Into a folder of their own, so that they are no dependency of ours. */
export function installPeers(): void {
  if (Object.entries(PEER_VERSIONS).every(([name, version]) => installed(name)?.version === version)) return;
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, "package.json"), JSON.stringify({ private: true, dependencies: PEER_VERSIONS }));
  execSync("npm install --prefix . --ignore-scripts --no-audit --no-fund", { cwd: FOLDER, stdio: ["ignore", 2, 2] });
}

/** Started by Node itself, as ours is: `npx` would add its own time. */
async function startPeer(workspace: Workspace, name: keyof typeof PEER_VERSIONS, args: string[]): Promise<Mcp> {
  const [program = ""] = Object.values(installed(name)?.bin ?? {});
  const command = [process.execPath, join(FOLDER, "node_modules", name, program), ...args];
  const mcp = await connectMcp(command, { ...workspace.desktopEnv, ...NO_OUTSIDE_TRAFFIC }, workspace.dir, {});
  workspace.onClose(mcp.close);
  return mcp;
}

/** Tuned: no snapshot and no echo of code after each action, and no pause for the page to settle. */
export function startPlaywright({ workspace, chromium }: TestBrowser) {
  const tuned = ["--snapshot-mode", "none", "--codegen", "none", "--timeout-settle", "0"];
  return startPeer(workspace, "@playwright/mcp", ["--cdp-endpoint", chromium.url, ...tuned]);
}

export function startDevtools({ workspace, chromium }: TestBrowser, flags: string[] = []) {
  const quiet = ["--no-usage-statistics", "--no-performance-crux", "--no-source-maps"];
  return startPeer(workspace, "chrome-devtools-mcp", ["--wsEndpoint", chromium.url, ...quiet, ...flags]);
}

export function runShell(command: string, cwd: string, env?: NodeJS.ProcessEnv): Promise<Reply> {
  return new Promise((resolve) => {
    exec(command, { env, cwd }, (error, stdout, stderr) =>
      resolve({ text: (stdout + stderr).trim(), failed: !!error }),
    );
  });
}

/** A shell in which `agent-browser` is the native program, as after a global installation, attached to this browser. */
export function startAgentBrowser({ workspace, chromium }: TestBrowser) {
  const root = join(FOLDER, "node_modules", "agent-browser");
  const program = join(root, "bin", `agent-browser-${process.platform}-${process.arch}`);
  const bin = join(workspace.dir, "bin");
  chmodSync(program, 0o755);
  mkdirSync(bin);
  symlinkSync(program, join(bin, "agent-browser"));
  const env = {
    ...workspace.desktopEnv,
    ...NO_OUTSIDE_TRAFFIC,
    PATH: bin + delimiter + process.env.PATH,
    AGENT_BROWSER_CDP: chromium.url,
    AGENT_BROWSER_SOCKET_DIR: workspace.dir,
    AGENT_BROWSER_DEFAULT_TIMEOUT: "10000",
    // Ends its daemon, should this process never reach its clean-up.
    AGENT_BROWSER_IDLE_TIMEOUT_MS: "600000",
  };
  const shell = (command: string) => runShell(command, workspace.dir, env);
  workspace.onClose(() => shell("agent-browser close"));
  return { shell, guide: readFileSync(join(root, "skill-data", "core", "SKILL.md"), "utf8") };
}

/** What a model is shown of a tool's result. */
export async function callTool(mcp: Mcp, name: string, input: Record<string, unknown>): Promise<Reply> {
  const { content, isError } = (await mcp.client.callTool({ name, arguments: input })) as CallToolResult;
  return { text: content.flatMap((item) => (item.type === "text" ? item.text : [])).join("\n"), failed: !!isError };
}

/** The peers answer in prose. This gives the first group of `pattern` in it. */
export async function ask(mcp: Mcp, name: string, input: Record<string, unknown>, pattern = /(.*)/s): Promise<string> {
  const { text, failed } = await callTool(mcp, name, input);
  const found = pattern.exec(text)?.[1];
  if (failed || found === undefined) throw new Error(`${name} answered:\n${text}`);
  return found;
}
