import { ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { within } from "../../base/waiting.ts";
import type { TaskResults, taskRequests } from "../../protocol/journal.ts";
import type { HandlersOf } from "../../protocol/validate.ts";
import { describeStep, isAction, isByAddress, listStep } from "../../saving/steps.ts";
import { mayUse, settle } from "../effects/settle.ts";
import type { Caller } from "../gate/caller.ts";
import { PageAccess } from "../page/access.ts";
import { isTypingPassword, signsOf } from "../page/signs.ts";
import type { Journal } from "./journal.ts";
import { Replay } from "./replay.ts";

const MOST_TOLD = 50;

/** What a worker may ask about its task. Only a REPL has a journal. */
export function taskHandlers(
  admitted: (call: number) => { caller: Caller; journal?: Journal },
): HandlersOf<typeof taskRequests, TaskResults> {
  const replayOf = (call: number) => Replay.of(admitted(call).caller);
  return {
    async noteStep({ call, deed, moment }) {
      const { caller, journal } = admitted(call);
      const { trace } = caller.running;
      const tab = caller.attachedTab;
      if (trace.did.length < MOST_TOLD) trace.did.push(describeStep(deed));
      if (!tab || !journal) return;
      journal.add(tab, deed, moment);
      if (isAction(deed) && !isByAddress(deed)) await journal.fence(tab);
    },
    noteWait: ({ call, target }) => admitted(call).journal?.awaited(target),
    async listSteps({ call }) {
      const { caller, journal } = admitted(call);
      await settle(caller);
      return journal?.steps().map(listStep) ?? [];
    },
    typingPassword: async ({ call }) => isTypingPassword(await PageAccess.of(admitted(call).caller)),
    beginStep: ({ call, n }) => replayOf(call).begin(n),
    endStep: ({ call, expected, address, types }) => replayOf(call).end(expected, address, types),
    endCheck({ call, status, message }) {
      const { running } = admitted(call).caller;
      running.endCheck({ status, step: running.trace.latestStep, message });
    },
  };
}

/** At a cell's end, notes what its last action has left on the page, if that can be had at once. */
export async function noteSigns(caller: Caller, journal: Journal): Promise<void> {
  const tab = caller.attachedTab;
  const connection = tab?.connection;
  if (!connection || connection.page.dialog || connection.page.navigating() || !journal.hasActed) return;
  if (!mayUse(caller, caller.running, connection)) return;
  const signs = await within(PageAccess.of(caller).then(signsOf).catch(ignore), { ms: TIMING.answerMs });
  if (signs) journal.see(tab, signs);
}
