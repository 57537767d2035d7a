// From a target to one element, or to a clear account of why not.
import { CodedError, hasCode } from "../../base/errors.ts";
import { type DurableTarget, type ElementId, HIDDEN_RANK, type TargetNote } from "../../protocol/page/elements.ts";
import type { Miss, PageResults, PageTarget, Pick, QueryTarget, Reached } from "../../protocol/page/requests.ts";
import type { PageAccess } from "./access.ts";
import { learnFrames } from "./learn.ts";
import type { Held } from "./refs.ts";
import { byRealm, type Found, LISTED, scopesOf, search } from "./search.ts";
import { signsOf } from "./signs.ts";
import { revisit, visit, visitInner, type World } from "./world.ts";

const NEAREST = 3;
const TWINS_COUNTED = 1000;

/** Whether it names one element for good, and so cannot be looked for again. */
const isPinned = (target: PageTarget): boolean => !("query" in target) || (!!target.within && isPinned(target.within));

async function introduce(access: PageAccess, elements: Held[]): Promise<string> {
  const each = elements.map((held) =>
    revisit(access, held, async (world) =>
      world.withRefs((await world.ask<string[]>("introduceAll", [held.id])).join()),
    ),
  );
  return (await Promise.all(each)).join("; ");
}

/** A page may link to a thing twice, as from a list and from a tree beside it. Which is taken is then no guess. */
async function leadToOnePlace(access: PageAccess, elements: Held[]): Promise<boolean> {
  const each = elements.map((held) =>
    revisit(access, held, (world) => world.askElement<string | null>(held.id, "linkOf")),
  );
  const links = await Promise.all(each);
  return links.every((link) => link !== null && link === links[0]);
}

async function choose(access: PageAccess, target: PageTarget, pick: Pick, patienceMs?: number): Promise<Held | Miss> {
  const takesFirst = pick !== "visible" && "query" in target && "css" in target.query;
  const { rank, count, elements } = await search(access, target, {
    withHidden: takesFirst && pick === "first",
    patienceMs,
  });
  const [first] = elements;
  if (!first) return { problem: "nothing matches the target", missing: "none" };
  const isHidden = rank >= HIDDEN_RANK;
  if (isHidden && pick === "visible") {
    const which = count === 1 ? `${await introduce(access, [first])} is` : `all ${count} matches are`;
    return { problem: `${which} hidden`, missing: "hidden" };
  }
  if (count === 1 || takesFirst) return first;
  if ("query" in target && target.exact && count === elements.length && (await leadToOnePlace(access, elements)))
    return first;
  const listed = await introduce(access, elements.slice(0, LISTED));
  const matches = `The target matches ${count} ${isHidden ? "hidden" : "visible"} elements`;
  const advice = "Nothing was done. Use one of these refs, or add within or nth.";
  throw new CodedError("ambiguous_target", `${matches}: ${listed}${count > LISTED ? "; …" : ""}. ${advice}`);
}

export async function frameOwner(access: PageAccess, frameId: string): Promise<Held | null> {
  const parentId = access.page.frames.get(frameId)?.parentId;
  if (!parentId) return null;
  return visit(access, parentId, async (world) => {
    await learnFrames(world);
    const id = world.realm.frameOwners.get(frameId);
    if (id === undefined) throw new CodedError("stale_target", "The target's frame is no longer in the page.");
    return { realm: world.realm, id };
  });
}

function targetOf(durable: DurableTarget): QueryTarget {
  if (typeof durable === "string") return { query: { css: durable } };
  const { within, nth, exact = true, ...query } = durable;
  return { query, nth, exact, within: within === undefined ? undefined : targetOf(within) };
}

function inside(frame: DurableTarget, durable: DurableTarget): DurableTarget {
  if (typeof durable === "string") return { css: durable, within: frame };
  return { ...durable, within: durable.within === undefined ? frame : inside(frame, durable.within) };
}

