import { afterAll, describe, expect, test } from "vitest";
import { report } from "../../scripts/bench/ab/report.ts";
import { schedule } from "../../scripts/bench/ab/schedule.ts";
import { runShell } from "../../scripts/bench/ab/shell.ts";
import { answerIn, isRightAnswer, readTasks } from "../../scripts/bench/ab/tasks.ts";
import { isAlive } from "../support/processes.ts";
import { until } from "../support/until.ts";
import { Workspace } from "../support/workspace.ts";

const workspace = new Workspace();
afterAll(() => workspace.close());

test.each([1, 2, 3])("with %i tasks, each arm leads each task equally often", (count) => {
  const tasks = ["a", "b", "c"].slice(0, count);
  const pairs = schedule(tasks, 4);
  for (const task of tasks) {
    const orders = pairs.filter((pair) => pair.task === task).map(({ order }) => order.join());
    expect(orders.toSorted((a, b) => a.localeCompare(b))).toEqual([
      "with,without",
      "with,without",
      "without,with",
      "without,with",
    ]);
  }
});

test.each([
  ["ANSWER: Fresnel lens", true],
  ["I looked.\r\n**Answer:** `fresnel  LENS`.\r\n", true],
  ["ANSWER: mirror\nOn second thought:\nANSWER: 1823", true],
  ["ANSWER: Fresnel lens, or a mirror", false],
  ["ANSWER: 18230", false],
  ["It is a Fresnel lens", false],
])("the reply %j is right: %s", (output, right) => {
  expect(isRightAnswer({ answer: ["Fresnel lens", "1823"] }, answerIn(output))).toBe(right);
});

const task = { id: "a", prompt: "p", answer: "x" };
test.each([
  [{ version: 2, tasks: [task] }, "reads version 1"],
  [{ version: 1, tasks: [task, task] }, "its own `id`"],
  [{ version: 1, tasks: [{ id: "a", prompt: "p" }] }, "Give an `answer`, a `check`, or both"],
  [{ version: 1, tasks: [{ ...task, chek: "true" }] }, "chek"],
])("a bad task file is refused: %j", async (content, problem) => {
  await expect(readTasks(workspace.write("tasks.json", JSON.stringify(content)))).rejects.toThrow(problem);
});

// The harness ends a run by its process group, which Windows lacks.
describe.runIf(process.platform !== "win32")("a command", () => {
  const { signal } = new AbortController();

  test("that overruns is ended, with what it started", async () => {
    const { problem, stdout } = await runShell("sleep 600 & echo $!; wait", { timeoutSec: 1, signal });
    expect(problem).toBe("no end within 1 s");
    await until(() => !isAlive(Number(stdout)));
  });

  test("that fails says how", async () => {
    const result = await runShell("cat; echo broken >&2; exit 3", { timeoutSec: 20, signal, input: "prompt" });
    expect(result).toMatchObject({ problem: "exit status 3: broken", stdout: "prompt" });
  });
});

test("a quick failure lowers correctness and does not lower the costs", () => {
  const run = (correct, ms) => ({ correct, ms, calls: ms / 1000, bytes: ms, problem: null });
  const text = report([
    { task: "a", first: "with", with: run(true, 2000), without: run(true, 8000) },
    { task: "a", first: "without", with: run(false, 1), without: run(true, 9000) },
  ]);
  expect(text).toContain("| correct | 50% (9% to 91%) | 100% (34% to 100%) | -50 (");
  expect(text).toContain("| time | 2.0 s | 8.0 s | ×0.25 |");
  expect(text).toContain("| a | 1 of 2 | 2 of 2 |");
});

test.each([
  ["×∞", [2, 2, 0], [0, 0, 2]],
  ["×0.00", [0, 0, 2], [2, 2, 0]],
  ["×1.00", [0, 0, 1], [0, 0, 2]],
])("a pair in which an arm made no call counts toward the ratio %s", (ratio, withTools, without) => {
  const run = (calls) => ({ correct: true, ms: 1000, calls, bytes: 1000, problem: null });
  const pairs = withTools.map((calls, index) => ({
    task: "a",
    first: "with",
    with: run(calls),
    without: run(without[index]),
  }));
  expect(/^\| tool calls .* (\S+) \|$/m.exec(report(pairs))?.[1]).toBe(ratio);
});
