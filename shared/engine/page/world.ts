import type { Protocol } from "devtools-protocol";
import { CodedError, hasCode, ignore, messageOf } from "../../base/errors.ts";
import { isRecord } from "../../base/text.ts";
import { within } from "../../base/waiting.ts";
import runtimeCode from "../../page/runtime/runtime.ts?bundle";
import { type ElementId, type Located, MENTION_MARK, type Outcome } from "../../protocol/page/elements.ts";
import { WORLD_NAME } from "../debugger/runtime-world.ts";
import type { Send } from "../gate/in-frame.ts";
import type { PageAccess } from "./access.ts";
import { type Held, PAGE_GONE, type Realm, staleTarget } from "./refs.ts";

/** By a key that no element's id can take. */
const RUNTIME = 'globalThis[Symbol.for("runtime")]';
const MENTION = new RegExp(`${MENTION_MARK}(\\d+)${MENTION_MARK}`, "g");
const DOCUMENT_GONE = /navigated or closed|context was destroyed|Cannot find context|uniqueContextId|No frame for/;
/** A frame that takes longer is left out, and that is told. */
const FRAME_MS = 3000;

export const lostDocument = (error: unknown) => DOCUMENT_GONE.test(messageOf(error));

/** An argument that is an object in the page. These come last. */
export class Remote {
  readonly objectId: string;

  constructor(objectId: string) {
    this.objectId = objectId;
  }
}

type Reply = Protocol.Runtime.EvaluateResponse;
let lastGroup = 0;

/** The runtime of one document, for the length of one visit. */
export class World {
  readonly access: PageAccess;
  readonly realm: Realm;
  readonly send: Send;
  readonly #contextId: number;
  #group: string | undefined;

  constructor(access: PageAccess, realm: Realm, contextId: number, send: Send) {
    this.access = access;
    this.realm = realm;
    this.send = send;
    this.#contextId = contextId;
  }

