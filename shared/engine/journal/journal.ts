import { TIMING } from "../../base/limits.ts";
import { until } from "../../base/waiting.ts";
import type { Rights } from "../../policy/sites.ts";
import type { Deed, JournalStep } from "../../protocol/journal.ts";
import type { DurableTarget, Moment, Signs } from "../../protocol/page/elements.ts";
import { fingerprintOf, isAction, isByAddress, isWrite } from "../../saving/steps.ts";
import { parseWebUrl } from "../../tools/patterns.ts";
import type { Tab } from "../tab/tab.ts";
import { type Happenings, TabActivity, type Watched } from "./activity.ts";

const KEPT = { steps: 1000, chars: 8_000_000 };
/** How long after a cell its last action may still be setting things off. */
const AFTERMATH_MS = 3000;

interface Entry {
  n: number;
  deed: Deed;
  chars: number;
  at: number;
  url: string;
  place: Place;
  /** Set once another action has begun. */
  happened?: Happenings;
  /** The action that it took over from. */
  previous?: Entry;
  says: Signs["messages"];
  closed?: string[];
  /** The fields that showed before it. */
  fields: string[];
  /** Unset until the page has been looked at after it. */
  asksPassword?: boolean;
  awaited?: DurableTarget;
}

interface Place {
  activity: TabActivity;
  /** As the journal last knew them. */
  addressed: Tab["addressed"];
  address: string;
  messages: string[];
  fields: string[];
  /** The tab came to its page by no step of this journal, so its next step needs one that goes there. */
  arrival: string | undefined;
  stop(): void;
}

const NOTHING: Happenings = { requests: [], moves: [], popups: [] };

/** The steps of one REPL or one recording, each with the effects that followed it. Held in memory only. */
export class Journal {
  readonly #rights: () => Rights;
  readonly #places = new Map<Tab, Place>();
  #entries: Entry[] = [];
  /** The action that owns what happens now. */
  #owner: Entry | undefined;
  #count = 0;
  #restedAt = 0;
  #fence = 0;

  constructor(rights: () => Rights) {
    this.#rights = rights;
  }

  /** Notes what the tab does from now on, for as long as the debugger is attached. Call it before a step there. */
  watch(tab: Tab): void {
    const known = this.#places.get(tab);
    const { addressed, address } = tab;
    const arrival = addressed?.landed === address ? addressed.url : address;
    if (!known) return void this.#open(tab, arrival);
    if (addressed !== known.addressed && (addressed?.url || address !== known.address)) known.arrival = arrival;
    known.addressed = addressed;
    known.activity.notingUntil = Number.POSITIVE_INFINITY;
  }

  /** The work pauses, as between cells. */
  rest(): void {
    this.#restedAt = Date.now();
    for (const [tab, place] of this.#places) {
      place.activity.notingUntil = Math.min(place.activity.notingUntil, Date.now() + AFTERMATH_MS);
      place.address = tab.address;
      if (!tab.closed) continue;
      place.stop();
      this.#places.delete(tab);
    }
  }

