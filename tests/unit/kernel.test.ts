import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { KernelBrowser } from "../../host/backends/kernel/kernel-browser.ts";
import { type KernelStandIn, memoryFleet, startKernel } from "../support/kernel.ts";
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