  /** Holds the page's objects until the visit ends. */
  get objectGroup(): string {
    return (this.#group ??= `runtime-${++lastGroup}`);
  }

  /** Calls what the runtime exports. */
  async call(name: string, args: unknown[], options: object): Promise<Protocol.Runtime.RemoteObject> {
    const nodes = args.filter((arg) => arg instanceof Remote);
    // As text, since the extension's debugger drops a null.
    const values = args.filter((arg) => !(arg instanceof Remote));
    const reply = await this.send<Reply>("Runtime.callFunctionOn", {
      uniqueContextId: this.realm.uniqueContextId,
      functionDeclaration: `(json,...nodes)=>${RUNTIME}.${name}(...JSON.parse(json),...nodes)`,
      arguments: [{ value: JSON.stringify(values) }, ...nodes.map(({ objectId }) => ({ objectId }))],
      ...options,
    });
    return resultOf(reply);
  }

  async evaluate(expression: string, options?: object): Promise<Protocol.Runtime.RemoteObject> {
    const { uniqueContextId } = this.realm;
    return resultOf(await this.send<Reply>("Runtime.evaluate", { expression, uniqueContextId, ...options }));
  }

  /** Puts a bundle's exports at a path below the runtime. */
  async load(code: string, path = ""): Promise<void> {
    await this.evaluate(`void(${RUNTIME}${path}??=${code})`);
  }

  /** Runs a helper's function. Elements in its outcome get refs. */
  async run(entry: "onDocument" | "onElement", ...args: unknown[]): Promise<{ value?: unknown } | { problem: string }> {
    const revive = (_: string, value: unknown) => {
      if (typeof value === "string") return this.withRefs(value);
      if (!isRecord(value) || typeof value.handedOver !== "number") return value;
      return this.locate(value.handedOver);
    };
    return this.#checked(JSON.parse(await this.#json(entry, args), revive));
  }

  /** The value of a function that only reads, as it is. */
  async ask<Value>(name: string, ...args: unknown[]): Promise<Value> {
    return this.#valueOf(await this.#json("own", [name, ...args]));
  }

  async askElement<Value>(id: ElementId, name: string, ...args: unknown[]): Promise<Value> {
    return this.#valueOf(await this.#json("onElement", [id, "same", name, ...args]));
  }

  /** `undefined` if it has gone, or is in a frame that this document may not touch. */
  async node(backendNodeId: number): Promise<Remote | undefined> {
    const params = { backendNodeId, executionContextId: this.#contextId, objectGroup: this.objectGroup };
    const reply = await this.send<Protocol.DOM.ResolveNodeResponse>("DOM.resolveNode", params).catch(
      (error: unknown) => {
        if (!/node with given id/i.test(messageOf(error))) throw error;
      },
    );
    return reply?.object.objectId ? new Remote(reply.object.objectId) : undefined;
  }

  refOf(id: ElementId): string {
    return this.access.refs.refOf({ realm: this.realm, id }, this.access.reader);
  }

  withRefs(text: string): string {
    return text.replace(MENTION, (_, id) => this.refOf(Number(id)));
  }

  locate(id: ElementId): Located {
    const { frameId, frameOwners } = this.realm;
    const innerFrameId = [...frameOwners].find(([, owner]) => owner === id)?.[0];
    return { ref: this.refOf(id), frameId, sessionId: this.access.sessionIdOf(frameId), innerFrameId };
  }

  leave(): void {
    if (this.#group) this.send("Runtime.releaseObjectGroup", { objectGroup: this.#group }).catch(ignore);
  }

  async #json(entry: string, args: unknown[]): Promise<string> {
    return (await this.call(entry, args, { awaitPromise: true, returnByValue: true })).value;
  }

  #valueOf<Value>(json: string): Value {
    return (this.#checked(JSON.parse(json)) as { value: Value }).value;
  }

  #checked(outcome: Outcome): { value?: unknown } | { problem: string } {
    if (!("error" in outcome)) return outcome;
    const message = this.withRefs(outcome.error);
    if (outcome.code === "stale_target") throw staleTarget("The target", message);
    throw outcome.code ? new CodedError(outcome.code, message) : new Error(message);
  }
}

function resultOf({ result, exceptionDetails }: Reply): Protocol.Runtime.RemoteObject {
  if (!exceptionDetails) return result;
  const [line] = (exceptionDetails.exception?.description ?? exceptionDetails.text).split("\n");
  throw new Error(`The page runtime failed: ${line}`);
}

/** The first of its name, since a debugger that attaches anew may make a second. */
function ourContext({ page }: PageAccess, frameId: string) {
  const session = page.frames.get(frameId)?.session;
  const contexts = session === undefined ? [] : page.contextsIn(session);
  return contexts.find((each) => each.frameId === frameId && each.description.name === WORLD_NAME)?.description;
}

async function enter(access: PageAccess, frameId: string, send: Send): Promise<World> {
  let context = ourContext(access, frameId);
  if (!context) {
    const document = () => access.page.defaultContext(access.page.frames.get(frameId));
    const permitted = document();
    await send("Page.createIsolatedWorld", { frameId, worldName: WORLD_NAME });
    context = document() === permitted ? ourContext(access, frameId) : undefined;
    if (!context) throw new Error("Execution context was destroyed.");
  }
  const world = new World(access, access.refs.realmOf(frameId, context.uniqueId), context.id, send);
  // Chrome keeps the order of commands, and whatever fails this one fails the next.
  if (!world.realm.loaded) world.load(runtimeCode).then(() => (world.realm.loaded = true), ignore);
  return world;
}

export type Work<T> = (world: World) => Promise<T>;

/** Works in the document that a frame holds now, by default the attached one. */
export function visit<T>(
  access: PageAccess,
  frameId: string | undefined,
  work: Work<T>,
  patienceMs?: number,
): Promise<T> {
  const inside = async (send: Send, id: string) => {
    const world = await enter(access, id, send);
    return work(world).finally(() => world.leave());
  };
  return access.inFrame(frameId, inside, patienceMs);
}

/** Works in the very document that holds an element, or fails with `stale_target`. */
export async function revisit<T>(access: PageAccess, { realm }: Pick<Held, "realm">, work: Work<T>): Promise<T> {
  const gone = () => staleTarget("The target", PAGE_GONE);
  const isThere = () => ourContext(access, realm.frameId)?.uniqueId === realm.uniqueContextId;
  if (!isThere()) await access.framesKnown();
  if (!isThere()) throw gone();
  const inSame: Work<T> = (world) => (world.realm === realm ? work(world) : Promise.reject(gone()));
  return visit(access, realm.frameId, inSame).catch((error: unknown) => {
    throw !(error instanceof CodedError) && lostDocument(error) ? gone() : error;
  });
}

/** Why a frame inside the page has no part in an answer. */
export type Absence = "not permitted" | "not answering";

/** As `visit`, for a frame whose trouble must not fail the whole. */
export async function visitInner<T extends object>(
  access: PageAccess,
  frameId: string,
  work: Work<T>,
): Promise<T | Absence> {
  if (!access.page.frames.has(frameId)) return "not answering";
  if (!access.mayRead(frameId)) return "not permitted";
  const answer = visit(access, frameId, work).catch((error: unknown) => {
    if (!access.mayRead(frameId)) return "not permitted" as const;
    if (!lostDocument(error) && !hasCode(error, "stale_target")) throw error;
  });
  return (await within(answer, { ms: FRAME_MS })) ?? "not answering";
}
