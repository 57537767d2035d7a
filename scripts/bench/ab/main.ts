import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { plain } from "../../../host/cli/output.ts";
import { messageOf } from "../../../shared/base/errors.ts";
import { type Arm, prepareArms } from "./arms.ts";
import { type Pair, report } from "./report.ts";
import { runTask } from "./run.ts";
import { schedule } from "./schedule.ts";
import { readTasks } from "./tasks.ts";

interface Options {
  tasks: string;
  tools: string;
  agent: string;
  pairs: number;
  timeout: number;
  profile?: string;
  json?: string;
}

function evenCount(text: string): number {
  if (!/^\d*[02468]$/.test(text) || Number(text) === 0) {
    throw new InvalidArgumentError("Give an even number, so that each arm goes first equally often.");
  }
  return Number(text);
}

function seconds(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 86_400)) throw new InvalidArgumentError("Give seconds, up to 86400.");
  return Number(text);
}

async function compare(options: Options, pairs: Pair[], signal: AbortSignal): Promise<void> {
  const tasks = await readTasks(options.tasks);
  const save = () => options.json && writeFile(options.json, JSON.stringify({ version: 1, pairs }, null, 2));
  const arms = await prepareArms(resolve(options.tools), options.profile ? ["--profile", options.profile] : []);
  console.error(`Under test: ${arms.toolsUnderTest.join(", ")}`);

  for (const { task, order } of schedule(tasks, options.pairs)) {
    const attempt = async (arm: Arm) => {
      const run = await runTask(task, {
        agent: options.agent,
        serverArgs: arms.serverArgs[arm],
        timeoutSec: options.timeout,
        signal,
      });
      console.error(plain(`${task.id}, ${arm}: ${run.problem ?? "correct"}`));
      await arms.closeLeftTabs();
      return run;
    };
    const [first, second] = [await attempt(order[0]), await attempt(order[1])];
    const runs = order[0] === "with" ? { with: first, without: second } : { with: second, without: first };
    pairs.push({ task: task.id, first: order[0], ...runs });
    await save();
  }
}

const options = new Command("npm run bench:ab --")
  .description("Runs an agent on the same tasks with and without a domain's tools. See docs/ab-testing.md.")
  .requiredOption("--tasks <file>", "the tasks and their answers, as JSON")
  .requiredOption("--tools <path>", "the tools under test: a namespace folder, a repository or one file")
  .requiredOption("--agent <command>", "a shell command that is given $MCP_CONFIG, and $PROMPT (also on stdin)")
  .option("--pairs <count>", "pairs of runs for each task", evenCount, 4)
  .option("--timeout <seconds>", "for one run", seconds, 600)
  .option("--profile <name>", "the Chrome profile to use")
  .option("--json <file>", "also write every run here, after each pair")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse()
  .opts<Options>();

const interruption = new AbortController();
for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => interruption.abort(new Error("Interrupted.")));

const pairs: Pair[] = [];
try {
  await compare(options, pairs, interruption.signal);
} catch (error) {
  console.error(plain(messageOf(error)));
  process.exitCode = 1;
}
// A model's runs cost money, so those that ended are reported even when the rest could not run.
if (pairs.length > 0) console.log(report(pairs));
