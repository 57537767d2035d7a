import { mkdirSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { ignore, messageOf } from "../../shared/base/errors.ts";
import type { LibraryFeed } from "../../shared/protocol/library-feed.ts";
import { type ToolFile, toolFileSchema } from "../../shared/protocol/tool-files.ts";
import { sha256Of } from "../system/hash.ts";
import { FOLDER_MODE } from "../system/home.ts";
import { watchFolders } from "../system/watch.ts";
import { isRunning } from "../system/processes.ts";
import { readStoredJson, writeStoredJson } from "../system/stored-json.ts";

const VERSION = 1;
const recordSchema = z.object({ version: z.literal(VERSION), files: z.array(toolFileSchema) });
const RECORD_NAME = /^([0-9a-f]+)-(\d+)\.json$/;

/**
 * Each process applies the library to a remote browser by itself, so `xwebmcp dev` hands its tools to the others that
 * use the same browser through a file, which counts for as long as its process runs.
 */
export class SharedDev {
  readonly #folder: string;
  readonly #browser: string;
  #written: Promise<unknown> | undefined;

  constructor(folder: string, address: string) {
    this.#folder = folder;
    this.#browser = sha256Of(address).slice(0, 16);
  }

  async publish(files: ToolFile[]): Promise<void> {
    if (files.length === 0 && !this.#written) return;
    const path = join(this.#folder, `${this.#browser}-${process.pid}.json`);
    const record = { version: VERSION, files };
    const write = () => (files.length > 0 ? writeStoredJson(path, record) : rm(path, { force: true }));
    this.#written = (this.#written ?? Promise.resolve()).then(write, write);
    await this.#written;
  }

  /** The library, with the other processes' dev layers on top. */
  over(library: LibraryFeed): LibraryFeed {
    const readLibrary: LibraryFeed["readLibrary"] = async (params) => {
      const { files, warnings, ...rest } = await library.readLibrary(params);
      try {
        return { ...rest, warnings, files: [...(await this.#readOthers()), ...files] };
      } catch (error) {
        return { ...rest, files, warnings: [...warnings, { code: "library_unreadable", message: messageOf(error) }] };
      }
    };
    return { ...library, readLibrary };
  }

  watch(onChange: () => void): () => Promise<void> {
    mkdirSync(this.#folder, { recursive: true, mode: FOLDER_MODE });
    const isOthers = (path: string) => path.endsWith(".json") && !path.endsWith(`-${process.pid}.json`);
    return watchFolders(this.#folder, isOthers, { onChange, onError: ignore }).stop;
  }

  async #readOthers(): Promise<ToolFile[]> {
    const files: ToolFile[] = [];
    for (const name of await readdir(this.#folder).catch(() => [])) {
      const [, browser, pid] = RECORD_NAME.exec(name) ?? [];
      const path = join(this.#folder, name);
      if (!browser || Number(pid) === process.pid) continue;
      if (!isRunning(Number(pid))) await rm(path, { force: true });
      else if (browser === this.#browser)
        files.push(...((await readStoredJson(path, VERSION, recordSchema))?.files ?? []));
    }
    return files.map((file) => ({ ...file, layer: "dev" }));
  }
}
