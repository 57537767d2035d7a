import { existsSync } from "node:fs";
import type { Warning } from "../../../shared/protocol/shapes.ts";
import type { ToolEntry, ToolFile } from "../../../shared/protocol/tool-files.ts";
import type { Home } from "../../system/home.ts";
import { describeFiles, isBroken, type RawFile } from "./describe.ts";
import {
  addCommand,
  type FileGroup,
  fullName,
  groupByFile,
  type Lock,
  type LockedSource,
  ownerOfSource,
  stackName,
} from "./lock.ts";
import { atOwnHost } from "./own-host.ts";
import { currentHash, pathOf, readIntact, readMetadata, storeMetadata } from "./store.ts";

/** One file of the lock, with either its tools or the reason that it is not loaded. */
export interface LoadedFile {
  group: FileGroup;
  /** Absent for the `installed` layer. */
  source?: LockedSource;
  /** The source whose `add --at` says where these tools work: their own, or for a mend, the original's. */
  placedBy?: LockedSource;
  path: string;
  /** Every definition in the file; the lock may name only some. */
  definitions: ToolEntry[];
  problem?: Warning;
}

function problemOf({ group, source }: LoadedFile, code: string, cause: string): Warning {
  const repair = source ? `Run \`${addCommand(source)}\`` : "Install it again";
  return { code, message: `${group.map(fullName).join(", ")} is not loaded: ${cause} ${repair} to restore it.` };
}

function mismatchOf(file: LoadedFile): Warning {
  const cause = existsSync(file.path) ? "no longer matches its hash" : "is missing";
  return problemOf(file, "hash_mismatch", `${file.path} ${cause}.`);
}

export function originalOf({ sources }: Lock, mends: { namespace: string; name: string }[]): LockedSource | undefined {
  const names = mends.map(fullName);
  return sources.find(({ base_url, tools }) => base_url && tools.some((tool) => names.includes(fullName(tool))));
}

/** Checks every file against its hash. Only files without metadata, as the Go program leaves them, are evaluated. */
export async function loadFiles(home: Home, lock: Lock): Promise<LoadedFile[]> {
  const undescribed: (RawFile & { loaded: LoadedFile })[] = [];
  const load = (group: FileGroup, source?: LockedSource) => {
    const [{ namespace, sha256, file }] = group;
    const path = pathOf(home, group[0], source);
    const loaded: LoadedFile = { group, source, placedBy: source ?? originalOf(lock, group), path, definitions: [] };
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
  for (const file of files) {
    const lacking = file.group.find(({ id, name }) => id && !file.definitions.some(({ tool }) => tool.name === name));
    if (lacking) file.problem ??= problemOf(file, "invalid_tool", `its file defines no tool called ${lacking.name}.`);
  }
  return files;
}

/** The definitions that the lock names, with the registry's status and notes. */
export function lockedDefinitions({ group, definitions, source, placedBy }: LoadedFile): ToolEntry[] {
  return definitions.flatMap((definition) => {
    const locked = group.find(({ name }) => name === definition.tool.name) ?? group.find(({ id }) => id === undefined);
    if (!locked) return [];
    const { id, url_patterns, status, notes } = locked;
    const placed = atOwnHost(definition, placedBy ?? {});
    // Evaluated again, a source's file could name other sites than those that the user agreed to.
    const agreed = placed.match.url_patterns.filter((each) => !source || !id || url_patterns?.includes(each));
    return [{ ...placed, match: { url_patterns: agreed }, ...(status && { status }), ...(notes && { notes }) }];
  });
}

export function toToolFile(loaded: LoadedFile): ToolFile {
  const [{ namespace, file, sha256 }] = loaded.group;
  const layer = loaded.source
    ? { layer: "added" as const, from: ownerOfSource(loaded.source) }
    : { layer: "installed" as const };
  return { namespace, file: stackName(namespace, file), hash: sha256, ...layer, tools: lockedDefinitions(loaded) };
}
