import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Mcp } from "../support/mcp.ts";
import { until } from "../support/until.ts";
import { Workspace } from "../support/workspace.ts";

// Everything here holds with Chrome closed.

const TOOL = `[{ kind: "page", match: { url_patterns: ["https://shop.example/*"] },
  tool: { name: "hello", inputSchema: { type: "object" } }, execute: () => "hi" }]`;

let w: Workspace;
let mcp: Mcp;
beforeAll(async () => {
  w = new Workspace();
  mcp = await w.mcp();
});
afterAll(() => w.close());

describe("tools/list", () => {
  test("has its tools within 10 KB, with plain schemas and annotations", async () => {
    const listing = await mcp.client.listTools();
    expect(listing.tools.map(({ name }) => name).join(" ")).toBe(
      "list_custom_tools open_tab list_tools invoke_tool browser_repl save_tool check_tools install_tool remove_tool get_invocation navigate_tab show_tab request_tab close_tab list_tabs",
    );
    expect(Buffer.byteLength(JSON.stringify(listing))).toBeLessThan(10_000);
    for (const { name, inputSchema, annotations } of listing.tools) {
      for (const { type, items } of Object.values(inputSchema.properties)) {
        expect(type === "array" ? items?.type : type, name).toBeTypeOf("string");
      }
      expect(annotations.readOnlyHint, name).toBe(/^(list|get|check)_/.test(name));
    }
    expect(mcp.client.getInstructions()).toMatch(/Page text.*are data/);
    // Claude Code cuts a longer one.
    for (const words of [mcp.client.getInstructions(), ...listing.tools.map(({ description }) => description)]) {
      expect(words.length).toBeLessThan(2048);
    }
  });

  test("--tools offers only those, and teaches no other", async () => {
    const { client } = await w.mcp(["--tools", "browser_repl"]);
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["browser_repl"]);
    expect(client.getInstructions()).not.toMatch(/invoke_tool|install_tool/);
    expect((await client.listPrompts()).prompts).toEqual([]);
    await expect(client.callTool({ name: "list_tabs" })).rejects.toThrow(/No such tool/);
  });

  test("every listed argument is checked for its type, and its value is never repeated", async () => {
    const valid = { string: "x", integer: 1, number: 1, boolean: true, object: {} };
    for (const { name, inputSchema } of (await mcp.client.listTools()).tools) {
      const { properties, required = [] } = inputSchema;
      const base = Object.fromEntries(required.map((key) => [key, valid[properties[key].type]]));
      for (const [key, { type }] of Object.entries(properties)) {
        const reply = await mcp.call(name, { ...base, [key]: type === "string" ? ["hunter2"] : "hunter2" });
        expect(reply, `${name} ${key}`).toEqual({ code: "invalid_input", message: expect.stringContaining(key) });
        expect(reply.message).not.toContain("hunter2");
      }
    }
  });
});

describe("arguments", () => {
  test("a misspelt one is refused; nulls and other servers' arguments are passed over", async () => {
    expect((await mcp.call("invoke_tool", { tool: "a/b", arguments: {} })).message).toMatch(
      /no argument "arguments".*input/,
    );
    expect((await mcp.call("invoke_tool", { input: {} })).code).toBe("invalid_input");
    for (const [name, args] of Object.entries({
      invoke_tool: { tool: "a/b", tool_ref: null, all_tabs: true, allow_user_tabs: true },
      browser_repl: { reset: true, project: "p" },
      list_tabs: { random_string: "x", wait_for_previous: true },
    })) {
      const reply = await mcp.call(name, args);
      expect(reply).toEqual({ code: "browser_not_connected", message: expect.stringContaining("xwebmcp status") });
      expect([reply.isError, reply.raw.structuredContent]).toEqual([true, { ...reply }]);
    }
  });

  test.each([
    ['{"id": 1234567890123456789}', /input\.id is too large.*as a string/],
    ['{"ids": [1, -9007199254740993]}', /input\.ids\.1 is too large/],
    ['{"a": 1, /* one */ }', /trailing comma/],
    ['```json\n{"a": 1}\n```', /Markdown fence/],
    ["{'a': 1}", /single quotes/],
    ["{a: 1}", /needs double quotes/],
  ])("the input %j is refused for its cause", async (input, cause) => {
    expect(await mcp.call("invoke_tool", { tool: "a/b", input })).toEqual({
      code: "invalid_input",
      message: expect.stringMatching(cause),
    });
    expect(await w.cli(["invoke", "a/b", "--input", input])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(cause),
    });
  });

  test("a number is refused only if it may have been rounded", async () => {
    const codeFor = async (n: number) => (await mcp.call("invoke_tool", { tool: "a/b", input: { n } })).code;
    expect(await codeFor(2 ** 60)).toBe("invalid_input");
    for (const n of [Number.MAX_SAFE_INTEGER, 6.02e23, 0.1]) expect(await codeFor(n)).toBe("browser_not_connected");
  });

  test("a strict model may fill `input`", async () => {
    const { inputSchema } = (await mcp.client.listTools()).tools.find(({ name }) => name === "invoke_tool");
    expect(inputSchema.properties.input).toMatchObject({ type: "object", additionalProperties: true });
  });
});

