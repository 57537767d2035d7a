import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { constantTool } from "../support/tool-repository.ts";
import { startScriptedBench } from "./scripted/bench.ts";
import { startWikiHarness, WIKI_TOOLS } from "./wiki-harness.ts";

let h;
beforeAll(async () => {
  h = await startWikiHarness();
});
afterAll(() => h?.close());

const bench = (...args) => startScriptedBench(h.workspace, args).done;

test("balanced pairs on the real wiki are checked, counted and reported", async () => {
  // The check fails in the third run alone, which is the second pair's arm without the tools.
  const task = {
    id: "search",
    prompt: 'Which Wikipedia article mentions "diaphone"?',
    answer: "Foghorn",
    reset: "printf x >> runs",
    check: 'test "$(cat runs)" != xxx',
  };
  const tasks = h.workspace.write("ab/tasks.json", JSON.stringify({ version: 1, tasks: [task] }));
  const json = join(h.workspace.dir, "runs.json");
  const { code, stdout, stderr } = await bench("--tasks", tasks, "--pairs", "2", "--json", json);
  expect(code, stderr).toBe(0);

  const { pairs } = JSON.parse(readFileSync(json, "utf8"));
  expect(pairs).toMatchObject([
    { first: "with", with: { correct: true, calls: 2 }, without: { correct: true, calls: 3 } },
    {
      first: "without",
      with: { correct: true },
      without: { correct: false, problem: expect.stringContaining("check failed") },
    },
  ]);
  expect(pairs[0].with.bytes).toBeGreaterThan(JSON.stringify(await (await h.mcp()).client.listTools()).length / 2);
  expect(stdout).toContain("| correct | 100% (34% to 100%) | 50% (9% to 91%) |");
  expect(stdout).toContain("| tool calls | 2 | 3 | ×0.67 |");

  const mcp = await h.mcp();
  expect(await mcp.must("list_tabs")).toEqual({ tabs: [] });
  expect((await mcp.must("list_custom_tools")).tools).toEqual([]);
});

test("an agent that ignores the configuration is not scored", async () => {
  const result = await bench("--agent", "echo ANSWER: Foghorn");
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("never started the server") });
});

test("tools that both arms would have are refused", async () => {
  await (await h.mcp()).must("install_tool", { path: join(WIKI_TOOLS, "search.js") });
  const result = await bench();
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("both arms would have it") });
});

test("a site that is not granted is refused, also when another tool was already waiting for it", async () => {
  const [needed, unrelated] = ["https://shop.localhost/*", "https://news.localhost/*"];
  const source = constantTool("waiting", { patterns: [needed, unrelated] });
  await (await h.mcp()).must("install_tool", { namespace: "other", source });
  const result = await bench(
    "--tools",
    h.workspace.write("shop/find.js", constantTool("find", { patterns: [needed] })),
  );
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(`popup first: ${needed}\n`) });
});
