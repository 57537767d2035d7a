import type { Peer } from "../../protocol/rpc.ts";
import type { RunnerApi, WorkerEvent } from "../../protocol/runner.ts";

const HOLD_MS = 250;

/** Debugger events on their way to a worker. Most code never asks for one, so until it does they go in batches. */
export class EventFeed {
  readonly #peer: Peer<RunnerApi>;
  readonly #held: WorkerEvent[] = [];
  #live = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(peer: Peer<RunnerApi>) {
    this.#peer = peer;
  }

  add(event: WorkerEvent): void {
    if (this.#live) return this.#peer.notify("event", event);
    this.#held.push(event);
    this.#timer ??= setTimeout(() => this.#sendHeld(), HOLD_MS);
  }

  goLive(): void {
    this.#live = true;
    this.#sendHeld();
  }

  #sendHeld(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#held.length > 0) this.#peer.notify("pastEvents", { events: this.#held.splice(0) });
  }
}
