import * as z from "zod";
import type { ApiOf } from "./validate.ts";

/** The real path of one more file, which the user has said yes to. */
const approved = z.string().optional();
/** `fromRepl` adds the MCP client's roots to the folders that may be read. */
const readable = z.object({ path: z.string(), fromRepl: z.boolean(), approved });
const memoryKey = z.object({ key: z.string() });

/**
 * What the engine asks of the calling client's own process: its files, its network and REPL memory.
 * A call that a page made has no client, and so none of these. A refused path is `path_not_allowed`.
 */
export const machineRequests = {
  /** The real path of a file that may be read. */
  resolveFile: readable,
  readFile: readable,
  /** Without `path`: a new file in the scratch folder, ending in `extension`. */
  writeFile: z.object({ path: z.string().optional(), extension: z.string(), base64: z.string(), approved }),
  /** The real path to ask the user about, or `null` if no yes could make the file usable. */
  locateFile: z.object({ path: z.string(), write: z.boolean() }),
  /** Copies a file that Chrome has just downloaded into the scratch folder. */
  keepDownload: z.object({ path: z.string() }),
  /** One GET without cookies; a redirect is returned, not followed. A private address is `site_not_granted`. */
  fetchOnce: z.object({
    url: z.string(),
    headers: z.record(z.string(), z.string()),
    allowPrivate: z.boolean(),
    timeoutMs: z.number(),
  }),
  memoryGet: memoryKey,
  memorySet: memoryKey.extend({ value: z.unknown() }),
  memoryDelete: memoryKey,
  memoryKeys: z.object({}),
};

export interface MachineResults {
  resolveFile: { path: string };
  readFile: { name: string; base64: string };
  writeFile: { path: string };
  locateFile: { path: string | null };
  keepDownload: { path: string; bytes: number };
  fetchOnce: { status: number; statusText: string; location: string | null; body: string };
  /** `value` is absent for a key that is not set. */
  memoryGet: { value?: unknown };
  memorySet: null;
  memoryDelete: { deleted: boolean };
  memoryKeys: { keys: string[] };
}

export type MachineApi = ApiOf<typeof machineRequests, MachineResults>;
