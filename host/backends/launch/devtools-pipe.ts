import type { ChildProcess } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import { ignore } from "../../../shared/base/errors.ts";

type Commands = ProtocolMapping.Commands;

interface Reply {
  id?: number;
  result?: unknown;
  error?: { message: string };
}

/** Commands to a Chrome started with `--remote-debugging-pipe`, which quits when this process lets go of the pipe. */
export class DevToolsPipe {
  readonly #output: Writable;
  readonly #pending = new Map<number | undefined, (reply: Reply) => void>();
  #nextId = 1;
  #closed = false;

  constructor(chrome: ChildProcess) {
    this.#output = (chrome.stdio[3] as Writable).on("error", ignore);
    const input = (chrome.stdio[4] as Readable).setEncoding("utf8").on("error", ignore);
    let unfinished = "";
    input.on("data", (text: string) => {
      const messages = (unfinished + text).split("\0");
      unfinished = messages.pop() ?? "";
      for (const message of messages) this.#settle(JSON.parse(message) as Reply);
    });
    input.on("close", () => {
      this.#closed = true;
      for (const id of this.#pending.keys()) this.#settle({ id, error: { message: "the browser closed" } });
    });
  }

  send<M extends keyof Commands>(
    method: M,
    params?: Commands[M]["paramsType"][0],
    sessionId?: string,
  ): Promise<Commands[M]["returnType"]> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw new Error(`${method} failed: the browser closed`);
      const id = this.#nextId++;
      this.#pending.set(id, ({ result, error }) => {
        if (error) reject(new Error(`${method} failed: ${error.message}`));
        else resolve(result as Commands[M]["returnType"]);
      });
      this.#output.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    });
  }

  #settle(reply: Reply): void {
    this.#pending.get(reply.id)?.(reply);
    this.#pending.delete(reply.id);
  }
}
