import { CodedError } from "../../base/errors.ts";
import { type Channel, Peer } from "../../protocol/rpc.ts";
import { type PortResults, portRequests, type RunnerApi } from "../../protocol/runner.ts";
import { validating } from "../../protocol/validate.ts";
import type { Caller } from "../checkpoint/caller.ts";
import { portHandlers } from "../checkpoint/port.ts";
import type { Sandbox } from "../ports.ts";
import { EventFeed } from "./event-feed.ts";

const IDLE_WORKERS = 8;
const IDLE_MS = 120_000;

/** One sandbox worker. Its messages get the rights of a call that we started in it, whatever they claim. */
export class Worker {
  readonly peer: Peer<RunnerApi>;
  readonly callers = new Map<number, Caller>();
  /** The files that it has been sent. */
  readonly hashes = new Set<string>();
  readonly #events: EventFeed;
  #lastCall = 0;

  constructor(channel: Channel) {
    const callerOf = (call: number) => {
      const caller = this.callers.get(call);
      if (!caller) throw new CodedError("command_not_allowed", "This call has ended.");
      return caller;
    };
    const handlers = portHandlers(callerOf, () => this.#events.goLive());
    this.peer = new Peer(channel, validating<typeof portRequests, PortResults>(portRequests, handlers));
    this.#events = new EventFeed(this.peer);
  }

  nextCallNumber(): number {
    return ++this.#lastCall;
  }

  /** Lets `caller` act as `call`, and hear its events, until it is closed. */
  admit(call: number, caller: Caller): void {
    this.callers.set(call, caller);
    caller.events.on((event) => this.#events.add({ ...event, call, time: Date.now() }));
    caller.closed.on(() => this.callers.delete(call));
  }
}

/** Each running call has a worker to itself. One that finished cleanly is kept warm, for its own namespace only. */
export class Workers {
  readonly #idle = new Map<Worker, { namespace: string; timer: ReturnType<typeof setTimeout> }>();
  readonly #sandbox: Sandbox;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  async spawn(): Promise<Worker> {
    return new Worker(await this.#sandbox.spawn());
  }

  /** After this, a worker that died unseen is known to be closed. */
  async reap(): Promise<void> {
    await this.#sandbox.reap?.();
  }

  async take(namespace: string): Promise<Worker> {
    await this.reap();
    const [warm] =
      [...this.#idle].findLast(([worker, idle]) => idle.namespace === namespace && !worker.peer.closed) ?? [];
    if (!warm) return this.spawn();
    this.#remove(warm);
    return warm;
  }

  giveBack(worker: Worker, namespace: string): void {
    this.#idle.set(worker, { namespace, timer: setTimeout(() => this.#end(worker), IDLE_MS) });
    for (const oldest of this.#idle.keys()) if (this.#idle.size > IDLE_WORKERS) this.#end(oldest);
  }

  stop(): void {
    for (const worker of this.#idle.keys()) this.#end(worker);
  }

  #remove(worker: Worker): void {
    clearTimeout(this.#idle.get(worker)?.timer);
    this.#idle.delete(worker);
  }

  #end(worker: Worker): void {
    this.#remove(worker);
    worker.peer.close();
  }
}
