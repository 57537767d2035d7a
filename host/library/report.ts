import { createTwoFilesPatch } from "diff";
import { count } from "../../shared/base/text.ts";
import type { Allowance } from "../../shared/protocol/library-feed.ts";
import { STARTING_SITE } from "../../shared/tools/domains.ts";
import type { AddReport, Change } from "./add.ts";
import { sitesOf } from "./store/entries.ts";
import { addCommand, type LockedSource, type LockedTool } from "./store/lock.ts";

const NAMED_SITES = 5;
const DIFF_MS = 2000;

/** The registry's words on one line, so that they cannot pass for lines of ours. */
function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function siteList(sites: string[]): string {
  return sites.map((site) => (site === STARTING_SITE ? "any site it is called on" : site)).join(", ");
}

export function describeSource({ spec, ref, commit, only, base_url }: LockedSource): string {
  const part = only ? `${only} of ${spec}` : spec;
  const version = commit === "" ? "(local)" : `at ${commit.startsWith(ref) ? "" : `${ref} `}${commit.slice(0, 12)}`;
  return `${part} ${version}${base_url ? ` for ${base_url}` : ""}`;
}

export const revokedLine = ({ namespace, domain }: Allowance) => `${namespace} is no longer allowed on ${domain}.`;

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

function changeLines({ name, before, after, gained }: Change): string[] {
  if (!after) return [`- ${name}`];
  const { kind, status, url_patterns, notes } = after.tool;
  const details = [
    ...(gained.length > 0 ? [`WIDENED: may now also touch ${siteList(gained)}`] : []),
    ...(before ? transitions(before.tool, after.tool) : []),
    ...(notes ? [`notes: ${notes}`] : []),
  ];
  const facts = oneLine(status ? `${kind}, ${status}` : `${kind}`);
  return [
    `${before ? "~" : "+"} ${name}  (${facts})  sites: ${siteList(sitesOf(url_patterns))}`,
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

function wayBack({ source, previous, changes }: AddReport): string[] {
  if (!previous?.commit || previous.commit === source.commit || changes.length === 0) return [];
  return [`To go back: ${addCommand(previous, previous.commit)}`];
}

function summary({ source, previous, changes, restored, skipped }: AddReport): string {
  const held = `${describeSource(source)}, ${count(source.tools.length, "tool")}`;
  const left = skipped.length > 0 ? ` Skipped ${count(skipped.length, "file")}.` : "";
  if (!previous) return `Added ${held}.${left}`;
  if (changes.length === 0) return `${restored.length > 0 ? "Repaired" : "Nothing changed:"} ${held}.${left}`;
  const added = changes.filter(({ before }) => !before).length;
  const removed = changes.filter(({ after }) => !after).length;
  return `Updated ${held}: ${added} added, ${changes.length - added - removed} changed, ${removed} removed.${left}`;
}

/** Installing a tool grants nothing, and only the browser knows what is granted already. */
function grantAdvice({ source, previous }: AddReport): string[] {
  const sitesIn = (each?: LockedSource) => sitesOf(each?.tools.flatMap(({ url_patterns = [] }) => url_patterns));
  const known = [STARTING_SITE, ...sitesIn(previous)];
  const sites = sitesIn(source).filter((site) => !known.includes(site));
  if (sites.length === 0) return [];
  const named = sites.slice(0, NAMED_SITES).join(", ") + (sites.length > NAMED_SITES ? ", …" : "");
  return [
    `Next, grant ${count(sites.length, "site")} (${named}), unless you have: open xwebmcp's popup in the browser and press "Grant access".`,
  ];
}

function widenedLines(title: string, changes: Change[]): string[] {
  const lines = changes.flatMap(({ name, gained }) => (gained.length > 0 ? [`  ${name}: ${siteList(gained)}`] : []));
  return lines.length > 0 ? [title, ...lines] : [];
}

/** What `add` prints. Whatever needs the user's attention comes last, below any long diff. */
export function addReportLines(report: AddReport, withDiffs: boolean): string[] {
  const { previous, changes, waiting, restored, mended, allowed, revoked } = report;
  const shown = [...changes, ...waiting].sort((a, b) => (a.name < b.name ? -1 : 1));
  // Tools of one file share their patch.
  const patches = new Set(previous && withDiffs ? shown.flatMap((change) => patchOf(change) ?? []) : []);
  return [
    ...shown.flatMap(changeLines),
    ...[...patches].map((patch) => `\n${patch}`),
    ...(shown.length > 0 ? [""] : []),
    ...widenedLines("This update widens the sites that tools may touch:", changes),
    ...allowed.map(({ namespace, domain }) => `Tools in ${namespace} may also touch ${domain}, as you allowed.`),
    ...revoked.map(revokedLine),
    ...restored.map((name) => `Restored ${name}, whose stored file was missing or damaged.`),
    ...mended.map((name) => `Kept your mend of ${name}. \`xwebmcp remove ${name}\` switches to this source's version.`),
    ...wayBack(report),
    summary(report),
    ...grantAdvice(report),
    ...widenedLines(
      "\nThese would gain a site, so they wait for your yes. Until then they stay as they were:",
      waiting,
    ),
  ];
}

/** After a yes to what `addReportLines` has shown. */
export const acceptedLines = (report: AddReport) => [summary({ ...report, skipped: [] }), ...grantAdvice(report)];

/** It names the commit that the user has read, not whatever the branch holds by then. */
export const howToAccept = ({ source }: AddReport) => `To say yes: ${addCommand(source, source.commit)} --yes`;
