import { decodeText } from "../system/files.ts";
import type { Home } from "../system/home.ts";
import type { Allowance } from "../../shared/protocol/library-feed.ts";
import type { Offer, Skipped } from "./offer.ts";
import { readAllowed } from "./store/allowed.ts";
import { checkLockSizes, sitesOf } from "./store/entries.ts";
import { fullName, type Lock, type LockedSource, type LockedTool, ownerOfSource } from "./store/lock.ts";
import { currentHash, pathOf, readIntact, storeFile } from "./store/store.ts";
import { updateLock } from "./store/update.ts";

/** One version of a tool. `text` is absent if its file was lost or damaged. */
export interface Version {
  tool: LockedTool;
  text?: string;
}

export interface Change {
  name: string;
  before?: Version;
  after?: Version;
  /** The sites that an update lets this tool touch, and that it could not before. */
  gained: string[];
}

export interface AddReport {
  source: LockedSource;
  previous?: LockedSource;
  changes: Change[];
  /** The changes that gain a site and had no yes. They were not made. */
  waiting: Change[];
  /** `kept` names the tools that stay as they were, in place of the file's. */
  skipped: (Skipped & { kept: string[] })[];
  /** Tools whose stored file had been damaged. */
  restored: string[];
  /** Tools that `install_tool` has its own version of, which stays in use. */
  mended: string[];
  /** The further sites that the user allowed this source. */
  allowed: Allowance[];
  /** Those that went with the source's last tool in a namespace. */
  revoked: Allowance[];
}

export interface AddOptions {
  /** The user agrees that tools gain sites. */
  yes: boolean;
  signal?: AbortSignal;
  onWarning: (message: string) => void;
}

const byName = (tools: LockedTool[] = []) => new Map(tools.map((tool) => [fullName(tool), tool]));

function refuseConflicts(lock: Lock, own: LockedSource | undefined, { origin, tools }: Offer): void {
  const offered = byName(tools);
  for (const other of lock.sources) {
    const [first, ...rest] = other === own ? [] : other.tools.filter((tool) => offered.has(fullName(tool)));
    if (!first) continue;
    const remove = `Run \`xwebmcp remove ${other.only ? first.namespace : other.spec}\` first`;
    throw new Error(
      `Two sources claim ${fullName(first)}${rest.length > 0 ? ` and ${rest.length} more` : ""}: this one, and ` +
        `${other.spec}${other.base_url ? ` for ${other.base_url}` : ""}, which is installed. ` +
        `${remove}, or ${origin.base_url ? "give this one another namespace with --as" : "add a narrower path"}.`,
    );
  }
}

/** A tool that is new counts against all that the source could touch, so that a new name gains nothing. */
function compare(home: Home, previous: LockedSource | undefined, tools: Map<string, LockedTool>): Change[] {
  const version = (tool: LockedTool | undefined): Version | undefined => {
    const bytes = tool && previous && readIntact(pathOf(home, tool, previous), tool.sha256);
    return tool && { tool, text: bytes ? decodeText(bytes) : undefined };
  };
  const before = byName(previous?.tools);
  const sourceSites = sitesOf(previous?.tools.flatMap(({ url_patterns = [] }) => url_patterns));
  return [...new Set([...before.keys(), ...tools.keys()])].sort().flatMap((name) => {
    const [old, next] = [before.get(name), tools.get(name)];
    const sameCode = old && next && (old.id === next.id || old.sha256 === next.sha256);
    // The Go program keeps no notes, so finding some is no change.
    const sameNotes = old?.notes === next?.notes || previous?.url === undefined;
    const known = old ? sitesOf(old.url_patterns) : sourceSites;
    const gained = previous ? sitesOf(next?.url_patterns).filter((site) => !known.includes(site)) : [];
    if (sameCode && old.status === next.status && sameNotes && gained.length === 0) return [];
    return [{ name, before: version(old), after: version(next), gained }];
  });
}

function applyOffer(home: Home, lock: Lock, offer: Offer, yes: boolean): Omit<AddReport, "allowed" | "revoked"> {
  const { origin } = offer;
  const previous = lock.sources.find(
    (each) =>
      ownerOfSource(each) === ownerOfSource(origin) && each.only === origin.only && each.base_url === origin.base_url,
  );
  refuseConflicts(lock, previous, offer);

  const tools = byName(offer.tools);
  const skipped = offer.skipped.map((each) => ({ ...each, kept: Array<string>() }));
  const restored: string[] = [];
  for (const old of previous?.tools ?? []) {
    const name = fullName(old);
    const intact = currentHash(pathOf(home, old, previous)) === old.sha256;
    if (!intact && tools.get(name)?.sha256 === old.sha256) restored.push(name);
    const broken = skipped.find(({ file }) => file === old.file);
    if (!intact || tools.has(name) || !broken) continue;
    broken.kept.push(name);
    tools.set(name, old);
  }

  for (const file of offer.files) storeFile(home, file);
  const offered = compare(home, previous, tools);
  const waiting = offered.filter(({ gained }) => !yes && gained.length > 0);
  for (const { name, before } of waiting) {
    if (before) tools.set(name, before.tool);
    else tools.delete(name);
  }
  const changes = offered.filter((change) => !waiting.includes(change));

  const source = { ...previous, ...origin, updated_at: previous?.updated_at ?? "", tools: [...tools.values()] };
  // A restored file counts, since the lock's change is what tells a running browser.
  if (changes.length + restored.length > 0 || previous?.commit !== source.commit) {
    source.updated_at = new Date().toISOString();
  }
  lock.sources = previous ? lock.sources.map((each) => (each === previous ? source : each)) : [...lock.sources, source];
  checkLockSizes(lock);
  const mended = lock.installed.map(fullName).filter((name) => tools.has(name));
  return { source, previous, changes, waiting, skipped, restored, mended };
}

/** Installs a source, or updates it. Any failure leaves the library as it was. */
export async function addSource(home: Home, offer: Offer, { yes, signal, onWarning }: AddOptions): Promise<AddReport> {
  const revoked: Allowance[] = [];
  const change = (lock: Lock) => {
    signal?.throwIfAborted();
    return applyOffer(home, lock, offer, yes);
  };
  const report = await updateLock(home, change, { onRevoked: (gone) => revoked.push(...gone), onWarning });
  const isOwn = ({ namespace, owner }: Allowance) =>
    owner === ownerOfSource(report.source) && report.source.tools.some((tool) => tool.namespace === namespace);
  // A damaged file allows nothing, and `list` reports it.
  return { ...report, revoked, allowed: (await readAllowed(home).catch(() => [])).filter(isOwn) };
}
