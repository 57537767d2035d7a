import { isRecord } from "../../base/text.ts";

export type Execute = (input: unknown, context: object) => unknown;

/** The `execute` of the definition called `name`, bound to it. */
export function executeOf(definitions: unknown, name: string): Execute | undefined {
  const all: unknown[] = Array.isArray(definitions) ? definitions : [];
  const found = all.filter(isRecord).find(({ tool }) => isRecord(tool) && tool.name === name);
  return typeof found?.execute === "function" ? found.execute.bind(found) : undefined;
}
