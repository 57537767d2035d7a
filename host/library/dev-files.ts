import { existsSync, lstatSync, realpathSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ignore, messageOf } from "../../shared/base/errors.ts";
import type { ToolFile } from "../../shared/protocol/tool-files.ts";
import { decodeText, fileStamp } from "../system/files.ts";
import { describeFiles, isBroken } from "./store/describe.ts";
import { stackName } from "./store/lock.ts";
import { REGISTRY_FILE } from "./sources/registry.ts";
import { type LocalSource, openLocal } from "./sources/folder.ts";
import { readRegistry, type Selected, selectListed, selectPresent } from "./sources/select.ts";
import { isSkippedFolder, UNREAD_TEXT } from "./sources/tree.ts";

/** Some editors save by moving the old file away first, so a file that is gone gets this long to return. */
const RETURN_MS = 100;

interface Tracked {
  stamp: string;
  /** The last version that loaded. */
  good?: ToolFile;
}

/** The tool files under one path that is being edited, each in its last good version. */
export class DevFiles {
  /** The folder to watch: one level up, so that the path itself may be replaced. */
  readonly watchRoot: string;
  readonly #target: string;
  readonly #source: LocalSource;
  readonly #log: (line: string) => void;
  #tracked = new Map<string, Tracked>();
  #registry = { stamp: null as string | null, listed: [] as Selected[] };

  constructor(target: string, log: (line: string) => void) {
    if (!existsSync(target)) throw new Error(`There is no folder or file at ${target}.`);
    // Edits happen where a link points.
    this.#target = lstatSync(target).isSymbolicLink() ? realpathSync(target) : target;
    this.#source = openLocal(this.#target);
    this.#log = log;
    this.watchRoot = dirname(this.#target);
  }

  readonly covers = (path: string): boolean =>
    (path + sep).startsWith(this.#target + sep) && !path.slice(this.#target.length).split(sep).some(isSkippedFolder);

  /** By absolute path. */
  current(): [string, ToolFile][] {
    return [...this.#tracked].flatMap(([file, { good }]) => (good ? [[join(this.#source.root, file), good]] : []));
  }

  /** Looks at the disk again, and evaluates only what changed. */
  async scan(): Promise<void> {
    let found = await this.#find();
    if ([...this.#tracked.keys()].some((file) => !found.has(file))) {
      await sleep(RETURN_MS);
      found = await this.#find();
    }
    const changed = [...found.values()].filter(({ file, stamp }) => this.#tracked.get(file)?.stamp !== stamp);
    const tracked = new Map([...found].map(([file, { stamp }]) => [file, { ...this.#tracked.get(file), stamp }]));
    const fail = (file: string, message: string) =>
      this.#log(`error: ${message}${tracked.get(file)?.good ? " The last good version stays." : ""}`);

    const contents = await this.#source.tree.read(changed.map(({ file }) => file));
    const readable = changed.flatMap((selected, index) => {
      const path = join(this.#source.root, selected.file);
      const bytes = contents[index] ?? "missing";
      if (typeof bytes !== "string") return [{ namespace: selected.namespace, file: path, bytes, selected }];
      fail(selected.file, `${path} ${UNREAD_TEXT[bytes]}.`);
      return [];
    });
    const results = await describeFiles(readable);
    for (const [index, { selected, bytes }] of readable.entries()) {
      const { namespace, file, status, notes } = selected;
      const [result, entry] = [results[index], tracked.get(file)];
      if (!result || !entry) continue;
      if (isBroken(result)) fail(file, result.error.message);
      else {
        const tools = result.tools.map((tool) => ({ ...tool, status, notes }));
        const source = decodeText(bytes);
        entry.good = { namespace, file: stackName(namespace, file), hash: result.sha256, layer: "dev", source, tools };
      }
    }
    this.#tracked = tracked;
  }

  /** Unlike `add`, this includes files that the registry does not list yet. */
  async #find(): Promise<Map<string, Selected & { stamp: string }>> {
    const found = new Map<string, Selected & { stamp: string }>();
    for (const selected of [...selectPresent(this.#source), ...(await this.#listed())]) {
      const { file, namespace, status, notes } = selected;
      const stamp = fileStamp(join(this.#source.root, file));
      if (stamp !== null) found.set(file, { ...selected, stamp: `${stamp} ${namespace} ${status} ${notes}` });
    }
    return found;
  }

  async #listed(): Promise<Selected[]> {
    const { root, tree, path } = this.#source;
    const stamp = fileStamp(join(root, REGISTRY_FILE));
    if (stamp === this.#registry.stamp) return this.#registry.listed;
    this.#registry.stamp = stamp;
    try {
      const registry = await readRegistry(tree);
      this.#registry.listed = registry ? selectListed(registry, path, ignore) : [];
    } catch (error) {
      this.#log(`error: ${messageOf(error)}`);
    }
    return this.#registry.listed;
  }
}
