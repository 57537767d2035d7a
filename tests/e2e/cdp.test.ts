import { createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";
import { type RelayOptions, startRelay } from "../support/relay.ts";
import { SHOP_ROUTES, shopTool } from "../support/shop.ts";

let h: Harness;
let direct: string[];
let firstTab: string;

const pages = async () => (await h.browser.cdp.targets()).filter(({ type }) => type === "page");

beforeAll(async () => {
  h = await startHarness({ routes: { ...SHOP_ROUTES }, extension: false });
  direct = ["--cdp", h.browser.chromium.url];
  firstTab = (await until(async () => (await pages())[0])).targetId;
  const mcp = await h.mcp(direct);
  for (const source of [
    shopTool(h.site, "page", "title", "() => document.title"),
    shopTool(h.site, "cdp", "read", "async ({ url }) => { await gotoUrl(url); return js('document.title'); }"),
    shopTool(h.site, "cdp", "slow", `() => js("fetch('/commit', { method: 'POST' })")`),
  ]) {
    await mcp.must("install_tool", { namespace: "shop", source });
  }
  await mcp.close();
});
afterEach(async () => {
  for (const { targetId } of await pages()) if (targetId !== firstTab) await h.browser.page(targetId).close();
});
afterAll(() => h?.close());

async function connect(args = direct) {
  const mcp = await h.mcp(args);
  onTestFinished(() => mcp.close());
  return mcp;
}

async function relayed(options?: RelayOptions) {
  const relay = await startRelay(h.browser.chromium.url, options);
  onTestFinished(() => relay.close());
  return relay;
}

async function cell(mcp: Mcp, code: string) {
  const result = await mcp.call("browser_repl", { code });
  expect(result.error).toBeUndefined();
  return result.content.map(({ text }) => text);
}

const toolNames = async (mcp: Mcp) => (await mcp.must("list_tools")).tools.map(({ tool }) => tool.name).sort();
const SHOP_TOOLS = ["add", "commit", "fail", "in_far_frame", "in_near_frame", "read", "slow", "title"];
/** A new connection waits only so long for a slow frame. */
const listsShopTools = (mcp: Mcp) => expect.poll(() => toolNames(mcp), { timeout: 30_000 }).toEqual(SHOP_TOOLS);
const stubsIn = (targetId: string) =>
  h.browser
    .page(targetId)
    .evaluate(
      async () => (await document.modelContext.getTools()).filter(({ name }) => name.startsWith("custom.")).length,
    );

describe("the address", () => {
  test("Chrome's own http address is asked for its WebSocket", async () => {
    const { code, stdout } = await h.cli(["attach", "--cdp", `http://${new URL(h.browser.chromium.url).host}`]);
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("shop/title") });
  });

  test("discovery keeps the query, and stays on the given host", async () => {
    const relay = await relayed({ token: "hunter2" });
    expect((await h.cli(["tools", "--cdp", `${relay.httpUrl}&launch=%7B%7D`])).code).toBe(0);
    expect(relay.requests).toEqual([
      "/json/version?token=hunter2&launch=%7B%7D",
      "/devtools/browser/relay?token=hunter2&launch=%7B%7D",
    ]);
  });

  test("each wrong one gets its own message, without the token", async () => {
    const relay = await relayed({ token: "right" });
    const gone = await startRelay(h.browser.chromium.url);
    await gone.close();
    const chrome = new URL(h.browser.chromium.url).host;
    h.site.routes["/json/version"] = "<h1>Not a browser</h1>";
    const cases = [
      [relay.url.replace("right", "hunter2"), "HTTP 401. Check the token"],
      [relay.httpUrl.replace("right", "hunter2"), "HTTP 401. Check the token"],
      [`${gone.url}hunter2?token=hunter2`, "ECONNREFUSED"],
      [gone.httpUrl.replace("//", "//me:hunter2@"), "ECONNREFUSED"],
      [`ws://${chrome}/devtools/browser/hunter2`, "give http://"],
      [`ws://${chrome}/devtools/page/hunter2`, "not of one page"],
      [`http://127.0.0.1:${h.site.port}/?token=hunter2`, "not as a browser"],
      ["127.0.0.1/?token=hunter2", "ws://, wss://"],
    ];
    for (const [address, words] of cases) {
      const { code, stdout, stderr } = await h.cli(["tools", "--cdp", address]);
      expect(stderr).toContain(words);
      expect(stdout + stderr).not.toContain("hunter2");
      expect(code).not.toBe(0);
    }
  });
});

