import { matchesSchemeAndHost, parsePattern, portOf, type UrlPattern } from "../tools/patterns.ts";

function parseGrant(grant: string): UrlPattern[] {
  try {
    return [parsePattern(grant === "<all_urls>" ? "*://*/*" : grant)];
  } catch {
    // Chrome can also grant `file:` and `ftp:`, which we never use.
    return [];
  }
}

export function anyPort({ port }: UrlPattern): boolean {
  return port === "" || port === "*";
}

function covers(grant: UrlPattern, url: URL): boolean {
  return matchesSchemeAndHost(grant, url) && (anyPort(grant) || grant.port === portOf(url));
}

/** The Chrome match pattern that grants just this address's site. */
export function originPattern(url: URL): string {
  return `${url.protocol}//${url.host}/*`;
}

/** Chrome's host permissions. As in Chrome, a pattern without a port covers every port, and its path means nothing. */
export class Grants {
  readonly patterns: readonly UrlPattern[];

  constructor(grants: readonly string[]) {
    this.patterns = grants.flatMap(parseGrant);
  }

  cover(url: URL): boolean {
    return this.patterns.some((grant) => covers(grant, url));
  }

  /** Granted other than through "all sites". */
  coverByName(url: URL): boolean {
    return this.patterns.some((grant) => grant.host !== "*" && covers(grant, url));
  }

  /** Whether every site of a Chrome match pattern with one scheme is granted. */
  include(origin: string): boolean {
    const [wanted] = parseGrant(origin);
    if (!wanted) return false;
    return this.patterns.some(
      (grant) =>
        (grant.scheme === "*" || grant.scheme === wanted.scheme) &&
        (anyPort(grant) || grant.port === wanted.port) &&
        (grant.host === "*" ||
          (grant.host === wanted.host && (grant.subdomains || !wanted.subdomains)) ||
          (grant.subdomains && wanted.host.endsWith(`.${grant.host}`))),
    );
  }
}
