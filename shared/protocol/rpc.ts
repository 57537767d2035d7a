import { CodedError, type ErrorCode, isErrorCode, messageOf } from "../base/errors.ts";

/** Carries JSON values between two parties. The party that takes a channel sets its two callbacks. */
export interface Channel {
  send(message: unknown): void;
  close(): void;
  onMessage?: (message: unknown) => void;
  /** Called when the other side goes, not after this side's own `close()`. */
  onClose?: () => void;
}

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
  /**
   * The call is not started later than this, and lasts longer only while each side still hears the other. So it may
   * wait for the user, but a stalled link ends it on both sides. The two must share a clock.
   */
  deadlineMs?: number;
}

/** Past its deadline, the caller renews a call at every beat. Either side ends it after some beats of silence. */
const BEAT_MS = 1000;
const SILENT_BEATS = 3;
const RENEW = "rpc.renew";

export interface HandlerContext {
  /** Aborts when the caller cancels or the channel closes. */
  readonly signal: AbortSignal;
  onProgress: (message: string) => void;
}

/** An API is a record of methods, each taking one JSON object. */
export type Api<T> = { [M in keyof T]: (params: never) => unknown };
export type ParamsOf<T extends Api<T>, M extends keyof T> = Parameters<T[M]>[0];
export type ResultOf<T extends Api<T>, M extends keyof T> = Awaited<ReturnType<T[M]>>;
export type Handlers<T extends Api<T>> = {
  [M in keyof T]: (params: ParamsOf<T, M>, context: HandlerContext) => ResultOf<T, M> | Promise<ResultOf<T, M>>;
};
export type Dispatch = (method: string, params: unknown, context: HandlerContext) => unknown;

interface Envelope {
  id?: unknown;
  method?: unknown;
  params?: unknown;
  result?: unknown;
  error?: { code?: unknown; message?: unknown } | null;
  progress?: unknown;
  cancel?: unknown;
  deadline?: unknown;
}

interface Pending extends CallOptions {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** The channel closed. With `sent`, the other side may have acted on the request. */
export class ChannelClosed extends Error {
  readonly sent: boolean;

  constructor(sent: boolean) {
    super(sent ? "The connection closed before the reply came." : "The connection is closed.");
    this.sent = sent;
  }
}

/** The other side fell silent past the call's deadline. It may have acted before, but starts nothing more. */
export class Stalled extends ChannelClosed {
  constructor() {
    super(true);
  }
}

export function unknownMethod(method: string): CodedError {
  return new CodedError(
    "unsupported",
    `This version does not know "${method.slice(0, 64)}". Run \`xwebmcp setup chrome\` to update the extension.`,
  );
}

/** Dispatches without validation: only for a caller that is more trusted than the handlers. */
export function trusting<T extends Api<T>>(handlers: Handlers<T>): Dispatch {
  return (method, params, context) => {
    if (!Object.hasOwn(handlers, method)) throw unknownMethod(method);
    return handlers[method as keyof T](params as ParamsOf<T, keyof T>, context);
  };
}

/** Requests, notifications, progress and cancellation, in both directions over one channel. */
export class Peer<Remote extends Api<Remote>> {
  onClose?: () => void;
  #closed = false;
  #nextId = 1;
  readonly #channel: Channel;
  readonly #dispatch: Dispatch;
  readonly #pending = new Map<unknown, Pending>();
  readonly #serving = new Map<unknown, AbortController>();
  readonly #leases = new Map<unknown, ReturnType<typeof setTimeout>>();

