import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { EXTENSION_ID, NATIVE_HOST_NAME, VERSION } from "../../shared/base/product.ts";
import { type Harness, startHarness, TestBrowser, Workspace } from "../support/harness.ts";

let h: Harness;
beforeAll(async () => {
  h = await startHarness({ grantSites: ["a"] });
  // Has the browser write the profile's preferences, which status reads.
  await h.browser.restart();
});
afterAll(() => h?.close());

const manifest = () => join(h.browser.userDataDir, "NativeMessagingHosts", `${NATIVE_HOST_NAME}.json`);
const app = (name: string) => join(h.home.app, name);
const edit = (file: string, from: string, to: string) =>
  writeFileSync(file, readFileSync(file, "utf8").replaceAll(from, to));

async function problem(workspace = h.workspace) {
  const { code, json } = await workspace.cli(["status", "--json"]);
  expect(code).toBe(json().problem ? 1 : 0);
  return json().problem;
}

test("a working set-up is reported link by link", async () => {
  const { code, stdout } = await h.cli(["status"]);
  expect(code).toBe(0);
  for (const line of [
    `home: ${h.home.root}`,
    "installed tools: 0",
    `running (${h.browser.userDataDir})`,
    "flag: on",
    "native host: registered, and starts",
    `extension: version ${VERSION}`,
    "bridge: connected",
    `site access: ${h.site.pattern()}`,
  ]) {
    expect(stdout).toContain(line);
  }
});

test.each([
  ["manifest_missing", () => rmSync(manifest())],
  ["manifest_invalid", () => writeFileSync(manifest(), "{")],
  ["wrong_extension_id", () => edit(manifest(), EXTENSION_ID, "a".repeat(32))],
  ["other_home", () => edit(manifest(), h.home.root, "/elsewhere")],
  ["launcher_missing", () => rmSync(app("native-host"))],
  ["launcher_not_executable", () => chmodSync(app("native-host"), 0o600)],
  ["node_missing", () => edit(app("run-node"), "exec ", "exit 127; ")],
  ["host_damaged", () => rmSync(app("native-host.js"))],
  ["host_fails", () => writeFileSync(app("native-host.js"), "}")],
])("%s is named, and the command that it prints mends it", async (code, damage) => {
  damage();
  const found = await problem();
  expect(found).toMatchObject({ code });
  const [, ...args] = found.repair.split("Run: ")[1].split(" ");
  expect((await h.cli([...args, "--no-open"])).code).toBe(0);
  expect(await problem()).toBe(null);
});

test("a suspended host is named", async () => {
  const { pid } = await h.browser.connected();
  process.kill(pid, "SIGSTOP");
  try {
    expect(await problem()).toMatchObject({ code: "host_not_answering", detail: expect.stringContaining(String(pid)) });
  } finally {
    process.kill(pid, "SIGCONT");
  }
});

test("a browser that hangs is named, and so is a host that has stopped", async () => {
  const { pid } = await h.browser.connected();
  process.kill(h.browser.chromium.pid, "SIGSTOP");
  try {
    expect(await problem()).toMatchObject({ code: "extension_not_answering" });
    process.kill(pid, "SIGKILL");
    expect(await problem()).toMatchObject({ code: "host_not_running" });
  } finally {
    process.kill(h.browser.chromium.pid, "SIGCONT");
  }
  await h.browser.connected({ not: pid });
});

test("an extension that found no registration connects after set-up, with no click", async () => {
  rmSync(manifest());
  const { pid } = await h.browser.connected();
  process.kill(pid, "SIGKILL");
  expect(await problem()).toMatchObject({ code: "manifest_missing" });
  await h.browser.setup();
  await h.browser.connected({ not: pid });
  expect(await problem()).toBe(null);
});

test("a browser that is asked about counts only its own connection, from the moment it has one", async () => {
  const statusOf = async ({ userDataDir }: TestBrowser) =>
    (await h.cli(["status", "--json", "--user-data-dir", userDataDir])).json();
  const bare = new TestBrowser(h.workspace, { profile: "second", extension: false });
  await bare.setup();
  await bare.launch();
  expect(await statusOf(bare)).toMatchObject({ ok: false, problem: { code: "extension_not_loaded" }, profiles: [] });
  await bare.quit();

  const loaded = await TestBrowser.start(h.workspace, { profile: "second" });
  for (const browser of [loaded, h.browser]) {
    const { id } = await browser.connected();
    expect(await statusOf(browser)).toMatchObject({ ok: true, profiles: [{ profile: { id } }] });
  }
  await loaded.quit();
  // Makes the first browser the latest that was set up again.
  await h.browser.setup();
});

test("a closed browser is named", async () => {
  await h.browser.quit();
  const { code, stdout } = await h.cli(["status"]);
  expect(code).toBe(1);
  expect(stdout).toContain("bridge: not connected");
  expect(stdout).toMatch(/Broken link: browser \(browser_not_running\)\nStart /);
});

test("an extension that is turned off is named", async () => {
  await h.browser.launch();
  await h.browser.inExtensionsPage((id) => chrome.management.setEnabled(id, false), EXTENSION_ID);
  await h.browser.quit();
  expect(await problem()).toMatchObject({ code: "extension_disabled" });
});

test("a newcomer is told each next step", async () => {
  const workspace = new Workspace();
  h.workspace.onClose(() => workspace.close());
  expect(await problem(workspace)).toMatchObject({ code: "not_set_up" });
  expect((await workspace.cli(["status"])).stdout).toMatch(/flag: off(?!.*quit the browser)/s);
  await new TestBrowser(workspace).setup();
  expect(await problem(workspace)).toMatchObject({
    code: "extension_not_loaded",
    repair: expect.stringContaining(`Load unpacked, and choose ${workspace.home.extension}`),
  });
});
