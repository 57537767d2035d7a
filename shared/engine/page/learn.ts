// What no script can find out about its document, and the debugger tells the runtime.
import type { Protocol } from "devtools-protocol";
import { ignore } from "../../base/errors.ts";
import type { World } from "./world.ts";

/** Closed roots that are nested deeper are found by the next reading. */
const ROOT_DEPTH = 20;
const CLICKS = new Set(["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"]);
/** Of more new listeners only a sample is looked up, and the elements that are like those count as listening too. */
const LISTENERS_LOOKED_UP = 200;

async function nodesOf(world: World, backendNodeIds: number[]) {
  const nodes = await Promise.all(backendNodeIds.map((id) => world.node(id)));
  return nodes.filter((node) => node !== undefined);
}

/** Which `<iframe>` holds which frame. Gives whether the document has any. */
export async function learnFrames(world: World): Promise<boolean> {
  const { frameId, frameOwners } = world.realm;
  const inner = [...world.access.page.frames.values()].filter(({ parentId }) => parentId === frameId);
  const learn = async (id: string) => {
    const reply = await world
      .send<Protocol.DOM.GetFrameOwnerResponse>("DOM.getFrameOwner", { frameId: id })
      .catch(ignore);
    const owner = reply && (await world.node(reply.backendNodeId));
    if (owner) frameOwners.set(id, await world.ask("adoptFrame", id, owner));
  };
  await Promise.all(inner.filter(({ id }) => !frameOwners.has(id)).map(({ id }) => learn(id)));
  return inner.length > 0;
}

/** A search for nothing matches every node, closed roots included, and is many times faster than listing them. */
async function countUnexplainedNodes(world: World): Promise<number> {
  const [{ searchId, resultCount }, reached] = await Promise.all([
    world.send<Protocol.DOM.PerformSearchResponse>("DOM.performSearch", { query: "" }),
    world.ask<number>("countNodes"),
  ]);
  world.send("DOM.discardSearchResults", { searchId }).catch(ignore);
  return resultCount - reached;
}

interface SerializedHost {
  value?: { shadowRoot?: { value?: { backendNodeId: number } } | null };
}

async function adoptRootsOfHosts(world: World, likely: boolean): Promise<boolean> {
  const additionalParameters = { includeShadowTree: "all", maxNodeDepth: 0 };
  const serializationOptions = { serialization: "deep", additionalParameters };
  const listed = await world.call("possibleHosts", [likely], { serializationOptions, objectGroup: world.objectGroup });
  const hosts: SerializedHost[] = listed.deepSerializedValue?.value ?? [];
  const roots = await nodesOf(
    world,
    hosts.flatMap(({ value }) => value?.shadowRoot?.value?.backendNodeId ?? []),
  );
  if (roots.length > 0) await world.ask("adoptRoots", ...roots);
  return roots.length > 0;
}

export async function learnClosedRoots(world: World): Promise<void> {
  for (let depth = 0; depth < ROOT_DEPTH; depth++) {
    const unexplained = await countUnexplainedNodes(world);
    if (unexplained === 0 || unexplained === world.realm.unexplainedNodes) return;
    if ((await adoptRootsOfHosts(world, true)) || (await adoptRootsOfHosts(world, false))) continue;
    // They are the nodes of other frames in this process.
    world.realm.unexplainedNodes = unexplained;
    return;
  }
}

export async function learnListeners(world: World): Promise<void> {
  const { objectId } = await world.evaluate("document");
  const params = { objectId, depth: -1, pierce: true };
  const { listeners } = await world.send<Protocol.DOMDebugger.GetEventListenersResponse>(
    "DOMDebugger.getEventListeners",
    params,
  );
  world.send("Runtime.releaseObject", { objectId }).catch(ignore);
  const { listening } = world.realm;
  const all = listeners.flatMap(({ type, backendNodeId: id }) =>
    id && CLICKS.has(type) && !listening.has(id) ? id : [],
  );
  const fresh = [...new Set(all)];
  if (fresh.length === 0) return;
  const andTheLike = fresh.length > LISTENERS_LOOKED_UP;
  const share = LISTENERS_LOOKED_UP / 3;
  // A long list lies in the middle. An even step could miss one kind of element in each of its rows.
  const isSampled = (at: number) =>
    at < share || at >= fresh.length - share || (at * 0.618034) % 1 < share / fresh.length;
  const nodes = await nodesOf(world, andTheLike ? fresh.filter((_, at) => isSampled(at)) : fresh);
  await world.ask("adoptListeners", andTheLike, ...nodes);
  for (const id of fresh) listening.add(id);
}
