import type { ElementNames } from "../../protocol/page/elements.ts";
import type { HandDeed, RecorderHostApi } from "../../protocol/page/recording.ts";
import type { Peer } from "../../protocol/rpc.ts";
import { contentOf } from "../runtime/dom/names.ts";
import { FIELDS } from "../runtime/dom/roles.ts";
import { namesOf } from "../runtime/targets/durable.ts";
import { allMatches, bestOf } from "../runtime/targets/match.ts";

/** How long a gesture gets to change the page, such as by a menu that fades out. */
const EFFECT_MS = 600;
const LONGEST_TEXT = 120;

export interface Note {
  readonly id: number;
  readonly at: number;
  readonly element: Element | undefined;
  deed: HandDeed;
}

/** A paragraph or a list's item has no name, but a person knows it by what it says. */
export function namesFor(element: Element): ElementNames {
  const names = namesOf(element);
  const text = names.name || FIELDS.has(names.role) ? "" : contentOf(element);
  if (!text || text.length > LONGEST_TEXT) return names;
  const { elements } = bestOf(allMatches({ text }));
  return { ...names, name: text, durable: elements.length === 1 && elements[0] === element ? { text } : names.durable };
}

export function deedOn(element: Element | undefined, action: HandDeed["action"], ...args: HandDeed["args"]): HandDeed {
  return { action, elements: element ? [namesFor(element)] : [], args };
}

const shownText = () => document.body?.innerText;

/** This document's steps. Each is sent as it begins, since the page may be gone by its end, and amended later. */
export class Notes {
  readonly all: Note[] = [];
  readonly #host: Peer<RecorderHostApi>;
  #lastId = 0;
  #undecided: (() => void) | undefined;
  #timer: number | undefined;

  constructor(host: Peer<RecorderHostApi>) {
    this.#host = host;
  }

  get last(): Note | undefined {
    return this.all.at(-1);
  }

  add(element: Element | undefined, deed: HandDeed, { at = Date.now(), unsure = false } = {}): Note {
    this.decide();
    const note = { id: ++this.#lastId, at, element, deed };
    this.all.push(note);
    this.#host.notify("did", { id: note.id, at, deed, unsure });
    return note;
  }

  /** For a gesture that mostly does nothing, such as a click on plain text. */
  addIfEffective(element: Element | undefined, deed: HandDeed, at?: number): Note {
    const note = this.add(element, deed, { at, unsure: true });
    const before = shownText();
    this.later(() => (shownText() === before ? this.drop(note, { ifIdle: true }) : this.amend(note, {})));
    return note;
  }

  amend(note: Note, change: Partial<HandDeed>): void {
    if (!this.all.includes(note)) return;
    note.deed = { ...note.deed, ...change };
    this.#host.notify("did", { id: note.id, at: note.at, deed: note.deed });
  }

  drop(note: Note, { ifIdle = false } = {}): void {
    const at = this.all.indexOf(note);
    if (at < 0) return;
    this.all.splice(at, 1);
    this.#host.notify("drop", { id: note.id, ifIdle });
  }

  /** Runs once the page has had time to react, and at the latest before the next gesture. */
  later(decision: () => void, ms = EFFECT_MS): void {
    this.decide();
    this.#undecided = decision;
    this.#timer = setTimeout(() => this.decide(), ms);
  }

  decide(): void {
    const decision = this.#undecided;
    this.#undecided = undefined;
    clearTimeout(this.#timer);
    decision?.();
  }
}
