import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import type { WebSocket } from "ws";
import { ignore } from "../../../shared/base/errors.ts";
import { isRecord, tryParseJson } from "../../../shared/base/text.ts";
import { CdpFailure } from "../../../shared/engine/ports.ts";

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;
type Params = Record<string, unknown>;

/** A network can drop a connection without a word, so a quiet browser is asked for one. */
const HEARTBEAT_MS = 10_000;
const MISSED_BEATS = 3;
const GOODBYE_MS = 1000;

interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: Params;
  result?: unknown;
  error?: { code: number; message: string };
}

type Transmit = (method: string, params: object, session: Session) => Promise<unknown>;

const cutOff = () => new Error("The connection to the browser or the tab was lost.");

/** The browser's own session, or a flat one of a tab, frame or worker. */
export class Session {
  readonly id: string | undefined;
  readonly parent: Session | undefined;
  readonly children = new Map<string, Session>();
  /** Hears the events of this session and of all below it. */
  onEvent?: (method: string, params: Params, from: Session) => void;
  onEnd?: () => void;
  ended = false;
  readonly #transmit: Transmit;
  readonly #listeners = new Map<string, Set<(params: never) => void>>();

  constructor(transmit: Transmit, id?: string, parent?: Session) {
    this.#transmit = transmit;
    this.id = id;
    this.parent = parent;
  }

  send<M extends keyof Commands>(
    method: M,
    ...[params]: Commands[M]["paramsType"]
  ): Promise<Commands[M]["returnType"]> {
    return this.sendUnchecked(method, params ?? {}) as Promise<Commands[M]["returnType"]>;
  }

  sendUnchecked(method: string, params: object): Promise<unknown> {
    return this.ended ? Promise.reject(cutOff()) : this.#transmit(method, params, this);
  }

  /** For a command whose failure means only that its target has gone. */
  post<M extends keyof Commands>(method: M, ...params: Commands[M]["paramsType"]): void {
    this.send(method, ...params).catch(ignore);
  }

  on<E extends keyof Events>(event: E, listener: (params: Events[E][0]) => void): void {
    this.#listeners.set(event, (this.#listeners.get(event) ?? new Set()).add(listener));
  }

  async attach(targetId: string): Promise<Session> {
    const { sessionId } = await this.send("Target.attachToTarget", { targetId, flatten: true });
    const session = this.children.get(sessionId);
    if (!session) throw cutOff();
    return session;
  }

  async detach(): Promise<void> {
    await this.parent?.send("Target.detachFromTarget", { sessionId: this.id }).catch(ignore);
  }

  descendant(id: string): Session | undefined {
    let found = this.children.get(id);
    for (const child of this.children.values()) found ??= child.descendant(id);
    return found;
  }

  emit(method: string, params: Params, from: Session = this): void {
    if (from === this) for (const listener of this.#listeners.get(method) ?? []) listener(params as never);
    this.onEvent?.(method, params, from);
    this.parent?.emit(method, params, from);
  }
}

/** CDP over one WebSocket. Whatever ends a session settles the commands that wait on it. */
export class Connection {
  readonly browser: Session;
  /** Called when the browser goes, before any waiting command fails; not after `close()`. */
  onDrop?: () => void;
  readonly #socket: WebSocket;
  readonly #sessions = new Map<string | undefined, Session>();
  readonly #pending = new Map<
    number,
    { session: Session; resolve(result: unknown): void; reject(error: Error): void }
  >();
  readonly #heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS).unref();
  #quietBeats = 0;
  #lastId = 0;

  constructor(socket: WebSocket) {
    this.#socket = socket;
    this.browser = this.#begin();
    socket.on("message", (data: Buffer) => this.#receive(data.toString()));
    socket.on("close", () => {
      clearInterval(this.#heartbeat);
      this.onDrop?.();
      this.#end(this.browser);
    });
  }

  /** Leaves the browser running. What was already sent gets a moment to arrive. */
  async close(): Promise<void> {
    this.onDrop = undefined;
    if (this.browser.ended) return;
    const closed = new Promise((resolve) => this.#socket.once("close", resolve));
    const timer = setTimeout(() => this.#socket.terminate(), GOODBYE_MS);
    this.#socket.close();
    await closed;
    clearTimeout(timer);
  }

  #transmit(method: string, params: object, session: Session): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      this.#socket.send(JSON.stringify({ id, method, params, sessionId: session.id }));
      this.#pending.set(id, { session, resolve, reject });
    });
  }

  #begin(id?: string, parent?: Session): Session {
    const session = new Session(this.#transmit.bind(this), id, parent);
    this.#sessions.set(id, session);
    if (id) parent?.children.set(id, session);
    return session;
  }

  #end(session: Session): void {
    session.ended = true;
    this.#sessions.delete(session.id);
    if (session.id) session.parent?.children.delete(session.id);
    session.onEnd?.();
    for (const child of session.children.values()) this.#end(child);
    for (const [id, pending] of this.#pending) {
      if (pending.session !== session) continue;
      this.#pending.delete(id);
      pending.reject(cutOff());
    }
  }

  #beat(): void {
    if (this.#quietBeats >= MISSED_BEATS) this.#socket.terminate();
    else if (this.#quietBeats++ > 0) this.browser.post("Browser.getVersion");
  }

  #receive(text: string): void {
    this.#quietBeats = 0;
    const parsed = tryParseJson(text);
    if (!isRecord(parsed)) return this.#socket.terminate();
    const message: Message = parsed;
    const { id, method, params = {}, error } = message;
    if (id !== undefined) {
      const pending = this.#pending.get(id);
      this.#pending.delete(id);
      return error ? pending?.reject(new CdpFailure(error.message, error.code)) : pending?.resolve(message.result);
    }
    const session = this.#sessions.get(message.sessionId);
    if (!session || !method) return;
    if (method === "Target.attachedToTarget") this.#begin(String(params.sessionId), session);
    session.emit(method, params);
    const detached = method === "Target.detachedFromTarget" && session.children.get(String(params.sessionId));
    if (detached) this.#end(detached);
  }
}
