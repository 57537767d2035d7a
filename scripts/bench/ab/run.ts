import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { SERVER_ENV } from "./arms.ts";
import type { Tally } from "./meter.ts";
import { runShell, type ShellOptions } from "./shell.ts";
import { answerIn, isRightAnswer, promptFor, type Task } from "./tasks.ts";

const METER = ["--import", import.meta.resolve("tsx"), fileURLToPath(new URL("meter.ts", import.meta.url))];

export interface Run extends Tally {
  correct: boolean;
  ms: number;
  /** Why it does not count as correct. */
  problem: string | null;
}

export interface RunOptions extends Pick<ShellOptions, "timeoutSec" | "signal"> {
  agent: string;
  serverArgs: string[];
}

async function readTally(file: string): Promise<Tally> {
  const lines = (await readFile(file, "utf8")).split("\n").filter(Boolean);
  const tallies = lines.map((line) => JSON.parse(line) as Tally);
  const sum = (key: keyof Tally) => tallies.reduce((total, tally) => total + tally[key], 0);
  return { calls: sum("calls"), bytes: sum("bytes") };
}

async function judge(task: Task, output: string, options: ShellOptions): Promise<string | null> {
  const answer = answerIn(output);
  if (!isRightAnswer(task, answer)) return answer === null ? "no ANSWER line" : `wrong answer: ${answer.slice(0, 200)}`;
  if (task.check === undefined) return null;
  const { problem } = await runShell(task.check, { ...options, input: output });
  return problem && `check failed, ${problem}`;
}

/** One task, once, by a fresh agent with a fresh server. */
export async function runTask(task: Task, { agent, serverArgs, ...limits }: RunOptions): Promise<Run> {
  const besideTasks = { ...limits, cwd: task.folder };
  if (task.reset !== undefined) {
    const { problem } = await runShell(task.reset, besideTasks);
    if (problem) throw new Error(`The reset of "${task.id}" failed, ${problem}`);
  }
  const folder = await mkdtemp(join(tmpdir(), "xwebmcp-ab-"));
  try {
    const [config, tallyFile] = [join(folder, "mcp.json"), join(folder, "tally")];
    const server = {
      command: process.execPath,
      args: [...METER, tallyFile, process.execPath, ...serverArgs],
      env: SERVER_ENV,
    };
    await writeFile(config, JSON.stringify({ mcpServers: { xwebmcp: server } }));
    await writeFile(tallyFile, "");

    const prompt = promptFor(task);
    // In an empty folder, where the agent finds neither the answers nor the tools' source.
    const cwd = await mkdtemp(join(folder, "agent-"));
    const ran = await runShell(agent, { ...limits, cwd, env: { MCP_CONFIG: config, PROMPT: prompt }, input: prompt });
    const tally = await readTally(tallyFile);
    if (tally.bytes === 0) {
      throw new Error(
        `The agent never started the server in $MCP_CONFIG (${ran.problem ?? "exit status 0"}). Check --agent.`,
      );
    }
    const problem = ran.problem ?? (await judge(task, ran.stdout, besideTasks));
    return { correct: problem === null, problem, ms: ran.ms, ...tally };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
