import type { Protocol } from "devtools-protocol";
import { ignore } from "../../../base/errors.ts";
import guardsCode from "../../../page/gate/guards.ts?bundle";
import type { Site } from "../../../policy/sites.ts";
import type { Point } from "../../../protocol/page/stand-ins.ts";
import type { Connection } from "../../debugger/connection.ts";
import type { Context, FrameState } from "../../debugger/page-model.ts";
import type { Caller } from "../caller.ts";
import { judgeSite } from "../gate.ts";

const WORLD = "xwebmcp-gate";

export type SitedFrame = FrameState & { site: Site };

/** Our world in one document, and its handles to the elements that hold its frames. */
interface World {
  contextId: Promise<number>;
  owners: Map<string, string>;
}

const worlds = new WeakMap<Context, World>();

function worldIn(connection: Connection, frame: FrameState): World {
  const document = connection.page.defaultContext(frame);
  const known = document && worlds.get(document);
  if (known) return known;
  const params = { frameId: frame.id, worldName: WORLD };
  const made = connection.send<Protocol.Page.CreateIsolatedWorldResponse>(
    "Page.createIsolatedWorld",
    params,
    frame.session,
  );
  const world = { contextId: made.then(({ executionContextId }) => executionContextId), owners: new Map() };
  if (document) worlds.set(document, world);
  return world;
}

/** Calls a function of page/gate/guards.ts in a frame. The elements that hold `children` follow its arguments. */
export async function guard<Result>(
  connection: Connection,
  frame: FrameState,
  name: "frameReached" | "cover" | "uncover" | "useClipboard" | "middleButton",
  args: unknown[],
  children: FrameState[] = [],
): Promise<Result> {
  const send = <Reply>(method: string, params: object) => connection.send<Reply>(method, params, frame.session);
  const { contextId, owners } = worldIn(connection, frame);
  const executionContextId = await contextId;
  const resolve = async ({ id: frameId }: FrameState) => {
    const { backendNodeId } = await send<Protocol.DOM.GetFrameOwnerResponse>("DOM.getFrameOwner", { frameId });
    const { object } = await send<Protocol.DOM.ResolveNodeResponse>("DOM.resolveNode", {
      backendNodeId,
      executionContextId,
    });
    if (object.objectId) owners.set(frameId, object.objectId);
  };
  // One that has just gone has no element.
  await Promise.all(children.filter(({ id }) => !owners.has(id)).map((child) => resolve(child).catch(ignore)));
  const handles = children.map(({ id }) => (owners.has(id) ? { objectId: owners.get(id) } : { value: null }));
  const { result, exceptionDetails } = await send<Protocol.Runtime.CallFunctionOnResponse>("Runtime.callFunctionOn", {
    executionContextId,
    functionDeclaration: `(...args)=>(globalThis[Symbol.for("guards")]??=${guardsCode}).${name}(...args)`,
    arguments: [...args.map((value) => ({ value })), ...handles],
    returnByValue: true,
  });
  if (exceptionDetails) throw new Error(`The page's frames could not be checked: ${exceptionDetails.text}`);
  return result.value;
}

/** The embedded frames that the caller may not use, or not without a yes. Chrome's PDF viewer is part of its page. */
export function barredFrames(caller: Caller, connection: Connection): SitedFrame[] {
  const call = caller.running;
  const barred = ({ parentId, url, site }: SitedFrame) =>
    parentId && !url.startsWith("chrome-extension:") && !caller.gate.clears(call, judgeSite(call, site));
  return connection.frames().filter(barred);
}

/** The frame that input would reach from `frame`: the one at the point, or without one, the one with the focus. */
export async function frameReached(
  connection: Connection,
  frame: SitedFrame,
  point: Point | null,
  stopAt: SitedFrame[],
): Promise<{ frame: SitedFrame; point: Point | null }> {
  const children = connection.frames().filter(({ parentId }) => parentId === frame.id);
  if (children.length === 0 || stopAt.some(({ id }) => id === frame.id)) return { frame, point };
  const hit = await guard<{ index: number; point: Point | null }>(connection, frame, "frameReached", [point], children);
  const child = children[hit.index];
  return child ? frameReached(connection, child, hit.point, stopAt) : { frame, point };
}
