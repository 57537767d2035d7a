import { posix } from "node:path";
import { isRecord } from "../../../shared/base/text.ts";
import { parseRegistry, REGISTRY_FILE, type Registry, SPEC_VERSION, TOOLS_FOLDER } from "./registry.ts";
import { insidePath } from "./spec.ts";
import { isToolFile, isUnder, type Tree, UNREAD_TEXT } from "./tree.ts";

export interface Selected {
  namespace: string;
  file: string;
  status?: string;
  notes?: string;
  /** Whether the registry marks it so; absent without a registry. */
  selfHosted?: boolean;
}

/** A path within a tree. `folderName` is the namespace of files at the root, in place of their stems. */
export interface Scope {
  tree: Tree;
  path: string;
  folderName?: string;
}

const textOf = (value: unknown) => (typeof value === "string" && value !== "" ? value : undefined);

function namespaceByPlace(file: string, folderName?: string): string {
  const { dir, name } = posix.parse(file);
  return dir === "" ? (folderName ?? name) : posix.basename(dir);
}

export async function readRegistry(tree: Tree): Promise<Registry | null> {
  const [bytes = "missing"] = await tree.read([REGISTRY_FILE]);
  if (bytes === "missing") return null;
  if (typeof bytes === "string") throw new Error(`${REGISTRY_FILE} ${UNREAD_TEXT[bytes]}.`);
  return parseRegistry(bytes);
}

/** Each file that the registry lists under `path`, once. */
export function selectListed(registry: Registry, path: string, warn: (message: string) => void): Selected[] {
  if (registry.spec_version === undefined) warn(`${REGISTRY_FILE} has no spec_version; reading it as ${SPEC_VERSION}.`);
  const selected = new Map<string, Selected>();
  for (const [index, entry] of registry.tools.entries()) {
    if (!isRecord(entry) || typeof entry.file !== "string") {
      warn(`Skipped entry ${index + 1} of ${REGISTRY_FILE}, which names no file.`);
      continue;
    }
    const file = insidePath(entry.file);
    if (file === null) throw new Error(`${REGISTRY_FILE} lists ${entry.file}, a path that leaves the repository.`);
    const namespace = textOf(entry.namespace) ?? textOf(entry.domain) ?? namespaceByPlace(file);
    const key = `${namespace}/${file}`;
    if (!isUnder(file, path) || selected.has(key)) continue;
    const [status, notes] = [textOf(entry.status), textOf(entry.notes)];
    selected.set(key, { namespace, file, status, notes, selfHosted: entry.self_hosted === true });
  }
  return [...selected.values()];
}

/** Every tool file under the path, or under `domains/` if there is no path and that folder exists. */
export function selectPresent({ tree, path, folderName }: Scope): Selected[] {
  const inToolsFolder = path === "" ? tree.list(TOOLS_FOLDER).filter((file) => file !== TOOLS_FOLDER) : [];
  return (inToolsFolder.length > 0 ? inToolsFolder : tree.list(path))
    .filter(isToolFile)
    .map((file) => ({ namespace: namespaceByPlace(file, folderName), file }));
}

/** The files that `add` installs; at least one. */
export async function selectFiles(scope: Scope, label: string, warn: (message: string) => void): Promise<Selected[]> {
  const { tree, path } = scope;
  const registry = await readRegistry(tree);
  const selected = registry ? selectListed(registry, path, warn) : selectPresent(scope);
  if (selected.length > 0) return selected;
  if (path !== "" && tree.list(path).length === 0) throw new Error(`${label} has no path ${path}.`);
  const where = path === "" ? "" : ` under ${path}`;
  throw new Error(
    registry ? `${REGISTRY_FILE} of ${label} lists no tool${where}.` : `${label} has no .js file${where}.`,
  );
}
