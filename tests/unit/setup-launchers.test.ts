import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { afterAll, expect, test } from "vitest";
import { HOST_OVERRIDE, launcherFiles, launcherPaths } from "../../host/install/launchers.ts";
import { thisSystem } from "../../host/system/platform.ts";
import { Workspace } from "../support/workspace.ts";

const workspace = new Workspace();
afterAll(() => workspace.close());

const { platform } = thisSystem();
const windows = platform === "win32";
const REPORT = "console.log(JSON.stringify([process.env.XWEBMCP_HOME, ...process.argv.slice(2)])); process.exit(7)";

function writeLaunchers(name: string, node = process.execPath) {
  const home = join(workspace.dir, name);
  const folder = join(home, "app");
  for (const entry of ["cli.js", "native-host.js"]) workspace.write(join(name, "app", entry), REPORT);
  for (const [path, text] of Object.entries(launcherFiles({ platform, folder, bundle: folder, home, node }))) {
    chmodSync(workspace.write(relative(workspace.dir, path), text), 0o700);
  }
  return { home, ...launcherPaths(platform, folder) };
}

function start(launcher: string, env = {}) {
  const bare = windows ? process.env : { PATH: "/nowhere" };
  const options = { shell: windows, env: { ...bare, ...env }, encoding: "utf8" } as const;
  const { status, stdout, stderr } = spawnSync(windows ? `"${launcher}"` : launcher, ["mcp", "--all-tabs"], options);
  expect(status, stderr).toBe(7);
  return JSON.parse(stdout);
}

const AWKWARD = ["plain", "it's $HOME & 東京 (1)", ...(windows ? [] : ['"`touch x`\\ * %s', "two\nlines"])];

test.each(AWKWARD)("a launcher in %j passes on the home, the arguments and the exit status", (name) => {
  const { home, cli, nativeHost } = writeLaunchers(name);
  expect(start(cli)).toEqual([home, "mcp", "--all-tabs"]);
  expect(start(nativeHost, { XWEBMCP_HOME: "/elsewhere" })[0]).toBe(home);
});

test("the native host's launcher hands over to the one that a launched browser names, and that one does not", () => {
  const [users, launched] = [writeLaunchers("users"), writeLaunchers("launched")];
  expect(start(users.nativeHost, { [HOST_OVERRIDE]: launched.nativeHost })[0]).toBe(launched.home);
});

test.runIf(!windows)("with its Node gone, a launcher passes over an old one and finds a version manager's", () => {
  const { home, cli } = writeLaunchers("upgraded", "/gone/node");
  const versions = join("user", ".nvm", "versions", "node");
  const script = (version: string, body: string) =>
    chmodSync(workspace.write(join(versions, version, "bin", "node"), `#!/bin/sh\n${body}\n`), 0o700);
  mkdirSync(join(workspace.dir, "real"));
  symlinkSync(process.execPath, join(workspace.dir, "real", "node"));
  script("v16.0.0", "exit 1");
  script("v22.0.0", `XWEBMCP_HOME="$XWEBMCP_HOME by nvm" exec '${workspace.dir}/real/node' "$@"`);
  expect(start(cli, { HOME: join(workspace.dir, "user") })[0]).toBe(`${home} by nvm`);
});

test("Windows gets batch files with CRLF, UTF-8 and literal percent signs", () => {
  const folder = "C:\\100% 東京\\app";
  const files = launcherFiles({
    platform: "win32",
    folder,
    bundle: folder,
    home: "C:\\100% 東京",
    node: "C:\\n\\node.exe",
  });
  expect(Object.keys(files)).toEqual(["run-node", "native-host", "xwebmcp"].map((name) => `${folder}\\${name}.cmd`));
  for (const text of Object.values(files)) {
    expect(text).toMatch(/^@echo off\r\n.*chcp\.com" 65001 <nul >nul\r\n/);
    expect(text).not.toMatch(/[^\r]\n|100% /);
  }
  expect(files[`${folder}\\run-node.cmd`]).toContain('set "XWEBMCP_HOME=C:\\100%% 東京"');
});
