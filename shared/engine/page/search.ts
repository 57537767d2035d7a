// A target's matches in a page and its permitted frames.
import { type ElementId, type Exactness, HIDDEN_RANK, type Matches } from "../../protocol/page/elements.ts";
import type { NodeTarget, PageTarget, QueryTarget } from "../../protocol/page/requests.ts";
import type { PageAccess } from "./access.ts";
import { learnClosedRoots, learnFrames, learnListeners } from "./learn.ts";
import { type Held, PAGE_GONE, type Realm, staleTarget } from "./refs.ts";
import { revisit, visit, visitInner, type World } from "./world.ts";

/** As many are listed when a target is ambiguous. */
export const LISTED = 5;
const MAX_SCOPES = 10_000;

/** The best matches: how many there are, and the first of them in the order of the page. */
export interface Found {
  rank: number;
  count: number;
  elements: Held[];
}

export interface SearchOptions {
  limit?: number;
  /** Hidden matches are as good as visible ones. */
  withHidden?: boolean;
  patienceMs?: number | undefined;
}

const NOTHING: Found = { rank: Number.MAX_SAFE_INTEGER, count: 0, elements: [] };
const only = (held: Held): Found => ({ rank: 0, count: 1, elements: [held] });

function best(all: Found[]): Found {
  const rank = all.reduce((least, found) => Math.min(least, found.rank), NOTHING.rank);
  const equal = all.filter((found) => found.rank === rank);
  return {
    rank,
    count: equal.reduce((sum, { count }) => sum + count, 0),
    elements: equal.flatMap(({ elements }) => elements),
  };
}

export function byRealm(elements: Held[]): [Realm, ElementId[]][] {
  const groups = new Map<Realm, ElementId[]>();
  for (const { realm, id } of elements)
    groups
      .set(realm, groups.get(realm) ?? [])
      .get(realm)
      ?.push(id);
  return [...groups];
}

class Search {
  readonly #access: PageAccess;
  readonly #target: QueryTarget;
  readonly #options: { limit: number; withHidden: boolean; exact: Exactness };

  constructor(access: PageAccess, target: QueryTarget, { limit = LISTED, withHidden = false }: SearchOptions) {
    this.#access = access;
    this.#target = target;
    this.#options = { limit: Math.max(limit, (target.nth ?? 0) + 1), withHidden, exact: target.exact ?? false };
  }

  async inDocument(world: World, scopes: ElementId[] | null): Promise<Matches & { realm: Realm }> {
    const { query } = this.#target;
    const { realm } = world;
    const match = (withFrames: boolean) => world.ask<Matches>("match", query, { ...this.#options, scopes, withFrames });
    // A selector means the document's own elements before any in its frames or closed roots.
    const own = "css" in query ? await match(false) : undefined;
    if (own && own.rank < HIDDEN_RANK) return { ...own, realm };
    const isByListeners = "role" in query && query.role === "clickable";
    const [withFrames] = await Promise.all([learnFrames(world), learnClosedRoots(world)]);
    if (isByListeners) await learnListeners(world);
    return { ...(await match(withFrames)), realm };
  }

  async withFrames({ rank, count, found, realm }: Matches & { realm: Realm }): Promise<Found> {
    if (found.some((each) => "frameId" in each)) await this.#access.framesKnown();
    const parts = found.map(async (each): Promise<Found> => {
      if ("id" in each) return { rank, count: 0, elements: [{ realm, id: each.id }] };
      const matches = await visitInner(this.#access, each.frameId, (world) => this.inDocument(world, null));
      const inner = typeof matches === "string" ? NOTHING : await this.withFrames(matches);
      const isPlain = this.#options.withHidden || ("css" in this.#target.query && each.standing < HIDDEN_RANK);
      return isPlain || inner.count === 0 ? inner : { ...inner, rank: inner.rank + each.standing };
    });
    return best([{ rank, count, elements: [] }, ...(await Promise.all(parts))]);
  }
}

async function findNode(access: PageAccess, { backendNodeId, targetId, stamp }: NodeTarget): Promise<Held> {
  const inWorld = async (world: World) => {
    const node = await world.node(backendNodeId);
    const id =
      node && (await world.ask<ElementId | null>("idOfNode", stamp?.newestId ?? Number.MAX_SAFE_INTEGER, node));
    return { held: id ? { realm: world.realm, id } : undefined };
  };
  const gone = () => staleTarget("That node", "it is no longer in the page");
  if (stamp) {
    const realm = access.refs.latestRealm(stamp.frameId);
    if (realm?.key !== stamp.document) throw staleTarget("That node", PAGE_GONE);
    return (await revisit(access, { realm }, inWorld)).held ?? Promise.reject(gone());
  }
  await access.framesKnown();
  const own = targetId ?? access.rootFrameId ?? "";
  const session = access.page.frames.get(own)?.session;
  for (const { id } of session === undefined ? [] : access.page.framesIn(session)) {
    const found = await (id === own ? visit(access, id, inWorld) : visitInner(access, id, inWorld));
    if (typeof found !== "string" && found.held) return found.held;
  }
  throw gone();
}

/** The elements that a query is to look in; `null` for the whole page. */
export async function scopesOf(
  access: PageAccess,
  { within }: QueryTarget,
  patienceMs?: number,
): Promise<Held[] | null> {
  const members = within && "ref" in within && access.refs.partOf(within.ref)?.members;
  if (members) return members;
  return within ? (await search(access, within, { limit: MAX_SCOPES, patienceMs })).elements : null;
}

/** A ref or a node is its own match, with rank 0, whether it is visible or not. */
export async function search(access: PageAccess, target: PageTarget, options: SearchOptions = {}): Promise<Found> {
  if ("ref" in target) return only(access.refs.elementOf(target.ref, access.reader));
  if ("backendNodeId" in target) return only(await findNode(access, target));
  const run = new Search(access, target, options);
  const scopes = await scopesOf(access, target, options.patienceMs);
  const documents = scopes
    ? byRealm(scopes).map(([realm, ids]) => revisit(access, { realm }, (world) => run.inDocument(world, ids)))
    : [visit(access, undefined, (world) => run.inDocument(world, null), options.patienceMs)];
  const found = best(await Promise.all(documents.map(async (matches) => run.withFrames(await matches))));
  if (target.nth === undefined) return found;
  const nth = found.elements[target.nth];
  return nth ? { ...only(nth), rank: found.rank } : NOTHING;
}
