import { CodedError } from "../../base/errors.ts";
import type { ElementId } from "../../protocol/page/elements.ts";

let lastRealm = 0;

/** What the engine knows of the runtime in one document. It outlasts a detach of the debugger, as the runtime does. */
export class Realm {
  readonly key = ++lastRealm;
  readonly frameId: string;
  readonly uniqueContextId: string;
  /** By element, or by what a part is. */
  readonly refs = new Map<ElementId | string, number>();
  /** By the frame that each holds. */
  readonly frameOwners = new Map<string, ElementId>();
  /** The nodes that it has been told have listeners. */
  readonly listening = new Set<number>();
  /** How many more nodes the debugger counted than the runtime, when no closed root was left to explain that. */
  unexplainedNodes = 0;
  /** How many its process had when they were last counted, and when listeners were last looked for. */
  nodes = 0;
  nodesAtSnapshot = 0;
  loaded = false;

  constructor(frameId: string, uniqueContextId: string) {
    this.frameId = frameId;
    this.uniqueContextId = uniqueContextId;
  }
}

/** An element of some document. */
export interface Held {
  realm: Realm;
  id: ElementId;
}

/** Some lines of a `look` that were folded together. */
export interface Part {
  /** The element that was looked at; `null` for the holder's document. */
  scope: Held | null;
  /** With id 0, the top of that look. */
  holder: Held;
  /** Counts the holder's children. */
  from: number;
  length?: number | undefined;
  /** Finds the beginning again if lines have come or gone before it. */
  firstId?: ElementId | undefined;
  /** The elements of its outermost lines, as they were when it was last shown. */
  members?: Held[];
  /** The part is the rest of these matches. */
  search?: { find: string; skip: number };
}

export const PAGE_GONE = "the page that it was in has gone";

export function staleTarget(subject: string, why: string): CodedError {
  return new CodedError(
    "stale_target",
    `${subject} is stale: ${why}. Nothing was done. Call look() for the page as it is now.`,
  );
}

const lastGiven = new WeakMap<object, number>();

/** One tab's refs. None is given twice, nor to one reader in two tabs, so one that strays can do no harm. */
export class Refs {
  readonly #realms = new Map<string, Realm>();
  readonly #named = new Map<number, Held | Part>();
  #last = 0;

  realmOf(frameId: string, uniqueContextId: string): Realm {
    const known = this.#realms.get(frameId);
    if (known?.uniqueContextId === uniqueContextId) return known;
    if (known) this.#forget(known);
    const realm = new Realm(frameId, uniqueContextId);
    this.#realms.set(frameId, realm);
    return realm;
  }

  latestRealm(frameId: string): Realm | undefined {
    return this.#realms.get(frameId);
  }

  refOf(held: Held, reader: object): string {
    return this.#name(held.realm, held.id, held, reader);
  }

  refOfPart(part: Part, reader: object): string {
    const { scope, holder, from, length, firstId, search } = part;
    return this.#name(
      holder.realm,
      JSON.stringify([scope?.id, holder.id, from, length, firstId, search]),
      part,
      reader,
    );
  }

  partOf(ref: string): Part | undefined {
    const named = this.#named.get(Number(ref.slice(2)));
    return named && "holder" in named ? named : undefined;
  }

  /** The number of the next new ref. */
  upcoming(reader: object): number {
    return Math.max(this.#last, lastGiven.get(reader) ?? 0) + 1;
  }

  elementOf(ref: string, reader: object): Held {
    const number = Number(ref.slice(2));
    const held = this.#named.get(number);
    if (held && "id" in held) return held;
    if (held)
      throw new CodedError(
        "target_not_found",
        `${ref} is a fold, not an element. Open it with look({within: '${ref}'}), or name what it holds, as in {role: "link", name: "Help", within: '${ref}'}.`,
      );
    if (number < this.upcoming(reader)) throw staleTarget(ref, `${PAGE_GONE}, or is in another tab`);
    throw new CodedError(
      "target_not_found",
      `No look() has given the ref ${ref}. Call look(), and use one of its refs.`,
    );
  }

  #name(realm: Realm, key: ElementId | string, named: Held | Part, reader: object): string {
    let number = realm.refs.get(key);
    if (number === undefined) {
      number = this.#last = this.upcoming(reader);
      lastGiven.set(reader, number);
      realm.refs.set(key, number);
    }
    this.#named.set(number, named);
    return `@e${number}`;
  }

  #forget(realm: Realm): void {
    this.#realms.delete(realm.frameId);
    for (const number of realm.refs.values()) this.#named.delete(number);
    for (const frameId of realm.frameOwners.keys()) {
      const inner = this.#realms.get(frameId);
      if (inner) this.#forget(inner);
    }
  }
}
