import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { LIMITS } from "../../../shared/base/limits.ts";
import { namespaceSchema } from "../../../shared/protocol/tool-files.ts";
import { isMissing } from "../../system/files.ts";
import { REGISTRY_FILE, TOOLS_FOLDER } from "./registry.ts";
import { insidePath } from "./spec.ts";
import { isSkippedFolder, type Tree, type Unread } from "./tree.ts";

function relativePath(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, "/");
}

function walk(root: string, folder: string): string[] {
  try {
    return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
      const path = folder === "" ? entry.name : `${folder}/${entry.name}`;
      if (!entry.isDirectory()) return [path];
      return isSkippedFolder(entry.name) ? [] : walk(root, path);
    });
  } catch (error) {
    if (!isMissing(error)) throw error;
    return existsSync(dirname(join(root, folder))) && lstatSync(join(root, folder), { throwIfNoEntry: false })
      ? [folder]
      : [];
  }
}

/** `named` is a path that the user typed, which may be a link to anywhere. */
export function folderTree(root: string, named?: string): Tree {
  const readOne = (path: string): Buffer | Unread => {
    try {
      const real = realpathSync.native(join(root, path));
      if (path !== named && insidePath(relative(realpathSync.native(root), real)) === null) return "outside";
      const stats = statSync(real);
      if (!stats.isFile()) return "missing";
      return stats.size > LIMITS.namespaceSourceBytes ? "too_large" : readFileSync(real);
    } catch (error) {
      return isMissing(error) ? "missing" : "unreadable";
    }
  };
  return { list: (path) => walk(root, path).sort(), read: async (paths) => paths.map(readOne) };
}

/** The repository whose `domains/` holds `path`, or that is `path`. */
export function repositoryOf(path: string): string | null {
  if (existsSync(join(path, REGISTRY_FILE))) return path;
  for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) {
    if (basename(folder) === TOOLS_FOLDER && existsSync(join(dirname(folder), REGISTRY_FILE))) return dirname(folder);
  }
  return null;
}

export interface LocalSource {
  root: string;
  path: string;
  tree: Tree;
  /** Set if the root is no repository and its name can serve as the namespace of the files directly in it. */
  folderName?: string;
}

/** Places a local folder or file in its repository, if it has one. */
export function openLocal(target: string): LocalSource {
  const isFile = statSync(target, { throwIfNoEntry: false })?.isFile();
  const root = repositoryOf(target) ?? (isFile ? dirname(target) : target);
  const path = relativePath(root, target);
  const isRepository = [REGISTRY_FILE, ".git"].some((name) => existsSync(join(root, name)));
  const folderName = isRepository ? undefined : namespaceSchema.safeParse(basename(root)).data;
  return { root, path, tree: folderTree(root, isFile ? path : undefined), folderName };
}
