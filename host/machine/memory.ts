import * as z from "zod";
import { CodedError } from "../../shared/base/errors.ts";
import { LIMITS } from "../../shared/base/limits.ts";
import { fitsBytes, isRecord } from "../../shared/base/text.ts";
import { withFileLock } from "../system/file-lock.ts";
import { writePrivateFile } from "../system/files.ts";
import { readStoredJson } from "../system/stored-json.ts";

const MEMORY_VERSION = 1;
const MAX_KEY_CHARS = 1024;
const MAX_TOTAL_BYTES = 16 * 1024 * 1024;

type Values = Map<string, unknown>;

const storedSchema = z.object({ version: z.literal(MEMORY_VERSION), values: z.custom<object>(isRecord) });

/** `repl.memory`: JSON values in one file, which every process of ours shares. */
export class Memory {
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  /** Needs no lock, because the file is only ever replaced whole. */
  async read(): Promise<Values> {
    const stored = await readStoredJson(this.#path, MEMORY_VERSION, storedSchema);
    return new Map(Object.entries(stored?.values ?? {}));
  }

  async set(key: string, value: unknown): Promise<void> {
    if (value === undefined)
      throw new CodedError("invalid_input", "Memory holds JSON values. To remove a key, delete it.");
    if (key.length > MAX_KEY_CHARS || !fitsBytes(JSON.stringify(value), LIMITS.valueBytes)) {
      throw new CodedError(
        "too_large",
        `A memory key is at most ${MAX_KEY_CHARS} characters, and a value 1 MiB of JSON.`,
      );
    }
    await withFileLock(this.#path, async () => this.#write((await this.read()).set(key, value)));
  }

  delete(key: string): Promise<boolean> {
    return withFileLock(this.#path, async () => {
      const values = await this.read();
      const deleted = values.delete(key);
      if (deleted) await this.#write(values);
      return deleted;
    });
  }

  async #write(values: Values): Promise<void> {
    const text = JSON.stringify({ version: MEMORY_VERSION, values: Object.fromEntries(values) });
    if (!fitsBytes(text, MAX_TOTAL_BYTES))
      throw new CodedError("too_large", "Memory is full at 16 MiB. Delete some keys.");
    await writePrivateFile(this.#path, text);
  }
}
