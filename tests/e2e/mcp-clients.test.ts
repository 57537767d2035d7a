import { dirname } from "node:path";
import { createMCPClient } from "@ai-sdk/mcp";
import { Experimental_StdioMCPTransport } from "@ai-sdk/mcp/mcp-stdio";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { EngineClient } from "../../host/backends/extension/engine-client.ts";
import { connectToProfile } from "../../host/backends/extension/profiles.ts";
import { ECHO_PAGE } from "../fixtures/echo-site.ts";
import { toolFile } from "../fixtures/tools.ts";
import { CLI, type Harness, type Mcp, startHarness, until } from "../support/harness.ts";
import { networkSockets } from "../support/network-sockets.ts";

let h: Harness;
let mcp: Mcp;
let tab_id: number;

beforeAll(async () => {
  h = await startHarness({ routes: { "/": ECHO_PAGE, "/started": "" }, grantSites: ["a"] });
  mcp = await h.mcp();
  ({ tab_id } = await mcp.must("open_tab", { url: h.site.url() }));
});
afterAll(() => h.close());

const echo = (input: unknown) => mcp.call("invoke_tool", { tool: "echo", tab_id, input });
const cell = (code: string, client = mcp) => client.call("browser_repl", { code, screenshot_on_error: false });
const written = async (code: string, client = mcp) => (await client.must("browser_repl", { code })).content[0].text;
const install = (kind, name: string, execute: string) =>
  mcp.must("install_tool", { namespace: "echo", source: toolFile(kind, h.site.pattern(), { [name]: execute }) });

describe("what clients send and read", () => {
  test("input as JSON text is the same as an object, and a string inside it stays a string", async () => {
    const input = { nested: '{"a":1}', n: 1 };
    expect((await echo(input)).output).toEqual({ input });
    expect((await echo(JSON.stringify(input))).output).toEqual({ input });
  });

  test("the text and structuredContent are each complete, for results, errors and refusals", async () => {
    const replies = [
      await echo({ a: 1 }),
      await mcp.call("list_tools"),
      await cell("repl.write(1)"),
      await mcp.call("invoke_tool", { tool: "fail", tab_id }),
      await cell("throw new Error('no')"),
      await mcp.call("close_tab", { tab_id: 1 }),
    ];
    for (const reply of replies) expect(reply.raw.structuredContent).toEqual({ ...reply });
    expect(replies.map(({ isError }) => isError)).toEqual([false, false, false, true, true, true]);
    expect(replies[3]).toMatchObject({ status: "error", error_text: expect.stringContaining("out of stock") });
  });

  test("half a surrogate pair crosses the bridge, and reaches the client well-formed", async () => {
    await install(
      "cdp",
      "halves",
      String.raw`async ({ text }) => ({ length: text.length, "k\ud800": "\udc00 \\ud800 👩" })`,
    );
    const reply = await mcp.must("invoke_tool", { tool: "echo/halves", input: { text: "a\ud800" } });
    expect(reply.output).toEqual({ length: 2, "k\ufffd": "\ufffd \\ud800 👩" });
    expect(reply.raw.structuredContent.output).toEqual(reply.output);
  });

  test("input that is too large or too deep is refused, and the next call works", async () => {
    const nested = (depth: number) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;
    for (const input of [{ a: "x".repeat(2 ** 20) }, nested(101), nested(3000), nested(100_000)]) {
      expect((await echo(input)).code).toBe("too_large");
    }
    expect((await echo({})).status).toBe("completed");
  });

  test("an image comes as image content, with no structuredContent to hide it", async () => {
    const reply = await mcp.must("browser_repl", {
      code: "await repl.emitImage({ path: await captureScreenshot() })",
      tab_id,
    });
    expect(reply.content).toEqual([{ index: 0, type: "image", mime_type: "image/png" }]);
    expect(reply.raw.content[1]).toMatchObject({ type: "image", data: expect.stringMatching(/^iVBORw0KGgo/) });
    expect(reply.raw.structuredContent).toBeUndefined();
  });

  test("all_tabs as an argument widens nothing; the flag does", async () => {
    const url = h.site.url("/?mine");
    const page = await h.browser.openTab(url);
    const sees = async (client: Mcp) =>
      (await client.must("list_tools", { all_tabs: true })).tools.some(({ source }) => source.page_url === url);
    const wide = await h.mcp(["--all-tabs"]);
    await until(() => sees(wide));
    expect(await sees(mcp)).toBe(false);
    await Promise.all([page.close(), wide.close()]);
  });

  test("a REPL reads under the client's roots, and another client's does not", async () => {
    const path = h.workspace.write("project/notes.txt", "MARKER");
    const code = `await gotoUrl("${h.site.url()}"); await waitForLoad(); await uploadFile("input", ${JSON.stringify(path)});
      repl.write(await js(() => document.querySelector("input").files[0].text()))`;
    expect((await cell(code)).error).toContain("path_not_allowed");
    const rooted = await h.mcp([], { roots: [dirname(path)] });
    expect(await written(code, rooted)).toBe("MARKER");
    await rooted.close();
  });

  test("the Vercel AI SDK's client lists the tools and runs a cell", async () => {
    const transport = new Experimental_StdioMCPTransport({
      command: process.execPath,
      args: [CLI, "mcp"],
      env: h.workspace.env,
    });
    const client = await createMCPClient({ transport });
    h.workspace.onClose(() => client.close());
    const tools = await client.tools();
    expect(Object.keys(tools)).toEqual(expect.arrayContaining(["invoke_tool", "browser_repl", "save_tool"]));
    const code = `await gotoUrl("${h.site.url()}"); await waitForLoad(); repl.write((await pageInfo()).title)`;
    const result = await tools.browser_repl.execute({ code }, { toolCallId: "1", messages: [] });
    expect(JSON.parse(result.content[0].text)).toMatchObject({ success: true, content: [{ text: "Echo" }] });
  });
});

