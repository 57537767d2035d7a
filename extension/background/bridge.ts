import {
  type Envelope,
  type ExtensionApi,
  HOST_LINE,
  type HostApi,
  readEnvelope,
} from "../../shared/protocol/bridge.ts";
import type { ControlState } from "../../shared/protocol/control.ts";
import { messageOf } from "../../shared/base/errors.ts";
import { NATIVE_HOST_NAME, PROTOCOL, VERSION } from "../../shared/base/product.ts";
import { type Channel, Peer, trusting } from "../../shared/protocol/rpc.ts";
import type { Engine } from "../../shared/engine/engine.ts";
import { portChannel } from "../port-channel.ts";

const RETRY = { firstMs: 50, slowestMs: 4000 };

/** The lines that one native port carries: the host's own, and one for each client. */
class Lines {
  readonly #port: Channel;
  readonly #onClient: (channel: Channel) => void;
  readonly #channels = new Map<number, Channel>();
  #parts: string[] = [];

  constructor(port: Channel, onClient: (channel: Channel) => void) {
    this.#port = port;
    this.#onClient = onClient;
    port.onMessage = (message) => this.#receive(message);
  }

  open(line: number): Channel {
    const channel: Channel = {
      send: (message) => this.#port.send({ line, message } satisfies Envelope),
      close: () => this.#channels.delete(line) && this.#port.send({ line, closed: true } satisfies Envelope),
    };
    this.#channels.set(line, channel);
    return channel;
  }

  closeAll(): void {
    for (const line of this.#channels.keys()) this.#closed(line);
  }

  #closed(line: number): void {
    const channel = this.#channels.get(line);
    this.#channels.delete(line);
    channel?.onClose?.();
  }

  #receive(message: unknown): void {
    const envelope = readEnvelope(message);
    if (!envelope) return;
    if ("part" in envelope) {
      this.#parts.push(envelope.part);
      if (envelope.last) this.#receive(JSON.parse(this.#parts.splice(0).join("")));
    } else if ("closed" in envelope) this.#closed(envelope.line);
    else {
      if (!this.#channels.has(envelope.line)) this.#onClient(this.open(envelope.line));
      this.#channels.get(envelope.line)?.onMessage?.(envelope.message);
    }
  }
}

/** Keeps the native host running, and hands the engine its clients and its library. */
export class Bridge {
  status: ControlState["bridge"] = { connected: false };
  readonly #engine: Engine;
  #host: Peer<HostApi> | undefined;
  #retryMs = RETRY.firstMs;

  constructor(engine: Engine) {
    this.#engine = engine;
    engine.controls.settings.changed.on(({ profile }) => profile && void this.#announce());
    this.#connect();
  }

  get host(): Peer<HostApi> {
    if (!this.#host || this.#host.closed) throw new Error("The bridge to this computer is not connected.");
    return this.#host;
  }

  #connect(): void {
    const engine = this.#engine;
    let problem: string | undefined;
    const port = portChannel(chrome.runtime.connectNative(NATIVE_HOST_NAME), (reason) => (problem = reason));
    const lines = new Lines(port, (channel) => engine.serve(channel));
    const host = new Peer<HostApi>(
      lines.open(HOST_LINE),
      trusting<ExtensionApi>({ libraryChanged: () => engine.libraryChanged() }),
    );
    this.#host = host;
    port.onClose = () => {
      if (host.closed) return;
      engine.controls.ownership.expectReconnects();
      lines.closeAll();
      engine.useLibrary(undefined);
      this.#setStatus({ connected: false, problem });
      setTimeout(() => this.#connect(), this.#retryMs);
      this.#retryMs = Math.min(this.#retryMs * 2, RETRY.slowestMs);
    };
    void this.#announce();
    engine.useLibrary({
      readLibrary: (params) => host.call("readLibrary", params),
      readSource: (params) => host.call("readSource", params),
      setAllowed: (params) => host.call("setAllowed", params),
    });
  }

  async #announce(): Promise<void> {
    const host = this.#host;
    const { profile } = this.#engine.controls.settings.values;
    if (!host) return;
    try {
      const { version } = await host.call("announce", { protocol: PROTOCOL, version: VERSION, profile });
      this.#retryMs = RETRY.firstMs;
      this.#setStatus({ connected: true, hostVersion: version });
    } catch (error) {
      if (!host.closed) this.#setStatus({ connected: false, problem: messageOf(error) });
    }
  }

  #setStatus(status: ControlState["bridge"]): void {
    if (JSON.stringify(status) === JSON.stringify(this.status)) return;
    this.status = status;
    this.#engine.changes.emit();
  }
}
