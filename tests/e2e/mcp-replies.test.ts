import { readFileSync } from "node:fs";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { codesOf, fileOfTools, toolFile } from "../fixtures/tools.ts";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";

const NOISE = `<body style="margin: 0"><canvas id="c" width="1600" height="1200"></canvas><script>
  const picture = new ImageData(1600, 1200);
  for (let i = 0; i < picture.data.length; i++) picture.data[i] = i % 4 === 3 ? 255 : Math.random() * 256;
  c.getContext("2d").putImageData(picture, 0, 0);
</script>`;

let h: Harness;
let mcp: Mcp;

beforeAll(async () => {
  h = await startHarness({ routes: { "/": "<h1>Shop</h1>", "/noise": NOISE, "POST /write": "" }, grantSites: ["a"] });
  mcp = await h.mcp();
});
afterAll(() => h.close());

const textOf = (reply): string => reply.raw.content[0].text;
const install = (namespace: string, bodies: Record<string, string>, tool = {}) =>
  mcp.must("install_tool", { namespace, source: toolFile("page", h.site.pattern(), bodies, tool) });
const goTo = (path: string) => `await gotoUrl("${h.site.url(path)}"); await waitForLoad();`;

describe("replies fit", () => {
  test("a listing of 120 large tools stays under 30,000 characters, names them all, and says how to get more", async () => {
    const properties = Object.fromEntries(
      "abcdefgh".split("").map((key) => [key, { type: "string", description: "Word ".repeat(20) }]),
    );
    const tools = Array.from({ length: 120 }, (_, n) => ({
      name: `tool_${n}`,
      pattern: h.site.pattern("b"),
      description: `Does a thing. ${"More. ".repeat(50)}`,
      inputSchema: { type: "object", properties },
    }));
    const installed = await mcp.must("install_tool", { namespace: "many", source: fileOfTools(...tools) });
    expect(textOf(installed).length).toBeLessThan(30_000);
    const listing = await mcp.must("list_custom_tools", { limit: 200 });
    expect(textOf(listing).length).toBeLessThan(30_000);
    expect(new Set([...listing.tools.map(({ tool }) => tool.name), ...listing.more.many])).toEqual(
      new Set(tools.map(({ name }) => name)),
    );
    const max_chars = Number(/max_chars: (\d+)/.exec(listing.warnings[0].message)[1]);
    const whole = await mcp.must("list_custom_tools", { limit: 200, max_chars });
    expect([whole.tools.length, whole.warnings]).toEqual([120, undefined]);
  });

  test("a cell's long text is cut, and is whole in the file that comes first", async () => {
    const code = 'repl.write("\\"\\n".repeat(20_000) + "end")';
    const reply = await mcp.must("browser_repl", { code });
    expect([textOf(reply).length < 30_000, Object.keys(reply)[0], reply.content_truncated]).toEqual([
      true,
      "content_file",
      true,
    ]);
    expect(readFileSync(reply.content_file, "utf8")).toBe(`${'"\n'.repeat(20_000)}end`);
    expect((await mcp.must("browser_repl", { code, max_chars: 100_000 })).content[0].text).toHaveLength(40_003);
  });

  test("a tab's reply has its page, unless the call declines it", async () => {
    const { tab_id, page } = await mcp.must("open_tab", { url: h.site.url() });
    expect(page).toContain("heading Shop");
    expect(await mcp.must("navigate_tab", { tab_id, url: h.site.url(), look: false })).not.toHaveProperty("page");
  });

  test("a tool's output is never cut, and a long one is also saved", async () => {
    await install("long", { rows: '() => ({ text: "x".repeat(60_000) })' });
    const reply = await mcp.must("invoke_tool", { tool: "long/rows" });
    expect([Object.keys(reply)[0], reply.output.text.length]).toEqual(["output_file", 60_000]);
    expect(JSON.parse(readFileSync(reply.output_file, "utf8"))).toEqual(reply.output);
  });

  test("an error's message stands once, for a cell and for a tool", async () => {
    await install("broken", { fail: "() => { throw new Error(['no', 'such', 'row'].join(' ')); }" });
    const replies = [
      await mcp.call("invoke_tool", { tool: "broken/fail" }),
      await mcp.call("browser_repl", { code: "throw new Error('no such row')" }),
    ];
    for (const reply of replies) expect(textOf(reply).match(/no such row/g)).toHaveLength(1);
  });

  test("pictures together fit 1 MB, and the originals are kept", async () => {
    const code = `${goTo("/noise")} const path = await captureScreenshot(); for (const _ of [1, 2]) await repl.emitImage({ path });`;
    const reply = await mcp.must("browser_repl", { code });
    expect(JSON.stringify(reply.raw).length).toBeLessThan(1_000_000);
    expect(reply.raw.content.map(({ mimeType }) => mimeType)).toEqual([undefined, "image/jpeg", "image/jpeg"]);
    expect(readFileSync(reply.content[0].path).length).toBeGreaterThan(500_000);
  });

  test("Gemini CLI gets a failing cell's picture as a picture", async () => {
    const code = `${goTo("/")} await repl.emitImage({ path: await captureScreenshot() }); throw new Error("no")`;
    const gemini = await h.mcp([], { name: "gemini-cli-mcp-client" });
    const [its, others] = [await gemini.call("browser_repl", { code }), await mcp.call("browser_repl", { code })];
    expect([its.success, its.isError, its.raw.content[1].type, others.isError]).toEqual([false, false, "image", true]);
  });
});

