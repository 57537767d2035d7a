import type { EngineApi, EngineResults } from "../../../shared/protocol/browser.ts";
import type { CallOptions, Peer } from "../../../shared/protocol/rpc.ts";
import type { ToolFile } from "../../../shared/protocol/tool-files.ts";
import { Sequence } from "../../../shared/base/waiting.ts";

/** A client's `dev` files. A connection gets each file once, so a save costs the same in a repository of any size. */
export class DevLayer {
  files: ToolFile[] = [];
  /** What each connection's engine holds, in its order. */
  readonly #held = new WeakMap<Peer<EngineApi>, ToolFile[]>();
  readonly #requests = new Sequence();

  /** One at a time, since each request builds on the one before. */
  applyTo(peer: Peer<EngineApi>, options?: CallOptions): Promise<EngineResults["setDevTools"]> {
    return this.#requests.run(() => this.#send(peer, options));
  }

  async #send(peer: Peer<EngineApi>, options?: CallOptions): Promise<EngineResults["setDevTools"]> {
    const positions = new Map(this.#held.get(peer)?.map((file, position) => [file, position]));
    const kept = this.files.filter((file) => positions.has(file));
    const files = this.files.filter((file) => !positions.has(file));
    const keep = kept.flatMap((file) => positions.get(file) ?? []);
    // After a failure, what the engine holds is not known.
    this.#held.delete(peer);
    const reply = await peer.call("setDevTools", keep.length > 0 ? { files, keep } : { files }, options);
    this.#held.set(peer, [...kept, ...files]);
    return reply;
  }
}
