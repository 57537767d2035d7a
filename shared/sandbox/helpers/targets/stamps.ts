// Chrome's ids of nodes begin again in each process, so a node is only good together with the document that it was in.
import type { Stamp } from "../../../protocol/page/requests.ts";
import type { HelperContext } from "../../step/context.ts";

export type SnapshotNode = Record<string, unknown>;

const KEPT_SNAPSHOTS = 4;

const stamps = new WeakMap<object, Stamp>();
/** For copies of nodes: the latest snapshots of each REPL or call, newest first, by node id. */
const snapshots = new WeakMap<object, Map<string, SnapshotNode>[]>();

const keyOf = ({ backendNodeId, targetId }: SnapshotNode) => JSON.stringify([backendNodeId, targetId]);

export function stampNodes(nodes: SnapshotNode[], stamp: Stamp): void {
  for (const node of nodes) stamps.set(node, stamp);
}

export function keepSnapshot({ events }: HelperContext, nodes: SnapshotNode[]): void {
  const earlier = snapshots.get(events)?.slice(0, KEPT_SNAPSHOTS - 1) ?? [];
  snapshots.set(events, [new Map(nodes.map((node) => [keyOf(node), node])), ...earlier]);
}

export function stampOf({ events }: HelperContext, given: SnapshotNode): Stamp | undefined {
  const agrees = (node?: SnapshotNode) =>
    node && ["role", "name"].every((key) => (given[key] ?? node[key]) === node[key]);
  const original = () =>
    snapshots
      .get(events)
      ?.map((nodes) => nodes.get(keyOf(given)))
      .find(agrees);
  return stamps.get(given) ?? stamps.get(original() ?? given);
}
