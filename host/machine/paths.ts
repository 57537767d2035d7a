import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

const MAX_LINKS = 40;

export function isInside(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Where a write to `path` would land: links are followed, also those that lead to nothing yet. */
export async function realLocation(path: string, links = 0): Promise<string> {
  const absolute = resolve(path);
  try {
    return await realpath(absolute);
  } catch (error) {
    if (links > MAX_LINKS || dirname(absolute) === absolute) throw error;
  }
  const parent = await realLocation(dirname(absolute), links);
  const entry = join(parent, basename(absolute));
  const target = await readlink(entry).catch(() => undefined);
  return target === undefined ? entry : realLocation(resolve(parent, target), links + 1);
}
