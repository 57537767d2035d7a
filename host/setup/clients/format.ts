/** Edits of a settings file's text that leave all the rest of it as it was: order, spacing and comments. */
export interface Format {
  /** Throws, with the place and the cause, at text that it cannot read. */
  read(text: string, file: string): unknown;
  /** Makes the tables on the way, if need be. */
  set(text: string, path: string[], value: unknown): string;
  remove(text: string, path: string[]): string;
}

export const lineEndOf = (text: string) => /\r\n|\n|\r/.exec(text)?.[0] ?? "\n";

export const splice = (text: string, start: number, end: number, added = "") =>
  text.slice(0, start) + added + text.slice(end);

/** In ASCII, which reads the same whatever the file's encoding. `escape` writes one other character. */
export const asciiJson = (json: string, escape: (character: string) => string) => json.replace(/[^\0-~]/gu, escape);

/** Cuts a part out, and with it a line that it had to itself. */
export function cutOut(text: string, start: number, end: number): string {
  const from = text.slice(0, start).replace(/(?<![ \t])[ \t]+$/, "");
  const rest = /^[ \t]*(\r\n|\n|\r|$)/.exec(text.slice(end))?.[0];
  const alone = rest !== undefined && (from === "" || "\r\n".includes(from.slice(-1)));
  return alone ? from + text.slice(end + rest.length) : splice(text, start, end);
}