describe("--expose", () => {
  const spec = {
    inputSchema: {
      type: "object",
      properties: { n: { type: "number" } },
      required: ["n"],
      additionalProperties: false,
    },
    outputSchema: { type: "object", properties: { twice: { type: "number" } }, required: ["twice"] },
    annotations: { readOnlyHint: true },
  };
  const exposedBy = async ({ client }: Mcp) =>
    (await client.listTools()).tools.filter(({ name }) => name.startsWith("shop"));

  test("offers a tool with its own schemas, calls it, and follows the library", async () => {
    await install("shop.example", { double: "({ n }) => (n < 0 ? { wrong: 1 } : { twice: n * 2 })" }, spec);
    const server = await h.mcp(["--expose", "shop.example"]);
    let changes = 0;
    server.client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
      changes++;
    });
    expect(await exposedBy(server)).toEqual([
      { name: "shop_example_double", description: "The double tool.", ...spec },
    ]);
    const reply = await server.must("shop_example_double", { n: 4, wait_for_previous: true });
    expect([reply.output, reply.raw.structuredContent]).toEqual([{ twice: 8 }, { twice: 8 }]);
    expect(await server.call("shop_example_double", { n: "four" })).toMatchObject({ code: "invalid_input" });
    const misfit = await server.call("shop_example_double", { n: -1 });
    expect([misfit.output, codesOf(misfit).length]).toEqual([{ wrong: 1 }, 1]);

    await install("shop.example", { "a-b": "() => 1", a_b: "() => 2", ["long".repeat(15)]: "() => 3" });
    await until(() => changes > 0);
    const names = (await exposedBy(server)).map(({ name }) => name);
    expect(new Set(names).size).toBe(4);
    for (const name of names) expect(`mcp__xwebmcp__${name}`).toMatch(/^\w{1,60}$/);
    const outputs = [];
    for (const name of names.filter((each) => !each.endsWith("double"))) outputs.push((await server.must(name)).output);
    expect(outputs.sort((a, b) => a - b)).toEqual([1, 2, 3]);
  });
});

test("by default a call waits for the user to grant its site, and then runs", async () => {
  const server = await h.mcp([], { env: { XWEBMCP_SITE_WAIT: undefined } });
  const opening = server.call("open_tab", { url: h.site.url("/", "c") });
  const pending = async () => (await mcp.must("list_tools")).pending_origins.join();
  await until(async () => (await pending()).includes("c.localhost"));
  await h.browser.grant(h.site.pattern("c"));
  expect(await opening).toMatchObject({ page: expect.stringContaining("heading Shop") });
});

test("a call through a suspended host ends soon after its deadline, and does not run when the host goes on", async () => {
  await install("late", { write: '() => fetch("/write", { method: "POST" }).then(() => 1)' });
  const write = () => mcp.call("invoke_tool", { tool: "late/write", timeout_sec: 2 });
  await mcp.must("invoke_tool", { tool: "late/write" });
  const host = h.browser.nativeHostPid();
  process.kill(host, "SIGSTOP");
  const reply = await write().finally(() => process.kill(host, "SIGCONT"));
  expect(reply).toMatchObject({ code: "outcome_unknown", error_text: expect.stringContaining("stopped answering") });
  await mcp.must("invoke_tool", { tool: "late/write" });
  expect(h.site.count("/write")).toBe(2);
});
