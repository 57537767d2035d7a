import * as z from "zod";
import { type FeedResults, feedRequests } from "./library-feed.ts";
import { isRecord } from "../base/text.ts";
import { recordingHostRequests, type SavedTool, type Trial } from "./page/recording.ts";
import type { ApiOf } from "./validate.ts";

/** Line 0 joins the extension to the native host itself; the host numbers each socket client from 1. */
export const HOST_LINE = 0;

/** One native message, in either direction. A client's line opens with its first message. */
export type Envelope =
  | { line: number; closed: true }
  | { line: number; message: unknown }
  /** Chrome takes 1 MB a message, so the JSON text of a larger envelope goes to it in consecutive parts. */
  | { part: string; last: boolean };

/** Not a schema: every call passes here twice, and a union pays for each branch that it tries. */
export function readEnvelope(value: unknown): Envelope | undefined {
  if (!isRecord(value)) return undefined;
  const { line, closed, message, part, last } = value;
  if (typeof line === "number" && Number.isSafeInteger(line)) {
    if (closed === true) return { line, closed };
    if (message !== undefined) return { line, message };
  }
  return typeof part === "string" && typeof last === "boolean" ? { part, last } : undefined;
}

/** What the extension asks of the native host. */
export const hostRequests = {
  ...feedRequests,
  ...recordingHostRequests,
  /** Sent first, and again when the profile is renamed. The host listens for clients once it has this. */
  announce: z.object({
    protocol: z.int(),
    version: z.string(),
    profile: z.object({ id: z.string().regex(/^[a-z0-9]{8,32}$/), name: z.string().max(200) }),
  }),
};

export interface HostResults extends FeedResults {
  announce: { version: string };
  saveRecording: SavedTool;
  tryTool: Trial;
}

export type HostApi = ApiOf<typeof hostRequests, HostResults>;

/** What the native host tells the extension. */
export interface ExtensionApi {
  /** The lock or the allowed sites changed on disk; the engine reads them again. */
  libraryChanged(params: Record<string, never>): void;
}
