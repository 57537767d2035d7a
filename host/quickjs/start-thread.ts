import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { ignore } from "../../shared/base/errors.ts";
import type { ThreadJob } from "./thread-job.ts";
import { THREAD_URL } from "./thread-url.ts";

/** Resolves once QuickJS is loaded. A later failure shows as the thread's `exit`. */
export async function startThread(job: ThreadJob): Promise<Worker> {
  const thread = new Worker(THREAD_URL, {
    workerData: job,
    env: {},
    execArgv: [],
    resourceLimits: { stackSizeMb: 64 },
  });
  thread.on("error", ignore);
  await once(thread, "message");
  return thread;
}
