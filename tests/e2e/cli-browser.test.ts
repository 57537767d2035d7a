import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ECHO_PAGE } from "../fixtures/echo-site.ts";
import { toolFile } from "../fixtures/tools.ts";
import { type Harness, startHarness, until } from "../support/harness.ts";

let h: Harness;
let userTools: { tool_ref: string; tool: { name: string }; source: { tab_id: number } }[];

beforeAll(async () => {
  h = await startHarness({ routes: { "/": ECHO_PAGE, "/started": "" }, grantSites: ["a"] });
  await h.browser.openTab(h.site.url("/?mine"));
  const mcp = await h.mcp();
  await mcp.must("install_tool", {
    namespace: "echo",
    source: toolFile("page", h.site.pattern(), { where: "() => location.href" }),
  });
  await mcp.must("install_tool", {
    namespace: "far",
    source: toolFile("cdp", h.site.pattern("b"), { go: "async () => 1" }),
  });
  await mcp.close();
  userTools = (await h.cli(["tools", "--json"])).json().tools;
});
afterAll(() => h.close());

const refOf = (name: string) => userTools.find(({ tool }) => tool.name === name).tool_ref;
const run = (code: string, ...args: string[]) => h.cli(["run", "-", ...args], { input: code });
const open = () => `await gotoUrl("${h.site.url()}"); await waitForLoad();\n`;

test("tools lists the user's own tabs, as text that a terminal will not obey", async () => {
  const { code, stdout, stderr } = await h.cli(["tools"]);
  expect([code, stdout.includes("\x1b")]).toEqual([0, false]);
  expect(stdout).toMatch(/echo +site +\d+ +http\S+\?mine +Gives back its input\./);
  expect(stdout).toMatch(/echo\/where +custom/);
  expect(stderr).toContain("b.localhost");
});

test("attach prints each tool, then the origins that wait", async () => {
  const { code, stdout } = await h.cli(["attach"]);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/^ct_\w+ +echo\/where +page\nct_\w+ +far\/go +cdp\n\nPending origins.*\n.*b\.localhost/),
  ]);
});

describe("invoke", () => {
  test("a ref reaches the user's tab, with input from the line, a file or stdin", async () => {
    const json = '{"name":"Zoë"}';
    h.workspace.write("input.json", Buffer.from(`\ufeff${json}`, "utf16le"));
    for (const input of [json, "@input.json", "-"]) {
      const result = await h.cli(["invoke", refOf("echo"), "--input", input], { input: json });
      expect([result.code, result.json().output]).toEqual([0, { input: { name: "Zoë" } }]);
    }
  });

  test("a name never uses the user's tab", async () => {
    expect((await h.cli(["invoke", "echo/where"])).json().output).toBe(h.site.url());
    expect((await h.cli(["invoke", "echo/where", "--url", h.site.url("/?x")])).json().output).toBe(h.site.url("/?x"));
    expect((await h.cli(["invoke", "echo", "--url", h.site.url()])).json().tab_id).not.toBe(userTools[0].source.tab_id);
  });

  test("a tool's failure and a refusal both exit 1", async () => {
    const failed = await h.cli(["invoke", refOf("fail")]);
    expect([failed.code, failed.json().status]).toEqual([1, "error"]);
    expect(await h.cli(["invoke", "far/go"])).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("site_not_granted"),
    });
  });

  test("Ctrl-C cancels the call and prints how it ended", async () => {
    const { child, done } = h.workspace.spawnCli(["invoke", refOf("hang")]);
    await until(() => h.site.count("/started") === 1);
    child.kill("SIGINT");
    const result = await done;
    expect([result.code, result.json().status]).toEqual([1, "canceled"]);
  });
});

describe("run", () => {
  test("each program is fresh but for memory, and sees none of the user's tabs", async () => {
    const first = await run('var kept = 1; await repl.memory.set("n", 7); repl.write("out"); console.error("err")');
    expect(first).toMatchObject({ code: 0, stdout: "out\n", stderr: "err\n" });
    const path = h.workspace.write(
      "second.js",
      'repl.write(`${typeof kept} ${await repl.memory.get("n")}`); repl.write(await listTabs())',
    );
    const { stdout } = await h.cli(["run", path]);
    expect(stdout).toMatch(/^undefined 7\n/);
    expect(stdout).not.toContain("?mine");
  });

  test("a failure gives the output so far, the error with its line, and a screenshot", async () => {
    const { code, stdout, stderr } = await run(`${open()}repl.write("so far");\nthrow new Error("no such row")`);
    expect([code, stdout]).toEqual([1, "so far\n"]);
    expect(stderr).toMatch(/no such row[^]*:3\b/);
    expect(readFileSync(/^screenshot: (.*)$/m.exec(stderr)[1]).length).toBeGreaterThan(100);
  });

  test("--timeout ends an endless program", async () => {
    expect(await run("for (;;);", "--timeout", "1")).toMatchObject({ code: 1, stderr: expect.stringMatching(/1 s/) });
  });

  test("--allow-dir opens a folder", async () => {
    const program = `${open()}await captureScreenshot(${JSON.stringify(join(h.workspace.dir, "shot.png"))})`;
    expect((await run(program)).stderr).toContain("path_not_allowed");
    expect(existsSync(join(h.workspace.dir, "shot.png"))).toBe(false);
    expect((await run(program, "--allow-dir", ".")).code).toBe(0);
    expect(existsSync(join(h.workspace.dir, "shot.png"))).toBe(true);
  });
});
