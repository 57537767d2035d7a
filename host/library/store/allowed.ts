import * as z from "zod";
import { withFileLock } from "../../system/file-lock.ts";
import type { Home } from "../../system/home.ts";
import { readStoredJson, writeStoredJson } from "../../system/stored-json.ts";

const VERSION = 1;

/** A list, not a record: `__proto__` is a valid namespace. */
const allowedSchema = z.looseObject({
  version: z.literal(VERSION),
  allowed: z.array(z.looseObject({ namespace: z.string(), domain: z.string() })),
});

/** By namespace, the further domains that the user allowed. */
export async function readAllowed(home: Home): Promise<Map<string, string[]>> {
  const domains = new Map<string, string[]>();
  const stored = await readStoredJson(home.allowed, VERSION, allowedSchema);
  for (const { namespace, domain } of stored?.allowed ?? []) {
    domains.set(namespace, [...(domains.get(namespace) ?? []), domain]);
  }
  return domains;
}

/** Returns whether anything changed. */
export function setAllowed(home: Home, namespace: string, domain: string, allow: boolean): Promise<boolean> {
  return withFileLock(home.allowed, async (assertHeld) => {
    const stored = (await readStoredJson(home.allowed, VERSION, allowedSchema)) ?? { version: VERSION, allowed: [] };
    const others = stored.allowed.filter((each) => each.namespace !== namespace || each.domain !== domain);
    if (allow === others.length < stored.allowed.length) return false;
    stored.allowed = allow ? [...others, { namespace, domain }] : others;
    assertHeld();
    await writeStoredJson(home.allowed, stored);
    return true;
  });
}

/** Returns what to tell the user: a line for each site. */
export async function revokeAll(home: Home, namespaces: string[]): Promise<string[]> {
  if (namespaces.length === 0) return [];
  const allowed = await readAllowed(home);
  const revoked = namespaces.flatMap((namespace) =>
    (allowed.get(namespace) ?? []).map((domain) => ({ namespace, domain })),
  );
  for (const { namespace, domain } of revoked) await setAllowed(home, namespace, domain, false);
  return revoked.map(({ namespace, domain }) => `${namespace} is no longer allowed on ${domain}.`);
}
