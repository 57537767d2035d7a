import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { addSource } from "../../host/library/add.ts";
import { readOffer } from "../../host/library/offer.ts";
import { type Harness, type Mcp, startSite, TestBrowser, until, Workspace } from "../support/harness.ts";
import { stop } from "../support/processes.ts";
import {
  definition,
  repository,
  constantTool,
  useLocalGitHub,
  writeFiles,
  writeGoHome,
} from "../support/tool-repository.ts";

let workspace: Workspace;
let site: Harness["site"];
let browser: TestBrowser;
let mcp: Mcp;
let tab: { tab_id: number; target_id: string };

const tool = (name: string, returns = "v1") => constantTool(name, { returns, patterns: [site.pattern()] });
const outputOf = async (name: string) => {
  const reply = await mcp.call("invoke_tool", { tool: name, tab_id: tab.tab_id });
  return reply.output ?? reply.code;
};
const becomes = (name: string, output: string) =>
  until(async () => (await outputOf(name)) === output, { what: `${name} to give ${output}` });

/** The names of our stubs, as the open page sees them. */
const stubs = (): Promise<string[]> =>
  browser
    .page(tab.target_id)
    .evaluate(async () => (await document.modelContext.getTools()).map(({ name }) => name.split(".")[2]));

function startDev(path: string) {
  const { child, output } = workspace.spawnCli(["dev", path]);
  onTestFinished(() => stop(child));
  return { child, logs: (line: string) => until(() => output.stdout.includes(line), { what: `dev to log ${line}` }) };
}

beforeAll(async () => {
  workspace = new Workspace();
  useLocalGitHub(workspace);
  site = await startSite({ "*": "<title>Shop</title>" });
  workspace.onClose(() => site.close());
  const pair = ["left", "right"].map((name) => definition(name, { returns: name, patterns: [site.pattern()] }));
  writeGoHome(workspace.home, { "domains/go/pair.js": `[${pair.join()}]` });
  browser = await TestBrowser.start(workspace, { grants: [site.pattern()] });
  mcp = await workspace.mcp();
  tab = await mcp.must("open_tab", { url: site.url() });
});

afterAll(() => workspace.close());

test("a home of the Go program opens with all its tools when the native host is its first reader", async () => {
  expect([await outputOf("go/left"), await outputOf("go/right")]).toEqual(["left", "right"]);
});

test("a running browser follows add, an update and remove, with no attach", async () => {
  const repo = repository(workspace, "acme/shop", {
    "registry.json": JSON.stringify({ tools: [{ file: "shop/find.js", status: "broken", notes: "Needs a login." }] }),
    "shop/find.js": tool("find"),
  });
  await workspace.cli(["add", "acme/shop"]);
  await becomes("shop/find", "v1");
  await until(async () => (await stubs()).includes("find"));
  const { tools } = await mcp.must("list_custom_tools", { namespace: "shop" });
  expect(tools).toMatchObject([{ status: "broken", notes: "Needs a login." }]);

  repo.commit({ "shop/find.js": tool("find", "v2") });
  await workspace.cli(["add", "acme/shop"]);
  await becomes("shop/find", "v2");
  await workspace.cli(["remove", "acme/shop"]);
  await becomes("shop/find", "tool_not_found");
});

test("tools are live the moment that the lock names them", async () => {
  const listeners = { onProgress() {}, onWarning() {} };
  for (const round of ["a", "b", "c", "d", "e", "f"]) {
    const files = Array.from({ length: 30 }, (_, n) => [`many/t${n}.js`, tool(`t${n}`, round)]);
    writeFiles(join(workspace.dir, "batch"), Object.fromEntries(files));
    // In this process, so that not even the exit of a command lies between the change and the call.
    const offer = await readOffer(workspace.home, join(workspace.dir, "batch"), {}, listeners);
    await addSource(workspace.home, offer, { yes: false, ...listeners });
    expect(await outputOf("many/t29")).toBe(round);
  }
  await workspace.cli(["remove", "many"]);
  expect(await outputOf("many/t29")).toBe("tool_not_found");
});

