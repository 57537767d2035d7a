import { matchesSchemeAndHost, parsePattern, parseWebUrl, portOf } from "../../../shared/tools/patterns.ts";

/** The grants that let an origin in: all must go for the site to be revoked. */
export function grantsCovering(grants: string[], origin: string): string[] {
  const url = parseWebUrl(origin.replace(":*/", "/"));
  if (!url) return [];
  return grants.filter((grant) => {
    const pattern = parsePattern(grant);
    return matchesSchemeAndHost(pattern, url) && ["", "*", portOf(url)].includes(pattern.port);
  });
}
