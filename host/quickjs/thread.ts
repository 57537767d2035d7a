import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { QuickJSWASMModule } from "quickjs-emscripten-core";
import { isRecord } from "../../shared/base/text.ts";
import describeBundle from "./guest/describe-file.ts?bundle";
import { loadQuickJs, Realm } from "./realm.ts";
import { DESCRIBE_LIMITS, type FileOutcome, READY, RUN_MEMORY_MIB, type ThreadJob } from "./thread-job.ts";

async function describeInFreshRealm(quickJs: QuickJSWASMModule, job: string): Promise<FileOutcome> {
  const deadline = performance.now() + DESCRIBE_LIMITS.ms;
  const late = () => performance.now() > deadline;
  let settle: (outcome: FileOutcome) => void;
  const outcome = new Promise<FileOutcome>((resolve) => {
    settle = resolve;
  });
  const timer = setTimeout(() => settle({ stuck: "time", stack: "" }), DESCRIBE_LIMITS.ms);
  const realm = new Realm(quickJs, {
    message: (report) => settle({ report }),
    uncaught(error) {
      const { name = "", message = "", stack = "" } = isRecord(error) ? error : {};
      settle(
        late()
          ? { stuck: "time", stack: String(stack) }
          : { report: JSON.stringify({ thrown: { name, message, stack } }) },
      );
    },
    idle: () => settle({ stuck: late() ? "time" : "promise", stack: "" }),
    interrupt: late,
  });
  realm.start(`${describeBundle}.describeFile`);
  realm.receive(job);
  return outcome.finally(() => {
    clearTimeout(timer);
    realm.dispose();
  });
}

async function serveDescriptions(port: MessagePort): Promise<void> {
  const quickJs = await loadQuickJs(DESCRIBE_LIMITS.memoryMiB);
  let last = Promise.resolve();
  port.on("message", (job: string) => {
    // A failure of QuickJS itself is left unhandled: it ends the thread, and the next file gets a sound one.
    last = last.then(async () => port.postMessage(await describeInFreshRealm(quickJs, job)));
  });
}

async function run(port: MessagePort, main: string): Promise<void> {
  const realm = new Realm(await loadQuickJs(RUN_MEMORY_MIB), { message: (json) => port.postMessage(json) });
  realm.start(main);
  port.on("message", (json: string) => realm.receive(json));
}

if (parentPort) {
  const job = workerData as ThreadJob;
  await (job.kind === "run" ? run(parentPort, job.main) : serveDescriptions(parentPort));
  parentPort.postMessage(READY);
}