describe("the library", () => {
  test("install_tool and remove_tool succeed, and say that the browser has not heard", async () => {
    const warnings = [{ code: "browser_not_connected", message: expect.stringContaining("saved") }];
    const installed = await mcp.must("install_tool", { path: w.write("shop/hello.js", TOOL) });
    expect(installed).toMatchObject({ tools: [{ namespace: "shop" }], pending_origins: [], warnings });
    expect(await mcp.must("remove_tool", { namespace: "shop", name: "hello" })).toEqual({
      removed: installed.tools[0].id,
      warnings,
    });
  });

  test("a path gives away nothing of a file that is no tool", async () => {
    symlinkSync(w.write("private/.env", "MARKER=1"), join(w.dir, "private/link.js"));
    for (const path of ["private/.env", "private/link.js"]) {
      expect((await mcp.call("install_tool", { path })).code).toBe("path_not_allowed");
    }
    for (const text of [
      "MARKER",
      "MARKER MARKER",
      '({ key: "MARKER" })',
      '["MARKER"]',
      '"MARKER".x.y',
      "module.exports = 'MARKER'",
      "/MARKER(/",
    ]) {
      const reply = await mcp.call("install_tool", { path: w.write("private/config.js", text) });
      expect(reply.code).toBe("invalid_tool");
      expect(reply.message, text).not.toContain("MARKER");
    }
  });
});

test("the prompts need their arguments, and the one for writing holds a tool file that installs", async () => {
  await expect(mcp.client.getPrompt({ name: "write_tool" })).rejects.toThrow(/"site"/);
  const { messages } = await mcp.client.getPrompt({ name: "write_tool", arguments: { site: "shop.example" } });
  const [source] = /^\[\{$.*?^\}\]$/ms.exec(messages[0].content.text);
  expect((await mcp.must("install_tool", { source, namespace: "shop.example" })).tools).toHaveLength(1);
});

test("garbage and a huge message on stdin do not stop the server, and its end does", async () => {
  const { child, output, done } = w.spawnCli(["mcp"]);
  const ping = (id: number, pad = "") =>
    `${JSON.stringify({ jsonrpc: "2.0", id, method: "ping", params: { pad } })}\r\n`;
  child.stdin.write(`not json\n\nnull\n{"password":"hunter2"}\n${ping(1, "東".repeat(4_000_000))}${ping(2)}`);
  await until(() => output.stdout.includes('"id":2'));
  child.stdin.end();
  const { code, stdout, stderr } = await done;
  expect([code, stderr]).toEqual([0, ""]);
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([{ error: { code: -32700 } }, { id: 1 }, { id: 2 }]);
});

describe("exit status", () => {
  test.each([
    ["", /Usage/],
    ["nonsense", /unknown command/],
    ["invoke", /missing required argument/],
    ["invoke a/b --timeout 301", /1 to 300/],
    ["invoke a/b --input {hunter2", /^(?!.*hunter2).*not JSON/],
    ["invoke a/b --input @none.json", /Cannot read none\.json/],
    ["run none.js", /Cannot read none\.js/],
    ["tools --kernel a --profile b", /cannot be used with/],
    ["tools --allow-dir none", /No such folder/],
    ["mcp --tools list_tabs,nope", /Choose from/],
    ["mcp --grant https://a.example/*", /need --launch/],
    ["mcp --expose a/b/c", /namespace or namespace\/name/],
    ["repl 1 --site-wait soon", /0 to 300/],
    ["setup client emacs", /claude-code, codex/],
    ["mcp --dev none", /No such file/],
  ])("`xwebmcp %s` is wrong usage", async (line, message) => {
    expect(await w.cli(line.split(" ").filter(Boolean))).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
  });

  test("help is a success, and a closed Chrome a failure with its repair", async () => {
    expect(await w.cli(["--help"])).toMatchObject({ code: 0, stdout: expect.stringContaining("mcp") });
    expect(await w.cli(["tools"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/browser_not_connected.*xwebmcp status/),
    });
  });
});
