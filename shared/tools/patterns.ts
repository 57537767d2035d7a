import { CodedError } from "../base/errors.ts";

export interface UrlPattern {
  scheme: "http" | "https" | "*";
  /** Lower case and punycode, or `*` for every host. */
  host: string;
  subdomains: boolean;
  /** Empty if the pattern names none. */
  port: string;
  /** The literal pieces of path and query, between the stars. */
  pieces: string[];
}

const SHAPE = /^(https?|\*):\/\/(\*\.)?(\*|\[[^\]/]+\]|[^\s/:*@?#\\%]+)(?::(\d{1,5}|\*))?(\/.*)$/is;

export function parseWebUrl(text: string): URL | null {
  try {
    const url = new URL(text);
    return url.protocol === "http:" || url.protocol === "https:" ? url : null;
  } catch {
    return null;
  }
}

export function portOf(url: URL): string {
  return url.port || (url.protocol === "https:" ? "443" : "80");
}

export function withoutFragment(url: string): string {
  const hash = url.indexOf("#");
  return hash < 0 ? url : url.slice(0, hash);
}

/** Throws `invalid_tool` with the rule that was broken. */
export function parsePattern(text: string): UrlPattern {
  const [, scheme, star, name, port = "", path] = SHAPE.exec(text) ?? [];
  const host = name === "*" ? (star ? undefined : name) : parseWebUrl(`http://${name}/`)?.hostname;
  if (!scheme || !path || !host || Number(port) > 65535) {
    throw new CodedError(
      "invalid_tool",
      `"${text.slice(0, 200)}" is not a URL pattern. Write <scheme>://<host><path>, such as https://*.example.com/*: ` +
        "the scheme is http, https or *, the host is exact, * or *.suffix, and the path is required.",
    );
  }
  return {
    scheme: scheme === "*" ? "*" : scheme.length === 4 ? "http" : "https",
    host,
    subdomains: star !== undefined,
    port: port === "" || port === "*" ? port : String(Number(port)),
    pieces: withoutFragment(path).split("*"),
  };
}

export function matchesSchemeAndHost(pattern: UrlPattern, url: URL): boolean {
  if (pattern.scheme !== "*" && url.protocol !== `${pattern.scheme}:`) return false;
  const host = url.hostname;
  return pattern.host === "*" || host === pattern.host || (pattern.subdomains && host.endsWith(`.${pattern.host}`));
}

function matchesPort(pattern: UrlPattern, url: URL): boolean {
  if (pattern.port === "") return pattern.host === "*" || url.port === "";
  return pattern.port === "*" || pattern.port === portOf(url);
}

/** Scans once, left to right: a regular expression could be made to backtrack for minutes. */
export function matchesPieces(pieces: string[], text: string): boolean {
  const [first = "", ...middle] = pieces;
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const piece of middle) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

export function matchesUrl(pattern: UrlPattern, url: URL): boolean {
  return (
    matchesSchemeAndHost(pattern, url) &&
    matchesPort(pattern, url) &&
    matchesPieces(pattern.pieces, url.pathname + url.search)
  );
}

/** Where a tab starts for this pattern: its host and literal path prefix. `null` for a `*` host. */
export function startUrl({ scheme, host, port, pieces }: UrlPattern): string | null {
  if (host === "*") return null;
  return `${scheme === "*" ? "https" : scheme}://${host}${port && port !== "*" ? `:${port}` : ""}${pieces[0]}`;
}

/** The Chrome match patterns that must be granted for a tool with this pattern to work. */
export function originsOf({ scheme, host, subdomains, port }: UrlPattern): string[] {
  const authority = `${subdomains ? "*." : ""}${host}${port && port !== "*" ? `:${port}` : ""}`;
  return (scheme === "*" ? ["https", "http"] : [scheme]).map((each) => `${each}://${authority}/*`);
}
