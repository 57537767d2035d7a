import * as z from "zod";
import type { Allowance } from "../../../shared/protocol/library-feed.ts";
import { withFileLock } from "../../system/file-lock.ts";
import type { Home } from "../../system/home.ts";
import { readStoredJson, writeStoredJson } from "../../system/stored-json.ts";
import { type Lock, ownersIn, readLock } from "./lock.ts";

const VERSION = 2;

/** The owners that are no source. Nothing on disk says which namespaces the first two hold. */
const OWN_LAYERS = ["repl", "dev", "installed"];

const allowedSchema = z.object({
  version: z.literal([1, VERSION]),
  /** Version 1 has no `owner`. */
  allowed: z.array(z.object({ namespace: z.string(), owner: z.string().optional(), domain: z.string() })),
});

/** Whom the user means by a namespace alone: those who have tools in it now, and never a source that comes later. */
export function presentOwners(lock: Lock, namespace: string): string[] {
  const owners = ownersIn(lock, namespace);
  return owners.length > 0 ? owners : OWN_LAYERS;
}

async function read(home: Home): Promise<{ isCurrent: boolean; allowed: Allowance[] }> {
  const { version = VERSION, allowed = [] } = (await readStoredJson(home.allowed, VERSION, allowedSchema)) ?? {};
  const lock = version === VERSION ? undefined : await readLock(home);
  const withOwners = allowed.flatMap(({ namespace, owner, domain }) =>
    (owner ? [owner] : lock ? presentOwners(lock, namespace) : []).map((each) => ({ namespace, owner: each, domain })),
  );
  return { isCurrent: version === VERSION, allowed: withOwners };
}

/** The further sites that the user allowed. */
export async function readAllowed(home: Home): Promise<Allowance[]> {
  return (await read(home)).allowed;
}

/** Takes away the allowances that `drop` picks, and gives `add`. Returns those that were picked. */
function rewrite(home: Home, drop: (each: Allowance) => boolean, add: Allowance[] = []): Promise<Allowance[]> {
  return withFileLock(home.allowed, async (assertHeld) => {
    const { allowed } = await read(home);
    assertHeld();
    await writeStoredJson(home.allowed, {
      version: VERSION,
      allowed: [...allowed.filter((each) => !drop(each)), ...add],
    });
    return allowed.filter(drop);
  });
}

/** Returns whether it was not allowed before. */
export async function allow(home: Home, namespace: string, owners: string[], domain: string): Promise<boolean> {
  const isSame = (each: Allowance) =>
    each.namespace === namespace && each.domain === domain && owners.includes(each.owner);
  const added = owners.map((owner) => ({ namespace, owner, domain }));
  return (await rewrite(home, isSame, added)).length < owners.length;
}

export async function revokeWhere(home: Home, isMeant: (each: Allowance) => boolean): Promise<Allowance[]> {
  return (await readAllowed(home)).some(isMeant) ? rewrite(home, isMeant) : [];
}

/** Without `owner`, from every owner. */
export function revoke(home: Home, { namespace, owner, domain }: Omit<Allowance, "owner"> & { owner?: string }) {
  return revokeWhere(
    home,
    (each) => each.namespace === namespace && each.domain === domain && each.owner === (owner ?? each.owner),
  );
}

/** Version 1 leaves the owners to the lock, so they are written down before the lock changes. */
export async function pinOwners(home: Home): Promise<void> {
  // A damaged file allows nothing, and `list` reports it.
  const stored = await read(home).catch(() => null);
  if (stored?.isCurrent === false) await rewrite(home, () => false);
}
