import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { isRunning } from "../../host/system/processes.ts";
import { resolverFlags, startXvfb } from "../support/chromium.ts";
import { counterRoutes, installCounter, post } from "../support/counter-site.ts";
import { type Mcp, type Site, startSite, until, Workspace } from "../support/harness.ts";
import { descendantsOf, processes } from "../support/processes.ts";

const linux = process.platform === "linux";
const workspace = new Workspace();
let site: Site;
let first: Mcp;
beforeAll(async () => {
  site = await startSite(counterRoutes);
  workspace.onClose(() => site.close());
});
afterAll(() => workspace.close());

const flags = [...resolverFlags(), "--password-store=basic", "--use-mock-keychain"].map(
  (flag) => `--chrome-arg=${flag}`,
);
const launch = (grants: string[], env = {}) =>
  workspace.mcp(["--launch", "--headless", ...grants.flatMap((pattern) => ["--grant", pattern]), ...flags], { env });

/** Also by its arguments, since a browser's crash handler leaves the process tree. */
function familyOf(pid: number, folder: string) {
  const known = new Set(descendantsOf(pid).map((each) => each.pid));
  return () => processes().filter((each) => known.has(each.pid) || each.command.includes(folder));
}

function listeningPorts(pids: number[]) {
  const read = <T>(work: () => T, gone: T) => {
    try {
      return work();
    } catch {
      return gone;
    }
  };
  const open = pids.flatMap((pid) =>
    read(() => readdirSync(`/proc/${pid}/fd`), []).map((fd) => read(() => readlinkSync(`/proc/${pid}/fd/${fd}`), "")),
  );
  return ["tcp", "tcp6"]
    .flatMap((table) => read(() => readFileSync(`/proc/net/${table}`, "utf8"), "").split("\n"))
    .map((row) => row.trim().split(/\s+/))
    .filter((row) => row[3] === "0A" && open.includes(`socket:[${row[9]}]`))
    .map((row) => Number.parseInt(row[1].split(":")[1], 16));
}

test("with no set-up and no click, a call works on the granted site and on no other", async () => {
  first = await launch([site.pattern("a")]);
  await installCounter(first, site);
  await first.must("open_tab", { url: site.url("/sign-in?user=first") });
  expect(await post(first)).toMatchObject({ status: "completed", output: { cookie: "user=first" } });
  expect(await first.must("open_tab", { url: site.url("/", "b") })).toMatchObject({ withheld: true });
  expect([workspace.home.app, workspace.home.extension].filter(existsSync)).toEqual([]);
});

test.runIf(linux)("nothing that it started listens on a TCP port", () => {
  expect(listeningPorts([process.pid])).toContain(site.port);
  expect(listeningPorts([first.pid, ...descendantsOf(first.pid).map(({ pid }) => pid)])).toEqual([]);
});

test("an ordinary server does not see the launched profile", async () => {
  expect(await post(await workspace.mcp())).toMatchObject({ code: "browser_not_connected" });
});

test("a second one gets a profile of its own, and leaves no process when its client goes", async () => {
  const second = await launch(["*://*/*"]);
  expect(await post(second)).toMatchObject({ status: "completed", output: { cookie: null } });
  expect(second.stderr()).toContain("Another server has the usual launched profile");
  const family = familyOf(second.pid, join(workspace.home.root, "launched", "2"));
  expect(family().length).toBeGreaterThan(2);
  await second.close();
  await until(() => family().length === 0);
});

test("when its browser is closed, the next call starts it again, still signed in", async () => {
  const [browser] = descendantsOf(first.pid);
  process.kill(browser.pid, "SIGINT");
  await until(() => !isRunning(browser.pid));
  expect(await post(first)).toMatchObject({ status: "completed", output: { cookie: "user=first" } });
});

test("a killed server leaves no process; the next has its logins, and only its own grants", async () => {
  const family = familyOf(first.pid, workspace.dir);
  process.kill(first.pid, "SIGKILL");
  await until(() => family().length === 0);

  const next = await launch([site.pattern("b")]);
  expect(await next.must("open_tab", { url: site.url("/?again") })).toMatchObject({ withheld: true });
  expect(site.received("/").at(-1)).toMatchObject({ query: { again: "" }, headers: { cookie: "user=first" } });
  await next.close();
});

test("a browser that cannot start is a refusal with its own words, and a wrong --grant is wrong usage", async () => {
  const program = workspace.write("broken-chrome", "#!/bin/sh\necho 'a library is missing' >&2\nexit 1\n");
  chmodSync(program, 0o700);
  expect(await post(await launch([], { CHROME_PATH: program }))).toEqual({
    code: "browser_not_connected",
    message: expect.stringContaining("a library is missing"),
  });
  expect(await workspace.cli(["mcp", "--launch", "--grant", "example.com"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is not a site to grant"),
  });
});

test("the demo calls three kinds of tool in a window, and leaves nothing behind", async () => {
  const fresh = new Workspace();
  workspace.onClose(() => fresh.close());
  const xvfb = linux ? await startXvfb() : null;
  fresh.onClose(() => xvfb?.close());
  const { code, stdout, stderr } = await fresh.cli(["demo", "--headed"], {
    env: { TMPDIR: fresh.dir, DISPLAY: xvfb?.display, WAYLAND_DISPLAY: undefined },
  });
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/search_books.*\n {2}completed.*The War of the Worlds/);
  expect(stdout).toMatch(/list_loans.*\n {2}completed.*"loans":\[\{"title":"Middlemarch"/);
  expect(stdout).toMatch(/reserve_book.*\n {2}completed.*Reserved: The Time Machine/);
  await until(() => processes().every(({ command }) => !command.includes(fresh.dir)));
  if (linux) expect(readdirSync(fresh.dir, { recursive: true })).toEqual(["user"]);
});
