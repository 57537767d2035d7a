import { hasCode } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import type { MachineApi } from "../../protocol/machine.ts";
import type { ParamsOf, Peer } from "../../protocol/rpc.ts";
import type { Caller } from "./caller.ts";

/** By REPL, the user's answer about each file: a no stands too, so that a loop cannot ask again and again. */
const answers = new WeakMap<Caller, Map<string, Promise<boolean>>>();

async function userAllows(caller: Caller, path: string, write: boolean): Promise<boolean> {
  const call = caller.running;
  const asking = { client: call.client?.name ?? "", ms: TIMING.questionMs, signal: call.signal };
  call.onProgress("Waiting for the user to allow a file");
  const answer = await call.untimed(() => caller.gate.questions.ask({ kind: "file", path, write }, asking));
  const approved = typeof answer !== "string" && answer.approved;
  if (!approved) call.declined = answer === "lapsed" ? answer : "denied";
  return approved;
}

/**
 * Runs `use`. If a cell is refused the file for lying outside its folders, asks the user about that one file, and after
 * a yes runs it again with the real path that they saw.
 */
async function withFile<Result>(
  caller: Caller,
  { path, write }: { path: string | undefined; write: boolean },
  use: (machine: Peer<MachineApi>, approved?: string) => Promise<Result>,
): Promise<Result> {
  const { machine, siteWaitMs } = caller.requireClient("path_not_allowed", "files");
  try {
    return await use(machine);
  } catch (error) {
    const asks = caller.fromRepl && caller.gate.questions.attended && siteWaitMs > 0;
    if (!asks || path === undefined || !hasCode(error, "path_not_allowed")) throw error;
    const { path: real } = await machine.call("locateFile", { path, write });
    if (real === null) throw error;
    const known = answers.get(caller) ?? new Map<string, Promise<boolean>>();
    const key = `${write} ${real}`;
    const answer = known.get(key) ?? userAllows(caller, real, write);
    answers.set(caller, known.set(key, answer));
    const allowed = await answer.catch((ended: unknown) => (known.delete(key), Promise.reject(ended)));
    if (allowed) return use(machine, real);
    caller.running.defer(() => known.delete(key));
    const message = `The user did not allow ${write ? "writing" : "reading"} ${real}. Ask them before trying again.`;
    throw caller.running.refuse({ code: "path_not_allowed", message });
  }
}

/** `resolveFile` gives the real path, `readFile` the bytes. */
export function openFile<Method extends "resolveFile" | "readFile">(caller: Caller, method: Method, path: string) {
  const { fromRepl } = caller;
  return withFile(caller, { path, write: false }, (machine, approved) =>
    machine.call(method, { path, fromRepl, approved } as ParamsOf<MachineApi, Method>),
  );
}

export function writeFile(caller: Caller, file: { path?: string; extension: string; base64: string }) {
  return withFile(caller, { path: file.path, write: true }, (machine, approved) =>
    machine.call("writeFile", { ...file, approved }),
  );
}
