import type { Channel } from "../../../shared/protocol/rpc.ts";
import { describeDefinitions } from "../../../shared/tools/describe.ts";
import type { Evaluate } from "./boot.ts";

/** The name under which every file is evaluated, so that its frames are easy to find in a stack. */
export const FILE_NAME = "tool-file";

export interface FileJob {
  expression: string;
  helpers: string[];
}

export type FileReport = { described: unknown } | { thrown: { name: string; message: string; stack: string } };

/** Evaluates the one file that arrives on the channel, and reports what it gave or threw. */
export function describeFile(channel: Channel, evaluate: Evaluate): void {
  const reply = (report: FileReport) => channel.send(report);
  const fail = (error: unknown) => {
    const { name, message, stack = "" } = error instanceof Error ? error : { name: "", message: "" };
    reply({ thrown: { name: String(name), message: String(message), stack: String(stack) } });
  };
  const absent = () => {
    throw Object.assign(new Error(), { name: "HelperAtFileLevel" });
  };

  channel.onMessage = (message) => {
    const { expression, helpers } = message as FileJob;
    const browser = Object.fromEntries(helpers.map((name) => [name, absent]));
    Object.assign(globalThis, browser, { browser });
    // The file starts on a line of its own, so that its columns stay as they are.
    new Promise((resolve) => resolve(evaluate(`(\n${expression})`, FILE_NAME)))
      .then((value) => reply({ described: describeDefinitions(value) }))
      .catch(fail);
  };
}
