import { isDeepStrictEqual } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Gitea, startGitea } from "../support/gitea.ts";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";
import { doTask, REF, saveTask } from "../support/tasks.ts";
import { type MediaWiki, startMediaWiki } from "../support/wiki.ts";
import { giteaTasks, type Task, wikiTasks } from "./everyday-tasks.ts";

let gitea: Gitea;
let wiki: MediaWiki;
let h: Harness;
let mcp: Mcp;
let tasks: Task[];
const saved = new Map<string, Awaited<ReturnType<typeof saveTask>>>();

const connect = () => h.mcp(["--allow-dir", h.workspace.dir]);
const writes = () => [...gitea.writes(), ...wiki.writes()];
const invoke = (name: string, input: object) => mcp.call("invoke_tool", { tool: saved.get(name).tool, input });

async function isRight(task: Task, input, output?): Promise<boolean> {
  const truth = await task.truth(input);
  if (task.wanted) return isDeepStrictEqual(truth, task.wanted(input));
  const result = typeof output.result === "string" ? output.result : JSON.stringify(output.result);
  const facts = truth as string[];
  return facts.length > 0 && facts.every((fact) => result.includes(fact)) && !result.includes(task.stranger);
}

beforeAll(async () => {
  [gitea, wiki] = await Promise.all([startGitea(), startMediaWiki()]);
  h = await startHarness({ grants: [gitea.pattern, wiki.pattern] });
  await gitea.logIn(h.browser.cdp);
  await wiki.logIn(h.browser.cdp);
  tasks = [...giteaTasks(gitea, (name, content) => h.workspace.write(`files/${name}`, content)), ...wikiTasks(wiki)];
  mcp = await connect();
}, 240_000);
afterAll(() => Promise.all([h?.close(), gitea?.close(), wiki?.close()]));

test("twelve tasks are each done once and saved, and no proof writes", { timeout: 400_000 }, async () => {
  for (const task of tasks) {
    const [shown] = task.inputs;
    const done = await doTask(mcp, REF, ...task.cells(shown)).catch((error) => error);
    expect.soft(done instanceof Error && done.message, task.name).toBe(false);
    if (done instanceof Error) continue;
    if (task.wanted) await until(() => isRight(task, shown), { what: `${task.name} to take effect` });
    const before = writes().length;
    const tool = await saveTask(mcp, task.name, { inputs: shown, read_only: !task.writes });
    saved.set(task.name, tool);
    expect.soft(writes().slice(before), task.name).toEqual([]);
    if (process.env.SHOW_TOOLS) console.log(tool.source, tool.proof);
    // The example has been used up where the task cannot be done twice: the issue is closed, or has its label.
    const isUsedUp = ["close_issue", "label_issue"].includes(task.name);
    if (!isUsedUp)
      expect.soft(tool.proof.status, JSON.stringify(tool.proof)).toBe(task.writes ? "passed_to_write" : "passed");
  }
});

test("each runs right with three other inputs, from a new client after a restart", { timeout: 400_000 }, async () => {
  await mcp.close();
  await h.browser.restart();
  mcp = await connect();
  const table = [];
  for (const task of tasks.filter(({ name }) => saved.has(name))) {
    const verdicts: string[] = [];
    const began = performance.now();
    for (const input of task.inputs.slice(1)) {
      const { status, output, error_text } = await invoke(task.name, input);
      expect.soft(error_text, `${task.name} ${JSON.stringify(input)}`).toBeUndefined();
      verdicts.push(status !== "completed" ? "failed" : (await isRight(task, input, output)) ? "right" : "wrong");
    }
    const { source, proof } = saved.get(task.name);
    const ms = Math.round((performance.now() - began) / verdicts.length);
    table.push({
      task: task.name,
      writes: task.writes,
      steps: source.match(/await step/g).length,
      proof: proof.status,
      replays: verdicts.join(),
      ms,
    });
  }
  console.table(table);
  expect(table.filter(({ replays }) => replays === "right,right,right").map(({ task }) => task)).toEqual(
    tasks.map(({ name }) => name),
  );
});

test("the applications' own refusals, and a 500, fail at the step that was refused", async () => {
  const spam = await invoke("create_page", { title: "Spam", text: "A forbidden phrase.", summary: "Try" });
  expect(spam).toMatchObject({ code: "step_failed", step: 4 });
  expect(await invoke("comment", { issue: 999, text: "Nobody reads this." })).toMatchObject({
    code: "step_failed",
    step: 1,
  });
  gitea.intercept(({ method }, response) => method === "POST" && response.writeHead(500).end());
  const refused = await invoke("comment", { issue: 30, text: "Lost." }).finally(() => gitea.intercept(null));
  expect(refused).toMatchObject({ code: "step_failed", step: 3, error_text: expect.stringContaining("status 500") });
});

test("once the session has expired, a check fails where a call does, and writes nothing", async () => {
  await h.browser.cdp.send("Storage.clearCookies");
  const before = writes().length;
  const { results } = await mcp.must("check_tools", { name: "create_issue" });
  expect(results).toMatchObject([{ status: "failed", step: 2, message: expect.stringMatching(/sign.in/) }]);
  expect(await invoke("create_issue", { title: "Late", body: "Too late." })).toMatchObject({
    code: "step_failed",
    step: 2,
  });
  expect(writes().slice(before)).toEqual([]);
});
