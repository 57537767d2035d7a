import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sessionFile } from "../../host/shell/session.ts";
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
    const { code, stdout, stderr } = await run(
      `${open()}repl.write("so far");\nawait js(() => { throw new Error("no such row"); })`,
    );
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

describe("repl", () => {
  const repl = (...args: string[]) => h.cli(["repl", ...args]);
  const sessionFiles = () => readdirSync(h.home.run).filter((name) => name.endsWith(".session"));

  test("variables and the tab last between commands, and each session has its own", async () => {
    const [one, two] = await Promise.all([
      repl(`var n = 1; await gotoUrl("${h.site.url("/?one")}"); await waitForLoad(); repl.write("first")`),
      repl("--session", "two", `var n = 2; await gotoUrl("${h.site.url("/?two")}"); await waitForLoad()`),
    ]);
    expect([one.code, one.stdout.split("\n")[0], one.stderr, two.code]).toEqual([0, "first", "", 0]);
    const ask = 'repl.write(n + await js("location.search"))';
    expect((await h.cli(["repl", "-"], { input: ask })).stdout).toBe("1?one\n");
    expect((await h.cli(["repl", "--session", "two"], { input: ask })).stdout).toBe("2?two\n");
  });

  test("a cell prints its value, or the page that it came to", async () => {
    expect((await repl("({ n })")).stdout).toBe('{"n":1}\n');
    expect((await repl(`await gotoUrl("${h.site.url("/?one")}")`)).stdout).toMatch(/^page: .*\?one/m);
  });

  test("commands that start together share one new session", async () => {
    const count = "globalThis.runs = (globalThis.runs ?? 0) + 1; repl.write(runs)";
    const all = await Promise.all([1, 2, 3].map(() => repl("--session", "race", count)));
    expect(all.map(({ stdout, stderr }) => stdout + stderr).sort()).toEqual(["1\n", "2\n", "3\n"]);
  });

  test("a failure exits 1 with its message once and its line, and keeps the variables", async () => {
    const { code, stderr } = await repl('\nthrow new TypeError("no such row")');
    expect([code, stderr.match(/no such row/g)]).toEqual([1, ["no such row"]]);
    expect(stderr).toMatch(/TypeError[^]*:2\b/);
    expect((await repl("repl.write(n)")).stdout).toBe("1\n");
  });

  test("long text is cut, and the whole is in the file that the first line names", async () => {
    const { stdout, stderr } = await repl('repl.write("x".repeat(40_000) + "end")');
    expect(stdout.length).toBeLessThan(30_000);
    expect(readFileSync(/^content_file: (.*)/.exec(stdout)[1], "utf8")).toBe(`${"x".repeat(40_000)}end`);
    expect(stderr).toContain("--max-chars");
  });

  test("a later command adds a folder, and its relative paths are its own", async () => {
    const cwd = dirname(h.workspace.write("later/.keep", ""));
    expect((await h.cli(["repl", "--allow-dir", ".", 'await captureScreenshot("a.png")'], { cwd })).code).toBe(0);
    expect(existsSync(join(cwd, "a.png"))).toBe(true);
  });

  test("a command for another browser is refused, and does not run in this one", async () => {
    const { code, stderr } = await repl("--profile", "other", "n = 9");
    expect([code, stderr]).toEqual([1, expect.stringContaining("started without --profile")]);
    expect((await repl("repl.write(n)")).stdout).toBe("1\n");
  });

  test("a session that lapsed is said to have, and one that was closed is not", async () => {
    const file = sessionFile(h.home, "two");
    const record = readFileSync(file);
    expect(await repl("--session", "two", "--close")).toMatchObject({ code: 0, stderr: "" });
    expect(await repl("--session", "two", "repl.write(typeof n)")).toMatchObject({ stdout: "undefined\n", stderr: "" });
    await repl("--session", "two", "--close");
    writeFileSync(file, record);
    expect((await repl("--session", "two", "repl.write(1)")).stderr).toContain("without its variables");
  });

  test("uninstall ends every session", async () => {
    const sockets = sessionFiles().map((name) => JSON.parse(readFileSync(join(h.home.run, name), "utf8")).socket);
    expect(sockets.filter(existsSync)).toHaveLength(3);
    await h.cli(["uninstall"]);
    expect([sessionFiles(), sockets.filter(existsSync)]).toEqual([[], []]);
  });
});
