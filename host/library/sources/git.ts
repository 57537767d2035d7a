import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { LIMITS } from "../../../shared/base/limits.ts";
import { GitFailed, type GitOptions, gitEnvironments, runGit } from "./git-process.ts";
import { type GitSpec, githubRepository, insidePath } from "./spec.ts";
import { isUnder, type Tree, type Unread } from "./tree.ts";

export interface Checkout {
  tree: Tree;
  path: string;
  ref: string;
  commit: string;
}

type Git = (args: string[], input?: string) => Promise<Buffer>;

const NO_NETWORK = /resolve host|resolve proxy|failed to connect|couldn't connect|connection re|unreachable|timed out/i;
const NO_ACCESS = /not found|not appear to be a git|could not read|authentication|permission denied|error: 40[134]/i;
const COMMIT = /^[0-9a-f]{7,64}$/i;

function explain(url: string, error: unknown): unknown {
  if (!(error instanceof GitFailed)) return error;
  const said = `(git: ${error.message})`;
  if (NO_NETWORK.test(error.message)) return new Error(`Cannot reach ${url}. Check the network and try again. ${said}`);
  if (!NO_ACCESS.test(error.message)) return new Error(`Cannot fetch ${url}. ${said}`);
  const access = githubRepository(url) ? "set GITHUB_TOKEN or sign git in" : "sign git in";
  return new Error(`There is no repository at ${url}, or you have no access. Check the name, or ${access}. ${said}`);
}

/** The remote's refs, and the first environment that was let in. */
async function connect(spec: GitSpec, options: Omit<GitOptions, "env">) {
  let firstError: unknown;
  for (const each of gitEnvironments(spec.url, spec.credentials)) {
    const env = { ...each, GIT_CEILING_DIRECTORIES: dirname(options.cwd) };
    try {
      const listing = (await runGit(["ls-remote", "--symref", "--", spec.url], { ...options, env })).toString();
      const refs = new Map([...listing.matchAll(/^([0-9a-f]+)\t(.+)$/gm)].map(([, id = "", name = ""]) => [name, id]));
      return { env, refs, head: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1] ?? "HEAD" };
    } catch (error) {
      firstError ??= error;
      if (!(error instanceof GitFailed) || !NO_ACCESS.test(error.message)) break;
    }
  }
  throw firstError;
}

function fullRef(refs: Map<string, string>, ref: string): string | undefined {
  return [ref, `refs/${ref}`, `refs/tags/${ref}`, `refs/heads/${ref}`].find((name) => refs.has(name));
}

/** A branch's name may hold slashes, so the longest prefix that is a ref wins. */
function splitRefAndPath(refs: Map<string, string>, refAndPath: string): { ref: string; path: string } {
  const parts = refAndPath.split("/");
  const length = parts.findLastIndex((_, index) => fullRef(refs, parts.slice(0, index + 1).join("/"))) + 1 || 1;
  const path = insidePath(parts.slice(length).join("/"));
  if (path === null) throw new Error(`The path in ${refAndPath} leaves the repository.`);
  return { ref: parts.slice(0, length).join("/"), path };
}

/** The commit that `wanted` names, or `null` if the repository has no such commit. */
async function fetchCommit(git: Git, url: string, wanted: string): Promise<string | null> {
  const fetch = (flags: string[], refspecs: string[]) =>
    git(["fetch", "--progress", "--no-tags", "--no-recurse-submodules", ...flags, "--", url, ...refspecs]);
  let name = "FETCH_HEAD";
  try {
    await fetch(["--depth=1"], [wanted]);
  } catch (error) {
    if (!(error instanceof GitFailed) || NO_NETWORK.test(error.message)) throw error;
    // No server looks up a shortened commit, and a plain web server cannot cut the history.
    if (COMMIT.test(wanted)) name = wanted;
    await fetch([], COMMIT.test(wanted) ? ["refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"] : [wanted]);
  }
  return git(["rev-parse", "--verify", `${name}^{commit}`]).then(
    (output) => output.toString().trim(),
    () => null,
  );
}

