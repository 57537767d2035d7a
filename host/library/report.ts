import { createTwoFilesPatch } from "diff";
import { count } from "../../shared/base/text.ts";
import { STARTING_SITE, siteOfPattern } from "../../shared/tools/domains.ts";
import { parsePattern } from "../../shared/tools/patterns.ts";
import type { AddReport, Change } from "./add.ts";
import { type LockedSource, type LockedTool, urlOf } from "./store/lock.ts";

const DIFF_MS = 2000;

/** The registry's words on one line, so that they cannot pass for lines of ours. */
function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** The sites that the checkpoint holds a tool with these patterns to. */
export function sitesOf(patterns: string[] = []): string[] {
  const siteOf = (pattern: string) => {
    try {
      const site = siteOfPattern(parsePattern(pattern));
      return site === STARTING_SITE ? "any site it is called on" : site;
    } catch {
      // Only the Go program's entry for a file that is not loaded holds an unchecked pattern.
      return [];
    }
  };
  return [...new Set(patterns.flatMap(siteOf))];
}

export function describeSource({ spec, ref, commit }: LockedSource): string {
  if (commit === "") return `${spec} (local)`;
  return `${spec} at ${commit.startsWith(ref) ? "" : `${ref} `}${commit.slice(0, 12)}`;
}

function gainedSites({ before, after }: Change): string[] {
  const known = sitesOf(before?.tool.url_patterns);
  return sitesOf(after?.tool.url_patterns).filter((site) => !known.includes(site));
}

function transitions(before: LockedTool, after: LockedTool): string[] {
  const fields = {
    kind: (tool: LockedTool) => tool.kind,
    status: (tool: LockedTool) => tool.status,
    patterns: (tool: LockedTool) => tool.url_patterns?.join(" "),
  };
  return Object.entries(fields)
    .filter(([, read]) => read(before) !== read(after))
    .map(([name, read]) => `${name}: ${read(before) ?? "none"} -> ${read(after) ?? "none"}`);
}

function changeLines(change: Change): string[] {
  const { name, before, after } = change;
  if (!after) return [`- ${name}`];
  const { kind, status, url_patterns, notes } = after.tool;
  const gained = before ? gainedSites(change) : [];
  const details = [
    ...(gained.length > 0 ? [`WIDENED: may now also touch ${gained.join(", ")}`] : []),
    ...(before ? transitions(before.tool, after.tool) : []),
    ...(notes ? [`notes: ${notes}`] : []),
  ];
  const facts = oneLine(status ? `${kind}, ${status}` : `${kind}`);
  return [
    `${before ? "~" : "+"} ${name}  (${facts})  sites: ${sitesOf(url_patterns).join(", ")}`,
    ...details.map((detail) => `    ${oneLine(detail)}`),
  ];
}

/** A terminal drops these characters, and a reviewer must see that they are there. */
function showHidden(text: string): string {
  return text.replace(
    /(?![\t\n])[\p{Cc}\p{Cf}\u2028\u2029]/gu,
    (hidden) => `<U+${hidden.codePointAt(0)?.toString(16)}>`,
  );
}

function patchOf({ before, after }: Change): string | null {
  if (!after || before?.text === after.text) return null;
  const names = [before ? `a/${before.tool.file}` : "/dev/null", `b/${after.tool.file}`].map(oneLine);
  const patch = createTwoFilesPatch(names[0] ?? "", names[1] ?? "", before?.text ?? "", after.text ?? "", "", "", {
    context: 3,
    timeout: DIFF_MS,
  });
  if (patch === undefined) return `${names[1]} was rewritten too widely for a diff.`;
  return showHidden(patch.replace(/^(Index: .*\n)?=+\n/, "").replace(/^((?:---|\+\+\+) .*)\t$/gm, "$1")).trimEnd();
}

/** A URL takes `#` before a ref, on GitHub too. Only there can a source have a path. */
function wayBack({ source, previous, changes }: AddReport): string[] {
  if (!previous?.commit || previous.commit === source.commit || changes.length === 0) return [];
  const path = previous.path?.split("/").map(encodeURIComponent) ?? [];
  return [`To go back: xwebmcp add ${[urlOf(previous), ...path].join("/")}#${previous.commit}`];
}

function summary({ source, previous, changes, restored }: AddReport): string {
  const held = `${describeSource(source)}, ${count(source.tools.length, "tool")}`;
  if (!previous) return `Added ${held}.`;
  if (changes.length === 0) return `${restored.length > 0 ? "Repaired" : "Nothing changed:"} ${held}.`;
  const added = changes.filter(({ before }) => !before).length;
  const removed = changes.filter(({ after }) => !after).length;
  return `Updated ${held}: ${added} added, ${changes.length - added - removed} changed, ${removed} removed.`;
}

/** What `add` prints. Whatever needs the user's attention comes last, below any long diff. */
export function addReportLines(report: AddReport, withDiffs: boolean): string[] {
  const { previous, changes, skipped, restored, mended, allowed, revoked } = report;
  // Tools of one file share their patch.
  const patches = new Set(previous && withDiffs ? changes.flatMap((change) => patchOf(change) ?? []) : []);
  const knownSites = new Set(previous?.tools.flatMap((tool) => sitesOf(tool.url_patterns)));
  const widened = (previous ? changes : []).flatMap((change) => {
    const sites = gainedSites(change).filter((site) => change.before || !knownSites.has(site));
    return sites.length > 0 ? [`  ${change.name}: ${sites.join(", ")}`] : [];
  });
  return [
    ...changes.flatMap(changeLines),
    ...[...patches].map((patch) => `\n${patch}`),
    ...(changes.length > 0 ? [""] : []),
    ...(widened.length > 0 ? ["This update widens the sites that tools may touch:", ...widened] : []),
    ...allowed.map(([namespace, sites]) => `Tools in ${namespace} may also touch ${sites.join(", ")}, as you allowed.`),
    ...revoked,
    ...restored.map((name) => `Restored ${name}, whose stored file was missing or damaged.`),
    ...mended.map((name) => `Kept your mend of ${name}. \`xwebmcp remove ${name}\` switches to this source's version.`),
    ...wayBack(report),
    summary(report) + (skipped.length > 0 ? ` Skipped ${count(skipped.length, "file")}.` : ""),
  ];
}
