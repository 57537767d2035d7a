import type { Helper } from "../step/helper.ts";
import { choiceArg, optionsArg, secondsArg } from "../step/arguments.ts";
import { Deadline, isSiteRefusal, NoAnswer } from "../step/deadline.ts";
import { Target } from "./targets/target.ts";

const MET_BY = {
  visible: ["visible"],
  attached: ["visible", "hidden"],
  detached: ["detached"],
  hidden: ["hidden", "detached"],
};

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
        return await target.reaches(deadline, MET_BY[state]);
      } catch (error) {
        // The tab stayed on a site that is not permitted. The call's warnings say so.
        if (error instanceof NoAnswer || (target.isQuery && isSiteRefusal(error))) return false;
        throw error;
      }
    },
  },
];
