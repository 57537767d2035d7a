import { ALL_SITES } from "../../../shared/base/product.ts";
import { anyPort, Grants } from "../../../shared/policy/grants.ts";
import type { ControlState } from "../../../shared/protocol/control.ts";
import { registrableDomain, STARTING_SITE, siteOfPattern } from "../../../shared/tools/domains.ts";
import { parsePattern, type UrlPattern } from "../../../shared/tools/patterns.ts";

/** A site as the user thinks of it, with all that gives anyone a right to it. */
export interface SiteRow {
  name: string;
  /** Registrable, or `*` for all sites. */
  domain: string;
  subdomains: boolean;
  /** The grants that Revoke takes. None if the row is listed only for an allowance or a setting. */
  origins: string[];
  /** Namespaces whose tools name this site. */
  own: string[];
  /** Namespaces that the user allowed onto it. */
  allowed: string[];
  asks: boolean;
}

type Access = Pick<ControlState, "grants" | "namespaces" | "askSites" | "remembered">;

interface Grant extends UrlPattern {
  origin: string;
}

/** Whatever the scheme. "All sites" holds no other grant, since each outlasts it. */
function holds(wide: Grant, narrow: Grant): boolean {
  const host = wide.host === narrow.host || (wide.subdomains && narrow.host.endsWith(`.${wide.host}`));
  return host && (wide.subdomains || !narrow.subdomains) && (anyPort(wide) || wide.port === narrow.port);
}

/** Chrome cannot take a grant out of a wider one, so each goes with the widest that holds it. */
function byWidest(origins: string[]): Map<Grant, Grant[]> {
  const grants = origins.flatMap((origin) => new Grants([origin]).patterns.map((pattern) => ({ ...pattern, origin })));
  const groups = new Map<Grant, Grant[]>();
  for (const grant of grants) {
    const holders = grants.filter((other) => holds(other, grant));
    const widest = holders.find((one) => !holders.some((other) => holds(other, one) && !holds(one, other))) ?? grant;
    groups.set(widest, [...(groups.get(widest) ?? []), grant]);
  }
  return groups;
}

function nameOf(widest: Grant, held: Grant[]): string {
  const only = held.every(({ scheme }) => scheme === widest.scheme) ? widest.scheme : "*";
  if (widest.host === "*") return only === "*" ? "All sites" : `All ${only} sites`;
  return `${only === "http" ? "http://" : ""}${widest.host}${anyPort(widest) ? "" : `:${widest.port}`}`;
}

/** "All sites" first, then by domain. */
export function siteRows({ grants, namespaces, askSites, remembered }: Access): SiteRow[] {
  const granted = [...byWidest(grants)].map(([widest, held]) => ({
    name: nameOf(widest, held),
    domain: widest.host === "*" ? STARTING_SITE : registrableDomain(widest.host),
    subdomains: widest.subdomains,
    origins: [...new Set(held.map(({ origin }) => origin))],
  }));
  const others = [
    ...new Set([...namespaces.flatMap(({ allowed }) => allowed), ...askSites, ...remembered.map(({ site }) => site)]),
  ]
    .filter((domain) => !granted.some((row) => row.domain === domain))
    .map((domain) => ({ name: domain, domain, subdomains: false, origins: [] }));
  const having = (sites: "own" | "allowed", domain: string) =>
    namespaces.filter((each) => each[sites].includes(domain)).map(({ namespace }) => namespace);
  return [...granted, ...others]
    .map((row) => ({
      ...row,
      own: having("own", row.domain),
      allowed: having("allowed", row.domain),
      asks: askSites.includes(row.domain),
    }))
    .sort((a, b) => a.domain.localeCompare(b.domain) || a.name.localeCompare(b.name));
}

export function isAllSites({ domain }: SiteRow): boolean {
  return domain === STARTING_SITE;
}

/** The widest row that grants an origin. */
export function rowGranting(rows: SiteRow[], origin: string): SiteRow | undefined {
  return rows.find(({ origins }) => new Grants(origins).include(origin));
}

/** Whether "all sites" would go on granting a row's site without the row. */
export function coveredByAllSites(row: SiteRow, grants: string[]): boolean {
  const wide = new Grants(grants.filter((origin) => ALL_SITES.includes(origin)));
  const origins = row.origins.length > 0 ? row.origins : [`https://${row.domain}/*`];
  return !isAllSites(row) && origins.some((origin) => wide.include(origin));
}

/** Splits the origins that tools lack into those of named sites, and whether some tool is for any site at all. */
export function toolNeeds(toolOrigins: string[]): { origins: string[]; sites: string[]; anySite: boolean } {
  const siteOf = (origin: string) => siteOfPattern(parsePattern(origin));
  const origins = toolOrigins.filter((origin) => siteOf(origin) !== STARTING_SITE);
  return { origins, sites: [...new Set(origins.map(siteOf))].sort(), anySite: origins.length < toolOrigins.length };
}
