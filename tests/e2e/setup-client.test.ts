import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { CLIENT_NAMES } from "../../host/install/record.ts";
import { CLI, ROOT, until, Workspace } from "../support/harness.ts";

let w: Workspace;
beforeEach(() => {
  w = new Workspace();
  // Without the clients that this machine may have.
  w.env.PATH = `${dirname(w.write("bin/.keep", ""))}:/usr/bin:/bin`;
});
afterEach(() => w.close());

const read = (path: string) => readFileSync(join(w.dir, "user", path), "utf8");
const setup = (...args: string[]) => w.cli(["setup", "client", ...args]);
const CHROME = ["setup", "chrome", "--user-data-dir", "data", "--no-open"];
const launcher = () => join(w.home.app, "xwebmcp");
const userFiles = () =>
  readdirSync(join(w.dir, "user"), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());

test("every client gets an entry that starts this home's server, status says so, and uninstall leaves no file", async () => {
  expect(await setup(...CLIENT_NAMES)).toMatchObject({ code: 0, stderr: "" });
  const { command, args, env } = JSON.parse(read(".claude.json")).mcpServers.xwebmcp;
  expect([args, env]).toEqual([["mcp"], { XWEBMCP_HOME: w.home.root }]);
  const mcp = await w.mcp([], { command: [command], env: { XWEBMCP_HOME: "", PATH: "/nowhere" } });
  expect((await mcp.call("list_tabs")).code).toBe("browser_not_connected");
  expect(read(".codex/config.toml")).toContain("tool_timeout_sec = 600");
  expect(read(".gemini/skills/xwebmcp/SKILL.md")).toContain(`${launcher()} repl '`);
  expect((await setup("cursor")).stdout).toContain("already registered");

  const { checks } = (await w.cli(["status", "--json"])).json();
  expect(checks.filter(({ link }) => link === "client").map(({ state }) => state)).toEqual(
    CLIENT_NAMES.map(() => "ok"),
  );
  await mcp.close();
  await w.cli(["uninstall"]);
  expect([userFiles(), existsSync(w.home.app)]).toEqual([[], false]);
});

test("a file that cannot be parsed stays as it is, and the other clients are still set up", async () => {
  w.write("user/.cursor/mcp.json", '{"mcpServers": {"key": hunter2}}');
  const { code, stdout, stderr } = await setup("cursor", "gemini");
  expect([code, stdout, stderr]).toEqual([
    1,
    expect.stringContaining("Gemini CLI: registered"),
    expect.stringMatching(/^(?!.*hunter2).*Cursor: nothing was changed.*mcp\.json:1:24/),
  ]);
  expect(read(".cursor/mcp.json")).toBe('{"mcpServers": {"key": hunter2}}');
  expect((await w.cli(["status"])).stdout).toMatch(/client: Cursor: .*not JSON/);
});

test("the user's flags, longer timeout, link, mode and edited skill all stay", async () => {
  const mine = { command: "/old/xwebmcp", args: ["mcp", "--all-tabs"], trust: true, timeout: 900_000 };
  const real = w.write("dotfiles/gemini.json", JSON.stringify({ mcpServers: { xwebmcp: mine } }));
  chmodSync(real, 0o640);
  const link = join(w.dir, "user/.gemini/settings.json");
  mkdirSync(dirname(link));
  symlinkSync(real, link);
  await setup("gemini");
  expect(JSON.parse(readFileSync(real, "utf8")).mcpServers.xwebmcp).toMatchObject({ ...mine, command: launcher() });
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);

  w.write("user/.gemini/skills/xwebmcp/SKILL.md", "mine");
  expect((await setup("gemini")).stdout).toContain("is your own");
  expect((await setup("gemini", "--remove")).stdout).toContain("removed from");
  expect([read(".gemini/settings.json"), read(".gemini/skills/xwebmcp/SKILL.md")]).toEqual([
    '{"mcpServers":{}}',
    "mine",
  ]);
});

test("uninstall spares an entry that has gone to another home", async () => {
  await setup("cursor");
  await w.cli(["setup", "client", "cursor"], { env: { XWEBMCP_HOME: join(w.dir, "second") } });
  expect((await w.cli(["status"])).stdout).toContain("does not start this home's xwebmcp");
  await w.cli(["uninstall"]);
  expect(read(".cursor/mcp.json")).toContain("second/app/xwebmcp");
});

test("setup chrome finds the installed clients, and registers one only on a yes in a terminal", async () => {
  w.write("bin/claude", "");
  w.write("user/.codex/config.toml", "");
  expect((await w.cli(CHROME)).stdout).toContain("setup client claude-code codex\n");
  expect(existsSync(join(w.dir, "user/.claude.json"))).toBe(false);

  const line = [process.execPath, CLI, ...CHROME];
  const inTerminal =
    process.platform === "linux" ? ["-qec", `'${line.join("' '")}'`, "/dev/null"] : ["-q", "/dev/null", ...line];
  const { child, output, done } = w.spawnCli(inTerminal, { command: ["script"] });
  await until(() => output.stdout.includes("Add xwebmcp to Claude Code?"));
  child.stdin.write("\n");
  await until(() => output.stdout.includes("Add xwebmcp to Codex?"));
  child.stdin.write("n\n");
  expect(await done).toMatchObject({ code: 0, stdout: expect.stringContaining("Load unpacked") });
  expect([read(".claude.json"), read(".codex/config.toml")]).toEqual([expect.stringContaining(launcher()), ""]);
});

test("a data folder that the system hides is named as such, and never taken for an empty one", async () => {
  const state = w.write("data/Local State", '{"keep": 1}');
  const hiding = (path: string) => ({
    command: [process.execPath, "--require", join(ROOT, "tests/fixtures/deny-folder.cjs"), CLI],
    env: { DENIED_FOLDER: path },
  });
  const folder = hiding(dirname(state));
  expect(await w.cli(CHROME, folder)).toMatchObject({ code: 1, stderr: expect.stringContaining("Full Disk Access") });
  expect((await w.cli(CHROME, hiding(state))).stdout).toMatch(/flag: not changed.*Full Disk Access/);
  expect(readFileSync(state, "utf8")).toBe('{"keep": 1}');

  const { checks } = (await w.cli(["status", "--json"], folder)).json();
  expect(checks.flatMap(({ code }) => code ?? [])).toEqual(["data_folder_denied", "host_not_running"]);
});