test("a site that one source was allowed is closed to another source, and to a mend, in the same namespace", async () => {
  const visit = (name: string) =>
    constantTool(name, { kind: "cdp", patterns: [site.pattern()] }).replace(
      '("v1")',
      `(await cdp("Network.getCookies", { urls: ["${site.url("/", "b")}"] }), "let in")`,
    );
  await browser.grant(site.pattern("b"));
  const impatient = await workspace.mcp(["--site-wait", "0"]);
  const outcome = async (name: string) => {
    const reply = await impatient.call("invoke_tool", { tool: `mall/${name}` });
    return reply.output ?? reply.code;
  };
  await workspace.cli(["add", workspace.write("first/mall/own.js", visit("own"))]);
  await workspace.cli(["allow", "mall", "b.localhost"]);
  await workspace.cli(["add", workspace.write("second/mall/other.js", visit("other"))]);
  await mcp.must("install_tool", { namespace: "mall", source: visit("mend") });
  const outcomes = [await outcome("own"), await outcome("other"), await outcome("mend")];
  expect(outcomes).toEqual(["let in", "site_not_allowed", "site_not_allowed"]);
});

test("add --at installs an application's tools for two hosts side by side, one under a sub-path", async () => {
  const where = (kind: string, prefix = "") =>
    constantTool(`by_${kind}`, { kind, patterns: ["https://app.example/*", "https://*.app.example/*"] }).replace(
      'async () => ("v1")',
      `async (input, { baseUrl }) => "${prefix}" + baseUrl`,
    );
  const entries = ["page", "cdp"].map((kind) => ({ file: `app.example/by_${kind}.js`, self_hosted: true }));
  repository(workspace, "acme/apps", {
    "registry.json": JSON.stringify({ spec_version: 1, tools: [...entries, { file: "news.example/read.js" }] }),
    "app.example/by_page.js": where("page"),
    "app.example/by_cdp.js": where("cdp"),
    "news.example/read.js": tool("read"),
  });
  await browser.grant(site.pattern("b"));
  const bases = [site.url("/team/app"), site.url("", "b")];
  const [first, second] = bases.map((base) => new URL(base).host.replace(":", "-"));
  for (const base of bases) expect((await workspace.cli(["add", "acme/apps", "--at", `${base}/`])).code).toBe(0);
  const call = async (name: string) => (await mcp.must("invoke_tool", { tool: name })).output;
  for (const kind of ["page", "cdp"]) {
    expect([await call(`${first}/by_${kind}`), await call(`${second}/by_${kind}`)]).toEqual(bases);
  }
  const { tools } = await mcp.must("list_custom_tools", { namespace: first, include_source: true });
  expect(tools[0]).toMatchObject({
    base_url: bases[0],
    match: { url_patterns: [`${bases[0]}/*`] },
    source: where("page"),
  });

  await mcp.must("install_tool", { namespace: first, source: where("page", "mended at ") });
  expect(await call(`${first}/by_page`)).toBe(`mended at ${bases[0]}`);
  await workspace.cli(["remove", first]);
  expect(await call(`${second}/by_page`)).toBe(bases[1]);
});

test("an edit to a saved tool's file goes live, and a broken one changes nothing", async () => {
  const { file } = await mcp.must("install_tool", { namespace: "saved", source: tool("note") });
  expect(await outputOf("saved/note")).toBe("v1");
  writeFileSync(file, tool("note", "edited"));
  await becomes("saved/note", "edited");

  writeFileSync(file, "[{");
  await until(async () => JSON.stringify((await mcp.must("list_custom_tools")).warnings).includes(`${file}:1:3`));
  expect(await outputOf("saved/note")).toBe("edited");
  await mcp.must("remove_tool", { namespace: "saved", name: "note" });
});

