import { join } from "node:path";
import * as z from "zod";
import type { Home } from "../system/home.ts";
import { readStoredNote, writeStoredJson } from "../system/stored-json.ts";
import { BROWSER_NAMES } from "../chrome/browsers.ts";

const RECORD_VERSION = 1;

export const CLIENT_NAMES = ["claude-code", "codex", "gemini", "cursor", "vscode", "claude-desktop"] as const;
export type ClientName = (typeof CLIENT_NAMES)[number];

const entrySchema = z.object({
  browser: z.enum(BROWSER_NAMES),
  dataDir: z.string(),
  customDataDir: z.boolean(),
  manifests: z.array(z.string()),
  registryKeys: z.array(z.string()),
  /** Present if set-up changed the flag: its entry before that, `null` for none. */
  flagBefore: z.string().nullable().optional(),
});

const clientSchema = z.object({
  name: z.enum(CLIENT_NAMES),
  file: z.string(),
  /** What was not there before the entry was added, and so goes with it. */
  made: z.enum(["file", "section", "entry"]),
  skill: z.object({ file: z.string(), sha256: z.string() }).optional(),
});

const recordSchema = z.object({
  version: z.literal(RECORD_VERSION),
  node: z.string(),
  /** The latest last. */
  browsers: z.array(entrySchema),
  clients: z.array(clientSchema).default([]),
});

export type SetupEntry = z.infer<typeof entrySchema>;
export type ClientEntry = z.infer<typeof clientSchema>;
export type SetupRecord = z.infer<typeof recordSchema>;

export const recordFile = (home: Home) => join(home.root, "setup.json");

/** What set-up did outside the home, for `status` and `uninstall`. `null` if there is no usable record. */
export function readRecord(home: Home): Promise<SetupRecord | null> {
  return readStoredNote(recordFile(home), RECORD_VERSION, recordSchema);
}

export function writeRecord(home: Home, record: Omit<SetupRecord, "version">): Promise<void> {
  return writeStoredJson(recordFile(home), { version: RECORD_VERSION, ...record });
}
