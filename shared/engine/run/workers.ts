import { CodedError } from "../../base/errors.ts";
import { Sequence } from "../../base/waiting.ts";
import { type Channel, Peer } from "../../protocol/rpc.ts";
import { type PortResults, portRequests, type RunnerApi } from "../../protocol/runner.ts";
import { validating } from "../../protocol/validate.ts";
import type { Call } from "../call/call.ts";
import type { TrialHost } from "../catalog/custom-tool.ts";
import type { Client } from "../client.ts";
import type { Sandbox } from "../ports.ts";
import { type Admitted, portHandlers } from "./port.ts";

const IDLE_WORKERS = 8;
const IDLE_MS = 120_000;

/** One sandbox worker. Its messages get the rights of a call that we started in it, whatever they claim. */
export class Worker {
  readonly peer: Peer<RunnerApi>;
  /** The files that it has been sent. */
  readonly hashes = new Set<string>();
  readonly #admitted = new Map<number, Admitted>();
  #lastNumber = 0;

  constructor(channel: Channel) {
    const handlers = portHandlers((number) => {
      const admitted = this.#admitted.get(number);
      if (!admitted) throw new CodedError("command_not_allowed", "This call has ended.");
      return admitted;
    });
    this.peer = new Peer(channel, validating<typeof portRequests, PortResults>(portRequests, handlers));
  }

  /** Lets a caller act and hear its events, until it is closed, under the number that this returns. */
  admit(admitted: Admitted, number = ++this.#lastNumber): number {
    this.#admitted.set(number, admitted);
    admitted.caller.events.on((event) => this.peer.notify("event", { ...event, call: number, time: Date.now() }));
    admitted.caller.closed.on(() => this.#admitted.delete(number));
    return number;
  }

  /** Stops the clock of the code that runs under `number` whenever the call's own stops. */
  shareClock(call: Call, number: number): void {
    call.defer(call.clockStops.on((stopped) => this.peer.notify("clock", { call: number, stopped })));
  }
}

/** A REPL's worker, which its cells share with the tools that they added. */
export class SharedWorker implements TrialHost {
  readonly client: Client;
  readonly worker: Worker;
  cell: Call | undefined;
  readonly #outermost = new Sequence();
  readonly #insideCell = new Sequence();

  constructor(client: Client, worker: Worker) {
    this.client = client;
    this.worker = worker;
  }

  /** The worker, once it is free, until `call` is released. Its free helpers can serve only one call at a time. */
  async borrow(call: Call): Promise<Worker> {
    await call.occupy(call.root === this.cell ? this.#insideCell : this.#outermost);
    return this.worker;
  }
}

/** Each running call has a worker to itself. One that finished cleanly is kept warm, for the same `user` only. */
export class Workers {
  readonly #idle = new Map<Worker, { user: string; timer: ReturnType<typeof setTimeout> }>();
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

  async take(user: string): Promise<Worker> {
    await this.reap();
    const [warm] = [...this.#idle].findLast(([worker, idle]) => idle.user === user && !worker.peer.closed) ?? [];
    if (!warm) return this.spawn();
    this.#remove(warm);
    return warm;
  }

  giveBack(worker: Worker, user: string): void {
    this.#idle.set(worker, { user, timer: setTimeout(() => this.#end(worker), IDLE_MS) });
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
