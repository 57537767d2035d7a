import type { Readable, Writable } from "node:stream";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { ErrorCode, type JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";

const MAX_LINE_CHARS = 64 * 1024 * 1024;

/**
 * In place of the SDK's, which stops the server at a message over 10 MB, reads in quadratic time, validates each
 * message twice and does not notice the end of its input.
 */
export class StdioTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  readonly #input: Readable;
  readonly #output: Writable;
  /** `undefined` while the rest of a line that is too long goes by. */
  #line: string | undefined = "";

  constructor(input: Readable, output: Writable) {
    this.#input = input;
    this.#output = output;
  }

  async start(): Promise<void> {
    this.#input.setEncoding("utf8").on("data", (text: string) => this.#read(text));
    this.#input.once("end", () => this.onclose?.()).once("error", () => this.onclose?.());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#output.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    this.#input.destroy();
    this.onclose?.();
  }

  #read(text: string): void {
    for (const [index, piece] of text.split("\n").entries()) {
      if (index > 0) this.#endLine();
      if (this.#line !== undefined) this.#line = this.#line.length > MAX_LINE_CHARS ? undefined : this.#line + piece;
    }
  }

  #endLine(): void {
    const line = this.#line;
    this.#line = "";
    if (line === undefined) return this.#refuse("The message is over 64 MiB.");
    if (line.trim() === "") return;
    try {
      this.onmessage?.(JSON.parse(line));
    } catch {
      this.#refuse("The line is not JSON.");
    }
  }

  #refuse(message: string): void {
    void this.send({ jsonrpc: "2.0", error: { code: ErrorCode.ParseError, message } });
  }
}
