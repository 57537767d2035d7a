import * as z from "zod";
import { ERROR_CODES, ignore } from "../../base/errors.ts";
import { thrownErrorSchema } from "../../protocol/frame.ts";
import { ChannelClosed } from "../../protocol/rpc.ts";
import type { FrameMatch } from "../../protocol/runner.ts";
import { permits, type Rights } from "../../policy/sites.ts";
import { parseWebUrl, withoutFragment } from "../../tools/patterns.ts";
import type { CustomTool } from "../catalog.ts";
import { Caller, type Place } from "../checkpoint/caller.ts";
import { framesOf } from "../checkpoint/tabs.ts";
import type { LiveTool } from "../live-tools.ts";
import { ANSWER_MS } from "../navigation.ts";
import type { Services } from "../services.ts";
import { until, within } from "../../base/waiting.ts";
import { type Call, type Ending, unknownOutcome } from "./call.ts";
import { NotStarted, returned, threw } from "./endings.ts";
import type { Worker } from "./workers.ts";

/** How long an aborted tool gets to run its own listeners before its worker is ended. */
const ABORT_GRACE_MS = 100;

const runOutcomeSchema = z.union([
  z.object({ json: z.string() }),
  z.object({ error: thrownErrorSchema, code: z.enum(ERROR_CODES).optional().catch(undefined) }),
]);

/** How a run in a worker ended, by its reply or by the worker's death. */
export async function endingOfRun(reply: Promise<unknown>, onReturn: (json: string) => Ending): Promise<Ending> {
  try {
    const outcome = runOutcomeSchema.parse(await reply);
    return "json" in outcome ? onReturn(outcome.json) : threw(outcome.error, outcome.code);
  } catch (error) {
    if (!(error instanceof ChannelClosed)) throw error;
    if (error.sent) return unknownOutcome("The sandbox that ran the code has crashed.");
    throw new NotStarted("browser_not_connected", "The sandbox had just gone, so nothing ran. Try again.");
  }
}

async function matchesOf(caller: Caller, place: Place, tool: CustomTool): Promise<FrameMatch[]> {
  const { tab, connection } = place;
  await until(tab.changes, () => connection.complete || connection.closed || connection.page.dialog, { ms: ANSWER_MS });
  const topTargetId = await caller.services.driver.targetId(tab.tabId);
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

/** Ends the worker unless the run has replied: only then is it known to be free. */
function reclaim(call: Call, worker: Worker, reply: Promise<unknown>, onFree: () => void): void {
  let replied = false;
  const settled = reply.then(() => (replied = true), ignore);
  call.defer(() => {
    if (replied) onFree();
    else void within(settled, { ms: ABORT_GRACE_MS }).then(() => worker.peer.close());
  });
}

/** Gets a `cdp` tool ready, and gives the function that starts it. A failure here is a refusal: nothing has run. */
export async function prepareInWorker(
  services: Services,
  call: Call,
  live: LiveTool,
  tool: CustomTool,
  rights: () => Rights,
) {
  const { catalog, changes, driver, workers } = services;
  const { tabId } = live.frame;
  const { file, hash, namespace } = tool.file;
  const caller = new Caller(services, call.client, rights);
  caller.call = call;
  caller.attached = { tabId };
  call.defer(() => caller.close());
  const matches = await matchesOf(caller, await caller.place(), tool);
  const source = tool.repl ? undefined : await catalog.sourceOf(tool);
  const worker = tool.repl ? await tool.repl.borrow(call) : await workers.take(namespace);
  const giveBack = () => tool.repl || workers.giveBack(worker, namespace);
  if (call.ending) giveBack();
  call.signal.throwIfAborted();

  return (input: unknown): Promise<Ending> => {
    const run = {
      call: worker.nextCallNumber(),
      name: live.spec.name,
      input,
      matches,
      budgetMs: call.deadline - Date.now(),
    };
    const options = { signal: call.signal };
    worker.admit(run.call, caller);
    const reply = tool.repl
      ? worker.peer.call("runCellTool", { ...run, namespace }, options)
      : worker.peer.call(
          "runTool",
          { ...run, file, hash, source: worker.hashes.has(hash) ? undefined : source },
          options,
        );
    worker.hashes.add(hash);
    reclaim(call, worker, reply, giveBack);
    const checkTab = () => {
      const lost = !driver.tabs.has(tabId) && caller.attached?.tabId === tabId && !call.closing.has(tabId);
      if (lost) call.end(unknownOutcome(`Tab ${tabId} was closed.`));
    };
    call.defer(changes.on(checkTab));
    return endingOfRun(reply, returned);
  };
}
