import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Memory } from "../../host/machine/memory.ts";
import { Scratch } from "../../host/machine/scratch.ts";
import { claimSlot } from "../../host/backends/launch/launch-slot.ts";
import { FLAG_ON, readFlag } from "../../host/chrome/local-state.ts";
import { locate } from "../../host/chrome/locate.ts";
import { thisSystem } from "../../host/system/platform.ts";
import { homeAt } from "../../host/system/home.ts";
import { NATIVE_HOST_NAME, VERSION } from "../../shared/base/product.ts";
import { copyOfBuild } from "../support/builds.ts";
import { chromePath } from "../support/chromium.ts";
import { counterRoutes, installCounter, post } from "../support/counter-site.ts";
import { CLI, type Mcp, type Site, startSite, TestBrowser, until, Workspace } from "../support/harness.ts";
import { constantTool, libraryWorkspace, writeFiles, writeGoHome } from "../support/tool-repository.ts";

describe("one installation, from set-up to uninstall", () => {
  const workspace = new Workspace({ homeName: `it's $HOME 東京 ${"x".repeat(150)}` });
  const { home } = workspace;
  const folder = (name: string) => join(workspace.write(`${name}/.keep`, ""), "..");
  const browser = new TestBrowser(workspace, {
    env: { PATH: "/usr/bin:/bin", TMPDIR: folder("t1"), XDG_RUNTIME_DIR: folder("r1") },
  });
  const setupArgs = ["setup", "chrome", "--user-data-dir", browser.userDataDir, "--no-open"];
  const manifest = join(browser.userDataDir, "NativeMessagingHosts", `${NATIVE_HOST_NAME}.json`);
  const status = async () => (await workspace.cli(["status", "--json"])).json();
  let site: Site;
  let mcp: Mcp;
  let gate = "shut";

  beforeAll(async () => {
    site = await startSite({ ...counterRoutes, "/gate": () => ({ body: gate }) });
    workspace.onClose(() => site.close());
  });
  afterAll(() => workspace.close());

  test("connects from an awkward home, after the package and the link to Node that set it up are deleted", async () => {
    const old = copyOfBuild(workspace, "0.0.9");
    const link = join(folder("shell-123"), "node");
    symlinkSync(process.execPath, link);
    const { code, stdout } = await workspace.cli(setupArgs, { command: [link, old.cli] });
    expect(code).toBe(0);
    expect(stdout).toContain(`Load unpacked, and choose this folder:\n  ${home.extension}\n`);
    rmSync(link);
    rmSync(old.folder, { recursive: true });

    await browser.launch();
    await browser.developerMode();
    await browser.grant(site.pattern());
    // As a desktop program would start it, from the configuration that set-up printed.
    const { command } = JSON.parse(/\{"mcpServers".*/.exec(stdout)?.[0] ?? "").mcpServers.xwebmcp;
    const env = { PATH: "/nowhere", XWEBMCP_HOME: "", TMPDIR: folder("t2"), XDG_RUNTIME_DIR: folder("r2") };
    mcp = await workspace.mcp([], { command: [command], env });
    await installCounter(mcp, site);
    expect(await post(mcp)).toMatchObject({ status: "completed" });
  });

  test("the printed command line survives the shell", async () => {
    const fresh = new Workspace({ homeName: "it's $HOME" });
    workspace.onClose(() => fresh.close());
    const { stdout } = await fresh.cli(["setup", "chrome", "--user-data-dir", "data", "--no-open"]);
    const line = /run: (.*) status$/m.exec(stdout)?.[1];
    expect((await fresh.cli([`${line} --help`], { command: ["sh", "-c"] })).stdout).toContain("Usage: xwebmcp");
  });

  test("all in the home is the owner's alone", () => {
    const paths = readdirSync(home.root, { recursive: true, encoding: "utf8" }).map((name) => join(home.root, name));
    expect(paths.length).toBeGreaterThan(10);
    expect([home.root, ...paths].filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  });

  test("an older extension and host are named, and set-up reloads them once a running cell has ended", async () => {
    const before = await status();
    expect(before.ok).toBe(false);
    expect(before.checks).toContainEqual(
      expect.objectContaining({ code: "extension_version", detail: `version 0.0.9, but this command is ${VERSION}` }),
    );
    expect(before.problem).toMatchObject({ code: "host_version", repair: expect.stringContaining("setup chrome") });

    const code =
      'var kept = 1; while (await js(() => fetch("/gate").then((r) => r.text())) !== "open"); repl.write("ended")';
    const cell = mcp.call("browser_repl", { code: `await gotoUrl("${site.url()}"); await waitForLoad(); ${code}` });
    await until(() => site.count("/gate") > 0);
    const upgrade = workspace.spawnCli(setupArgs);
    await until(() => upgrade.output.stdout.includes("Waiting for 1 running call"));
    gate = "open";
    expect(await cell).toMatchObject({ success: true, content: [{ text: "ended" }] });
    expect((await upgrade.done).stdout).toContain(`reloaded itself, and is version ${VERSION}`);
    expect(await mcp.must("browser_repl", { code: "repl.write(typeof kept)" })).toMatchObject({
      content: [{ text: "undefined" }],
      warnings: [{ code: "repl_terminated" }],
    });
    expect(await status()).toMatchObject({ ok: true, profiles: [{ version: VERSION, tool_count: 1 }] });
    expect(await post(mcp)).toMatchObject({ status: "completed" });
  });

  test("set-up again changes nothing, and does not disturb the connection", async () => {
    const state = () => [browser.nativeHostPid(), statSync(join(home.app, "cli.js")).mtimeMs, readFileSync(manifest)];
    const before = state();
    expect((await browser.setup()).stdout).not.toContain("reload");
    expect(state()).toEqual(before);
  });

  test("when the Node that ran set-up is removed, another stands in and status says so", async () => {
    const node = join(folder("node-v20"), "node");
    copyFileSync(process.execPath, node);
    expect((await workspace.cli(setupArgs, { command: [node, CLI] })).code).toBe(0);
    rmSync(node);
    symlinkSync(process.execPath, join(folder("user/.nvm/versions/node/v22/bin"), "node"));

    await browser.reloadExtension();
    expect(await post(mcp)).toMatchObject({ status: "completed" });
    expect((await status()).checks).toContainEqual(
      expect.objectContaining({ code: "node_moved", detail: expect.stringContaining(`${node} is gone`) }),
    );
  });

  test("uninstall undoes set-up, waits with the flag until the browser is closed, and keeps the library", async () => {
    await mcp.close();
    const { code, stdout } = await workspace.cli(["uninstall"]);
    expect([code, stdout]).toEqual([0, expect.stringContaining("its WebMCP flag is still on")]);
    expect([manifest, home.app, home.extension].filter(existsSync)).toEqual([]);
    expect(await readFlag(browser.userDataDir)).toBe(FLAG_ON);

    await browser.quit();
    await workspace.cli(["uninstall"]);
    expect(await readFlag(browser.userDataDir)).toBe(null);
    expect(readdirSync(browser.userDataDir).filter((name) => name.includes("xwebmcp"))).toEqual([]);
    expect((await workspace.cli(["status"])).stdout).toContain("installed tools: 1\n");
  });

  test("--purge deletes what is ours, and nothing else in that folder", async () => {
    mkdirSync(join(home.root, "the user's own"));
    expect((await workspace.cli(["uninstall", "--purge"])).code).toBe(0);
    expect(readdirSync(home.root)).toEqual(["the user's own"]);
  });
});

describe("set-up", () => {
  const workspace = new Workspace();
  afterAll(() => workspace.close());

  test("uninstall deletes nothing where it has no record of a set-up, or a damaged one", async () => {
    const own = workspace.write("project/app/main.js", "");
    const uninstall = () => workspace.cli(["uninstall"], { env: { XWEBMCP_HOME: join(workspace.dir, "project") } });
    expect((await uninstall()).code).toBe(0);
    workspace.write("project/setup.json", "{");
    expect(await uninstall()).toMatchObject({ code: 1, stderr: expect.stringContaining("is damaged") });
    expect(existsSync(own)).toBe(true);
  });

  test.each(["app", "extension"])("set-up refuses a home with a project's own %s folder", async (folder) => {
    const own = workspace.write(`${folder}-project/${folder}/main.js`, "");
    const env = { XWEBMCP_HOME: join(own, "..", "..") };
    const args = ["setup", "chrome", "--no-open", "--user-data-dir", join(workspace.dir, "unused")];
    expect(await workspace.cli(args, { env })).toMatchObject({ code: 1, stderr: expect.stringContaining("Move them") });
    expect(readdirSync(env.XWEBMCP_HOME, { recursive: true })).toEqual([folder, join(folder, "main.js")]);
  });

  test("--purge spares a project's own files, whether or not a library was added beside them", async () => {
    const { workspace, home, must } = libraryWorkspace();
    const folders = ["app", "extension", "tools", "my-tools", "scratch", "run", "remote-dev", "launched/1"];
    writeFiles(home.root, Object.fromEntries(folders.map((folder) => [`${folder}/main.js`, ""])));
    writeFiles(home.root, { "kernel.json": '{"version":1}', "memory.json": "notes" });
    const content = () => readdirSync(home.root, { recursive: true, encoding: "utf8" }).sort();
    const before = content();
    expect((await must("uninstall", "--purge")).stdout).toContain(`Left ${home.app},`);
    expect(content()).toEqual(before);

    await must("add", workspace.write("shop.example/find.js", constantTool("find")));
    await must("uninstall", "--purge");
    expect(content()).toEqual(before);
  });

  test("--purge leaves nothing of a home that no browser was set up for", async () => {
    const { workspace, home, must } = libraryWorkspace();
    writeGoHome(home, { "news.example/read.js": constantTool("read") });
    await must("add", workspace.write("shop.example/find.js", constantTool("find")));
    await must("allow", "shop.example", "pay.example");
    const saved = { namespace: "shop.example", source: constantTool("list") };
    const mcp = await workspace.mcp();
    writeFileSync((await mcp.must("install_tool", saved)).file, "[ half");
    await mcp.must("install_tool", saved);
    await mcp.close();
    await new Memory(home.memory).set("key", 1);
    await new Scratch(home).write("png", Buffer.alloc(1));
    await claimSlot(home);
    expect((await must("uninstall", "--purge")).stdout).not.toContain("Left");
    expect(existsSync(home.root)).toBe(false);
  });

  test("--purge spares the user's own files in the default home too", async () => {
    const root = join(workspace.dir, "user", ".xwebmcp");
    writeFiles(root, { "scratch/notes.txt": "", "my-tools/draft.js": "" });
    await new Scratch(homeAt(root)).write("png", Buffer.alloc(1));
    const { stdout } = await workspace.cli(["uninstall", "--purge"], { env: { XWEBMCP_HOME: "" } });
    expect(readdirSync(root, { recursive: true, encoding: "utf8" }).sort()).toEqual([
      "my-tools",
      "my-tools/draft.js",
      "scratch",
      "scratch/notes.txt",
    ]);
    expect(stdout).toContain(`Left ${join(root, "scratch")},`);
  });

  test("with the browser running, does all but the flag, and says so", async () => {
    const browser = await TestBrowser.start(workspace, { extension: false });
    expect((await browser.setup()).stdout).toMatch(/WebMCP flag: not changed, because .* is running/);
    expect(existsSync(join(browser.userDataDir, "NativeMessagingHosts", `${NATIVE_HOST_NAME}.json`))).toBe(true);
    await browser.quit();
    expect(await readFlag(browser.userDataDir)).toBe(null);
    expect((await browser.setup()).stdout).toContain("WebMCP flag: turned on (backup: ");
  });

  test("registers with several browsers; uninstall spares another home's, and a flag that was on", async () => {
    const system = { ...thisSystem(), userHome: workspace.env.HOME, env: workspace.env };
    const [edge, brave] = ["edge", "brave"].map((browser) => locate({ browser }, system));
    const flagOn = `{"browser":{"enabled_labs_experiments":["${FLAG_ON}"]}}`;
    workspace.write(join(edge.dataDir.slice(workspace.dir.length), "Local State"), flagOn);
    const setup = (browser: string, env = {}) =>
      workspace.cli(["setup", "chrome", "--browser", browser, "--no-open"], { env });
    expect((await setup("edge")).stdout).toContain("edge://extensions");
    await setup("brave");
    expect([...edge.manifests, ...brave.manifests].every(existsSync)).toBe(true);

    await setup("brave", { XWEBMCP_HOME: join(workspace.dir, "other") });
    await workspace.cli(["uninstall"]);
    expect([edge, brave].map(({ manifests }) => existsSync(manifests[0]))).toEqual([false, true]);
    expect(await readFlag(edge.dataDir)).toBe(FLAG_ON);
  });

  test.runIf(process.platform === "linux")(
    "says plainly that a Snap cannot work, and writes nothing there",
    async () => {
      const dataDir = join(workspace.dir, "user", "snap", "chromium", "common", "chromium");
      const { code, stderr } = await workspace.cli(["setup", "chrome", "--user-data-dir", dataDir, "--no-open"]);
      expect([code, stderr]).toEqual([1, expect.stringMatching(/Snap.*cannot work/)]);
      expect(existsSync(dataDir)).toBe(false);
    },
  );

  test.runIf(process.platform === "linux")("shows the manual step in the browser that it set up", async () => {
    const fresh = new Workspace({ homeName: "<b>&amp; #1" });
    workspace.onClose(() => fresh.close());
    const browser = await TestBrowser.start(fresh, { extension: false, headed: true });
    // As root, Chromium starts only with this flag, even to pass an address on to the running one.
    const flag = process.getuid?.() === 0 ? "--no-sandbox" : "";
    const program = fresh.write("chromium", `#!/bin/sh\nexec '${chromePath()}' ${flag} "$@"\n`);
    chmodSync(program, 0o700);
    const env = { CHROME_PATH: program, DISPLAY: browser.chromium.display };
    await fresh.cli(["setup", "chrome", "--user-data-dir", browser.userDataDir], { env });

    const { targetId } = await until(async () =>
      (await browser.cdp.targets()).find(({ url }) => url.startsWith("file:")),
    );
    const text = await until(() =>
      browser.page(targetId).evaluate("document.readyState === 'complete' && document.body.innerText"),
    );
    expect(text).toContain("chrome://extensions");
    expect(text).toContain(fresh.home.extension);
  });
});
