import * as z from "zod";
import { ignore } from "../../../shared/base/errors.ts";
import { TAB_GROUP_TITLE } from "../../../shared/base/product.ts";

const KEY = "agent-tabs";

/**
 * `opened` by an agent, and `seen` once the user has had it in front. A `popup` is an agent's too, in a window of its
 * own. A `lent` tab is the user's.
 */
const standing = z.enum(["opened", "seen", "popup", "lent"]);
export type Standing = z.infer<typeof standing>;

const entry = z.object({ id: z.int(), standing, index: z.int(), address: z.string() });
const stored = z.object({ version: z.literal(1), tabs: z.array(entry) });
type Entry = z.infer<typeof entry>;

/** An address may hold a call's input, so only its digest is stored. */
async function digestOf({ url, pendingUrl }: chrome.tabs.Tab): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(url || pendingUrl));
  return btoa(String.fromCharCode(...new Uint8Array(digest)));
}

export async function saveStandings(standings: ReadonlyMap<number, Standing>): Promise<void> {
  const all = await chrome.tabs.query({});
  // Chrome is quitting, and the record is for its next start.
  if (all.length === 0) return;
  const entries = all.map(async (tab) => {
    const { id = -1, index } = tab;
    const standing = standings.get(id);
    return standing ? [{ id, standing, index, address: await digestOf(tab) }] : [];
  });
  await chrome.storage.local.set({ [KEY]: { version: 1, tabs: (await Promise.all(entries)).flat() } });
}

/** Closes the restored tabs that the user never looked at. They have new ids, so they are known by place and address. */
export async function closeLeftovers(
  entries: Entry[],
  inUse: ReadonlyMap<number, Standing> = new Map(),
): Promise<void> {
  const wanted = {
    opened: { windowType: "normal", active: false, pinned: false },
    popup: { windowType: "popup" },
  } as const;
  const leftovers: number[] = [];
  for (const [standing, query] of Object.entries(wanted)) {
    for (const tab of await chrome.tabs.query(query)) {
      const address = await digestOf(tab);
      const at = entries.findIndex(
        (old) => old.standing === standing && old.index === tab.index && old.address === address,
      );
      if (at < 0 || tab.id === undefined || inUse.has(tab.id)) continue;
      entries.splice(at, 1);
      leftovers.push(tab.id);
    }
  }
  await chrome.tabs.remove(leftovers);
}

/** A loan ends with the browser's session. */
async function endRestoredGroups(): Promise<void> {
  for (const { id: groupId } of await chrome.tabGroups.query({ title: TAB_GROUP_TITLE }))
    for (const { id = -1 } of await chrome.tabs.query({ groupId })) await chrome.tabs.ungroup(id);
}

/** The standings from before the extension restarted. If it was the browser that did, clears away what is left instead. */
export async function recallStandings(): Promise<{ living: [number, Standing][]; notYetRestored: Entry[] }> {
  const entries = stored.safeParse((await chrome.storage.local.get(KEY))[KEY]).data?.tabs ?? [];
  const { [KEY]: sameSession } = await chrome.storage.session.get(KEY);
  await chrome.storage.session.set({ [KEY]: true });
  const living: [number, Standing][] = [];
  for (const { id, standing, address } of entries) {
    const tab = await chrome.tabs.get(id).catch(ignore);
    if (tab && (sameSession || (await digestOf(tab)) === address)) living.push([id, standing]);
  }
  if (sameSession || living.length > 0 || entries.length === 0) return { living, notYetRestored: [] };
  await closeLeftovers(entries).then(endRestoredGroups).catch(ignore);
  await chrome.storage.local.remove(KEY);
  return { living, notYetRestored: entries };
}
