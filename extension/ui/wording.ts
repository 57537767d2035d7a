export const READ_ONLY_CAVEAT =
  "Tools marked read-only run without asking. That mark is only the author’s claim: xwebmcp cannot check it.";

/** A Chrome match pattern as people say it. Only `https` goes unsaid. */
export function siteLabel(origin: string): string {
  const [, scheme, host] = /^([^:]+):\/\/([^/]+)\/\*$/.exec(origin) ?? [];
  if (host === undefined) return origin;
  if (host === "*") return scheme === "*" ? "All sites" : `All ${scheme} sites`;
  return scheme === "https" ? host : `${scheme}://${host}`;
}

const NAMED = 3;

/** Such as "a, b, c and 27 more". */
export function someOf(names: string[]): string {
  const shown = names.length > NAMED + 1 ? [...names.slice(0, NAMED), `${names.length - NAMED} more`] : names;
  return new Intl.ListFormat("en-GB").format(shown);
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** Spells out the characters that could hide or reorder what the user is about to approve. */
export function revealed(text: string): string {
  return text.replace(
    /(?![\n\t]|\r\n)[\p{Cc}\p{Cf}\u2028\u2029]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}
