import type { ErrorCode } from "../base/errors.ts";
import type { Allowance } from "../protocol/library-feed.ts";
import { registrableDomain } from "../tools/domains.ts";
import { matchesSchemeAndHost, parseWebUrl, type UrlPattern } from "../tools/patterns.ts";
import { type Grants, originPattern } from "./grants.ts";

/** Whose a document is: an http(s) address or origin, or `BLANK`. Anything else belongs to no permitted site. */
export type Site = string;

/** A blank or error page, which holds nothing of any site. */
export const BLANK: Site = "about:blank";
export const UNKNOWN_SITE: Site = "unknown:";

export interface Rights {
  grants: Grants;
  /** `null` for a client's own code, which may use every granted site. */
  tool: null | {
    namespace: string;
    /** The source or layer that it came from. */
    owner: string;
    /** Registrable domains: its own, and those allowed for its namespace and owner. */
    domains: readonly string[];
    patterns: readonly UrlPattern[];
    /** A page made the call, so no answer of the user's can widen it. */
    calledByPage: boolean;
  };
}

/** A site to grant, as a Chrome match pattern; and for a tool, a domain to allow its namespace. */
export interface SiteRequest {
  origin: string;
  allow?: Allowance;
}

export interface Refusal {
  code: ErrorCode;
  message: string;
  /** What the user could give to lift it. */
  request?: SiteRequest;
}

export function notAllowed(message: string): Refusal {
  return { code: "command_not_allowed", message };
}

/** All that may be told of an address that is not permitted. */
export function originOf(address: string): string {
  const url = parseWebUrl(address.replace(/^blob:/, ""));
  return url?.origin ?? (address === BLANK ? BLANK : (/^[a-z][a-z0-9+.-]*:/i.exec(address)?.[0] ?? ""));
}

export function decideSite({ grants, tool }: Rights, site: Site): Refusal | null {
  if (site === BLANK) return null;
  const url = parseWebUrl(site);
  if (!url) {
    const message = "This is not an http(s) page, so it cannot be granted. Navigate the tab to a site.";
    return { code: "site_not_granted", message };
  }
  const domain = tool && registrableDomain(url.hostname);
  const allow =
    tool && domain && !tool.domains.includes(domain)
      ? { namespace: tool.namespace, owner: tool.owner, domain }
      : undefined;
  if (allow && tool?.calledByPage) {
    return { code: "site_not_allowed", message: `A call that a page made stays on its site, and not ${url.origin}.` };
  }
  const granted = grants.cover(url);
  if (granted && !allow) return null;
  const request = { origin: originPattern(url), allow };
  return granted
    ? { code: "site_not_allowed", message: `Tools of ${allow?.namespace} may not use ${url.origin}.`, request }
    : { code: "site_not_granted", message: `Access to ${request.origin} is not granted.`, request };
}

export function permits(rights: Rights, site: Site): boolean {
  return decideSite(rights, site) === null;
}

/** The address if its site is permitted, else only its origin. */
export function shownAddress(rights: Rights, address: string): string {
  return permits(rights, address) ? address : originOf(address);
}

export function decideDestination(address: unknown): Refusal | null {
  if (address === BLANK || (typeof address === "string" && parseWebUrl(address))) return null;
  return notAllowed("A tab can only go to a full http:// or https:// address, or to about:blank.");
}

/** "All sites" does not open this machine's own network: someone must have named the host. */
export function mayFetchPrivately({ grants, tool }: Rights, url: URL): boolean {
  const namesIt = (pattern: UrlPattern) => pattern.host !== "*" && matchesSchemeAndHost(pattern, url);
  return grants.coverByName(url) || (tool?.patterns.some(namesIt) ?? false);
}
