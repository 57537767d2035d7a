import { existsSync } from "node:fs";
import type { Warning } from "../../../shared/protocol/shapes.ts";
import type { ToolEntry, ToolFile } from "../../../shared/protocol/tool-files.ts";
import type { Home } from "../../system/home.ts";
import { describeFiles, isBroken, type RawFile } from "./describe.ts";
import { type FileGroup, fullName, groupByFile, type Lock, type LockedSource, stackName } from "./lock.ts";
import { currentHash, pathOf, readIntact, readMetadata, storeMetadata } from "./store.ts";

/** One file of the lock, with either its tools or the reason that it is not loaded. */
export interface LoadedFile {
  group: FileGroup;
  /** Absent for the `installed` layer. */
  source?: LockedSource;
  path: string;
  /** Every definition in the file; the lock may name only some. */
  definitions: ToolEntry[];
  problem?: Warning;
}

function problemOf({ group, source }: LoadedFile, code: string, cause: string): Warning {
  const repair = source ? `Run \`xwebmcp add ${source.spec}\`` : "Install it again";
  return { code, message: `${group.map(fullName).join(", ")} is not loaded: ${cause} ${repair} to restore it.` };
}

function mismatchOf(file: LoadedFile): Warning {
  const cause = existsSync(file.path) ? "no longer matches its hash" : "is missing";
  return problemOf(file, "hash_mismatch", `${file.path} ${cause}.`);
}

/** Checks every file against its hash. Only files without metadata, as the Go program leaves them, are evaluated. */
export async function loadFiles(home: Home, lock: Lock): Promise<LoadedFile[]> {
  const undescribed: (RawFile & { loaded: LoadedFile })[] = [];
  const load = (group: FileGroup, source?: LockedSource) => {
    const [{ namespace, sha256, file }] = group;
    const path = pathOf(home, group[0], source);
    const loaded: LoadedFile = { group, source, path, definitions: [] };
    const known = currentHash(path) === sha256 && readMetadata(home, namespace, sha256);
    const bytes = !known && readIntact(path, sha256);
    if (known) loaded.definitions = known;
    else if (bytes) undescribed.push({ namespace, file, bytes, loaded });
    else loaded.problem = mismatchOf(loaded);
    return loaded;
  };
  const files = [
    ...groupByFile(lock.installed).map((group) => load(group)),
    ...lock.sources.flatMap((source) => groupByFile(source.tools).map((group) => load(group, source))),
  ];

  const results = await describeFiles(undescribed);
  for (const [index, { loaded }] of undescribed.entries()) {
    const result = results[index];
    if (!result || isBroken(result)) loaded.problem = problemOf(loaded, "invalid_tool", `${result?.error.message}`);
    else {
      loaded.definitions = result.tools;
      try {
        storeMetadata(home, result);
      } catch {
        // A home that cannot be written still opens; it is only slower.
      }
    }
  }
  return files;
}

/** The definitions that the lock names, with the registry's status and notes. */
export function lockedDefinitions({ group, definitions }: LoadedFile): ToolEntry[] {
  return definitions.flatMap((definition) => {
    const locked = group.find(({ name }) => name === definition.tool.name) ?? group.find(({ id }) => id === undefined);
    if (!locked) return [];
    const { status, notes } = locked;
    return [{ ...definition, ...(status && { status }), ...(notes && { notes }) }];
  });
}

export function toToolFile(loaded: LoadedFile): ToolFile {
  const [{ namespace, file, sha256 }] = loaded.group;
  const layer = loaded.source ? "added" : "installed";
  return { namespace, file: stackName(namespace, file), hash: sha256, layer, tools: lockedDefinitions(loaded) };
}
