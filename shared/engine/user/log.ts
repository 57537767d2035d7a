import { ignore } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Invocation } from "../../protocol/shapes.ts";
import { byteLength } from "../../base/text.ts";
import type { Store } from "../ports.ts";
import type { Emitter } from "../../base/waiting.ts";

/** Writes are gathered, to keep storage off the path of a call. */
const SAVE_DELAY_MS = 200;

export interface LogEntry {
  version: 1;
  /** Counts up. The entry is stored in slot `serial` modulo the log's length. */
  serial: number;
  clientKey: string | null;
  clientName: string;
  /** The origin that the call ran on. */
  site: string;
  /** Every origin that it worked on. */
  sites?: string[];
  /** What it did, in plain words. */
  steps?: string[];
  /** It ended at a question to the user. */
  refused?: "denied" | "lapsed";
  invocation: Invocation;
  /** It opened, loaded, showed or closed a tab: the user sees it, and `get_invocation` does not list it. */
  tabAction?: boolean;
}

const slotKey = (serial: number) => `call-log.${serial % LIMITS.loggedCalls}`;

/** The recent calls. It is never given a call's input. */
export class CallLog {
  readonly #entries = new Map<string, LogEntry>();
  readonly #bytes = new Map<LogEntry, number>();
  readonly #unsaved = new Set<LogEntry>();
  readonly #store: Store;
  readonly #changes: Emitter;
  #nextSerial = 0;
  #saveTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(store: Store, changes: Emitter) {
    this.#store = store;
    this.#changes = changes;
  }

  async restore(): Promise<void> {
    if (!(await this.#store.get(slotKey(0)).then((first) => first !== undefined))) return;
    const slots = await Promise.all(
      Array.from({ length: LIMITS.loggedCalls }, (_, slot) => this.#store.get(slotKey(slot))),
    );
    const stored = slots.flatMap((text) =>
      typeof text === "string" ? [{ text, entry: JSON.parse(text) as LogEntry }] : [],
    );
    for (const { text, entry } of stored.sort((a, b) => a.entry.serial - b.entry.serial)) {
      if (entry.invocation.status === "running") entry.invocation.status = "outcome_unknown";
      this.#entries.set(entry.invocation.invocation_id, entry);
      this.#bytes.set(entry, byteLength(text));
      this.#nextSerial = entry.serial + 1;
    }
  }

  add(fields: Omit<LogEntry, "version" | "serial">): void {
    const entry: LogEntry = { version: 1, serial: this.#nextSerial++, ...fields };
    this.#entries.set(entry.invocation.invocation_id, entry);
    const [oldest] = this.#entries.values();
    if (oldest && this.#entries.size > LIMITS.loggedCalls) this.#forget(oldest);
    this.#touch(entry);
  }

  update(
    id: string,
    changes: Partial<Invocation>,
    { site, ...facts }: Partial<Pick<LogEntry, "site" | "sites" | "steps" | "refused">>,
  ): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    Object.assign(entry.invocation, changes);
    Object.assign(entry, facts, { site: site ?? entry.site });
    this.#touch(entry);
  }

  get(id: string): LogEntry | undefined {
    return this.#entries.get(id);
  }

  /** The newest first. */
  recent(): LogEntry[] {
    return [...this.#entries.values()].reverse();
  }

  stop(): void {
    clearTimeout(this.#saveTimer);
  }

  #touch(entry: LogEntry): void {
    this.#unsaved.add(entry);
    this.#saveTimer ??= setTimeout(() => this.#save(), SAVE_DELAY_MS);
    this.#changes.emit();
  }

  #forget(entry: LogEntry): void {
    this.#entries.delete(entry.invocation.invocation_id);
    this.#bytes.delete(entry);
    this.#unsaved.delete(entry);
  }

  #save(): void {
    this.#saveTimer = undefined;
    const texts = new Map([...this.#unsaved].map((entry) => [entry, JSON.stringify(entry)]));
    for (const [entry, text] of texts) this.#bytes.set(entry, byteLength(text));
    let total = [...this.#bytes.values()].reduce((sum, bytes) => sum + bytes, 0);
    for (const entry of this.#entries.values()) {
      if (total <= LIMITS.logBytes) break;
      total -= this.#bytes.get(entry) ?? 0;
      this.#forget(entry);
      this.#store.set(slotKey(entry.serial), null).catch(ignore);
    }
    for (const entry of this.#unsaved) this.#store.set(slotKey(entry.serial), texts.get(entry)).catch(ignore);
    this.#unsaved.clear();
  }
}
