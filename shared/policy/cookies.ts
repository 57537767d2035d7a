import type { Protocol } from "devtools-protocol";
import { anyPort } from "./grants.ts";
import { permits, type Rights } from "./sites.ts";

type Cookie = Pick<Protocol.Network.Cookie, "domain" | "secure" | "partitionKey">;

/** Whether Chrome would send it to some permitted address. A cookie knows no port. */
export function maySeeCookie(rights: Rights, { domain, secure, partitionKey }: Cookie): boolean {
  const own = domain.replace(/^\./, "");
  // It belongs to a frame inside another site, which its key would name.
  if (partitionKey && !`.${own}`.endsWith(`.${partitionKey.topLevelSite.replace(/^\w+:\/\//, "")}`)) return false;
  return rights.grants.patterns.some((grant) => {
    const host = domain.startsWith(".") && grant.host.endsWith(domain) ? grant.host : own;
    const schemes = secure && !/(^|\.)localhost$/.test(host) ? ["https"] : ["https", "http"];
    return schemes.some((scheme) => permits(rights, `${scheme}://${host}${anyPort(grant) ? "" : `:${grant.port}`}`));
  });
}