describe("a dropped connection", () => {
  test("gives outcome_unknown and sends nothing twice; the next call reconnects to the same tab", async () => {
    const relay = await relayed();
    const mcp = await connect(["--cdp", relay.url]);
    const { tab_id, tools } = await mcp.must("open_tab", { url: h.site.url("/") });
    const { tool_ref } = tools.find(({ tool }) => tool.name === "add");

    const posts = h.site.count("POST /commit");
    for (const [index, tool] of ["commit", "shop/slow"].entries()) {
      const call = mcp.call("invoke_tool", { tool, tab_id });
      await until(() => h.site.count("POST /commit") > posts + index);
      relay.drop();
      expect(await call).toMatchObject({ status: "error", code: "outcome_unknown" });
    }
    relay.up = false;
    expect(await mcp.call("invoke_tool", { tool: "shop/title" })).toMatchObject({ code: "browser_not_connected" });
    relay.up = true;

    expect(await mcp.must("invoke_tool", { tool: "shop/title" })).toMatchObject({ output: "Shop", tab_id });
    expect(await mcp.call("invoke_tool", { tool_ref })).toMatchObject({ code: "tool_not_found" });
    await listsShopTools(mcp);
    expect(h.site.count("POST /commit")).toBe(posts + 2);
  });

  test("leaves the page's stubs working once it is back", async () => {
    const relay = await relayed();
    const mcp = await connect(["--cdp", relay.url]);
    const { target_id } = await mcp.must("open_tab", { url: h.site.url("/about") });
    relay.drop();
    // A listing needs the page, so it cannot end before the drop is noticed and the connection is back.
    expect(await toolNames(mcp)).toContain("about");
    const callStub = async () => {
      const stub = (await document.modelContext.getTools()).find(({ name }) => name.endsWith(".title"));
      return document.modelContext.executeTool(stub, {}, { signal: AbortSignal.timeout(3000) });
    };
    expect(await until(() => h.browser.page(target_id).evaluate(callStub))).toBe("About");
  });
});

describe("whose tabs", () => {
  test("a tab that `run` left is reused by `invoke`, and the user's own is never touched", async () => {
    const usersTab = await h.browser.openTab(h.site.url("/strict"));
    const relay = await relayed();
    const viaRelay = ["--cdp", relay.url];
    await h.cli(["attach", ...viaRelay]);
    expect(relay.methods).not.toContain("Target.attachToTarget");

    const input = `await gotoUrl("${h.site.url("/about")}"); await waitForLoad(); await js("document.title = 'Left by run'");`;
    expect(await h.cli(["run", "-", ...viaRelay], { input })).toMatchObject({ code: 0 });
    for (let times = 0; times < 2; times++) {
      expect((await h.cli(["invoke", "shop/title", ...direct])).json().output).toBe("Left by run");
    }
    expect(await pages()).toHaveLength(3);
    expect(await usersTab.evaluate("document.visibilityState")).toBe("visible");
    const left = (await pages()).find(({ url }) => url.endsWith("/about"));
    await until(async () => (await stubsIn(left.targetId)) === 0);
  });

  test("two running servers keep their own, and neither lists the other's stubs", async () => {
    const first = await connect();
    const { target_id } = await first.must("open_tab", { url: h.site.url("/") });
    await until(async () => (await stubsIn(target_id)) === 3);
    const second = await connect();
    expect((await second.must("list_tabs")).tabs).toEqual([]);
    const onlooker = await connect([...direct, "--all-tabs"]);
    await listsShopTools(onlooker);
    expect(await toolNames(first)).toEqual(SHOP_TOOLS);
  });

  test("--all-tabs reaches documents that were there first, also back from the cache, beside a hung one", async () => {
    const usersTab = await h.browser.openTab(h.site.url("/"));
    await usersTab.evaluate("window.cached = true");
    await usersTab.goto(h.site.url("/about"));
    const hung = await h.browser.openTab(h.site.url("/about", "c"), { background: true });
    await hung.evaluate("void setTimeout(() => { for (;;) {} })");
    const mcp = await connect([...direct, "--all-tabs"]);
    const sees = (names: string[]) => expect.poll(() => toolNames(mcp), { timeout: 30_000 }).toEqual(names);
    await sees(["about", "read", "slow", "title"]);
    await hung.close();

    await usersTab.evaluate("history.back()");
    await sees(SHOP_TOOLS);
    expect(await usersTab.evaluate("window.cached")).toBe(true);
    await usersTab.evaluate("history.forward()");
    await sees(["about", "read", "slow", "title"]);
    await usersTab.evaluate("history.back()");
    await sees(SHOP_TOOLS);
    const { tab_id } = (await mcp.must("list_tabs")).tabs.find(({ title }) => title === "Shop");
    expect((await mcp.must("invoke_tool", { tool: "in_far_frame", tab_id })).output).toBe("b.localhost");
    expect((await mcp.must("invoke_tool", { tool: "shop/title" })).tab_id).not.toBe(tab_id);
  });

  test("a popup joins its opener's server", async () => {
    const mcp = await connect();
    await mcp.must("open_tab", { url: h.site.url("/") });
    await cell(mcp, 'await click("#popup")');
    await until(async () => (await toolNames(mcp)).includes("about"));
    expect((await mcp.must("list_tabs")).tabs).toMatchObject([
      { title: "Shop", owned: true },
      { title: "About", owned: true },
    ]);
  });
});