describe("long calls", () => {
  test("progress keeps coming, and cancelling aborts the tool", async () => {
    await install(
      "page",
      "wait",
      `(_, { signal }) => new Promise(() => { signal.onabort = () => fetch("/aborted"); fetch("/waiting"); })`,
    );
    const progress = [];
    const cancel = new AbortController();
    const options = { signal: cancel.signal, onprogress: (update) => progress.push(update) };
    const call = mcp.call("invoke_tool", { tool: "echo/wait", tab_id }, options).catch(() => "cancelled");
    await until(() => h.site.count("/waiting") === 1 && progress.some(({ message }) => /\d s\)/.test(message)));
    cancel.abort();
    expect(await call).toBe("cancelled");
    await until(() => h.site.count("/aborted") === 1);
    expect(progress.map((update) => update.progress)).toEqual(progress.map((_, index) => index + 1));
    expect((await echo({})).status).toBe("completed");
  });

  test("the repair prompt brings the failure and the tool's source", async () => {
    await install("cdp", "broken", "async () => { throw new Error('no such row'); }");
    const { invocation_id } = await mcp.call("invoke_tool", { tool: "echo/broken" });
    const { messages } = await mcp.client.getPrompt({ name: "repair_tool", arguments: { invocation_id } });
    expect(messages[0].content.text).toMatch(/"error_text": ".*no such row[^]*execute: async \(\) => \{ throw/);
  });

  test("when stdin closes under a REPL timer the server exits within 2 s, having written only JSON-RPC", async () => {
    const { child, output, done } = h.workspace.spawnCli(["mcp"]);
    const send = (id: number, method: string, params: object) =>
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    const run = (id: number, code: string) => send(id, "tools/call", { name: "browser_repl", arguments: { code } });
    send(1, "initialize", {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "raw", version: "1" },
    });
    run(2, 'console.log("logged"); setInterval(() => console.error("tick"), 10)');
    run(3, "await waitMs(50_000)");
    await until(() => output.stdout.includes('"id":2'));
    const closedAt = Date.now();
    child.stdin.end();
    const { code, stdout } = await done;
    expect(Date.now() - closedAt).toBeLessThan(2000);
    expect([code, stdout.includes("logged")]).toEqual([0, true]);
    for (const line of stdout.trim().split("\n")) expect(JSON.parse(line).jsonrpc).toBe("2.0");
  });
});

