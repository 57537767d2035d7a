import { timingSafeEqual } from "node:crypto";
import type { Socket } from "node:net";
import { HOST_LINE, readEnvelope } from "../../shared/protocol/bridge.ts";
import { ignore } from "../../shared/base/errors.ts";
import type { Channel } from "../../shared/protocol/rpc.ts";
import { encodeFrame, FrameDecoder, framesForChrome, MAX_FRAME_BYTES } from "./framing.ts";
import type { Address } from "./records.ts";

const GREETING_BYTES = 1024;
const GREETING_MS = 10_000;

/** A client that stops reading is dropped, so that it cannot fill the host's memory. */
const MAX_BACKLOG_BYTES = 2 * MAX_FRAME_BYTES;

function sameText(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** Gives each socket client a numbered line through Chrome's one port. It never looks inside a message. */
export class Relay {
  /** Line 0, between the host itself and the extension. */
  readonly hostLine: Channel = {
    send: (message) => this.#toChrome(JSON.stringify({ line: HOST_LINE, message })),
    close: ignore,
  };

  readonly #writeToChrome: (frame: Buffer) => void;
  readonly #clients = new Map<number, Socket>();
  #lastLine = HOST_LINE;

  constructor(writeToChrome: (frame: Buffer) => void) {
    this.#writeToChrome = writeToChrome;
  }

  fromChrome(json: string): void {
    const envelope = readEnvelope(JSON.parse(json));
    if (!envelope || "part" in envelope) return;
    const client = this.#clients.get(envelope.line);
    if ("closed" in envelope) {
      this.#clients.delete(envelope.line);
      client?.end();
    } else if (envelope.line === HOST_LINE) this.hostLine.onMessage?.(envelope.message);
    else if (client) this.#toClient(client, envelope.message);
  }

  accept(client: Socket, { token, answer }: Address): void {
    const line = ++this.#lastLine;
    const timer = setTimeout(() => client.destroy(), GREETING_MS);
    const greet = (json: string) => {
      if (!sameText(json, JSON.stringify({ token }))) throw new Error("Wrong token.");
      clearTimeout(timer);
      decoder.maxBytes = MAX_FRAME_BYTES;
      onFrame = open;
      this.#toClient(client, { answer });
    };
    const open = (json: string) => {
      this.#clients.set(line, client);
      onFrame = forward;
      forward(json);
    };
    const forward = (json: string) => {
      // Parsed first: text that is not one JSON value could end our envelope and claim another line.
      JSON.parse(json);
      if (this.#clients.has(line)) this.#toChrome(`{"line":${line},"message":${json}}`);
    };
    let onFrame = greet;
    const decoder = new FrameDecoder((json) => onFrame(json), GREETING_BYTES);
    client.on("data", (chunk) => {
      try {
        decoder.push(chunk);
      } catch {
        client.destroy();
      }
    });
    client.on("error", ignore);
    client.on("close", () => {
      clearTimeout(timer);
      if (this.#clients.delete(line)) this.#toChrome(JSON.stringify({ line, closed: true }));
    });
  }

  #toChrome(json: string): void {
    for (const frame of framesForChrome(json)) this.#writeToChrome(frame);
  }

  #toClient(client: Socket, message: unknown): void {
    try {
      if (client.writableLength > MAX_BACKLOG_BYTES) client.destroy();
      else client.write(encodeFrame(JSON.stringify(message)));
    } catch {
      // Too large or too deep to pass on. Closing tells this client that its call is lost, and spares the others.
      client.destroy();
    }
  }
}
