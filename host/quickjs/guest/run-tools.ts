import type { Channel } from "../../../shared/protocol/rpc.ts";
import { startRunner } from "../../../shared/sandbox/runner/runner.ts";
import type { Evaluate } from "./boot.ts";
import { routeLocaleMethods } from "./locale-methods.ts";

export function runTools(channel: Channel, evaluate: Evaluate): void {
  routeLocaleMethods();
  Object.assign(globalThis, startRunner(channel, evaluate).globals);
}
