import { parse } from "acorn";
import { CodedError } from "../base/errors.ts";
import { registrableDomain } from "../tools/domains.ts";
import type { UrlPattern } from "../tools/patterns.ts";
import { anyPort } from "./grants.ts";
import type { Rights } from "./sites.ts";

const literal = (text: string) => text.replace(/[^a-z0-9-]/gi, "\\$&");
const oneOf = (choices: string[]) => `/^(?:${choices.join("|") || "(?!)"})$/`;

function grantedOrigin(grant: UrlPattern): string {
  const scheme = grant.scheme === "*" ? "https?" : grant.scheme;
  const host = grant.host === "*" ? ".+" : `${grant.subdomains ? "(?:.+\\.)?" : ""}${literal(grant.host)}`;
  return `${scheme}:${host}:${anyPort(grant) ? "\\d+" : grant.port}`;
}

/** A public suffix, such as `github.io`, owns none of the hosts under it. */
function allowedHost(domain: string): string {
  return `${registrableDomain(`sub.${domain}`) === domain ? "(?:.+\\.)?" : ""}${literal(domain)}`;
}

/** An expression for whether a document's site is permitted, and none of the domains that are `barred`. */
export function siteTest({ grants, tool }: Rights, barred: string[]): string {
  const origin = `location.protocol+location.hostname+":"+(location.port||(location.protocol==="https:"?443:80))`;
  const granted = `${oneOf(grants.patterns.map(grantedOrigin))}.test(${origin})`;
  const among = (domains: readonly string[]) => `${oneOf(domains.map(allowedHost))}.test(location.hostname)`;
  return `${granted}&&${tool ? among(tool.domains) : "true"}&&!${among(barred)}`;
}

/**
 * A new-document script that does nothing unless `test` holds. The source goes inside a function, because a
 * top-level declaration would take effect before any guard.
 */
export function guardScript(test: string, source: string): string {
  try {
    // Only a whole script is sure not to close the function that holds it.
    parse(source, { ecmaVersion: "latest", allowHashBang: false });
  } catch (error) {
    const line = (error as { loc?: { line: number } }).loc?.line;
    throw new CodedError("invalid_input", `The new-document script has a syntax error on line ${line}.`);
  }
  return `if(${test})(function(){\n${source}\n}).call(this)`;
}