test("the tools of `dev` reach a running server and the CLI, until it ends", async () => {
  const mcp = await connect();
  const version = (number: number) =>
    h.workspace.write("shop/title.js", shopTool(h.site, "page", "title", `() => ${number}`));
  const gives = (output) =>
    until(async () => (await mcp.must("invoke_tool", { tool: "shop/title" })).output === output, { what: output });
  await gives("Shop");
  const dev = h.workspace.spawnCli(["dev", version(1), ...direct]);
  await gives(1);
  version(2);
  await gives(2);
  expect((await h.cli(["invoke", "shop/title", ...direct])).json().output).toBe(2);
  dev.child.kill("SIGINT");
  expect(await dev.done).toMatchObject({ code: 0, stdout: expect.stringContaining("installed shop/title") });
  await gives("Shop");
});

test("a crash ends the call in that tab, and its tools come back with the next page", async () => {
  const mcp = await connect();
  const { tab_id, target_id } = await mcp.must("open_tab", { url: h.site.url("/") });
  const posts = h.site.count("POST /commit");
  const call = mcp.call("invoke_tool", { tool: "commit", tab_id });
  await until(() => h.site.count("POST /commit") > posts);
  h.browser
    .page(target_id)
    .send("Page.crash")
    .catch(() => {});
  expect(await call).toMatchObject({ code: "outcome_unknown" });
  expect((await mcp.must("invoke_tool", { tool: "about", tab_id, url: h.site.url("/about") })).output).toBe("about us");
});

test("a dialog that one command left open does not hold up the next", async () => {
  const input = `await gotoUrl("${h.site.url("/about")}"); await waitForLoad(); await js("alert('Hello')").catch(() => {});`;
  expect(await h.cli(["run", "-", ...direct], { input })).toMatchObject({ code: 0 });
  expect((await h.cli(["invoke", "shop/title", "--timeout", "20", ...direct])).json()).toMatchObject({
    status: "completed",
  });
});