  /** The journal keeps `deed` itself, so a recorder may go on adding to its text. */
  add(tab: Tab, deed: Deed, { at: began = Date.now(), signs }: Partial<Moment> = {}): void {
    const at = Math.max(began, this.#fence);
    const place = this.#places.get(tab) ?? this.#open(tab, tab.address);
    const { arrival, activity } = place;
    if (arrival !== undefined && !isByAddress(deed) && parseWebUrl(arrival)) {
      const entry = this.#push(place, { action: "gotoUrl", elements: [], args: [activity.shown(arrival)] }, at);
      entry.happened = { ...NOTHING, moves: [{ at, url: activity.addressAt(at) }] };
    }
    Object.assign(place, { arrival: undefined, addressed: tab.addressed });
    if (signs) this.see(tab, signs);
    const owner = this.#owner;
    const entry = this.#push(place, deed, at);
    const earlier = owner?.place.activity.between(owner.at, at);
    // A script that runs while the last action is still at work has most likely only looked.
    const looksOn =
      deed.action === "js" && earlier?.requests.some((sent) => isWrite(sent) && (sent.doneAt ?? at) >= at);
    if (!isAction(deed) || looksOn) return void (entry.happened = NOTHING);
    if (owner) Object.assign(owner, { happened: earlier, previous: undefined });
    entry.previous = owner;
    this.#owner = entry;
  }

  /** What the tab has begun by now stays with the last action, however soon the next one follows. */
  async fence(tab: Tab): Promise<void> {
    this.#fence = (await this.#places.get(tab)?.activity.fence()) ?? this.#fence;
  }

  /** Waits, for a bounded time, for the answers to what the last action sent. */
  async answered(signal: AbortSignal | undefined): Promise<void> {
    if (!this.#owner) return;
    const { at, place } = this.#owner;
    const { tab } = place.activity;
    const isOpen = (sent: Watched) => !sent.doneAt && (sent.navigates || (isWrite(sent) && sent.documentAt < at));
    const isOver = () =>
      !tab.page || tab.page.dialog || !(tab.page.navigating() || place.activity.between(at).requests.some(isOpen));
    await until(tab.changes, isOver, { ms: TIMING.loadMs, signal });
  }

  /** Takes a step back. What followed it goes to the action before. */
  remove(deed: Deed): void {
    this.#entries = this.#entries.filter((entry) => entry.deed !== deed);
    if (this.#owner?.deed !== deed) return;
    this.#owner = this.#owner.previous;
    if (this.#owner) this.#owner.happened = undefined;
  }

  /** What the page shows now, which the last action in that tab has brought about. */
  see(tab: Tab, { asksPassword, fields, messages }: Signs): void {
    const place = this.#places.get(tab);
    if (!place || place.arrival !== undefined) return;
    const own = this.#entries.filter((entry) => entry.place === place && isAction(entry.deed));
    const last = this.#owner?.place === place ? this.#owner : own.at(-1);
    for (const entry of own) entry.asksPassword ??= asksPassword;
    last?.says.push(...messages.filter(({ text }) => !place.messages.includes(text)));
    if (last && asksPassword) last.asksPassword = true;
    if (last) last.closed = last.fields.filter((name) => !fields.includes(name));
    place.fields = fields;
    place.messages = messages.map(({ text }) => text);
  }

  /** Whether there has been an action since the last pause. */
  get hasActed(): boolean {
    return this.#owner !== undefined && this.#owner.at > this.#restedAt;
  }

  awaited(target: DurableTarget): void {
    if (this.#owner) this.#owner.awaited = target;
  }

  steps(): JournalStep[] {
    const secrets = this.#entries.flatMap(({ deed }) => deed.secret ?? []);
    return this.#entries.map(
      ({ n, deed, at, url, place: { activity }, happened, says, closed, asksPassword, awaited }) => {
        const effects = { ...activity.effectsOf(happened ?? activity.between(at), at), says, closed, asksPassword };
        return { ...deed, n, tab: activity.tab.id, url: withoutPasswords(url, secrets), effects, awaited };
      },
    );
  }

  clear(): void {
    for (const place of this.#places.values()) place.stop();
    this.#places.clear();
    this.#entries = [];
    this.#owner = undefined;
    this.#count = 0;
  }

  #open(tab: Tab, arrival: string | undefined): Place {
    const { addressed, address } = tab;
    const activity = new TabActivity(tab, this.#rights);
    const stopPopups = tab.popups.on((popup) => Date.now() <= activity.notingUntil && this.#open(popup, undefined));
    const stop = () => {
      activity.stop();
      stopPopups();
    };
    const place = { activity, addressed, address, messages: [], fields: [], arrival, stop };
    this.#places.set(tab, place);
    return place;
  }

  #push(place: Place, deed: Deed, at: number): Entry {
    const chars = JSON.stringify(deed).length;
    const entry: Entry = {
      n: ++this.#count,
      deed,
      chars,
      at,
      url: place.activity.addressAt(at),
      place,
      fields: place.fields,
      says: [],
    };
    this.#entries.push(entry);
    let total = this.#entries.reduce((sum, each) => sum + each.chars, 0);
    while (this.#entries.length > KEPT.steps || total > KEPT.chars) total -= this.#entries.shift()?.chars ?? total;
    return entry;
  }
}

/** A form that is sent by GET puts its password in the address. */
function withoutPasswords(address: string, secrets: string[]): string {
  const url = secrets.length > 0 ? parseWebUrl(address) : null;
  const held = [...(url?.searchParams ?? [])].filter(([, value]) => secrets.includes(fingerprintOf(value)));
  for (const [name] of held) url?.searchParams.delete(name);
  return url && held.length > 0 ? url.href : address;
}
