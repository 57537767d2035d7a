/** Why a file could not be read. `outside` is a link that leaves the repository. */
export type Unread = "missing" | "outside" | "too_large" | "unreadable";

/** The files of a commit or a folder. Paths are relative to its root, with forward slashes. */
export interface Tree {
  /** Every file and link at or under `path`, sorted. */
  list(path: string): string[];
  read(paths: string[]): Promise<(Buffer | Unread)[]>;
}

export function isUnder(file: string, path: string): boolean {
  return path === "" || file === path || file.startsWith(`${path}/`);
}

/** Folders that never hold tools. */
export function isSkippedFolder(name: string): boolean {
  return name === "node_modules" || name === ".git";
}

/** Emacs and macOS leave `.#name.js` and `._name.js` beside a real file. */
export function isToolFile(file: string): boolean {
  return file.endsWith(".js") && !/(^|\/)\.[#_][^/]*$/.test(file) && !file.split("/").some(isSkippedFolder);
}

export const UNREAD_TEXT: Record<Unread, string> = {
  missing: "is not a file in the repository",
  outside: "is a link that leaves the repository",
  too_large: "is larger than the 8 MB that a whole namespace may have",
  unreadable: "cannot be read; check its permissions",
};
