import { readFileSync, writeFileSync } from "node:fs";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { type KernelStandIn, memoryFleet, startKernel } from "../support/kernel.ts";
import { until } from "../support/until.ts";
import { Workspace } from "../support/workspace.ts";

const ADD = "POST /webmcp/custom-tools";

const definition = (name: string, body: string, host = "shop.example") => `{
  kind: "page", match: { url_patterns: ["https://${host}/*"] },
  tool: { name: "${name}", description: "A tool.", inputSchema: { type: "object" } },
  execute: async (input) => ${body} }`;

let w: Workspace;
let fleet: ReturnType<typeof memoryFleet>;
let kernel: KernelStandIn;
beforeEach(async () => {
  w = new Workspace();
  fleet = memoryFleet();
  kernel = await startKernel(fleet);
  w.onClose(() => kernel.close());
});
afterEach(() => w.close());

const cli = (args: string[], input?: string) => w.cli([...args, ...kernel.args], { env: kernel.env, input });
const remoteNames = () =>
  fleet
    .definitions()
    .map(({ namespace, tool }) => `${namespace}/${tool.name}`)
    .sort();

async function server(args: string[] = []) {
  const mcp = await w.mcp([...kernel.args, ...args], { env: kernel.env });
  const install = (source: string, namespace = "shop") => mcp.must("install_tool", { namespace, source });
  const output = async (tool: string) => (await mcp.must("invoke_tool", { tool })).output;
  return { ...mcp, install, output };
}

describe("the library on Kernel", () => {
  test("a namespace goes as one batch, whatever form its files have, and keeps its other tools", async () => {
    const mcp = await server();
    await mcp.install(`// first\n[${definition("a", "1")}, ${definition("b", "2")}]; // done`);
    await mcp.install(`(async () => [${definition("c", "3")}])();;\r\n`);
    const { tools } = await mcp.install(`[${definition("a", '"mended"')}]`);
    expect(kernel.received(ADD)).toHaveLength(3);
    expect([await mcp.output("shop/a"), await mcp.output("shop/b"), await mcp.output("shop/c")]).toEqual([
      "mended",
      2,
      3,
    ]);

    const listed = await mcp.must("list_custom_tools", { query: "shop", include_source: true });
    expect(listed.tools.find(({ id }) => id === tools[0].id).source).toContain("mended");
    for (const { id } of listed.tools) await mcp.must("remove_tool", { id });
    expect(remoteNames()).toEqual([]);
  });

  test("a ref from one command works in the next, and another's namespace is left alone", async () => {
    await fleet.add({ namespace: "theirs", source: `[${definition("t", "0")}]` });
    await (await server()).install(`[${definition("a", "input.n + 1")}]`);
    const attached = await cli(["attach"]);
    expect(attached).toMatchObject({ code: 0, stdout: expect.stringMatching(/ct_\w+ +shop\/a +page/) });
    const { tool_ref } = (await cli(["tools", "--json"])).json().tools.find(({ tool }) => tool.name === "a");
    expect((await cli(["invoke", tool_ref, "--input", '{"n":1}'])).json()).toMatchObject({
      status: "completed",
      output: 2,
    });
    expect([kernel.received(ADD).length, remoteNames()]).toEqual([1, ["shop/a", "theirs/t"]]);
    expect(readFileSync(w.home.kernel, "utf8")).not.toContain(kernel.settings.key);
  });

  test("a batch that Kernel refuses leaves its namespace as it was, and the others go in", async () => {
    const mcp = await server();
    await mcp.install(`[${definition("a", '"old"')}]`);
    const rejection = { status: 400, body: { message: "bad schema" } };
    kernel.fail(ADD, rejection, rejection);
    const { warnings } = await mcp.install(`[${definition("a", '"new"')}]`);
    expect(warnings).toEqual([
      { code: "invalid_tool", message: expect.stringMatching(/shop stays as it was.*bad schema/) },
    ]);
    await mcp.install(`[${definition("z", "1")}]`, "zoo");
    expect([await mcp.output("shop/a"), await mcp.output("zoo/z")]).toEqual(["old", 1]);
  });

  test("it is attached again after a reset, a timeout, and another client's reset", async () => {
    const mcp = await server();
    await mcp.install(`[${definition("a", "1")}]`);
    const counted = await mcp.must("browser_repl", {
      reset: true,
      code: "repl.write(webmcp.listCustomTools().length)",
    });
    expect(counted.content[0].text).toBe("1");
    expect(await mcp.call("browser_repl", { code: "hang" })).toMatchObject({ success: false, repl_terminated: true });
    expect(remoteNames()).toEqual(["shop/a"]);
    fleet.repl({ code: "", reset: true });
    expect(await mcp.output("shop/a")).toBe(1);
  });

  test("--dev wins over the library, follows edits and ends with its server", async () => {
    await (await server()).install(`[${definition("a", '"library"')}]`);
    w.write("shop/a.js", `[${definition("a", '"dev"')}, ${definition("extra", "0")}]`);
    const mcp = await server(["--dev", "shop"]);
    expect(await mcp.output("shop/a")).toBe("dev");
    w.write("shop/a.js", `[${definition("a", '"edited"')}, ${definition("extra", "0")}]`);
    await until(async () => (await mcp.output("shop/a")) === "edited");
    await mcp.close();
    expect(remoteNames()).toEqual(["shop/a"]);
  });

  test("another command calls the tools of a running dev, and takes them away only once that has been killed", async () => {
    await (await server()).install(`[${definition("a", '"library"')}]`);
    w.write("shop/a.js", `[${definition("a", '"dev"')}]`);
    w.write("draft/b.js", `[${definition("b", '"draft"')}]`);
    const dev = w.spawnCli(["dev", "shop", "draft", ...kernel.args], { env: kernel.env });
    await until(() => dev.output.stdout.includes("installed draft/b"));
    const sent = kernel.received(ADD).length;
    expect((await cli(["invoke", "shop/a"])).json().output).toBe("dev");
    expect((await cli(["invoke", "draft/b"])).json().output).toBe("draft");
    expect(kernel.received(ADD)).toHaveLength(sent);

    dev.child.kill("SIGKILL");
    await dev.done;
    expect((await cli(["invoke", "shop/a"])).json().output).toBe("library");
    expect(remoteNames()).toEqual(["shop/a"]);
  });

  test("an edit of a saved tool's file is in the next call", async () => {
    const mcp = await server();
    const { file } = await mcp.install(`[${definition("a", '"saved"')}]`);
    expect(await mcp.output("shop/a")).toBe("saved");
    writeFileSync(file, `[${definition("a", '"edited"')}]`);
    expect(await mcp.output("shop/a")).toBe("edited");
  });
});

