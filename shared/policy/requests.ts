import { registrableDomain } from "../tools/domains.ts";
import { parseWebUrl } from "../tools/patterns.ts";
import { permits, type Rights, type Site } from "./sites.ts";

export interface RequestFacts {
  /** Its address, then that of each redirect. */
  hops: string[];
  /** The document that made it; `null` for a navigation, which is judged by where it goes. */
  document: Site | null;
  /** A fetch, an XHR or an event stream, whose body the page itself may be able to read. */
  scripted: boolean;
  cors?: { origin: string | undefined; credentials: boolean };
  /** `undefined` until Chrome has said. */
  sentCookies?: boolean;
}

/**
 * - `full`: everything, cookies and interception included.
 * - `readable`: no cookies or interception, but the body.
 * - `opaque`: that it happened.
 */
export type RequestView = "full" | "readable" | "opaque" | "hidden";

/** Whether an address is the document's own registrable domain, or a site that is permitted in its own right. */
export function isOwnHop(rights: Rights, document: Site | null, address: string): boolean {
  if (permits(rights, address)) return true;
  if (document === null) return false;
  if (/^(data|blob):/.test(address)) return true;
  const [from, to] = [parseWebUrl(document), parseWebUrl(address.replace(/^ws/, "http"))];
  return from !== null && to !== null && registrableDomain(from.hostname) === registrableDomain(to.hostname);
}

function corsAdmits({ document, cors, scripted, sentCookies }: RequestFacts): boolean {
  if (!scripted || !cors || document === null) return false;
  const namesPage = cors.origin !== undefined && cors.origin === parseWebUrl(document)?.origin;
  // A `no-cors` fetch sends cookies and gets an opaque response, whatever the headers say.
  return (namesPage && cors.credentials) || ((namesPage || cors.origin === "*") && sentCookies === false);
}

export function viewRequest(rights: Rights, request: RequestFacts | undefined): RequestView {
  if (!request) return "hidden";
  const { document, hops } = request;
  const last = hops.at(-1) ?? "";
  if (!permits(rights, document ?? last)) return "hidden";
  if (hops.every((hop) => isOwnHop(rights, document, hop))) return "full";
  if (!/^(http|ws)s?:/.test(last)) return "hidden";
  return isOwnHop(rights, document, last) || corsAdmits(request) ? "readable" : "opaque";
}