/** The runtime proves a target only within its own document. */
async function namesOf(access: PageAccess, held: Held): Promise<Omit<TargetNote, "given" | "moment">> {
  const note = await revisit(access, held, (world) => world.askElement<TargetNote>(held.id, "note"));
  const { durable, steady } = note.names;
  if (!durable || access.page.frames.size === 1) return note;
  const matchesOf = (target: DurableTarget) => search(access, targetOf(target), { limit: TWINS_COUNTED });
  const placeIn = ({ elements }: Found) =>
    elements.findIndex(({ realm, id }) => realm === held.realm && id === held.id);
  const found = await matchesOf(durable);
  if (found.count === 1 && placeIn(found) === 0) return note;
  const { frameId } = held.realm;
  const owner = frameId !== access.rootFrameId && (await frameOwner(access, frameId));
  const frame = owner && (await namesOf(access, owner)).names.durable;
  const placed = frame ? inside(frame, durable) : durable;
  const twin = { ...(typeof placed === "string" ? { css: placed } : placed), nth: undefined };
  const twins = await matchesOf(twin);
  const nth = placeIn(twins);
  const unique = nth < 0 ? null : { ...twin, nth: twins.count > 1 ? nth : undefined };
  return {
    ...note,
    names: { ...note.names, durable: unique, steady: frame && steady ? inside(frame, steady) : steady },
  };
}

async function noteOf(access: PageAccess, held: Held): Promise<Reached["note"]> {
  const [note, signs] = await Promise.all([namesOf(access, held), signsOf(access)]);
  return { ...note, moment: { at: Date.now(), signs } };
}

export interface Reach {
  target: PageTarget;
  pick: Pick;
  noting?: boolean | undefined;
  patienceMs?: number | undefined;
}

/** Finds the target's element and works on it, in its document. */
export async function reach<Value>(
  access: PageAccess,
  { target, pick, noting, patienceMs }: Reach,
  work: (world: World, id: ElementId) => Promise<{ value?: Value } | Miss>,
): Promise<Reached<Value> | Miss> {
  try {
    const held = await choose(access, target, pick, patienceMs);
    if ("problem" in held) return held;
    const note = noting ? await noteOf(access, held) : undefined;
    return await revisit(access, held, async (world) => {
      const outcome = await work(world, held.id);
      return "problem" in outcome ? outcome : { element: world.locate(held.id), value: outcome.value as Value, note };
    });
  } catch (error) {
    if (!hasCode(error, "stale_target") || isPinned(target)) throw error;
    return { problem: "the page kept replacing it" };
  }
}

/** Over all matches. An element that is stale is no longer there. */
export async function stateOf(
  access: PageAccess,
  target: PageTarget,
  patienceMs?: number,
): Promise<PageResults["targetState"]> {
  try {
    const {
      rank,
      elements: [first],
    } = await search(access, target, { limit: 1, patienceMs });
    if (!first) return "detached";
    // To a selector, an input that is hidden behind its label is hidden.
    if ("query" in target) return rank < ("css" in target.query ? 1 : HIDDEN_RANK) ? "visible" : "hidden";
    return (await revisit(access, first, (world) => world.askElement<boolean>(first.id, "isShown")))
      ? "visible"
      : "hidden";
  } catch (error) {
    if (!hasCode(error, "stale_target")) throw error;
    return isPinned(target) ? "detached" : "changing";
  }
}

/** A sentence on what comes nearest to a target that has no visible match. */
export async function nearestTo(access: PageAccess, target: PageTarget): Promise<string> {
  const advice = "look() shows what the page has.";
  if (!("query" in target)) return advice;
  const scopes = await scopesOf(access, target);
  if (target.within && scopes?.length === 0)
    return `Nothing matches its within. ${await nearestTo(access, target.within)}`;
  const all = target.nth === undefined ? 0 : (await search(access, { ...target, nth: undefined })).count;
  if (all > 0) return `Without nth, which counts from 0, it has ${all === 1 ? "1 match" : `${all} matches`}.`;
  const { query } = target;
  if ("css" in query) return advice;
  const ask = (ids: ElementId[] | null) => async (world: World) => {
    const near = await world.ask<{ text: string; score: number }[]>("nearest", query, ids, NEAREST);
    return near.map(({ text, score }) => ({ score, text: () => world.withRefs(text) }));
  };
  const frames = [...access.page.frames.keys()];
  const answers = scopes
    ? byRealm(scopes).map(([realm, ids]) => revisit(access, { realm }, ask(ids)))
    : frames.map((frameId) => visitInner(access, frameId, ask(null)));
  const near = (await Promise.all(answers)).flatMap((each) => (typeof each === "string" ? [] : each));
  const listed = near.sort((a, b) => b.score - a.score).slice(0, NEAREST);
  const closed = frames.some((frameId) => !access.mayRead(frameId))
    ? " A frame that is not permitted was not searched."
    : "";
  return (listed.length > 0 ? `Nearest: ${listed.map(({ text }) => text()).join("; ")}.` : advice) + closed;
}
