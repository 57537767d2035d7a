import { ErrorCode, type JSONRPCMessage, type RequestId } from "@modelcontextprotocol/sdk/types.js";
import type { Browser } from "../../shared/api/browser.ts";
import { isRecord } from "../../shared/api/text.ts";
import type { Home } from "../home.ts";
import { callTool } from "./call.ts";
import { startProgress } from "./progress.ts";
import type { ToolRecord } from "./record.ts";

export interface ServerParts {
  tools: ToolRecord[];
  home: Home;
  browser: () => Promise<Browser>;
}

const isId = (value: unknown): value is RequestId => typeof value === "string" || Number.isInteger(value);

/** Serves `tools/call` ahead of the SDK, which tries four schemas on each request before its handler runs. */
export class ToolCalls {
  readonly #running = new Map<unknown, AbortController>();
  readonly #parts: ServerParts;
  readonly #send: (message: JSONRPCMessage) => Promise<void>;

  constructor(parts: ServerParts, send: (message: JSONRPCMessage) => Promise<void>) {
    this.#parts = parts;
    this.#send = send;
  }

  /** Whether the message was a call, or the cancellation of one. */
  take(message: unknown): boolean {
    if (!isRecord(message) || message.jsonrpc !== "2.0") return false;
    const { id, method } = message;
    const params = isRecord(message.params) ? message.params : {};
    if (method === "tools/call" && isId(id)) {
      void this.#serve(id, params);
      return true;
    }
    const cancelled = method === "notifications/cancelled" ? this.#running.get(params.requestId) : undefined;
    cancelled?.abort();
    return cancelled !== undefined;
  }

  cancelAll(): void {
    for (const controller of this.#running.values()) controller.abort();
  }

  async #serve(id: RequestId, params: Record<string, unknown>): Promise<void> {
    const { tools, home, browser } = this.#parts;
    const record = tools.find(({ name }) => name === params.name);
    if (!record) {
      const message = `No such tool. There are: ${tools.map(({ name }) => name).join(", ")}.`;
      return this.#send({ jsonrpc: "2.0", id, error: { code: ErrorCode.InvalidParams, message } });
    }
    const controller = new AbortController();
    const { signal } = controller;
    const unlessCancelled = async (message: JSONRPCMessage) => (signal.aborted ? undefined : this.#send(message));
    const token = isRecord(params._meta) ? params._meta.progressToken : undefined;
    const progress = isId(token)
      ? startProgress(token, (notification) => unlessCancelled({ jsonrpc: "2.0", ...notification }))
      : undefined;
    const context = async () => ({ browser: await browser(), home, signal, onProgress: progress?.report });
    this.#running.set(id, controller);
    const result = await callTool(record, params.arguments, context);
    this.#running.delete(id);
    progress?.stop();
    await unlessCancelled({ jsonrpc: "2.0", id, result });
  }
}
