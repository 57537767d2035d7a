import { realpathSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { openLocal } from "./folder.ts";
import { withCheckout } from "./git.ts";
import { type Scope, type Selected, selectFiles } from "./select.ts";
import { githubRepository, parseSpec } from "./spec.ts";
import { UNREAD_TEXT, type Unread } from "./tree.ts";

export interface ReadOptions {
  signal?: AbortSignal;
  onProgress: (message: string) => void;
  onWarning: (message: string) => void;
}

export interface SourceContent {
  origin: Record<"spec" | "url" | "owner" | "repo" | "ref" | "commit", string> & { path?: string };
  files: (Selected & { content: Buffer | Unread })[];
}

async function readScope(scope: Scope, label: string, { onWarning }: ReadOptions): Promise<SourceContent["files"]> {
  const selected = await selectFiles(scope, label, onWarning);
  const contents = await scope.tree.read(selected.map(({ file }) => file));
  const leaving = selected[contents.indexOf("outside")];
  if (leaving) throw new Error(`${leaving.file} in ${label} ${UNREAD_TEXT.outside}.`);
  return selected.map((each, index) => ({ ...each, content: contents[index] ?? "missing" }));
}

/** Fetches the tool files of any form of source. */
export async function readSourceContent(text: string, options: ReadOptions): Promise<SourceContent> {
  const spec = parseSpec(text);
  if (spec.type === "local") {
    const { root, tree, path, folderName } = openLocal(spec.path);
    // A folder is the source's root, unless it is named after a site.
    const scope = { tree, path, folderName: path !== "" || folderName?.includes(".") ? folderName : undefined };
    const url = pathToFileURL(realpathSync(spec.path)).href;
    const origin = { spec: spec.path, url, owner: "", repo: "", ref: "", commit: "" };
    return { origin, files: await readScope(scope, root, options) };
  }
  const { url } = spec;
  options.onProgress(`Fetching ${url}`);
  const onProgress = (step: string) => options.onProgress(`Fetching ${url}: ${step}`);
  return withCheckout(spec, { signal: options.signal, onProgress }, async ({ tree, path, ref, commit }) => {
    const { owner = "", repo = "" } = githubRepository(url) ?? {};
    const origin = { spec: spec.spec, url, owner, repo, ...(path && { path }), ref, commit };
    return { origin, files: await readScope({ tree, path }, `${url} at ${ref}`, options) };
  });
}
