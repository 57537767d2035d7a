import { pathsOf, type Platform } from "../system/platform.ts";

/** Names the launcher to hand over to. We set it for a browser of our own that shares the user's registration. */
export const HOST_OVERRIDE = "XWEBMCP_NATIVE_HOST";

/** Where version managers and installers keep Node, for when the one that ran set-up is gone. */
const NODE_PLACES = {
  posix: [
    '"$(command -v node)"',
    '"$HOME"/.nvm/versions/node/*/bin/node',
    '"$HOME"/.local/share/fnm/node-versions/*/installation/bin/node',
    '"$HOME/Library/Application Support"/fnm/node-versions/*/installation/bin/node',
    '"$HOME"/.fnm/node-versions/*/installation/bin/node',
    '"$HOME"/.volta/tools/image/node/*/bin/node',
    '"$HOME"/.asdf/installs/nodejs/*/bin/node',
    '"$HOME"/.local/share/mise/installs/node/*/bin/node',
    '"$HOME"/.nodenv/versions/*/bin/node',
    "/opt/homebrew/bin/node",
    "/usr/local/bin/node",
    "/usr/bin/node",
  ],
  win32: [
    "%NVM_SYMLINK%\\node.exe",
    "%ProgramFiles%\\nodejs\\node.exe",
    "%APPDATA%\\fnm\\aliases\\default\\node.exe",
    "%LOCALAPPDATA%\\Volta\\bin\\node.exe",
  ],
};

const NEW_ENOUGH = "const [a, b] = process.versions.node.split('.'); process.exit(a * 1000 + +b < 20019 ? 1 : 0)";
const NO_NODE = "xwebmcp: Node 20.19 or later was not found. Install it, then run: xwebmcp setup chrome";

export interface LauncherPlan {
  platform: Platform;
  /** Where the launchers go. */
  folder: string;
  /** The built host. */
  bundle: string;
  home: string;
  node: string;
}

export function launcherPaths(platform: Platform, folder: string) {
  const at = (name: string) => pathsOf(platform).join(folder, platform === "win32" ? `${name}.cmd` : name);
  return { runNode: at("run-node"), nativeHost: at("native-host"), cli: at("xwebmcp") };
}

/** One word of a command line, for that platform's shell. */
export function shellWord(text: string, platform: Platform): string {
  if (platform === "win32") return /^[\w:./\\=-]+$/.test(text) ? text : `"${text}"`;
  return /^[\w:./=@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function shellScripts({ platform, folder, bundle, home, node }: LauncherPlan) {
  const word = (text: string) => shellWord(text, platform);
  const start = (entry: string) =>
    `exec ${word(launcherPaths(platform, folder).runNode)} ${word(`${bundle}/${entry}`)} "$@"`;
  const runNode = [
    `export XWEBMCP_HOME=${word(home)}`,
    `[ -x ${word(node)} ] && exec ${word(node)} "$@"`,
    `for node in ${NODE_PLACES.posix.join(" \\\n  ")}; do`,
    `  [ -x "$node" ] && "$node" -e "${NEW_ENOUGH}" </dev/null >/dev/null 2>&1 && exec "$node" "$@"`,
    "done",
    `echo "${NO_NODE}" >&2`,
    "exit 127",
  ];
  const handOver = `[ "\${${HOST_OVERRIDE}:-$0}" != "$0" ] && exec "$${HOST_OVERRIDE}" "$@"`;
  return { runNode, nativeHost: [handOver, start("native-host.js")], cli: [start("cli.js")] };
}

function batchScripts({ platform, folder, bundle, home, node }: LauncherPlan) {
  const literal = (text: string) => text.replaceAll("%", "%%");
  // No `call`, which would expand the arguments a second time; the script started last gives the exit status.
  const start = (entry: string) =>
    `"${literal(launcherPaths(platform, folder).runNode)}" "${literal(bundle)}\\${entry}" %*`;
  const runNode = [
    "setlocal",
    `set "XWEBMCP_HOME=${literal(home)}"`,
    `set "XWEBMCP_NODE=${literal(node)}"`,
    'if exist "%XWEBMCP_NODE%" goto run',
    ...["node.exe", ...NODE_PLACES.win32].flatMap((place) => [
      `set "XWEBMCP_NODE=${place}"`,
      `"%XWEBMCP_NODE%" -e "${NEW_ENOUGH}" <nul >nul 2>&1 && goto run`,
    ]),
    `echo ${NO_NODE} 1>&2`,
    "exit /b 127",
    ":run",
    '"%XWEBMCP_NODE%" %*',
  ];
  const handOver = `if defined ${HOST_OVERRIDE} if /i not "%${HOST_OVERRIDE}%"=="%~f0" "%${HOST_OVERRIDE}%" %*`;
  return { runNode, nativeHost: [handOver, start("native-host.js")], cli: [start("cli.js")] };
}

/** Scripts, by path, that start our programs with no help from the environment: Chrome and desktop apps give none. */
export function launcherFiles(plan: LauncherPlan): Record<string, string> {
  const windows = plan.platform === "win32";
  const scripts = windows ? batchScripts(plan) : shellScripts(plan);
  // cmd reads a script in the console's code page, which must be UTF-8 for the paths in it.
  const head = windows ? ["@echo off", '"%SystemRoot%\\System32\\chcp.com" 65001 <nul >nul'] : ["#!/bin/sh"];
  const text = (lines: string[]) => [...head, ...lines, ""].join(windows ? "\r\n" : "\n");
  const { runNode, nativeHost, cli } = launcherPaths(plan.platform, plan.folder);
  return { [runNode]: text(scripts.runNode), [nativeHost]: text(scripts.nativeHost), [cli]: text(scripts.cli) };
}
