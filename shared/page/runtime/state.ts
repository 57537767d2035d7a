import type { ElementState, Problem } from "../../sandbox/helpers/page-protocol.ts";
import { isVisible } from "./element.ts";
import { matches, type Target } from "./find.ts";
import { watch } from "./watch.ts";

export function waitForState(target: Target, state: ElementState, timeoutMs: number): Promise<true | Problem> {
  const wantsPresence = state === "attached" || state === "visible";
  return watch<true>(target, timeoutMs, () => {
    const all = matches(target);
    const isPresent = state === "attached" || state === "detached" ? all.length > 0 : all.some(isVisible);
    return isPresent === wantsPresence || `it is not ${state}`;
  });
}
