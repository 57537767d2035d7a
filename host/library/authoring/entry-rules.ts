import { getDomain } from "tldts";
import { messageOf } from "../../../shared/base/errors.ts";
import { parsePattern } from "../../../shared/tools/patterns.ts";
import { TOOLS_FOLDER } from "../sources/registry.ts";
import type { Report } from "./problem.ts";
import { type Entry, entrySchema } from "./registry-schema.ts";

export const toolPath = (domain: string, tool: string) => `${TOOLS_FOLDER}/${domain}/${tool}.js`;

export const standardPatterns = (domain: string) => [`https://${domain}/*`, `https://*.${domain}/*`];

export function sameSet(left: string[], right: string[]): boolean {
  return left.every((item) => right.includes(item)) && right.every((item) => left.includes(item));
}

/** Why `domain` cannot name a folder of tools; `null` if it can. */
export function domainProblem(domain: string): string | null {
  const registrable = getDomain(domain, { allowPrivateDomains: true });
  if (registrable === domain && entrySchema.shape.domain.safeParse(domain).success) return null;
  const better = registrable && registrable !== domain ? registrable : "example.com";
  return `"${domain}" is not a lower-case registrable domain, such as ${better}`;
}

function checkPatterns({ domain, url_patterns, url_patterns_reason, external_hosts = [] }: Entry, report: Report) {
  const isInside = (host: string) => host === domain || host.endsWith(`.${domain}`);
  const used = new Set<string>();
  for (const text of url_patterns) {
    try {
      const { scheme, host, subdomains } = parsePattern(text);
      used.add(host);
      if (scheme !== "https") report(`the pattern ${text} must be https.`);
      if (isInside(host)) continue;
      if (subdomains || host === "*") report(`the pattern ${text} is outside ${domain}, so its host must be exact.`);
      else if (!external_hosts.includes(host)) report(`${host} is outside ${domain}: list it in external_hosts.`);
    } catch (error) {
      report(messageOf(error));
    }
  }
  for (const host of external_hosts) {
    if (isInside(host)) report(`external_hosts lists ${host}, which is inside ${domain}. Remove it.`);
    else if (!used.has(host)) report(`external_hosts lists ${host}, which no pattern uses. Remove it.`);
  }
  if (new Set(url_patterns).size < url_patterns.length) report("url_patterns holds a duplicate.");
  if (!sameSet(url_patterns, standardPatterns(domain)) && !url_patterns_reason?.trim()) {
    report(`url_patterns other than ${standardPatterns(domain).join(" with ")} need a url_patterns_reason.`);
  }
}

function checkStatus({ status, last_verified, notes, provenance }: Entry, report: Report) {
  if (status === "draft") {
    if (last_verified !== null) report("a draft must have last_verified null.");
    return;
  }
  if (last_verified === null) report(`status ${status} needs a date in last_verified.`);
  if (!notes?.trim()) report(`status ${status} needs notes.`);
  if (status !== "broken" && !provenance?.qa_agent?.trim()) report(`status ${status} needs provenance.qa_agent.`);
}

/** The rules that an entry must keep by itself. `null` if it has not even the right shape. */
export function checkEntry(value: unknown, report: Report): Entry | null {
  const parsed = entrySchema.safeParse(value, {
    error: ({ input }) => (input === undefined ? "is missing" : undefined),
  });
  if (!parsed.success) {
    for (const { path, message } of parsed.error.issues) report(`${path.join(".") || "the entry"}: ${message}.`);
    return null;
  }
  const entry = parsed.data;
  const { domain, namespace, tool, file } = entry;
  const badDomain = domainProblem(domain);
  if (badDomain) report(`domain ${badDomain}.`);
  if (namespace !== domain) report(`namespace must equal domain, ${domain}.`);
  if (file !== toolPath(domain, tool)) report(`file must be ${toolPath(domain, tool)}.`);
  checkPatterns(entry, report);
  checkStatus(entry, report);
  for (const key of Object.keys(entry)) {
    if (!Object.hasOwn(entrySchema.shape, key) && key !== "$comment") report(`unknown field "${key}".`, "warning");
  }
  return entry;
}
