import { CodedError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { fitsBytes } from "../../base/text.ts";
import type { Rights } from "../../policy/sites.ts";
import type { Request } from "../../protocol/browser.ts";
import type { CallOptions } from "../../protocol/rpc.ts";
import type { ReplResult } from "../../protocol/shapes.ts";
import type { Call } from "../call/call.ts";
import type { Calls } from "../call/pipeline.ts";
import type { Client } from "../client.ts";
import { Caller } from "../gate/caller.ts";
import type { Gate } from "../gate/gate.ts";
import { Journal } from "../journal/journal.ts";
import type { Workers } from "../run/workers.ts";
import type { Ownership } from "../tab/ownership.ts";
import { Cell } from "./cell.ts";
import { Repl } from "./repl.ts";
import { Session } from "./session.ts";
import type { Tools } from "./webmcp.ts";

const MOST_REPLS = 16;
const OVERLAP =
  "Another cell is still running in the default session, so this one was not run. Callers that work side by side must each pass a session_id of their own.";

/** Every client's REPLs, by session. */
export class Cells {
  readonly #sessions = new Map<Client, Map<string, Session>>();
  readonly #calls: Calls;
  readonly #gate: Gate;
  readonly #ownership: Ownership;
  readonly #workers: Workers;
  readonly #tools: Tools;
  readonly #rights: () => Rights;
  #uses = 0;

  constructor(calls: Calls, gate: Gate, ownership: Ownership, workers: Workers, tools: Tools, rights: () => Rights) {
    this.#rights = rights;
    this.#calls = calls;
    this.#gate = gate;
    this.#ownership = ownership;
    this.#workers = workers;
    this.#tools = tools;
  }

  run(client: Client, request: Request<"repl">, options: CallOptions): Promise<ReplResult> {
    if (request.code.trim() === "" && !request.reset)
      throw new CodedError("invalid_input", "code is empty. Pass a program, or reset: true.");
    if (!fitsBytes(request.code, LIMITS.namespaceSourceBytes))
      throw new CodedError("too_large", "A cell may have 8 MB. Split it.");
    const session = this.session(client, request.session_id);
    if (!session.name && [...session.calls].some((call) => !call.ending)) throw new CodedError("tab_busy", OVERLAP);
    const plan = (call: Call) => this.#plan(call, client, session, request);
    return this.#calls.perform({
      tool: "browser_repl",
      client,
      options,
      listening: () => !client.machine.closed,
      plan,
    });
  }

  session(client: Client, name = ""): Session {
    const sessions = this.#sessions.get(client) ?? new Map<string, Session>();
    const session = sessions.get(name) ?? new Session(name, client, this.#ownership, new Journal(this.#rights));
    this.#sessions.set(client, sessions.set(name, session));
    return session;
  }

  end(client: Client): void {
    for (const { repl, journal } of this.#sessions.get(client)?.values() ?? []) {
      repl?.end();
      journal.clear();
    }
    this.#sessions.delete(client);
  }

  async #plan(call: Call, client: Client, session: Session, request: Request<"repl">): Promise<Cell> {
    session.calls.add(call);
    call.defer(() => {
      session.calls.delete(call);
      if (call.started) session.journal.rest();
      session.usedAt = ++this.#uses;
    });
    await call.occupy(session.cells);
    const target = session.targetFor(call, request.tab_id);
    const tab = target && this.#ownership.require(client, target.tabId);
    session.moveTo(target);
    call.resumes = session.repl?.caller;
    if (tab) await call.queueFor(tab);
    const repl = await this.#replFor(call, client, session, request.reset);
    const { caller } = repl;
    await repl.borrow(call);
    call.consent = { arguments: () => request.code, answers: new Map() };
    call.resumes = caller;
    caller.call = repl.cell = call;
    caller.attached = target;
    call.defer(() => (caller.call = repl.cell = undefined));
    if (tab) await call.tryAttach(caller.join(tab.id));
    if (caller.lasting.dropped.size > 0) {
      const message = `The debugger was detached since the last cell, which undid: ${[...caller.lasting.dropped].join(", ")}. Send again what is still needed.`;
      call.trace.warn("debugger_state_dropped", message);
      caller.lasting.dropped.clear();
    }
    return new Cell(call, session, repl, request);
  }

  async #replFor(call: Call, client: Client, session: Session, reset: boolean | undefined): Promise<Repl> {
    await this.#workers.reap();
    const last = session.repl;
    if (last?.alive && !reset) return last;
    if (last && !reset) {
      const message = `${last.id} ended after its last cell${session.endedBecause ?? ""}. This is a new REPL, without its bindings.`;
      call.trace.warn("repl_terminated", message);
    }
    last?.end();
    if (reset) session.journal.clear();
    this.#makeRoom(client);
    const worker = await this.#workers.spawn();
    if (call.ending) worker.peer.close();
    call.signal.throwIfAborted();
    const caller = new Caller(this.#gate, this.#ownership, call);
    caller.call = undefined;
    caller.firstTab = () => session.firstTab();
    session.repl = new Repl(client, worker, caller, this.#tools, session.journal);
    session.endedBecause = undefined;
    return session.repl;
  }

  #makeRoom(client: Client): void {
    const sessions = [...(this.#sessions.get(client)?.values() ?? [])];
    const taking = sessions.filter(({ repl, calls }) => repl?.alive || calls.size > 0);
    const idle = taking.filter(({ calls }) => calls.size === 0).toSorted((a, b) => a.usedAt - b.usedAt);
    const excess = Math.max(0, taking.length - MOST_REPLS);
    if (excess > idle.length)
      throw new CodedError("too_large", `A server may run ${MOST_REPLS} cells at once. Try again when one has ended.`);
    for (const session of idle.slice(0, excess)) {
      session.repl?.end();
      session.journal.clear();
      session.endedBecause = `, to make room: a server keeps ${MOST_REPLS}, and this one had been idle longest`;
    }
  }
}