test("dev follows every kind of save in an open tab, over the library and beside it", async () => {
  writeFiles(workspace.dir, { "added/cart/total.js": tool("total", "added"), "added/cart/other.js": tool("other") });
  await workspace.cli(["add", "./added"]);
  const folder = join(workspace.dir, "my répo", "domains", "cart");
  const file = join(folder, "total.js");
  writeFiles(folder, { "total.js": tool("total", "start") });
  const loadedAt = await browser.page(tab.target_id).evaluate("performance.timeOrigin");
  const dev = startDev("my répo");
  await dev.logs("installed cart/total");
  expect(await outputOf("cart/total")).toBe("start");
  await becomes("cart/other", "v1");

  for (const version of ["a", "b", "in place"]) writeFileSync(file, tool("total", version));
  await becomes("cart/total", "in place");
  writeFileSync(`${file}.tmp`, tool("total", "atomic"));
  renameSync(`${file}.tmp`, file);
  await becomes("cart/total", "atomic");

  renameSync(file, `${file}~`);
  writeFileSync(file, "[\n{ kind: }]");
  await dev.logs(`${file}:2:9`);
  expect(await outputOf("cart/total")).toBe("atomic");

  writeFiles(folder, { "../fresh/extra.js": tool("extra") });
  await becomes("fresh/extra", "v1");
  expect(await stubs()).toContain("extra");
  renameSync(join(folder, "../fresh"), join(folder, "../moved"));
  await becomes("moved/extra", "v1");
  await becomes("fresh/extra", "tool_not_found");

  expect(await outputOf("cart/total")).toBe("atomic");

  rmSync(file);
  await dev.logs("removed cart/total");
  expect(await outputOf("cart/total")).toBe("added");
  rmSync(folder, { recursive: true });
  mkdirSync(folder);
  writeFileSync(file, tool("total", "recreated"));
  await becomes("cart/total", "recreated");
  writeFileSync(file, tool("total", "still watched"));
  await becomes("cart/total", "still watched");

  expect(await outputOf("moved/extra")).toBe("v1");

  dev.child.kill("SIGKILL");
  await becomes("cart/total", "added");
  expect(await browser.page(tab.target_id).evaluate("performance.timeOrigin")).toBe(loadedAt);
});

test("mcp --dev follows one file", async () => {
  const file = workspace.write("one/only.js", tool("only"));
  workspace.write("one/sibling.js", tool("sibling"));
  const server = await workspace.mcp(["--dev", file]);
  const call = (name: string) => server.call("invoke_tool", { tool: name });
  expect((await call("one/only")).output).toBe("v1");
  expect((await call("one/sibling")).code).toBe("tool_not_found");
  writeFileSync(file, tool("only", "v2"));
  await until(async () => (await call("one/only")).output === "v2");
  expect(server.stderr()).toContain("installed one/only");
  await server.close();
});

test("a scaffolded tool of either kind runs as it stands", async () => {
  // Its patterns are https, so the browser gets this site's pages from the test.
  const { cdp } = browser;
  const page = { responseCode: 200, body: btoa("<title>Welcome</title>") };
  // The browser may have cancelled the request since.
  const answer = ({ requestId }) => void cdp.send("Fetch.fulfillRequest", { requestId, ...page }).catch(() => {});
  cdp.on("Fetch.requestPaused", answer);
  onTestFinished(() => cdp.send("Fetch.disable").then(() => void cdp.off("Fetch.requestPaused", answer)));
  await browser.cdp.send("Fetch.enable", { patterns: [{ urlPattern: "https://shop.example/*" }] });
  await browser.grant("https://shop.example/*");
  const cwd = join(workspace.write("scaffold/.keep", ""), "..");
  for (const kind of ["page", "cdp"]) await workspace.cli(["new", `shop.example/by_${kind}`, "--kind", kind], { cwd });
  await startDev(cwd).logs("installed shop.example/by_page");
  for (const kind of ["page", "cdp"]) {
    const result = (await workspace.cli(["invoke", `shop.example/by_${kind}`])).json();
    expect(result.output).toEqual({ status: "ok", title: "Welcome", url: "https://shop.example/" });
    expect(result.warnings ?? []).toEqual([]);
  }
});

test("dev waits for a browser, and outlives a reload of the extension", async () => {
  await browser.quit();
  const file = workspace.write("late/wait.js", tool("wait"));
  const dev = startDev("late");
  await dev.logs("waiting: ");
  await browser.launch();
  await browser.grant(site.pattern());
  await dev.logs("installed late/wait");
  const gives = (output: string) =>
    until(async () => (await mcp.must("invoke_tool", { tool: "late/wait" })).output === output);
  await gives("v1");
  await browser.reloadExtension();
  await gives("v1");
  writeFileSync(file, tool("wait", "v2"));
  await gives("v2");
});
