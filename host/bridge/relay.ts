import { ignore } from "../../shared/base/errors.ts";
import { HOST_LINE, readEnvelope } from "../../shared/protocol/bridge.ts";
import type { Channel } from "../../shared/protocol/rpc.ts";
import { framesForChrome } from "./framing.ts";

/** Gives each client a numbered line through Chrome's one port. It never looks inside a message. */
export class Relay {
  /** Line 0, between the host itself and the extension. */
  readonly hostLine: Channel = { send: (message) => this.#toChrome({ line: HOST_LINE, message }), close: ignore };
  readonly #writeToChrome: (frame: Buffer) => void;
  readonly #clients = new Map<number, Channel>();
  #lastLine = HOST_LINE;

  constructor(writeToChrome: (frame: Buffer) => void) {
    this.#writeToChrome = writeToChrome;
  }

  fromChrome(json: string): void {
    const envelope = readEnvelope(JSON.parse(json));
    if (!envelope || "part" in envelope) return;
    const { line } = envelope;
    const client = this.#clients.get(line);
    if ("closed" in envelope) {
      this.#clients.delete(line);
      return client?.close();
    }
    if (line === HOST_LINE) return this.hostLine.onMessage?.(envelope.message);
    try {
      client?.send(envelope.message);
    } catch {
      // Too large or too deep to pass on. Closing tells this client that its call is lost, and spares the others.
      client?.close();
      this.#end(line);
    }
  }

  /** What `beforeEach` sends on the host's line reaches the extension ahead of the client's message. */
  accept(client: Channel, beforeEach: () => void): void {
    const line = ++this.#lastLine;
    client.onMessage = (message) => {
      beforeEach();
      this.#clients.set(line, client);
      this.#toChrome({ line, message });
    };
    client.onClose = () => this.#end(line);
  }

  #end(line: number): void {
    if (this.#clients.delete(line)) this.#toChrome({ line, closed: true });
  }

  #toChrome(envelope: object): void {
    for (const frame of framesForChrome(JSON.stringify(envelope))) this.#writeToChrome(frame);
  }
}
