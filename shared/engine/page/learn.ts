// What no script can find out about its document, and the debugger tells the runtime.
import type { Protocol } from "devtools-protocol";
import { ignore } from "../../base/errors.ts";
import type { World } from "./world.ts";

/** Closed roots that are nested deeper are found by the next reading. */
const ROOT_DEPTH = 20;
/** A snapshot takes too long for more nodes than `most`. Up to `always`, it is taken even if none has come or gone. */
const SNAPSHOT_NODES = { always: 500, most: 6000 };
/** These show that they take clicks. */
const CONTROL = /^(BUTTON|INPUT|LABEL|OPTION|SELECT|SUMMARY|TEXTAREA|HTML|BODY|#.*)$/;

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
  world.realm.nodes = resultCount;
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

/** Which elements listen for clicks; it needs `learnClosedRoots` first. `DOMDebugger.getEventListeners` is faster, but now and then crashes the tab. */
export async function learnListeners(world: World): Promise<void> {
  const { realm, access } = world;
  // It covers the whole process, and each frame in that would take its own.
  const sharers = realm.frameId === access.rootFrameId ? 1 : access.page.frames.size;
  const isKnown = realm.nodes === realm.nodesAtSnapshot && realm.nodes > SNAPSHOT_NODES.always;
  if (isKnown || realm.nodes * sharers > SNAPSHOT_NODES.most) return;
  realm.nodesAtSnapshot = realm.nodes;
  const params = { computedStyles: [] };
  const { documents, strings } = await world.send<Protocol.DOMSnapshot.CaptureSnapshotResponse>(
    "DOMSnapshot.captureSnapshot",
    params,
  );
  const { nodes = {} } = documents.find(({ frameId }) => strings[frameId] === realm.frameId) ?? {};
  const fresh = (nodes.isClickable?.index ?? []).flatMap((at) => {
    const [id = 0, tag = ""] = [nodes.backendNodeId?.[at], strings[nodes.nodeName?.[at] ?? -1]];
    const isLink = tag === "A" && nodes.attributes?.[at]?.some((text) => strings[text] === "href");
    return isLink || CONTROL.test(tag) || realm.listening.has(id) ? [] : id;
  });
  if (fresh.length > 0) await world.ask("adoptListeners", ...(await nodesOf(world, fresh)));
  for (const id of fresh) realm.listening.add(id);
}
