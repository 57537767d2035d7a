import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { endAllSessions } from "../../host/shell/join.ts";
import { type Home, homeAt } from "../../host/system/home.ts";
import { connectMcp, type McpOptions } from "./mcp.ts";
import { stop, tracked } from "./processes.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist", "host", "cli.js");

export interface CliOptions {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  input?: string;
  /** In place of Node with the built CLI. */
  command?: string[];
}

/** The user's credentials and folders, which no test may reach. */
const WITHHELD =
  /^(XWEBMCP_|KERNEL_|XDG_|GITHUB_TOKEN$|GH_TOKEN$|CHROME_CONFIG_HOME$|CLAUDE_|CODEX_|GEMINI_|NODE_EXTRA_CA_CERTS$)/;

/** A temporary folder with a home of its own, and the built CLI run against it. It needs no browser. */
export class Workspace {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), "xw-")));
  readonly home: Home;
  /** As a desktop gives it to Chrome: without `XWEBMCP_HOME`. */
  readonly desktopEnv: NodeJS.ProcessEnv;
  readonly env: NodeJS.ProcessEnv;
  readonly #cleanUps: (() => unknown)[] = [];

  constructor({ homeName = "home" } = {}) {
    this.home = homeAt(join(this.dir, homeName));
    const user = join(this.dir, "user");
    mkdirSync(user);
    const inherited = Object.entries(process.env).filter(([name]) => !WITHHELD.test(name));
    this.desktopEnv = { ...Object.fromEntries(inherited), HOME: user, USERPROFILE: user };
    this.env = {
      ...this.desktopEnv,
      XWEBMCP_HOME: this.home.root,
      KERNEL_BASE_URL: "http://127.0.0.1:9",
      XWEBMCP_SITE_WAIT: "0",
    };
  }

  /** Writes a file under the workspace, and gives its path. */
  write(path: string, content: string | Buffer): string {
    const file = join(this.dir, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  /** Starts the CLI and leaves it running. `output` grows as it prints. */
  spawnCli(args: string[], { env, cwd = this.dir, command = [process.execPath, CLI] }: CliOptions = {}) {
    const [program = "", ...first] = command;
    const child = tracked(spawn(program, [...first, ...args], { cwd, env: { ...this.env, ...env } }));
    const output = { stdout: "", stderr: "" };
    child.stdin.on("error", () => {});
    child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
    this.onClose(() => stop(child));
    const done = once(child, "close").then(([code]) => ({ code, ...output, json: () => JSON.parse(output.stdout) }));
    return { child, output, done };
  }

  /** Runs the CLI to its end: `{code, stdout, stderr, json()}`. A failure does not throw. */
  cli(args: string[], options: CliOptions = {}) {
    const { child, done } = this.spawnCli(args, options);
    child.stdin.end(options.input);
    return done;
  }

  /** `xwebmcp mcp ...args` behind the official client. */
  async mcp(args: string[] = [], options: CliOptions & McpOptions = {}) {
    const { env, cwd = this.dir, command = [process.execPath, CLI] } = options;
    const mcp = await connectMcp([...command, "mcp", ...args], { ...this.env, ...env }, cwd, options);
    this.onClose(mcp.close);
    return mcp;
  }

  onClose(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  /** Ends all that was started here, last first, and deletes the folder. */
  async close(): Promise<void> {
    const failures: unknown[] = [];
    for (const cleanUp of this.#cleanUps.splice(0).reverse()) {
      try {
        await cleanUp();
      } catch (error) {
        failures.push(error);
      }
    }
    await endAllSessions(this.home);
    await rm(this.dir, { recursive: true, force: true, maxRetries: 10 });
    if (failures.length > 0) throw new AggregateError(failures, "Clean-up failed");
  }
}
