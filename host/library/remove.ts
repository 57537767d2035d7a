import type { Lock, LockedTool } from "./lock.ts";

/** A source goes with its last tool. */
export function dropTools(lock: Lock, tools: LockedTool[]): void {
  const gone = new Set(tools);
  lock.installed = lock.installed.filter((tool) => !gone.has(tool));
  for (const source of lock.sources) source.tools = source.tools.filter((tool) => !gone.has(tool));
  lock.sources = lock.sources.filter((source) => source.tools.length > 0);
}
