import type { Helper } from "../step/helper.ts";
import { choiceArg, optionsArg, secondsArg } from "../step/arguments.ts";
import { Deadline, isSiteRefusal, NoAnswer } from "../step/deadline.ts";
import { lostDocument } from "../step/evaluate.ts";
import { NodeGone, Target } from "./target.ts";

export const elementWaits: Helper[] = [
  {
    name: "waitForElement",
    parameters: 'target, {state = "visible", timeoutSec = 10}',
    types: [
      'target: $Target, options?: { state?: "attached" | "detached" | "visible" | "hidden"; timeoutSec?: number }',
      "boolean",
    ],
    description:
      "True once some match is `attached` or `visible`, or every match is `detached` or `hidden`; false if time runs out. It goes on across navigations.",
    effect: "waits",
    async run(context, what: unknown, options?: unknown): Promise<boolean> {
      const target = new Target(context, what);
      const given = optionsArg(options, ["state", "timeoutSec"]);
      const state = choiceArg(given.state, "state", ["visible", "attached", "detached", "hidden"]);
      const deadline = new Deadline(context, secondsArg(given.timeoutSec, "timeoutSec", 10));
      try {
        return (await target.wait(deadline, [context.pageCode.state, "waitForState", state])).value === true;
      } catch (error) {
        if (error instanceof NodeGone || lostDocument(error)) return state === "detached" || state === "hidden";
        // The tab stayed on a site that is not permitted. The call's warnings say so.
        if (error instanceof NoAnswer || (target.isSelector && isSiteRefusal(error))) return false;
        throw error;
      }
    },
  },
];
