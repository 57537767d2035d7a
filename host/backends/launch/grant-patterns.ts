const MATCH_PATTERN = /^(https?|\*):\/\/(\*|(?:\*\.)?[^\s/*:@]+|\[[\da-f:]+\])(:(?:\d+|\*))?(\/\*?)?$/i;

/** The Chrome match patterns for one `--grant`. A grant is for a whole site, so a path would only mislead. */
export function grantOrigins(pattern: string): string[] {
  const [, scheme, host, port = ""] = MATCH_PATTERN.exec(pattern === "<all_urls>" ? "*://*/*" : pattern) ?? [];
  if (!scheme || !host) {
    throw new Error(
      `"${pattern}" is not a site to grant. Write https://example.com/*, https://*.example.com/* or *://*/*.`,
    );
  }
  return (scheme === "*" ? ["https", "http"] : [scheme]).map((each) => `${each}://${host}${port}/*`.toLowerCase());
}