describe("tool code", () => {
  test("is held to its own site until it is allowed another, and the library is followed", async () => {
    const mcp = await connect();
    const readOtherSite = () =>
      mcp.call("invoke_tool", {
        tool: "shop/read",
        url: h.site.url("/strict"),
        input: { url: h.site.url("/about", "b") },
      });
    expect(await readOtherSite()).toMatchObject({ status: "error", code: "site_not_allowed" });
    expect((await h.cli(["allow", "shop", "b.localhost"])).code).toBe(0);
    await until(async () => (await readOtherSite()).status === "completed");
  });

  test("sees neither the world of our frame scripts nor its binding, and a page's workers still start", async () => {
    const mcp = await connect();
    const [worlds, inNamedWorld, inPage, fromWorker] = await cell(
      mcp,
      `await gotoUrl("${h.site.url("/about")}"); await waitForLoad();
      const created = (await drainEvents()).filter(({ method }) => method === "Runtime.executionContextCreated");
      repl.write([...new Set(created.map(({ params }) => params.context.auxData.type))].join());
      const ours = "Object.getOwnPropertyNames(globalThis).filter((name) => name.startsWith('xwebmcp')).length";
      const frameId = (await cdp("Page.getFrameTree")).frameTree.frame.id;
      const world = await cdp("Page.createIsolatedWorld", { frameId, worldName: "xwebmcp frame script" });
      repl.write((await cdp("Runtime.evaluate", { expression: ours, contextId: world.executionContextId })).result.value);
      repl.write(await js(ours));
      repl.write(await js(() => new Promise((resolve) => {
        new Worker(URL.createObjectURL(new Blob(["postMessage('started')"]))).onmessage = ({ data }) => resolve(data);
      })));`,
    );
    expect([worlds, inNamedWorld, inPage, fromWorker]).toEqual(["default", "0", "0", "started"]);
  });

  test("drags, answers a file chooser, reads files and goes back", async () => {
    h.site.routes["/board"] =
      `<p draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'dropped')">Card</p>
      <h1 ondragover="return false" ondrop="textContent = event.dataTransfer.getData('text/plain'); return false">Zone</h1>
      <button onclick="picker.click()">Attach</button><a href="/">Shop</a>
      <input id="picker" type="file" hidden onchange="files[0].text().then((text) => (document.title = text))">`;
    const mcp = await connect(["--cdp", (await relayed()).url]);
    await mcp.must("open_tab", { url: h.site.url("/board") });
    const seen = await cell(
      mcp,
      `await drag({ text: "Card" }, { text: "Zone" });
      await uploadFile({ text: "Attach" }, await writeFile("note.txt", "Zoë"));
      repl.write(await pageText("h1"), await js("document.title"), await readFile("note.txt"));
      await click({ text: "Shop" });
      await goBack();
      repl.write(await waitForUrl(/board$/));`,
    );
    expect(seen).toEqual(["dropped Zoë Zoë", "true"]);
  });

  test("uploads a file's bytes, receives a download's, and gets a tall screenshot scaled", async () => {
    const bytes = randomBytes(3_000_000);
    const path = h.workspace.write("uploads/data.bin", bytes);
    const relay = await relayed();
    const mcp = await connect(["--cdp", relay.url, "--allow-dir", dirname(path)]);
    await mcp.must("open_tab", { url: h.site.url("/") });
    const [uploaded] = await cell(
      mcp,
      `await uploadFile("#file", ${JSON.stringify(path)});
      repl.write(await js(async () => {
        const [chosen] = document.querySelector("#file").files;
        return chosen.name + " " + new Uint8Array(await crypto.subtle.digest("SHA-256", await chosen.arrayBuffer())).toHex();
      }));`,
    );
    expect(uploaded).toBe(`data.bin ${createHash("sha256").update(bytes).digest("hex")}`);
    expect(relay.methods).not.toContain("DOM.setFileInputFiles");

    const [download] = await cell(mcp, 'await click("#receipt"); repl.write((await waitForDownload()).path)');
    expect(download.startsWith(h.home.scratch) && download.endsWith("receipt.txt")).toBe(true);
    expect(readFileSync(download, "utf8")).toBe("1 tea, 東京");

    const code = `await js("document.body.style.height = '5000px'"); await repl.emitImage({ path: await captureScreenshot(undefined, true) })`;
    const [image] = (await mcp.must("browser_repl", { code })).raw.content.filter(({ type }) => type === "image");
    expect(Buffer.from(image.data, "base64").readUInt32BE(20)).toBe(2000);
    expect((await mcp.must("list_tabs")).tabs).toHaveLength(1);
  });
});

test("over a slow link, a site's tool takes one round trip and a 40-character field at most eight", async () => {
  const relay = await relayed();
  const mcp = await connect(["--cdp", relay.url]);
  const { tools, tab_id } = await mcp.must("open_tab", { url: h.site.url("/") });
  const { tool_ref } = tools.find(({ tool }) => tool.name === "add");
  const add = () => mcp.must("invoke_tool", { tool_ref, input: { a: 1, b: 2 } });
  await add();
  await cell(mcp, "await waitForLoad()");
  expect(await relay.lockStepTrips(mcp.pid, add)).toBe(1);
  const text = "The quick brown fox jumps over a lazy do";
  const fillInCell = (value: string) => cell(mcp, `await fillInput("#item", "${value}")`);
  await fillInCell("First");
  const short = await relay.lockStepTrips(mcp.pid, () => fillInCell("Tea"));
  expect(await relay.lockStepTrips(mcp.pid, () => fillInCell(text))).toBeLessThanOrEqual(short + 2);
  // In a tool: a cell also spends trips on its journal, and on telling how the page changed.
  const source = shopTool(h.site, "cdp", "fill", `({ text }) => fillInput("#item", text)`);
  await mcp.must("install_tool", { namespace: "shop", source });
  const fill = (text: string) => mcp.must("invoke_tool", { tool: "fill", input: { text }, tab_id });
  // Beside a frame that the tool may not use, each key is checked by itself.
  await cell(mcp, `await js("document.querySelectorAll('iframe').forEach((frame) => frame.remove())")`);
  await fill("");
  expect(await relay.lockStepTrips(mcp.pid, () => fill(text))).toBeLessThanOrEqual(8);
  expect(await cell(mcp, 'repl.write(await js("item.value"))')).toEqual([text]);
});
