import { randomBytes } from "node:crypto";
import type { Protocol } from "devtools-protocol";
import {
  type BindingMessage,
  type BindingScript,
  bindingMessageSchema,
} from "../../../shared/protocol/page/binding.ts";
import { ignore } from "../../../shared/base/errors.ts";
import type { Channel } from "../../../shared/protocol/rpc.ts";
import { tryParseJson } from "../../../shared/base/text.ts";
import mainWorldBundle from "../../../shared/page/webmcp/main-world.ts?bundle";
import isolatedBundle from "../../../shared/page/webmcp/over-binding.ts?bundle";
import type { Session } from "./connection.ts";

/** Tool code cannot name this world: the checkpoint renames every world that it asks for. */
const WORLD = "xwebmcp frame script";
const CALL_SCRIPT = "(name, method, ...args) => xwebmcp.get(name)?.[method](...args)";

const onWebPages = (code: string) => `if (/^https?:$/.test(location.protocol)) ${code}`;

export interface FrameEvents {
  connected(sender: { top: boolean; url: string }, channel: Channel): void;
  titleChanged(title: string): void;
}

/** Our world in one document. */
interface World {
  frameId: string;
  uniqueId: string;
  line: number;
  channel?: Channel;
}

function hangUp(world: World): void {
  const { channel } = world;
  world.channel = undefined;
  channel?.onClose?.();
}

/** Keeps our scripts in every document of one target, and of the out-of-process frames below it. */
export class FrameScripts {
  /** Resolves when the documents that were already there have connected. */
  readonly ready: Promise<unknown>;
  readonly #session: Session;
  readonly #topFrameId: string;
  readonly #events: FrameEvents;
  readonly #binding: string;
  readonly #worlds = new Map<number, World>();
  readonly #urls = new Map<string, string>();
  readonly #children = new Map<string, FrameScripts>();