describe("the bridge", () => {
  test.each([64 * 1024, 2 ** 20 + 1, 5 * 2 ** 20])(
    "%i bytes of multi-byte text go both ways on one port",
    async (bytes) => {
      const host = h.browser.nativeHostPid();
      const text = "é東👩".repeat(Math.floor(bytes / 9)) + "x".repeat(bytes % 9);
      const source = toolFile("page", h.site.pattern(), { big: `() => "${text}".length` });
      await mcp.must("install_tool", { namespace: "big", source });
      expect((await mcp.must("invoke_tool", { tool: "big/big", tab_id })).output).toBe(text.length);
      // The engine reads the source from the host, and then gives it to this client.
      const reader = new EngineClient(() => connectToProfile(h.home));
      const { tools } = await reader
        .listCustomTools({ namespace: "big", include_source: true })
        .finally(() => reader.close());
      expect(tools[0].source === source).toBe(true);
      await mcp.must("remove_tool", { id: tools[0].id });
      expect(await written(`repl.write("${text}".length)`)).toBe(String(text.length));
      expect(h.browser.nativeHostPid()).toBe(host);
    },
  );

  test("three clients interleave fifty calls each, and one is killed midway", async () => {
    await install("page", "stall", "() => new Promise(() => {})");
    const clients = await Promise.all([0, 1, 2].map(() => h.mcp()));
    const finished = await Promise.all(
      clients.map(async (client, who) => {
        const { tab_id } = await client.must("open_tab", { url: h.site.url() });
        const calls = Array.from({ length: 50 }, async (_, n) => {
          // The victim's later calls stay in line behind this one, so that the kill finds them unfinished.
          const tool = who === 0 && n === 11 ? "stall" : "echo";
          const { output } = await client.must("invoke_tool", { tool, tab_id, input: { who, n } });
          if (who === 0 && n === 10) process.kill(client.pid, "SIGKILL");
          return output.input;
        });
        return Promise.allSettled(calls);
      }),
    );
    for (const [who, results] of finished.entries()) {
      for (const [n, { value }] of results.entries())
        expect(value).toEqual(who > 0 || n <= 10 ? { who, n } : undefined);
    }
    expect((await clients[1].must("list_tabs")).tabs.length).toBeGreaterThan(0);
    await Promise.all(clients.map((client) => client.close()));
  });

  test("no process of ours has a TCP or UDP socket", () => {
    expect(networkSockets(process.pid).length, "the fixture server shows that the check can see one").toBeGreaterThan(
      0,
    );
    expect([h.browser.nativeHostPid(), mcp.pid].flatMap(networkSockets)).toEqual([]);
  });

  test("a call that is lost with the host is outcome_unknown and ran once; the next finds its tab again", async () => {
    const call = mcp.call("invoke_tool", { tool: "hang", tab_id });
    await until(() => h.site.count("/started") === 1);
    const not = h.browser.nativeHostPid();
    process.kill(not, "SIGKILL");
    expect(await call).toMatchObject({ status: "error", code: "outcome_unknown" });
    await h.browser.connected({ not });
    expect((await echo({})).status).toBe("completed");
    expect(h.site.count("/started")).toBe(1);
  });

  test("a server that starts before Chrome says so, and works once Chrome is up", async () => {
    await h.browser.quit();
    const early = await h.mcp();
    expect(await early.call("list_tabs")).toEqual({
      code: "browser_not_connected",
      message: expect.stringContaining("Open Chrome"),
    });
    await early.must("install_tool", {
      namespace: "echo",
      source: toolFile("page", h.site.pattern(), { title: "() => document.title" }),
    });
    await h.browser.launch();
    expect((await early.must("invoke_tool", { tool: "echo/title" })).output).toBe("Echo");
  });
});