  constructor(channel: Channel, dispatch: Dispatch) {
    this.#channel = channel;
    this.#dispatch = dispatch;
    channel.onMessage = (message) => {
      if (!this.#closed && typeof message === "object" && message !== null) this.#receive(message);
    };
    channel.onClose = () => this.#end();
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** An aborted `signal` only asks the other side to stop: its reply still settles the call. */
  call<M extends keyof Remote & string>(
    method: M,
    params: ParamsOf<Remote, M>,
    { signal, onProgress, deadlineMs }: CallOptions = {},
  ): Promise<ResultOf<Remote, M>> {
    const id = this.#nextId++;
    const cancel = () => this.#send({ id, cancel: true });
    const reply = new Promise((resolve, reject) => {
      if (this.#closed) throw new ChannelClosed(false);
      signal?.throwIfAborted();
      this.#channel.send({ id, method, params, ...(deadlineMs && { deadline: Date.now() + deadlineMs }) });
      this.#pending.set(id, { resolve, reject, onProgress });
      signal?.addEventListener("abort", cancel);
    }) as Promise<ResultOf<Remote, M>>;
    if (deadlineMs) this.#keepRenewing(id, deadlineMs, reply);
    return signal ? reply.finally(() => signal.removeEventListener("abort", cancel)) : reply;
  }

  notify<M extends keyof Remote & string>(method: M, params: ParamsOf<Remote, M>): void {
    this.#send({ method, params });
  }

  close(): void {
    if (this.#closed) return;
    this.#channel.close();
    this.#end();
  }

  #send(envelope: Envelope): void {
    if (!this.#closed) this.#channel.send(envelope);
  }

  #keepRenewing(id: number, deadlineMs: number, reply: Promise<unknown>): void {
    let unanswered = 0;
    const heard = () => (unanswered = 0);
    const beat = () => {
      timer = setTimeout(beat, BEAT_MS);
      if (unanswered++ === 0) {
        this.#pending.set(this.#nextId, { resolve: heard, reject: heard });
        this.#send({ id: this.#nextId++, method: RENEW, params: id });
      } else if (unanswered > SILENT_BEATS) {
        this.#send({ id, cancel: true });
        this.#pending.get(id)?.reject(new Stalled());
        this.#pending.delete(id);
      }
    };
    let timer = setTimeout(beat, deadlineMs);
    const stop = () => clearTimeout(timer);
    reply.then(stop, stop);
  }

  #lease(id: unknown, ms: number): void {
    clearTimeout(this.#leases.get(id));
    this.#leases.set(
      id,
      setTimeout(() => this.#serving.get(id)?.abort(), ms + SILENT_BEATS * BEAT_MS),
    );
  }

  #receive(envelope: Envelope): void {
    const { id, method, error } = envelope;
    if (method === RENEW) {
      if (this.#leases.has(envelope.params)) this.#lease(envelope.params, 0);
      return this.#send({ id, result: null });
    }
    if (typeof method === "string") return void this.#serve(method, envelope);
    if (envelope.cancel) return this.#serving.get(id)?.abort();
    const pending = this.#pending.get(id);
    if (!pending) return;
    if (typeof envelope.progress === "string") return pending.onProgress?.(envelope.progress);
    this.#pending.delete(id);
    if (!error) return pending.resolve(envelope.result);
    const message = typeof error.message === "string" ? error.message : "The other side failed without a message.";
    pending.reject(isErrorCode(error.code) ? new CodedError(error.code, message) : new Error(message));
  }

  async #serve(method: string, { id, params, deadline }: Envelope): Promise<void> {
    const controller = new AbortController();
    const reply = (envelope: Envelope) => {
      if (typeof id === "number") this.#send({ id, ...envelope });
    };
    if (typeof id === "number") this.#serving.set(id, controller);
    try {
      if (typeof deadline === "number") {
        if (Date.now() > deadline) {
          throw new CodedError(
            "browser_not_connected",
            "The call reached the browser after its deadline, and was not run.",
          );
        }
        this.#lease(id, deadline - Date.now());
      }
      const context: HandlerContext = {
        // A getter, because Node builds the signal lazily and most handlers never read it.
        get signal() {
          return controller.signal;
        },
        onProgress: (progress) => reply({ progress }),
      };
      reply({ result: await this.#dispatch(method, params, context) });
    } catch (error) {
      const code: ErrorCode | undefined = error instanceof CodedError ? error.code : undefined;
      reply({ error: { code, message: messageOf(error) } });
    } finally {
      this.#serving.delete(id);
      clearTimeout(this.#leases.get(id));
      this.#leases.delete(id);
    }
  }

  #end(): void {
    if (this.#closed) return;
    this.#closed = true;
    for (const controller of this.#serving.values()) controller.abort();
    for (const pending of this.#pending.values()) pending.reject(new ChannelClosed(true));
    this.#pending.clear();
    this.onClose?.();
  }
}

/** Two ends of a channel inside one process. */
export function channelPair(): [Channel, Channel] {
  const end = (other: () => Channel): Channel => ({
    send: (message) => queueMicrotask(() => other().onMessage?.(message)),
    close: () => queueMicrotask(() => other().onClose?.()),
  });
  const left: Channel = end(() => right);
  const right: Channel = end(() => left);
  return [left, right];
}