/** Splits the output of `git cat-file`: a header line each, followed by as many bytes as `bodySize` says. */
function batchRecords(output: Buffer, bodySize: (header: string) => string | undefined) {
  const records: { header: string; body: Buffer }[] = [];
  for (let start = 0; start < output.length; ) {
    const end = output.indexOf("\n", start);
    const header = output.toString("utf8", start, end);
    const size = bodySize(header);
    records.push({ header, body: output.subarray(end + 1, end + 1 + Number(size ?? 0)) });
    start = end + 1 + (size === undefined ? 0 : Number(size) + 1);
  }
  return records;
}

/** Reads from git's objects, never from a working copy, so no filter, hook or line-end setting applies. */
async function treeAt(git: Git, commit: string): Promise<Tree> {
  const files = (await git(["ls-tree", "-r", "-z", "--name-only", commit])).toString().split("\0").slice(0, -1).sort();
  return {
    list: (path) => files.filter((file) => isUnder(file, path)),
    async read(paths) {
      const names = paths.map((path) => `${commit}:${path.replace(/[\0\r\n]/g, "?")}\n`).join("");
      const checked = await git(["cat-file", "--batch-check", "--follow-symlinks"], names);
      const found = batchRecords(checked, (header) => /^[a-z]+ (\d+)$/.exec(header)?.[1]).map(
        ({ header }): Unread | { id: string } => {
          const [, id, size] = /^([0-9a-f]+) blob (\d+)$/.exec(header) ?? [];
          if (!id) return header.startsWith("symlink ") ? "outside" : "missing";
          return Number(size) > LIMITS.namespaceSourceBytes ? "too_large" : { id };
        },
      );
      const ids = found.map((each) => (typeof each === "string" ? "" : `${each.id}\n`)).join("");
      const blobs = batchRecords(await git(["cat-file", "--batch"], ids), (header) => header.split(" ")[2]).values();
      return found.map((each) => (typeof each === "string" ? each : (blobs.next().value?.body ?? "unreadable")));
    },
  };
}

/** Resolves the ref once, and gives `use` the files of that commit for as long as it runs. */
export async function withCheckout<T>(
  spec: GitSpec,
  options: Pick<GitOptions, "signal" | "onProgress">,
  use: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  const cwd = await mkdtemp(join(tmpdir(), "xwebmcp-git-"));
  try {
    const { env, refs, head } = await connect(spec, { ...options, cwd });
    if (refs.size === 0) throw new Error(`${spec.url} is empty: it has no commit yet.`);
    const { ref, path } = spec.refAndPath ? splitRefAndPath(refs, spec.refAndPath) : spec;
    const wanted = fullRef(refs, ref ?? "HEAD") ?? COMMIT.exec(ref ?? "")?.[0];

    const isSha256 = refs.values().next().value?.length === 64;
    const inRepository = { ...env, GIT_DIR: cwd, GIT_DEFAULT_HASH: isSha256 ? "sha256" : "sha1" };
    const git: Git = (args, input) =>
      runGit(["-c", "maintenance.auto=false", ...args], { ...options, cwd, env: inRepository, input });
    await git(["init", "--quiet", "--bare", "--template="]);
    const commit = wanted && (await fetchCommit(git, spec.url, wanted));
    if (!commit) {
      const known = [...refs.keys()].flatMap((name) => /^refs\/(?:heads|tags)\/([^^]+)$/.exec(name)?.[1] ?? []);
      const missing = ref === undefined ? "default branch" : `branch, tag or commit "${ref}"`;
      throw new Error(`${spec.url} has no ${missing}. Its refs include: ${known.slice(0, 8).join(", ")}.`);
    }
    return await use({ tree: await treeAt(git, commit), path, ref: ref ?? head, commit });
  } catch (error) {
    throw explain(spec.url, error);
  } finally {
    await rm(cwd, { recursive: true, force: true, maxRetries: 3 });
  }
}
