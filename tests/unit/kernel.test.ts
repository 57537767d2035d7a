import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { KernelBrowser } from "../../host/backends/kernel/kernel-browser.ts";
import { addSource } from "../../host/library/add.ts";
import { readOffer } from "../../host/library/offer.ts";
import { removeFromLibrary } from "../../host/library/remove.ts";
import { type KernelStandIn, memoryFleet, startKernel } from "../support/kernel.ts";
import { constantTool, writeFiles } from "../support/tool-repository.ts";
import { Workspace } from "../support/workspace.ts";

const INVOKE = "POST /webmcp/invoke";
const TOOLS = "GET /webmcp/tools";
const ECHO = { tool_ref: "0:echo" };

let w: Workspace;
let fleet: ReturnType<typeof memoryFleet>;
let kernel: KernelStandIn;
let browser: KernelBrowser;
const connect = (settings = {}) => new KernelBrowser({ ...kernel.settings, ...settings }, w.home);
const failure = (call: Promise<unknown>) =>
  call.then(
    () => expect.unreachable(),
    (error) => error,
  );

beforeEach(async () => {
  w = new Workspace();
  fleet = memoryFleet(["https://shop.example/", "https://blog.example/"]);
  kernel = await startKernel(fleet);
  w.onClose(() => kernel.close());
  browser = connect();
});
afterEach(() => w.close());

describe("tabs and tools", () => {
  test("listings are filtered here, and tabs are those with tools", async () => {
    expect((await browser.listTools({ query: "blog echo" })).tools).toMatchObject([
      { tool: { description: "" }, source: { tab_id: 2 } },
    ]);
    expect((await browser.listTools({ tab_id: 1, exclude_custom: true })).tools).toMatchObject([ECHO]);
    expect((await browser.listTabs({})).tabs.map(({ url }) => url)).toEqual(fleet.pages);
    fleet.pages.length = 0;
    expect(await browser.listTools({})).toMatchObject({ tools: [], warnings: [{ code: "page_required" }] });
  });

  test("a result names its tab and is logged without its input", async () => {
    const result = await browser.invoke({ tool: "echo", tab_id: 2, timeout_sec: 1.5, input: { a: 1 } });
    expect(result).toMatchObject({
      status: "completed",
      output: { a: 1 },
      tab_id: 2,
      tab_url: "https://blog.example/",
    });
    expect(await browser.getInvocation({ invocation_id: result.invocation_id })).toMatchObject({
      tool: "echo",
      status: "completed",
    });
    expect((await browser.listInvocations({})).invocations[0]).not.toHaveProperty("output");
  });

  test("a password that an output or an error repeats is not in the log", async () => {
    const call = { tool: "echo", tab_id: 1, input: { user: "shopper", password: "correct horse" } };
    const echoed = await browser.invoke(call);
    expect(echoed.output).toEqual(call.input);
    expect((await browser.getInvocation(echoed)).output).toEqual({ user: "shopper", password: "[input]" });

    const error_text = 'input failed JSON Schema validation: "correct horse" is too short';
    kernel.fail(INVOKE, { status: 200, body: { invocation_id: "i", status: "error", error_text } });
    const logged = await browser.getInvocation(await browser.invoke(call));
    expect(logged.error_text).toContain('"[input]" is too short');
    expect(JSON.stringify([logged, await browser.listInvocations({})])).not.toContain("horse");
  });

  test("a validation failure gets its code, the schema and diagnostics", async () => {
    const body = { invocation_id: "i", status: "error", error_text: "input failed JSON Schema validation: q" };
    kernel.fail(INVOKE, { status: 200, body });
    expect(await browser.invoke({ tool: "echo", tab_id: 1 })).toMatchObject({
      code: "invalid_input",
      input_schema: { type: "object" },
      diagnostics: { tab_id: 1 },
    });
  });

  test("what could hit a wrong tab or pass a limit is refused without a request", async () => {
    const tab = { tab_id: 1, url: "https://shop.example/" };
    for (const call of [
      browser.openTab(tab),
      browser.navigateTab(tab),
      browser.closeTab(tab),
      browser.repl({ code: "", ...tab }),
      browser.invoke({ ...ECHO, ...tab }),
    ].map(failure)) {
      expect(await call).toMatchObject({ code: "unsupported", message: expect.stringContaining("browser_repl") });
    }
    expect((await failure(browser.invoke({ ...ECHO, timeout_sec: 121 }))).message).toMatch(/120 s/);
    expect((await failure(browser.invoke({ ...ECHO, input: { a: "x".repeat(2 ** 20) } }))).code).toBe("too_large");
    expect(kernel.requests).toEqual([]);
  });
});

