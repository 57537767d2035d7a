import * as z from "zod";
import { messageOf } from "../../../shared/base/errors.ts";
import { withFileLock } from "../../system/file-lock.ts";
import { isRunning } from "../../system/processes.ts";
import { readStoredJson, writeStoredJson } from "../../system/stored-json.ts";

const VERSION = 1;
const KEEP_MS = 30 * 24 * 3600_000;
const KEEP_TABS = 1000;

const entrySchema = z.object({ targetId: z.string(), pid: z.int().positive(), at: z.number() });
const recordSchema = z.object({ version: z.literal(VERSION), tabs: z.array(entrySchema) });

type Entry = z.infer<typeof entrySchema>;

/**
 * CDP has no tab groups, so the tabs that xwebmcp opened are noted on disk, each with the process that has it.
 * Target ids are random and unique, so the record needs no address, and holds no token.
 */
export class OwnTabs {
  readonly #file: string;
  readonly #warn: (message: string) => void;
  /** This process's, whether or not the record can be written. */
  readonly #held = new Set<string>();
  #saved: Promise<void> = Promise.resolve();

  constructor(file: string, warn: (message: string) => void) {
    this.#file = file;
    this.#warn = warn;
  }

  has(targetId: string): boolean {
    return this.#held.has(targetId);
  }

  /** Takes over those of the open tabs that a process which has ended left behind. */
  claimLeftovers(open: Set<string>): Promise<void> {
    return this.#update((entries) => {
      for (const { targetId, pid } of entries) if (open.has(targetId) && !isRunning(pid)) this.#held.add(targetId);
    });
  }

  add(targetId: string): void {
    this.#held.add(targetId);
    void this.#update();
  }

  remove(targetId: string): void {
    this.#held.delete(targetId);
  }

  /** Resolves once all that was added is on disk. */
  saved(): Promise<void> {
    return this.#saved;
  }

  #update(look?: (entries: Entry[]) => void): Promise<void> {
    const rewrite = async () => {
      const entries = (await readStoredJson(this.#file, VERSION, recordSchema))?.tabs ?? [];
      look?.(entries);
      if (this.#held.size === 0) return;
      const at = Date.now();
      const kept = entries.filter((entry) => !this.#held.has(entry.targetId) && at - entry.at < KEEP_MS);
      const held = [...this.#held].map((targetId) => ({ targetId, pid: process.pid, at }));
      const record = { version: VERSION, tabs: [...kept, ...held].slice(-KEEP_TABS) };
      await writeStoredJson(this.#file, record);
    };
    this.#saved = this.#saved
      .then(() => withFileLock(this.#file, rewrite))
      .catch((error: unknown) => this.#warn(`warning: later commands will not reuse these tabs. ${messageOf(error)}`));
    return this.#saved;
  }
}
