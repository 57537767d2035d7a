import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { writePrivateFile } from "../files.ts";
import type { Home } from "../home.ts";
import { BROWSER_NAMES } from "./browsers.ts";

const RECORD_VERSION = 1;

const entrySchema = z.object({
  browser: z.enum(BROWSER_NAMES),
  dataDir: z.string(),
  customDataDir: z.boolean(),
  manifests: z.array(z.string()),
  registryKeys: z.array(z.string()),
  /** Present if set-up changed the flag: its entry before that, `null` for none. */
  flagBefore: z.string().nullable().optional(),
});

const recordSchema = z.object({
  version: z.literal(RECORD_VERSION),
  node: z.string(),
  /** The latest last. */
  browsers: z.array(entrySchema),
});

export type SetupEntry = z.infer<typeof entrySchema>;
export type SetupRecord = z.infer<typeof recordSchema>;

export const recordFile = (home: Home) => join(home.root, "setup.json");

/** What set-up did outside the home, for `status` and `uninstall`. `null` if there is no usable record. */
export async function readRecord(home: Home): Promise<SetupRecord | null> {
  const stored = await readFile(recordFile(home), "utf8")
    .then((text): unknown => JSON.parse(text))
    .catch(() => null);
  const version = z.object({ version: z.number() }).safeParse(stored).data?.version ?? RECORD_VERSION;
  if (version > RECORD_VERSION) {
    throw new Error(
      `${recordFile(home)} has version ${version}, and this xwebmcp knows only ${RECORD_VERSION}. Upgrade xwebmcp.`,
    );
  }
  return recordSchema.safeParse(stored).data ?? null;
}

export function writeRecord(home: Home, record: Omit<SetupRecord, "version">): Promise<void> {
  return writePrivateFile(recordFile(home), `${JSON.stringify({ version: RECORD_VERSION, ...record }, null, 2)}\n`);
}
