import { execFile } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ROOT, Workspace } from "../support/harness.ts";

// These install the last commit, not the working tree.

const workspace = new Workspace();
const clone = join(workspace.dir, "clone");
const windows = process.platform === "win32";

/** As from the user's shell: without the settings and the PATH entries that `npm run` gives its scripts. */
const env = Object.fromEntries(
  Object.entries(process.env)
    .filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name))
    .map(([name, value]) => [name, /^path$/i.test(name) ? value?.replace(/[^:;]*node_modules[^:;]*[:;]/g, "") : value]),
);

async function run(command: string, args: string[], cwd = workspace.dir, extraEnv = {}) {
  const { stdout } = await promisify(execFile)(command, args, { cwd, env: { ...env, ...extraEnv }, shell: windows });
  return stdout.trim();
}

async function install(name: string, ...args: string[]) {
  const prefix = join(workspace.dir, name);
  await run("npm", ["install", "--global", "--prefix", prefix, "--prefer-offline", ...args]);
  return join(prefix, windows ? "xwebmcp.cmd" : "bin/xwebmcp");
}

async function expectDemo(command: string) {
  const output = await run(command, ["demo"], workspace.dir, { XWEBMCP_HOME: workspace.home.root });
  expect(output.match(/completed in/g)).toHaveLength(3);
  expect(output).toContain("The site's server has the reservation: The Time Machine.");
}

beforeAll(() => run("git", ["clone", "--quiet", ROOT, clone]));
afterAll(() => workspace.close());

test("the command runs the demo when installed from a git URL", async () => {
  await expectDemo(await install("from-git", "--install-links", `git+${pathToFileURL(clone).href}`));
});

// On Windows it would register itself in the user's own registry.
test.runIf(!windows)("one command in a fresh clone installs the command and sets up the browser", async () => {
  const prefix = join(workspace.dir, "from-setup");
  const settings = { npm_config_prefix: prefix, npm_config_prefer_offline: "true", XWEBMCP_HOME: workspace.home.root };
  const data = join(workspace.dir, "data");
  const output = await run("npm", ["run", "setup", "--", "--user-data-dir", data, "--no-open"], clone, settings);
  expect(output).toContain(`choose this folder:\n  ${workspace.home.extension}`);
  const status = await workspace.cli(["status"], { command: [join(prefix, "bin/xwebmcp")] });
  expect(status.stdout).toContain("native host: registered, and starts");
  expect(existsSync(join(prefix, "lib/node_modules/xwebmcp/skills/xwebmcp/SKILL.md"))).toBe(true);
});

test("the command runs the demo when installed from the tarball of a fresh clone, which is then deleted", async () => {
  const tarball = await run(
    "npm",
    ["pack", "--silent", "--prefer-offline", "--pack-destination", workspace.dir],
    clone,
  );
  rmSync(clone, { recursive: true });
  await expectDemo(await install("from-tarball", join(workspace.dir, tarball)));
});
