import type { Protocol } from "devtools-protocol";
import { CodedError, ignore } from "../../base/errors.ts";
import { isRecord } from "../../base/text.ts";
import { optional, textArg } from "../step/arguments.ts";
import { type HelperContext, send } from "../step/context.ts";
import { callOn, type EvaluateOptions, evaluate, PageError, type RemoteObject } from "../step/evaluate.ts";
import { sessionOf } from "./tabs.ts";
import { type Deadline, NoAnswer } from "../step/deadline.ts";

/** An exported function of a bundled module in shared/page/runtime, and its arguments after the target. */
export type PageCall = [bundle: string, name: string, ...args: unknown[]];

const callSource = ([bundle, name, ...args]: PageCall, target: string) =>
  `${bundle}.${name}(${[target, ...args.map((arg) => JSON.stringify(arg))].join()})`;

/** Our page-side code fails with a sentence; its stack says nothing to the caller. */
function withoutPageStack(error: unknown): never {
  if (!(error instanceof PageError)) throw error;
  throw new Error(error.message.replace(/^Error: /, "").replace(/\n\s+at [\s\S]*/, ""));
}

export class NodeGone extends Error {
  constructor() {
    super("That node is no longer in the page. Take a new accessibilitySnapshot().");
  }
}

/** A page's element, held for the length of one helper. */
export class Handle {
  readonly objectId: string;
  readonly sessionId: string | undefined;
  readonly #context: HelperContext;

  constructor(context: HelperContext, objectId: string, sessionId: string | undefined) {
    this.#context = context;
    this.objectId = objectId;
    this.sessionId = sessionId;
  }

  call(call: PageCall, options?: EvaluateOptions): Promise<RemoteObject> {
    const route = { ...options, sessionId: this.sessionId };
    return callOn(this.#context, this.objectId, callSource(call, "this"), route).catch(withoutPageStack);
  }

  /** Runs `work`, then lets the page collect the element. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } finally {
      const { objectId, sessionId } = this;
      send(this.#context, "Runtime.releaseObject", { objectId }, { sessionId }).catch(ignore);
    }
  }
}

interface PageNode {
  backendNodeId: number;
  targetId: string | undefined;
}

/** A CSS selector in the attached document, or one node of any frame. */
export class Target {
  readonly #context: HelperContext;
  readonly #what: string | PageNode;
  #sessionId: string | undefined;

  constructor(context: HelperContext, value: unknown) {
    this.#context = context;
    if (typeof value === "string") this.#what = value;
    else if (isRecord(value) && typeof value.backendNodeId === "number") {
      this.#what = { backendNodeId: value.backendNodeId, targetId: optional(value.targetId, textArg, "targetId") };
    } else throw new TypeError("The target must be a CSS selector or {backendNodeId}.");
  }

  get isSelector(): boolean {
    return typeof this.#what === "string";
  }

  get node(): PageNode | undefined {
    return typeof this.#what === "string" ? undefined : this.#what;
  }

  /** Where input for the target goes. Known once it has been called. */
  get sessionId(): string | undefined {
    return this.#sessionId;
  }

  async resolve({ backendNodeId, targetId }: PageNode): Promise<Handle> {
    this.#sessionId = await sessionOf(this.#context, targetId);
    const route = { sessionId: this.#sessionId };
    const reply = send<Protocol.DOM.ResolveNodeResponse>(this.#context, "DOM.resolveNode", { backendNodeId }, route);
    const { object } = await reply.catch((error: Error) => {
      throw !(error instanceof CodedError) && /node with given id/i.test(error.message) ? new NodeGone() : error;
    });
    return this.handleOf(object);
  }

  handleOf({ objectId }: RemoteObject): Handle {
    if (!objectId) throw new NodeGone();
    return new Handle(this.#context, objectId, this.#sessionId);
  }

  async call(call: PageCall, options?: EvaluateOptions): Promise<RemoteObject> {
    if (typeof this.#what === "string") {
      return evaluate(this.#context, callSource(call, JSON.stringify(this.#what)), options).catch(withoutPageStack);
    }
    const node = await this.resolve(this.#what);
    return node.during(() => node.call(call, options));
  }

  /** Runs a page-side wait, which takes the time left as its last argument, across navigations. */
  wait(deadline: Deadline, call: PageCall, handle = false): Promise<RemoteObject> {
    return deadline.persist(this.isSelector, () => {
      const { leftMs } = deadline;
      return this.call([...call, leftMs], { handle, untimed: true, patienceMs: this.isSelector ? leftMs : undefined });
    });
  }

  /** As `wait`, for one that answers with a `Problem` when its time is up. */
  async require(deadline: Deadline, wanted: string, call: PageCall, handle = false): Promise<RemoteObject> {
    const result = await this.wait(deadline, call, handle).catch((error) => {
      throw error instanceof NoAnswer ? deadline.timedOut(wanted, error.message) : error;
    });
    if (result.type === "string") throw deadline.timedOut(wanted, result.value);
    return result;
  }
}