  constructor(
    session: Session,
    topFrameId: string,
    events: FrameEvents,
    binding = `xwebmcp_${randomBytes(12).toString("hex")}`,
  ) {
    this.#session = session;
    this.#topFrameId = topFrameId;
    this.#events = events;
    this.#binding = binding;
    this.#listen();
    // All at once, for one round trip: a session runs its commands in order.
    this.ready = Promise.allSettled([
      session.send("Page.enable"),
      session.send("Page.getFrameTree").then(({ frameTree }) => this.#noteTree(frameTree)),
      session.send("Runtime.enable"),
      session.send("Runtime.addBinding", { name: binding, executionContextName: WORLD }),
      ...this.#inject(),
      session.send("Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: true, flatten: true }),
      session.send("Runtime.runIfWaitingForDebugger"),
    ]).then(() => Promise.all([...this.#children.values()].map(({ ready }) => ready)));
  }

  async leave(): Promise<void> {
    const own = [...this.#worlds.values()].map((world) => this.#call(world, "leave"));
    await Promise.all([...own, ...[...this.#children.values()].map((child) => child.leave())]);
  }

  /** A failure means that the document has gone, which an event also says. */
  #call<M extends keyof BindingScript>(
    world: World,
    method: M,
    ...args: Parameters<BindingScript[M]>
  ): Promise<unknown> {
    const values = [this.#binding, method, ...args].map((value) => ({ value }));
    const params = { functionDeclaration: CALL_SCRIPT, uniqueContextId: world.uniqueId, arguments: values };
    return this.#session.send("Runtime.callFunctionOn", params).catch(ignore);
  }

  #inject(): Promise<Protocol.Page.AddScriptToEvaluateOnNewDocumentResponse>[] {
    return [
      { source: onWebPages(`${mainWorldBundle}.startMainWorld()`) },
      { source: onWebPages(`${isolatedBundle}.startOverBinding("${this.#binding}")`), worldName: WORLD },
    ].map((script) => this.#session.send("Page.addScriptToEvaluateOnNewDocument", { ...script, runImmediately: true }));
  }

  #listen(): void {
    const session = this.#session;
    session.on("Page.frameNavigated", ({ frame, type }) => {
      this.#urls.set(frame.id, frame.url);
      if (type === "BackForwardCacheRestore") this.#wakeRestored();
    });
    session.on("Page.navigatedWithinDocument", ({ frameId, url }) => this.#urls.set(frameId, url));
    session.on("Page.frameDetached", ({ frameId }) => this.#urls.delete(frameId));
    session.on("Runtime.executionContextCreated", ({ context: { id, uniqueId, name, auxData } }) => {
      const { frameId, isDefault } = (auxData ?? {}) as { frameId?: string; isDefault?: boolean };
      this.#forget(id);
      if (name === WORLD && frameId && !isDefault) this.#worlds.set(id, { frameId, uniqueId, line: 0 });
    });
    session.on("Runtime.executionContextDestroyed", ({ executionContextId, executionContextUniqueId }) => {
      if (this.#worlds.get(executionContextId)?.uniqueId === executionContextUniqueId) this.#forget(executionContextId);
    });
    session.on("Runtime.executionContextsCleared", () => this.#forgetAll());
    session.on("Inspector.targetCrashed", () => this.#forgetAll());
    session.onEnd = () => this.#forgetAll();
    session.on("Runtime.bindingCalled", ({ name, executionContextId, payload }) => {
      const world = this.#worlds.get(executionContextId);
      const message = world && name === this.#binding && bindingMessageSchema.safeParse(tryParseJson(payload)).data;
      if (message) this.#hear(world, message);
    });
    session.on("Target.attachedToTarget", ({ sessionId, targetInfo }) => this.#adopt(sessionId, targetInfo.type));
    session.on("Target.detachedFromTarget", ({ sessionId }) => this.#children.delete(sessionId));
  }

  #adopt(sessionId: string, type: string): void {
    const child = this.#session.children.get(sessionId);
    if (!child) return;
    if (type === "iframe") {
      this.#children.set(sessionId, new FrameScripts(child, this.#topFrameId, this.#events, this.#binding));
    } else {
      // A worker. Filtering these out instead would leave them paused at their start.
      child.post("Runtime.runIfWaitingForDebugger");
      void child.detach();
    }
  }

  #noteTree({ frame, childFrames = [] }: Protocol.Page.FrameTree): void {
    this.#urls.set(frame.id, frame.url);
    for (const child of childFrames) this.#noteTree(child);
  }

  /** A restored document may be older than this connection, or have spoken before the session was back with it. */
  #wakeRestored(): void {
    const session = this.#session;
    session.send("Page.getFrameTree").then(({ frameTree }) => this.#noteTree(frameTree), ignore);
    for (const added of this.#inject()) {
      added.then((script) => session.post("Page.removeScriptToEvaluateOnNewDocument", script), ignore);
    }
  }

  #forget(contextId: number): void {
    const world = this.#worlds.get(contextId);
    this.#worlds.delete(contextId);
    if (world) hangUp(world);
  }

  #forgetAll(): void {
    for (const contextId of this.#worlds.keys()) this.#forget(contextId);
  }

  /** Which frame spoke, and its address, come from the browser's events alone. */
  #hear(world: World, message: BindingMessage): void {
    const top = world.frameId === this.#topFrameId;
    if ("title" in message) {
      if (top) this.#events.titleChanged(message.title);
    } else if ("message" in message) {
      if (message.line === world.line) world.channel?.onMessage?.(message.message);
    } else if (message.state === "closed") {
      if (message.line === world.line) hangUp(world);
    } else {
      const url = this.#urls.get(world.frameId);
      if (url && message.line > world.line) this.#events.connected({ top, url }, this.#openLine(world, message.line));
    }
  }

  #openLine(world: World, line: number): Channel {
    hangUp(world);
    const deliver = (json: string | null) => {
      if (world.channel === channel) void this.#call(world, "deliver", line, json);
    };
    const channel: Channel = {
      send: (message) => deliver(JSON.stringify(message)),
      close() {
        deliver(null);
        if (world.channel === channel) world.channel = undefined;
      },
    };
    return Object.assign(world, { line, channel }).channel;
  }
}
