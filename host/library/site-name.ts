import { parse } from "tldts";
import { registrableDomain } from "../../shared/tools/domains.ts";
import { parseWebUrl } from "../../shared/tools/patterns.ts";

/** The site that a typed domain, host or address belongs to; `null` if it names none, or many as `com` does. */
export function siteNamedBy(text: string): string | null {
  const [, scheme = "https://", rest] = /^([a-z]+:\/\/)?(?:\*\.)?(.*)$/is.exec(text.trim()) ?? [];
  const host = parseWebUrl(scheme + rest)?.hostname;
  if (!host || !/^(\w[\w.-]*|\[.+\])$/.test(host)) return null;
  const { domain, isIcann, isPrivate } = parse(host, { allowPrivateDomains: true });
  return domain === null && (isIcann || isPrivate) ? null : registrableDomain(host);
}
