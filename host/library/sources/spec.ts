import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, posix, resolve } from "node:path";

export interface Credentials {
  username: string;
  password: string;
}

export interface GitSpec {
  type: "git";
  /** What the user typed, without credentials. */
  spec: string;
  /** What git fetches, without credentials. */
  url: string;
  path: string;
  ref?: string;
  /** From a `/tree/` or `/blob/` address, in which only the repository's refs can tell where the path starts. */
  refAndPath?: string;
  credentials?: Credentials;
}

export interface LocalSpec {
  type: "local";
  path: string;
}

const SCHEME = /^([a-z][a-z0-9+.-]*):\/\//i;
const SCP = /^(?:[\w.~-]+@)?\w[\w.-]+:(?!:|\/\/)./;
const ON_GITHUB = /^(?:[a-z]+:\/\/)?(?:[^@/]+@)?(?:www\.)?github\.com[:/]\/?([\w.-]+)\/([\w.-]+?)(?:\.git)?(\/.*)?$/i;
const SHORTHAND = /^([a-z\d][\w-]*)\/([\w.-]+?)(?:\.git)?(\/.*?)?(?:[@#](.*))?$/i;

const FORMS = "Give owner/repo[/path][@ref], a GitHub address, a git URL with an optional #ref, or a folder or file.";

/** Owner and repository, if `url` is on GitHub. */
export function githubRepository(url: string): { owner: string; repo: string } | null {
  const [, owner, repo] = ON_GITHUB.exec(url) ?? [];
  return owner && repo ? { owner, repo } : null;
}

/** Equal for two spellings of one source. */
export function sourceKey(url: string, path = ""): string {
  const github = githubRepository(url);
  const inside = path && `//${path}`;
  if (github) return `github.com/${github.owner}/${github.repo}${inside}`.toLowerCase();
  const bare = url
    .replace(SCHEME, "")
    .replace(/^[^@/]+@/, "")
    .replace(/\/?(\.git)?\/*$/, "");
  const located = SCHEME.test(url) ? bare : bare.replace(/:\/?/, "/");
  return `${located.replace(/^[^/]*/, (host) => host.toLowerCase())}${inside}`;
}

/** A path inside a repository, as git spells it; `null` if it leads outside. */
export function insidePath(path: string): string | null {
  const clean = posix.normalize(path.replaceAll("\\", "/")).replace(/(.)\/$/, "$1");
  if (/^(\/|[a-z]:\/|\.\.(\/|$))/i.test(clean)) return null;
  return clean === "." ? "" : clean;
}

function checkedPath(path = ""): string {
  const inside = insidePath(path.replace(/^\/+/, ""));
  if (inside === null) throw new Error(`The path ${path} leaves the repository.`);
  return inside;
}

function checkedRef(ref: string | undefined): string | undefined {
  if (ref === undefined || /^[^-+\s:^~?*[\\][^\s:^~?*[\\]*$/.test(ref)) return ref;
  throw new Error(`"${ref}" is not the name of a branch, tag or commit.`);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function splitAt(text: string, separator: string): [string, string | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}

/** An ssh user name is part of the address. Any other may be a token. */
function withoutCredentials(text: string): { spec: string; credentials?: Credentials } {
  const [, scheme = "", userInfo, rest] = /^([a-z+]+:\/\/)([^/]*)@(.*)$/i.exec(text) ?? [];
  if (userInfo === undefined) return { spec: text };
  const [username, password = ""] = splitAt(userInfo, ":");
  if (/ssh/i.test(scheme)) return { spec: `${scheme}${username}@${rest}` };
  return { spec: scheme + rest, credentials: { username: decoded(username), password: decoded(password) } };
}

function githubPage(spec: string): Pick<GitSpec, "url" | "path" | "ref" | "refAndPath"> | null {
  const [, address, fragment] = /^(?:https?:\/\/)?((?:www\.)?github\.com\/[^?#]*)[^#]*(?:#(.*))?$/i.exec(spec) ?? [];
  if (!address) return null;
  const [, base = address, refAndPath] = /^((?:[^/]+\/){3})(?:tree|blob)\/(.+)$/.exec(address) ?? [];
  const [repository, ref = fragment] = splitAt(base, "@");
  const [, owner, repo, path] = ON_GITHUB.exec(repository) ?? [];
  if (!owner || !repo) throw new Error(`${spec} names no repository. ${FORMS}`);
  const url = `https://github.com/${owner}/${repo}`;
  if (refAndPath) return { url, path: "", refAndPath: decoded(refAndPath).replace(/\/+$/, "") };
  return { url, path: checkedPath(decoded(path ?? "")), ref: checkedRef(ref) };
}

/** `null` for what can only be a local path. */
export function parseGitSpec(text: string): GitSpec | null {
  const { spec, credentials } = withoutCredentials(text.trim());
  if (/\p{Cc}/u.test(text.trim() + credentials?.username + credentials?.password)) {
    throw new Error(`The source holds a control character. ${FORMS}`);
  }
  // A password with a slash in it hides the true host, and could not be kept out of messages.
  if (/^https?:\/\/[^/]*:(?!\d+(\/|$))[^/\]]*\/.*@/i.test(spec)) {
    throw new Error("The URL's password holds a character that must be percent-encoded, such as / as %2F.");
  }
  // Git would take the user for an ssh host, and the password for part of the path.
  if (/^[^/@:]+:[^/]*@[^/@]+[/:]/.test(spec)) throw new Error("A source with a password must start with https://.");
  const page = githubPage(spec);
  if (page) return { type: "git", spec, credentials, ...page };

  const scheme = SCHEME.exec(spec)?.[1]?.toLowerCase();
  if (scheme || SCP.test(spec)) {
    const [url, ref] = splitAt(spec, "#");
    if (scheme && !["https", "http", "ssh", "git", "file"].includes(scheme)) {
      throw new Error(`${scheme}:// is not supported. Use https://, ssh:// or file://.`);
    }
    if (/^[a-z]+:\/\/([^/]*@)?-/i.test(url)) throw new Error(`${url} has no valid host name.`);
    return { type: "git", spec, url, path: "", ref: checkedRef(ref), credentials };
  }
  const [, owner, repo, path, ref] = SHORTHAND.exec(spec) ?? [];
  if (!owner || !repo) return null;
  return {
    type: "git",
    spec,
    url: `https://github.com/${owner}/${repo}`,
    path: checkedPath(path),
    ref: checkedRef(ref),
  };
}

export function localPath(text: string): string {
  return resolve(text.startsWith("~/") ? join(homedir(), text.slice(2)) : text);
}

/** A path that exists is taken as one, even if it reads like `owner/repo`. */
export function parseSpec(text: string): GitSpec | LocalSpec {
  if (text.trim() === "") throw new Error(`The source is empty. ${FORMS}`);
  const path = localPath(text);
  if (existsSync(path)) return { type: "local", path };
  if (isAbsolute(text) || /^[.~]/.test(text)) throw new Error(`There is no folder or file at ${path}.`);
  const git = parseGitSpec(text);
  if (git) return git;
  throw new Error(`"${text.replace(/^.*@(?=.*\/)/, "")}" is not a source, nor a path that exists. ${FORMS}`);
}
