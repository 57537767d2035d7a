// Runs every code block of the README and the docs, as a reader would, on a real Gitea. RUNNERS has the kinds of block.
import { chmodSync, existsSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { readTasks } from "../../scripts/bench/ab/tasks.ts";
import { resolverFlags } from "../support/chromium.ts";
import { EXAMPLE, startExampleSite } from "../support/example-site.ts";
import { CLI, ROOT, startHarness } from "../support/harness.ts";
import { memoryFleet, startKernel } from "../support/kernel.ts";
import { blocksOf, PAGES, textOf } from "../support/manual.ts";

let workspace, gitea, browser, browserOptions, mcp, kernel, env;

beforeAll(async () => {
  ({ workspace, gitea, browser, browserOptions } = await startExampleSite());
  kernel = await startKernel(memoryFleet());
  workspace.onClose(() => kernel.close());
  chmodSync(workspace.write("bin/xwebmcp", `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`), 0o755);
  workspace.write("user/.gitconfig", "[user]\nname = Reader\nemail = reader@example.com\n");
  symlinkSync(ROOT, join(workspace.env.HOME, "xwebmcp"));
  symlinkSync(join(ROOT, "node_modules"), join(workspace.dir, "node_modules"));
  env = { ...kernel.env, PATH: join(workspace.dir, "bin") + delimiter + process.env.PATH };
  mcp = await workspace.mcp();
});
afterAll(() => workspace?.close());

/** One terminal for a page, so a `cd` lasts. Only the addresses of remote browsers are replaced. */
let folder: string;
async function shell(code: string, fails = false) {
  const script = code
    .replace("127.0.0.1:9222", new URL(browser.chromium.url).host)
    .replace("--kernel my-browser", kernel.args.join(" "));
  const command = ["bash", "-ec", `${script}\npwd`];
  const { code: status, stdout, stderr } = await workspace.cli([], { command, cwd: folder, env });
  expect(status, `${code}\n${stdout}${stderr}`).toBe(fails ? 1 : 0);
  if (!fails) folder = stdout.trimEnd().split("\n").at(-1);
  return stdout + stderr;
}

async function cell(code: string, fails = false) {
  const reply = await mcp.call("browser_repl", { code });
  expect(reply.success, `${code}\n${JSON.stringify(reply)}`).toBe(!fails);
  return [reply.page, reply.value, reply.code, reply.error].join("\n");
}

/** Refs and indentation may differ, and `…` stands for any text. */
function expectShown(lines: string, printed: string) {
  const pattern = (line: string) =>
    line
      .trim()
      .replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")
      .replace(/@e\d+/g, "@e\\d+")
      .replaceAll("…", ".*");
  expect(printed).toMatch(new RegExp(lines.trim().split("\n").map(pattern).join("[^]*?")));
  return printed;
}

const squeezed = (code: string) => code.replace(/\s+/g, " ").trim();
const AsyncFunction = (async () => {}).constructor as FunctionConstructor;

const RUNNERS = {
  sh: ({ code }) => shell(code),
  "sh fails": ({ code }) => shell(code, true),
  async "sh server"({ code }) {
    const flags = [...resolverFlags(browserOptions.hosts), ...browserOptions.flags];
    const command = ["bash", "-c", `shift; exec ${code.trim()} "$@"`, "bash"];
    const server = await workspace.mcp(
      flags.map((flag) => `--chrome-arg=${flag}`),
      { command, env },
    );
    expect((await server.must("open_tab", { url: `${EXAMPLE}/acme/site` })).page).toContain("Sign In");
    await server.close();
  },
  /** It installs or builds, which another test does apart. */
  "sh tested-by": ({ argument }) => expect(existsSync(join(ROOT, argument))).toBe(true),
  js: ({ code }) => cell(code),
  "js fails": ({ code }) => cell(code, true),
  "js file": ({ argument, code }) => workspace.write(`user/${argument}`, code),
  "js program": ({ code }) => shell(`node "${workspace.write("program.mjs", code)}"`),
  "js test": ({ code }) => new AsyncFunction("startHarness", "expect", code)(startHarness, expect),
  "ts from": ({ argument, code }) => expect(squeezed(textOf(argument))).toContain(squeezed(code)),
  "json tool": async ({ argument, code }) => JSON.stringify(await mcp.must(argument, JSON.parse(code))),
  "json tasks": ({ code }) => readTasks(workspace.write("tasks.json", code)),
  /** Some lines of what the block before it gave. */
  "text output": ({ code }, printed) => expectShown(code, printed),
};

describe.runIf(process.platform === "linux")("the manual", () => {
  const examplesOf = (page) => blocksOf(page).filter(({ kind }) => kind !== "text");

  test.each(PAGES.filter((page) => examplesOf(page).length > 0))("the examples of %s run", async (page) => {
    folder = workspace.env.HOME;
    let printed;
    for (const block of examplesOf(page)) {
      expect(Object.keys(RUNNERS)).toContain(block.kind);
      printed = await RUNNERS[block.kind](block, printed);
    }
  });

  test("each write that it shows has reached the server once", async () => {
    const issues = await gitea.api("/repos/acme/site/issues?type=issues&limit=5");
    expect(issues.map(({ title, labels }) => [title, ...labels.map(({ name }) => name)]).slice(0, 4)).toEqual([
      ["Search ignores accents"],
      ["Cart forgets its items", "bug"],
      ["Footer is cut off"],
      ["Logo is blurred"],
    ]);
    expect(issues[4].number).toBe(36);
    const comments = (issue) => gitea.api(`/repos/acme/site/issues/${issue}/comments`);
    expect([...(await comments(20)), ...(await comments(22))].map(({ body }) => body)).toEqual([
      "Still happens.",
      "Fixed in 1.1.",
    ]);
  });
});
