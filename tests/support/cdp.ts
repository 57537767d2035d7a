import { EventEmitter, once } from "node:events";
import { WebSocket } from "ws";

/** A raw DevTools connection. It attaches to nothing unless asked. Events are emitted as `(params, sessionId)`. */
export class Cdp extends EventEmitter {
  #socket: WebSocket;
  #nextId = 1;
  #pending = new Map();

  static async connect(url: string) {
    const socket = new WebSocket(url, { perMessageDeflate: false });
    await once(socket, "open");
    return new Cdp(socket);
  }

  constructor(socket: WebSocket) {
    super();
    this.#socket = socket;
    socket.on("message", (data: Buffer) => this.#receive(JSON.parse(data.toString())));
    socket.on("error", () => socket.terminate());
    socket.on("close", () => this.#fail(() => true, "the browser closed"));
  }

  send(method: string, params = {}, sessionId?: string) {
    const id = this.#nextId++;
    return new Promise<ReturnType<typeof JSON.parse>>((resolve, reject) => {
      if (this.#socket.readyState !== WebSocket.OPEN) throw new Error(`${method}: the browser closed`);
      this.#pending.set(id, { method, sessionId, resolve, reject });
      this.#socket.send(JSON.stringify({ id, method, params, sessionId }));
    });
  }

  async targets(): Promise<{ targetId: string; type: string; url: string; title: string; attached: boolean }[]> {
    return (await this.send("Target.getTargets")).targetInfos;
  }

  async attach(targetId: string): Promise<string> {
    return (await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
  }

  /** Runs an expression, or a function with JSON arguments, as if from a user's gesture. */
  async evaluate(sessionId: string, code: Code, ...args: unknown[]) {
    const expression = typeof code === "string" ? code : `(${code.toString()})(...${JSON.stringify(args)})`;
    const options = { expression, awaitPromise: true, returnByValue: true, userGesture: true };
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", options, sessionId);
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  }

  close() {
    this.#socket.terminate();
  }

  #receive({ id, method, params, sessionId, result, error }: ReturnType<typeof JSON.parse>) {
    if (method === "Target.detachedFromTarget") {
      this.#fail((call) => call.sessionId === params.sessionId, "the target went away");
    }
    if (method) return void this.emit(method, params, sessionId);
    const call = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) call?.reject(new Error(`${call.method}: ${error.message}`));
    else call?.resolve(result);
  }

  #fail(matches: (call: { sessionId?: string }) => boolean, reason: string) {
    for (const [id, call] of this.#pending) {
      if (!matches(call)) continue;
      this.#pending.delete(id);
      call.reject(new Error(`${call.method}: ${reason}`));
    }
  }
}

export type Code = string | ((...args: never[]) => unknown);
