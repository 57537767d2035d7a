import * as z from "zod";
import { ERROR_CODES, ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { until, within } from "../../base/waiting.ts";
import { permits } from "../../policy/sites.ts";
import { thrownErrorSchema } from "../../protocol/page/frame.ts";
import { ChannelClosed } from "../../protocol/rpc.ts";
import type { FrameMatch } from "../../protocol/runner.ts";
import { parseWebUrl, withoutFragment } from "../../tools/patterns.ts";
import type { Call } from "../call/call.ts";
import { type Ending, NotStarted, returned, threw, unknownOutcome } from "../call/endings.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { CustomTool } from "../catalog/custom-tool.ts";
import { Effects } from "../effects/effects.ts";
import type { Caller } from "../gate/caller.ts";
import { framesOf } from "../gate/targets.ts";
import { SharedWorker, type Worker, type Workers } from "./workers.ts";

/** How long an aborted tool gets to run its own listeners before its worker is ended. */
const ABORT_GRACE_MS = 100;

const runOutcomeSchema = z.union([
  z.object({ json: z.string(), value: z.unknown().optional() }),
  z.object({ error: thrownErrorSchema, code: z.enum(ERROR_CODES).optional().catch(undefined) }),
]);

/** How a run in a worker ended, by its reply or by the worker's death. */
export async function endingOfRun(
  reply: Promise<unknown>,
  onReturn: (outcome: { json: string; value?: unknown }) => Ending,
): Promise<Ending> {
  try {
    const outcome = runOutcomeSchema.parse(await reply);
    return "json" in outcome ? onReturn(outcome) : threw(outcome.error, outcome.code);
  } catch (error) {
    if (!(error instanceof ChannelClosed)) throw error;
    if (error.sent) return unknownOutcome("The sandbox that ran the code has crashed.");
    throw new NotStarted("browser_not_connected", "The sandbox had just gone, so nothing ran. Try again.");
  }
}

/**
 * Leaves a REPL's worker alive if the code of a call that has ended gives way. Code that does not reply may still be
 * running, and only ending its worker stops it. The user's Stop leaves nothing running.
 */
export async function spareOrEnd(worker: Worker, reply: Promise<unknown> | undefined, { code }: Ending) {
  const replied = !reply || reply.then(() => true, ignore);
  if (code === "stopped_by_user" || !(await within(Promise.resolve(replied), { ms: TIMING.answerMs })))
    worker.peer.close();
}

async function matchesOf(caller: Caller, tool: CustomTool): Promise<FrameMatch[]> {
  const place = await caller.place();
  const { tab, connection } = place;
  const known = () => connection.complete || connection.closed || connection.page.dialog;
  await until(tab.changes, known, { ms: TIMING.answerMs });
  const topTargetId = await tab.targetId();
  const frames = framesOf(caller, place);
  return frames
    .filter(({ url }) => permits(caller.rights(), url) && tool.matches(parseWebUrl(url)))
    .map(({ frameId, sessionId, url }) => ({
      frame_id: frameId,
      session_id: sessionId,
      target_id: frames.find((frame) => frame.outOfProcess && frame.sessionId === sessionId)?.frameId ?? topTargetId,
      top_target_id: topTargetId,
      url: withoutFragment(url),
    }));
}

export interface WorkerRun {
  start(input: unknown): Promise<Ending>;
  conclude(ending: Ending): Promise<void>;
}

/** Gets a `cdp` tool ready to start in its caller's attached tab. A failure here is a refusal: nothing has run. */
export async function prepareInWorker(
  workers: Workers,
  catalog: Catalog,
  caller: Caller,
  tool: CustomTool,
): Promise<WorkerRun> {
  const call: Call = caller.running;
  const { file, hash, namespace } = tool.file;
  const { baseUrl = call.site ?? "" } = tool.entry;
  const shared = tool.repl instanceof SharedWorker ? tool.repl : undefined;
  const matches = await matchesOf(caller, tool);
  const source = shared ? undefined : await catalog.sourceOf(tool);
  // What one file left in a worker must not meet the input or the rights of another.
  const user = `${namespace} ${call.rights().tool?.owner} ${hash}`;
  const worker = await (shared ? shared.borrow(call) : workers.take(user));
  let reply: Promise<unknown> | undefined;
  let free = true;
  if (!shared) {
    call.defer(() => {
      if (free) workers.giveBack(worker, user);
      else void within(Promise.allSettled([reply]), { ms: ABORT_GRACE_MS }).then(() => worker.peer.close());
    });
  }
  call.signal.throwIfAborted();

  return {
    start(input) {
      const budgetMs = call.deadline - call.clock.now();
      const number = worker.admit({ caller, effects: new Effects(caller) });
      const run = {
        call: number,
        name: tool.entry.tool.name,
        input,
        matches,
        baseUrl,
        budgetMs,
        check: call.check?.mode,
      };
      const options = { signal: call.signal };
      const newSource = worker.hashes.has(hash) ? undefined : source;
      worker.shareClock(call, run.call);
      free = false;
      reply = shared
        ? worker.peer.call("runCellTool", { ...run, namespace }, options)
        : worker.peer.call("runTool", { ...run, file, hash, source: newSource }, options);
      reply.then(() => (free = !call.ending), ignore);
      worker.hashes.add(hash);
      const tab = caller.attachedTab;
      const watchTab = tab?.lost.on((loss) => {
        if (loss === "closed" && caller.attached?.tabId === tab.id && !call.closing.has(tab))
          call.end(unknownOutcome(`Tab ${tab.id} was closed.`));
      });
      call.defer(watchTab ?? ignore);
      return endingOfRun(reply, ({ json }) => returned(json));
    },
    conclude: async (ending) => shared && spareOrEnd(worker, reply, ending),
  };
}
