import { readFile, stat } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { CodedError, messageOf } from "../../shared/base/errors.ts";
import { LIMITS } from "../../shared/base/limits.ts";
import type { Definition } from "../../shared/protocol/shapes.ts";
import { namespaceSchema } from "../../shared/protocol/tool-files.ts";
import { parseOrRefuse } from "../../shared/protocol/validate.ts";
import { isMissing } from "../system/files.ts";
import type { Home } from "../system/home.ts";
import { describeFile, fileTooLarge, type RawFile } from "./store/describe.ts";
import { lockEntries } from "./store/entries.ts";
import { originalOf } from "./store/load.ts";
import { dropTools, type LockedTool } from "./store/lock.ts";
import { editablePath, replaceInstalled, saveEditable } from "./store/my-tools.ts";
import { atOwnHost } from "./store/own-host.ts";
import { storeFile } from "./store/store.ts";
import { updateLock } from "./store/update.ts";

export interface InstallRequest {
  path?: string;
  source?: string;
  namespace?: string;
}

export interface Installed {
  namespace: string;
  tools: Definition[];
  /** The file to edit, and how an edit takes effect. */
  file: string;
  note: string;
}

const FOLLOWED = "This is an ordinary tool file. Saving an edit to it updates the tool, unless the edit is broken.";
const COPIED = "A copy of this file is installed. After an edit, install it again, or follow it with `xwebmcp dev`.";

const badInput = (message: string) => new CodedError("invalid_input", message);

async function readToolFile(path: string): Promise<Buffer> {
  const unreadable = (error: unknown) => {
    throw badInput(isMissing(error) ? `There is no file at ${path}. Give its absolute path.` : messageOf(error));
  };
  const stats = await stat(path).catch(unreadable);
  if (!stats.isFile()) throw badInput(`${path} is not a file. Give one tool file, or run \`xwebmcp add\` on a folder.`);
  if (stats.size > LIMITS.namespaceSourceBytes) throw fileTooLarge(path);
  return readFile(path).catch(unreadable);
}

async function rawFileOf({ path, source, namespace }: InstallRequest): Promise<RawFile> {
  if (namespace !== undefined) parseOrRefuse(namespaceSchema, namespace, "namespace");
  if (path !== undefined && source === undefined) {
    const file = resolve(path);
    const bytes = await readToolFile(file);
    const folder = basename(dirname(file));
    if (namespace === undefined && !namespaceSchema.safeParse(folder).success) {
      throw badInput(
        `The folder name "${folder}" cannot be a namespace. Give \`namespace\`, such as the site's domain.`,
      );
    }
    return { namespace: namespace ?? folder, file, bytes };
  }
  if (source === undefined || path !== undefined) throw badInput("Give either `path`, or `source` and `namespace`.");
  if (namespace === undefined) throw badInput("`source` needs a `namespace`, such as the site's domain.");
  return { namespace, file: "source", bytes: Buffer.from(source) };
}

/** Puts a file's tools in the `installed` layer, each in place of the one with its name. */
export async function installTool(home: Home, request: InstallRequest): Promise<Installed> {
  const described = await describeFile(await rawFileOf(request), home);
  const { namespace } = described;
  return updateLock(home, async (lock, { staged }) => {
    const original = originalOf(lock, lockEntries(described));
    const tools = described.tools
      .map((entry) => atOwnHost(entry, original ?? {}))
      .map(({ id, kind, match, tool, examples, baseUrl }) => ({
        id,
        namespace,
        kind,
        match,
        tool,
        examples,
        base_url: baseUrl,
      }));
    storeFile(home, described);
    if (request.source !== undefined) {
      return { namespace, tools, file: await saveEditable(home, lock, described, staged), note: FOLLOWED };
    }
    const own = lock.installed.find(
      (tool) => tool.namespace === namespace && editablePath(home, tool) === described.file,
    );
    const link = own && { file: own.file, saved_sha256: own.saved_sha256 };
    const entries = lockEntries(described).map((entry) => ({ ...entry, ...link }));
    replaceInstalled(lock, entries);
    return { namespace, tools, file: described.file, note: own ? FOLLOWED : COPIED };
  });
}

/** Removes one tool from the first layer that has it, so that removing a mend brings the original back. */
export async function removeTool(
  home: Home,
  { id, namespace, name }: { id?: string; namespace?: string; name?: string },
): Promise<{ removed: string; namespace: string }> {
  if (id === undefined && (namespace === undefined || name === undefined)) {
    throw badInput("Give `id`, or `namespace` and `name`.");
  }
  const isMeant = (tool: LockedTool) =>
    (id ?? tool.id) === tool.id &&
    (namespace ?? tool.namespace) === tool.namespace &&
    (name ?? tool.name) === tool.name;
  return updateLock(home, (lock) => {
    const tool = lock.installed.find(isMeant) ?? lock.sources.flatMap((source) => source.tools).find(isMeant);
    if (!tool) {
      throw new CodedError(
        "tool_not_found",
        `The library has no tool ${id ?? `${namespace}/${name}`}; list_custom_tools shows what it has. ` +
          "A tool from `--dev` goes with its file, and one from a REPL with `webmcp.removeCustomTool`.",
      );
    }
    dropTools(lock, [tool]);
    return { removed: tool.id ?? `${tool.namespace}/${tool.name}`, namespace: tool.namespace };
  });
}
