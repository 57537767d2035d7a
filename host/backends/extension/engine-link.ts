import { randomUUID } from "node:crypto";
import type { EngineApi } from "../../../shared/protocol/browser.ts";
import { CodedError, hasCode, ignore, messageOf } from "../../../shared/base/errors.ts";
import { PROTOCOL, VERSION } from "../../../shared/base/product.ts";
import { type Channel, ChannelClosed, type Dispatch, Peer, unknownMethod } from "../../../shared/protocol/rpc.ts";
import { Emitter, until } from "../../../shared/base/waiting.ts";
import { DevLayer } from "./dev-layer.ts";

/** For this long after a drop, a call waits for the host's return instead of being refused. */
const RETURN_MS = 5000;
const RETRY_MS = 250;
const HELLO_MS = 20_000;

export interface LinkOptions {
  /** Shown to the user in the side panel. */
  name?: string;
  allTabs?: boolean;
  siteWait?: number;
  /** For set-up, which must reach the extension that it replaces. `status` and `reload` are the same in every one. */
  protocol?: number;
  /** Serves the engine's requests for this process's files, network and memory. */
  machine?: Dispatch;
  /** Tells when connecting may succeed again. With it a dropped link returns by itself; without, at the next call. */
  watch?: (onChange: () => void) => () => void;
  warn?: (message: string) => void;
}

const noMachine: Dispatch = (method) => {
  throw unknownMethod(method);
};

/** Keeps one greeted connection to an engine, for as many drops as it takes. */
export class EngineLink {
  /** The engine forgets a client's dev layer with its connection, so each new one is given it again. */
  readonly dev = new DevLayer();
  /** How many connections there have been. REPLs end with theirs. */
  connections = 0;
  readonly #key = randomUUID();
  readonly #connect: () => Promise<Channel>;
  readonly #options: LinkOptions;
  readonly #changes = new Emitter();
  #peer: Peer<EngineApi> | undefined;
  #greeting: Peer<EngineApi> | undefined;
  #attempt: Promise<Peer<EngineApi>> | undefined;
  #stopWatching: (() => void) | undefined;
  #expectedUntil = 0;
  #knownVersion = VERSION;
  #closed = false;

  constructor(connect: () => Promise<Channel>, options: LinkOptions) {
    this.#connect = connect;
    this.#options = options;
  }

  async peer(): Promise<Peer<EngineApi>> {
    for (;;) {
      try {
        return this.#peer ?? (await this.#open());
      } catch (error) {
        if (this.#closed || !hasCode(error, "browser_not_connected") || Date.now() >= this.#expectedUntil) throw error;
        await until(this.#changes, () => this.#peer ?? this.#closed, { ms: RETRY_MS });
      }
    }
  }

  close(): void {
    this.#closed = true;
    this.#unwatch();
    this.#greeting?.close();
    this.#peer?.close();
    this.#changes.emit();
  }

  #open(): Promise<Peer<EngineApi>> {
    this.#attempt ??= this.#greet().finally(() => {
      this.#attempt = undefined;
    });
    return this.#attempt;
  }

  async #greet(): Promise<Peer<EngineApi>> {
    const { name = "xwebmcp", allTabs = false, siteWait, protocol = PROTOCOL, machine = noMachine } = this.#options;
    if (this.#closed) throw new CodedError("browser_not_connected", "This client has been closed.");
    const peer = new Peer<EngineApi>(await this.#connect(), machine);
    const timer = setTimeout(() => peer.close(), HELLO_MS);
    this.#greeting = peer;
    try {
      if (this.#closed) peer.close();
      const hello = {
        protocol,
        key: this.#key,
        name: name.slice(0, 200),
        all_tabs: allTabs,
        site_wait_sec: siteWait,
      };
      this.#noteVersion((await peer.call("hello", hello)).version);
      if (this.dev.files.length > 0) await this.#restoreDevTools(peer);
      if (peer.closed) throw new ChannelClosed(false);
    } catch (error) {
      peer.close();
      if (!(error instanceof ChannelClosed)) throw error;
      throw new CodedError(
        "browser_not_connected",
        "The browser did not answer our greeting. Try again; if it lasts, run `xwebmcp status`.",
      );
    } finally {
      clearTimeout(timer);
    }
    this.#unwatch();
    peer.onClose = () => this.#dropped();
    this.#peer = peer;
    this.connections++;
    return peer;
  }

  /** A dev layer that the engine refuses must not cost the connection. */
  async #restoreDevTools(peer: Peer<EngineApi>): Promise<void> {
    await this.dev.applyTo(peer).catch((error: unknown) => {
      if (error instanceof ChannelClosed) throw error;
      this.#options.warn?.(`warning: the tools of --dev were not applied. ${messageOf(error)}`);
    });
  }

  #noteVersion(version: string): void {
    if (version === this.#knownVersion) return;
    this.#knownVersion = version;
    if (version === VERSION) return;
    this.#options.warn?.(
      `warning: the extension is version ${version} and this xwebmcp is ${VERSION}. Run \`xwebmcp setup chrome\` from the newer one.`,
    );
  }

  #dropped(): void {
    this.#peer = undefined;
    if (this.#closed || !this.#options.watch) return;
    this.#expectedUntil = Date.now() + RETURN_MS;
    // Only after a drop: a client that connected to whichever profile starts first would be guessing.
    this.#stopWatching = this.#options.watch(() => void this.#reconnect());
    void this.#reconnect();
  }

  async #reconnect(): Promise<void> {
    // An attempt under way may have looked before the change.
    await this.#attempt?.catch(ignore);
    if (!this.#peer) await this.#open().catch(ignore);
    this.#changes.emit();
  }

  #unwatch(): void {
    this.#stopWatching?.();
    this.#stopWatching = undefined;
  }
}
