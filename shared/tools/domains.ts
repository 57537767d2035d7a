import { getDomain, parse } from "tldts";
import type { UrlPattern } from "./patterns.ts";

const OPTIONS = { allowPrivateDomains: true, extractHostname: false };

/** Stands for the site where a call starts. */
export const STARTING_SITE = "*";

/** The registrable domain of a host; an address or a name without one is its own. A trailing dot makes another site. */
export function registrableDomain(hostname: string): string {
  const dotted = hostname.endsWith(".");
  const domain = getDomain(dotted ? hostname.slice(0, -1) : hostname, OPTIONS);
  return domain === null ? hostname : dotted ? `${domain}.` : domain;
}

/** The site that a pattern entitles its tool to. One that spans many, such as `*.com`, counts as `*`. */
export function siteOfPattern({ host, subdomains }: UrlPattern): string {
  if (host === "*") return STARTING_SITE;
  const { domain, isIp } = parse(host, OPTIONS);
  return subdomains && domain === null && !isIp ? STARTING_SITE : registrableDomain(host);
}
