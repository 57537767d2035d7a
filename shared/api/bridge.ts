import * as z from "zod";
import { type FeedResults, feedRequests } from "./library-feed.ts";
import type { ApiOf } from "./validate.ts";

/** Line 0 joins the extension to the native host itself; the host numbers each socket client from 1. */
export const HOST_LINE = 0;

/** One native message, in either direction. A client's line opens with its first message. */
export const envelopeSchema = z.union([
  z.object({ line: z.int(), closed: z.literal(true) }),
  z.object({ line: z.int(), message: z.unknown() }),
  /** Chrome takes 1 MB a message, so the JSON text of a larger envelope goes to it in consecutive parts. */
  z.object({ part: z.string(), last: z.boolean() }),
]);

export type Envelope = z.infer<typeof envelopeSchema>;

/** What the extension asks of the native host. */
export const hostRequests = {
  ...feedRequests,
  /** Sent first, and again when the profile is renamed. The host listens for clients once it has this. */
  announce: z.object({
    protocol: z.int(),
    version: z.string(),
    profile: z.object({ id: z.string().regex(/^[a-z0-9]{8,32}$/), name: z.string().max(200) }),
  }),
};

export interface HostResults extends FeedResults {
  announce: { version: string };
}

export type HostApi = ApiOf<typeof hostRequests, HostResults>;

/** What the native host tells the extension. */
export interface ExtensionApi {
  /** The lock or the allowed sites changed on disk; the engine reads them again. */
  libraryChanged(params: Record<string, never>): void;
}
