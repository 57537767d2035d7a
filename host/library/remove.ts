import { existsSync, realpathSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Home } from "../system/home.ts";
import { allTools, dropTools, fullName, type Lock, type LockedSource, type LockedTool, urlOf } from "./store/lock.ts";
import { localPath, parseGitSpec, sourceKey } from "./sources/spec.ts";
import { type UpdateListeners, updateLock } from "./store/update.ts";

export interface Removal {
  tools: LockedTool[];
  /** Names that another layer still has. */
  stillThere: string[];
}

/** The source that `target` spells. A bare repository stands for all of its paths, unless it was added whole. */
function sourcesNamed(lock: Lock, target: string): LockedSource[] {
  const path = localPath(target);
  const asUrl = pathToFileURL(existsSync(path) ? realpathSync(path) : path).href;
  const git = parseGitSpec(target);
  const keys = [sourceKey(asUrl), git && !git.refAndPath && sourceKey(git.url, git.path)];
  const exact = lock.sources.filter(
    (source) => [git?.spec, target, path].includes(source.spec) || keys.includes(sourceKey(urlOf(source), source.path)),
  );
  return exact.length > 0 ? exact : lock.sources.filter((source) => keys.includes(sourceKey(urlOf(source))));
}

function toolsNamed(lock: Lock, target: string): LockedTool[] {
  const tools = allTools(lock);
  const inNamespace = tools.filter(({ namespace }) => namespace === target);
  if (inNamespace.length > 0) return inNamespace;
  const tool = tools.find((each) => fullName(each) === target || each.id === target);
  const sources = sourcesNamed(lock, target);
  if (tool && sources[0]) {
    throw new Error(
      `${target} names both a tool and a source. Give ${tool.id} for the tool, or ${urlOf(sources[0])} for the source.`,
    );
  }
  if (tool) return [tool];
  if (sources.length > 0) return sources.flatMap((source) => source.tools);
  const shown = parseGitSpec(target)?.spec ?? target;
  throw new Error(`The library has no source, namespace or tool called ${shown}. \`xwebmcp list\` shows what it has.`);
}

/** Removes a source, a namespace from every layer, or a tool from the first layer that has it. */
export function removeFromLibrary(home: Home, target: string, listeners: UpdateListeners): Promise<Removal> {
  return updateLock(
    home,
    (lock) => {
      const tools = toolsNamed(lock, target);
      dropTools(lock, tools);
      const left = new Set(allTools(lock).map(fullName));
      return { tools, stillThere: tools.map(fullName).filter((name) => left.has(name)) };
    },
    listeners,
  );
}