describe("calls", () => {
  test("a tool that is not live names its patterns, and an unknown one is not found", async () => {
    const mcp = await server();
    await mcp.install(`[${definition("far", "1", "far.example")}]`);
    expect(await mcp.call("invoke_tool", { tool: "shop/far" })).toEqual({
      code: "page_required",
      message: expect.stringContaining("https://far.example/*"),
    });
    expect((await mcp.call("invoke_tool", { tool: "shop/none" })).code).toBe("tool_not_found");
  });

  test("replies stay within what the official client can read, and no image is lost", async () => {
    const mcp = await server();
    const code = 'for (const letter of "AB") repl.emitImage(letter.repeat(6 * 2 ** 20))';
    const { content, warnings, raw } = await mcp.must("browser_repl", { code });
    expect([raw.content.length, ...warnings.map(({ code }) => code)]).toEqual([1, "too_large", "too_large"]);
    expect(readFileSync(content[0].path, "base64") === "A".repeat(6 * 2 ** 20)).toBe(true);
    expect(readFileSync(content[1].path, "base64") === "B".repeat(6 * 2 ** 20)).toBe(true);

    const list = () => mcp.call("list_custom_tools", { include_source: true, max_chars: 20_000_000 });
    const padded = `/* ${"x".repeat(6_000_000)} */ [${definition("a", "1")}]`;
    await mcp.install(padded, "one");
    expect((await list()).raw.structuredContent).toBeUndefined();
    await mcp.install(padded, "two");
    expect((await list()).code).toBe("too_large");
  });

  test("run starts fresh and saves images, and no output holds a wrong key", async () => {
    const ran = await cli(["run", "-"], 'repl.write("hi"); repl.emitImage("AAAA")');
    expect(ran.stdout).toMatch(/^hi\nimage: .*scratch.*\.png\n$/);
    expect(JSON.parse(kernel.received("POST /repl")[0].body)).toMatchObject({ reset: true, timeout_sec: 30 });
    const wrong = await w.cli(["tools", ...kernel.args], { env: { ...kernel.env, KERNEL_API_KEY: "sk_wrong_key" } });
    expect(wrong).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("rejected the key") });
    expect(wrong.stderr).not.toContain("sk_wrong_key");
  });
});
