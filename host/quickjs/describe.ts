import type { Worker } from "node:worker_threads";
import { CodedError } from "../../shared/base/errors.ts";
import { LIMITS } from "../../shared/base/limits.ts";
import { fitsBytes, isRecord, tryParseJson } from "../../shared/base/text.ts";
import type { ToolEntry } from "../../shared/protocol/tool-files.ts";
import { Sequence } from "../../shared/base/waiting.ts";
import { HELPERS } from "../../shared/sandbox/helpers/table.ts";
import { checkDefinitions, type Origin } from "../../shared/tools/definitions.ts";
import { locate } from "../../shared/tools/locate.ts";
import { invalidTool } from "../../shared/tools/source.ts";
import { FILE_NAME, type FileJob } from "./guest/describe-file.ts";
import { withoutPageBodies } from "./page-bodies.ts";
import { startThread } from "./start-thread.ts";
import { DESCRIBE_LIMITS, type FileOutcome } from "./thread-job.ts";

export type Description = { tools: ToolEntry[] } | { error: CodedError };

const WARM_MS = 30_000;
/** QuickJS stops late code itself; this is for a built-in that it cannot interrupt. */
const WATCHDOG_MS = 3 * DESCRIBE_LIMITS.ms;
/** Files under way at once: this thread parses and checks some while the other evaluates. */
const LANES = 3;

/** Evaluates files in order in one thread, which it replaces when a file brings it down. */
class Evaluator {
  /** While there is one, an idle thread is kept. */
  keepers = 0;
  #thread: Worker | undefined;
  readonly #jobs = new Sequence();
  #cooling: NodeJS.Timeout | undefined;

  /** `null` if the thread did not survive the file. */
  evaluate(job: FileJob): Promise<FileOutcome | null> {
    return this.#jobs.run(() => this.#exchange(JSON.stringify(job)));
  }

  async #exchange(job: string): Promise<FileOutcome | null> {
    clearTimeout(this.#cooling);
    this.#thread ??= await startThread({ kind: "describe" });
    const thread = this.#thread;
    const discard = () => {
      this.#thread = undefined;
      void thread.terminate();
    };
    const outcome = await new Promise<FileOutcome | null>((resolve) => {
      const watchdog = setTimeout(() => settle(null), WATCHDOG_MS);
      const lost = () => settle(null);
      function settle(result: FileOutcome | null) {
        clearTimeout(watchdog);
        thread.off("message", settle).off("exit", lost).unref();
        resolve(result);
      }
      thread.on("message", settle).on("exit", lost).postMessage(job);
    });
    if (outcome) this.#cooling = setTimeout(() => this.keepers > 0 || discard(), WARM_MS).unref();
    else discard();
    return outcome;
  }
}

const evaluator = new Evaluator();

/** Spares every later file QuickJS's start-up, until the returned function is called. */
export function keepWarm(): () => void {
  evaluator.keepers++;
  return () => evaluator.keepers--;
}

const helpers = HELPERS.map(({ name }) => name);

const MOVE_WORK = "Move the work into execute.";
const TOO_SLOW = `Loading the file took over ${DESCRIBE_LIMITS.ms / 1000} s. ${MOVE_WORK}`;
const TOO_BIG = `Loading the file took over ${DESCRIBE_LIMITS.memoryMiB} MiB of memory. ${MOVE_WORK}`;
const NEVER_SETTLES = "The file gives a promise that never settles. Resolve it with the array of definitions.";

/** Says what kind of thing went wrong. The error's own message would quote the file. */
function thrownProblem(name: unknown, message: unknown): string {
  if (name === "HelperAtFileLevel")
    return `A helper is called while the file loads, when there is no tab. ${MOVE_WORK}`;
  if (name === "ReferenceError") {
    return "ReferenceError: a name is not defined while the file loads. A page's globals exist only inside a page tool's execute.";
  }
  if (name === "InternalError" && message === "interrupted") return TOO_SLOW;
  if (name === "InternalError" && message === "out of memory") return TOO_BIG;
  if (message === "stack overflow") return "A function calls itself without end while the file loads.";
  const kind = ["TypeError", "RangeError", "SyntaxError", "URIError"].find((known) => known === name) ?? "An error";
  return `${kind} was thrown while the file loaded. Correct the file and try again.`;
}

function failure({ file, source }: Origin, stack: unknown, problem: string): CodedError {
  const [, line, column] = new RegExp(`${FILE_NAME}:(\\d+):(\\d+)`).exec(typeof stack === "string" ? stack : "") ?? [];
  // The file is evaluated one line down.
  const place = Number(line) > 1 ? { line: Number(line) - 1, column: Number(column) } : locate(source, [], 0);
  return invalidTool(file, place, problem);
}

async function describe(origin: Origin): Promise<ToolEntry[]> {
  if (!fitsBytes(origin.source, LIMITS.namespaceSourceBytes)) {
    throw new CodedError("too_large", `${origin.file} is over 8 MB, the limit for a whole namespace. Make it smaller.`);
  }
  const { expression, bodies } = withoutPageBodies(origin.source, origin.file);
  const outcome = await evaluator.evaluate({ expression, helpers });
  if (!outcome) throw failure(origin, "", `Loading the file took too much time or memory. ${MOVE_WORK}`);
  if ("stuck" in outcome) throw failure(origin, outcome.stack, outcome.stuck === "time" ? TOO_SLOW : NEVER_SETTLES);
  const report = tryParseJson(outcome.report);
  const { thrown, described } = isRecord(report) ? report : {};
  if (isRecord(thrown)) throw failure(origin, thrown.stack, thrownProblem(thrown.name, thrown.message));
  for (const [index, execute] of bodies) {
    const definition: unknown = Array.isArray(described) ? described[index] : null;
    if (isRecord(definition)) definition.execute = execute;
  }
  return checkDefinitions(described, origin);
}

/** Finds the tools in each file by evaluating it in a QuickJS realm of its own. One bad file spoils no other. */
export async function describeToolFiles(files: Origin[], onProgress?: (done: number) => void): Promise<Description[]> {
  const descriptions: Description[] = [];
  const waiting = files.entries();
  let done = 0;
  async function lane() {
    for (const [index, origin] of waiting) {
      try {
        descriptions[index] = { tools: await describe(origin) };
      } catch (error) {
        if (!(error instanceof CodedError)) throw error;
        descriptions[index] = { error };
      }
      done++;
      onProgress?.(done);
    }
  }
  await Promise.all(Array.from({ length: LANES }, lane));
  return descriptions;
}