describe("the library", () => {
  const ADD = "POST /webmcp/custom-tools";
  async function add(files, choice = {}) {
    writeFiles(`${w.dir}/tools`, files);
    const listeners = { onProgress() {}, onWarning() {} };
    await addSource(w.home, await readOffer(w.home, `${w.dir}/tools`, choice, listeners), { yes: true, ...listeners });
  }

  test("works past the 256 KiB that Kernel can list, and is not sent again for that", async () => {
    const wordy = (name, patterns?) => constantTool(name, { patterns }).replace("Does", "Does much. ".repeat(10_000));
    await add({
      "a/one.js": wordy("one"),
      "b/two.js": wordy("two"),
      "c/far.js": wordy("far", ["https://far.example/*"]),
    });
    expect(await browser.syncLibrary({})).not.toHaveProperty("warnings");
    const { tools, warnings } = await connect().listCustomTools({ brief: true });
    expect([tools.map(({ tool }) => tool.name), warnings[0].code]).toEqual([["one", "two", "far"], "too_large"]);
    expect((await connect().listTools({})).tools[1].source.custom.id).toBe(tools[0].id);
    expect((await connect().invoke({ tool: "b/two" })).output).toBe("v1");
    expect((await failure(connect().invoke({ tool: "c/far" }))).code).toBe("page_required");
    expect((await failure(connect().invoke({ tool_ref: "0:gone" }))).code).toBe("tool_not_found");
    expect(kernel.received(ADD)).toHaveLength(3);

    fleet.repl({ code: "", reset: true });
    expect((await browser.invoke({ tool: "a/one" })).output).toBe("v1");
    await removeFromLibrary(w.home, "a", {});
    await browser.listTools({});
    expect(fleet.definitions().map(({ namespace }) => namespace)).toEqual(["b", "c"]);
  });

  test.each([
    ["page", "execute: async (input, { baseUrl }) => baseUrl"],
    ["page", "async execute(input, { baseUrl }) { return baseUrl; }"],
    ["cdp", "execute: async (input, { baseUrl }) => baseUrl"],
  ])("a %s tool with %s is sent for the user's own host", async (kind, execute) => {
    const file = constantTool("where", { kind, patterns: ["https://app.example/*"] }).replace(/execute.*/, execute);
    await add({ "app.example/where.js": file }, { at: "https://blog.example" });
    expect(await browser.invoke({ tool: "blog.example/where" })).toMatchObject({
      output: "https://blog.example",
      tab_id: 2,
    });
  });
});

describe("failures", () => {
  test.each([
    [{ key: undefined }, /Set KERNEL_API_KEY/],
    [{ key: "sk_other" }, /rejected the key.*HTTP 401.*\[key\]/],
    [{ key: "sk_other\nline" }, /stray characters/],
    [{ browser: "gone" }, /no such browser/],
    [{ baseUrl: "127.0.0.1" }, /KERNEL_BASE_URL/],
  ])("%o has a message of its own", async (settings, message) => {
    for (const call of [connect(settings).listTools({}), connect(settings).invoke(ECHO)].map(failure)) {
      const error = await call;
      expect(error).toMatchObject({ code: "browser_not_connected", message: expect.stringMatching(message) });
      expect(error.stack).not.toContain("sk_other");
    }
  });

  test.each([
    [404, "tool_not_found", /stale/],
    [409, "custom_tool_conflict", /conflict/],
    [413, "too_large", /too large/],
    [429, "tab_busy", /rate.*retry after 2 s/],
  ])("%i refuses an invocation, which is sent once", async (status, code, message) => {
    kernel.fail(INVOKE, { status, headers: status === 429 ? { "retry-after": "2" } : {}, body: { message: "no" } });
    expect(await failure(browser.invoke(ECHO))).toMatchObject({ code, message: expect.stringMatching(message) });
    expect(kernel.received(INVOKE)).toHaveLength(1);
  });

  test.each([
    [{ status: 504, body: { code: "outcome_unknown", message: "slow" } }, /timed out.*slow/],
    [{ status: 502, body: "<html>Bad gateway</html>" }, /not JSON.*HTTP 502/],
    [{ status: 200, body: { surprise: true } }, /shape/],
    [{ drop: true }, /dropped/],
  ])("%o after the work is outcome_unknown, and nothing is resent", async (fault, message) => {
    kernel.fail(INVOKE, { ...fault, run: true });
    kernel.fail("POST /repl", { ...fault, run: true });
    const text = expect.stringMatching(message);
    expect(await browser.invoke(ECHO)).toMatchObject({ status: "error", code: "outcome_unknown", error_text: text });
    expect(await browser.repl({ code: "1" })).toMatchObject({ success: false, code: "outcome_unknown", error: text });
    expect([fleet.invoked, kernel.received("POST /repl").length]).toEqual([1, 1]);
    expect((await browser.invoke(ECHO)).status).toBe("completed");
  });

  test("a 504 keeps Kernel's invocation id", async () => {
    kernel.fail(INVOKE, { status: 504, body: { code: "outcome_unknown", message: "slow", invocation_id: "inv_9" } });
    await browser.invoke(ECHO);
    expect((await browser.getInvocation({ invocation_id: "inv_9" })).status).toBe("outcome_unknown");
  });

  test("a connection that never opened is a refusal", async () => {
    const closed = await startKernel(fleet);
    await closed.close();
    expect(await failure(connect(closed.settings).invoke(ECHO))).toMatchObject({
      code: "browser_not_connected",
      message: expect.stringMatching(/Cannot reach.*Nothing was sent/),
    });
  });

  test("reads are retried and honour Retry-After, within reason", async () => {
    kernel.fail(TOOLS, { status: 429, headers: { "retry-after": "1" }, body: {} }, { drop: true });
    expect((await browser.listTools({})).tools).toHaveLength(2);
    const [first, second] = kernel.received(TOOLS);
    expect(second.at - first.at).toBeGreaterThanOrEqual(990);

    kernel.fail(TOOLS, { status: 429, headers: { "retry-after": "3600" }, body: {} });
    expect((await failure(browser.listTools({}))).message).toMatch(/retry after 3600 s/);

    kernel.fail(TOOLS, ...Array.from({ length: 9 }, () => ({ status: 503, body: "<html>Down</html>" })));
    expect((await failure(browser.listTools({}))).code).toBe("browser_not_connected");
    expect(kernel.received(TOOLS)).toHaveLength(3 + 1 + 4);
  });
});
