import type { Channel } from "../../../shared/api/rpc.ts";
import { startRunner } from "../../../shared/runner/runner.ts";
import type { Evaluate } from "./boot.ts";
import { routeLocaleMethods } from "./locale-methods.ts";

export function runTools(channel: Channel, evaluate: Evaluate): void {
  routeLocaleMethods();
  Object.assign(globalThis, startRunner(channel, evaluate).globals);
}
