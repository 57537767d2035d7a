import type { ToolEntry } from "../../../shared/protocol/tool-files.ts";
import { siteOfPattern } from "../../../shared/tools/domains.ts";
import { parsePattern, parseWebUrl } from "../../../shared/tools/patterns.ts";
import { sha256Of } from "../../system/hash.ts";
import type { LockedSource } from "./lock.ts";

/** The address that every page of the user's copy of an application starts with, without a slash at the end. */
export function parseBaseUrl(text: string): string {
  const url = parseWebUrl(text.includes("://") ? text.trim() : `https://${text.trim()}`);
  if (!url || url.href.includes("*") || url.username || url.password || url.search || url.hash) {
    throw new Error(
      "--at takes the address that all the application's pages start with, such as https://git.example.com or " +
        "https://example.com/wiki: http or https, with no password, star, query or fragment.",
    );
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

/** The tool as it is at `base_url`: its patterns on the application's own site move there, and any others stay. */
export function atOwnHost(entry: ToolEntry, { only, base_url }: Pick<LockedSource, "only" | "base_url">): ToolEntry {
  if (base_url === undefined) return entry;
  const patterns = entry.match.url_patterns.map((text) => ({ text, parsed: parsePattern(text) }));
  const sites = patterns.map(({ parsed }) => siteOfPattern(parsed));
  const ownSite = sites.find((site) => site === only) ?? sites[0];
  const moved = patterns.map(({ text, parsed }, index) =>
    sites[index] === ownSite && !text.startsWith(`${base_url}/`) ? base_url + parsed.pieces.join("*") : text,
  );
  const id = entry.id.slice(0, 4) + sha256Of(entry.id + base_url).slice(0, 23);
  return { ...entry, id, match: { url_patterns: [...new Set(moved)] }, baseUrl: base_url };
}
