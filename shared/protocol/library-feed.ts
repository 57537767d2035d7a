import * as z from "zod";
import type { Warning } from "./shapes.ts";
import { namespaceSchema, type ToolFile } from "./tool-files.ts";
import type { ApiOf } from "./validate.ts";

/** A further site that the user allowed. `owner` is the source or layer that asked: see `ownerOf`. */
export interface Allowance {
  namespace: string;
  owner: string;
  domain: string;
}

export interface LibrarySnapshot {
  /** The `installed` and `added` layers, without their source. */
  files: ToolFile[];
  allowed: Allowance[];
  /** What could not be loaded, and why. */
  warnings: Warning[];
}

/** What the engine asks of the library on disk. */
export const feedRequests = {
  readLibrary: z.object({}),
  readSource: z.object({ hash: z.string().regex(/^[0-9a-f]{64}$/) }),
  /** Without `owner`, it is for all who have tools in the namespace now. */
  setAllowed: z.object({
    namespace: namespaceSchema,
    owner: z.string().optional(),
    domain: z.string(),
    allowed: z.boolean(),
  }),
};

export interface FeedResults {
  readLibrary: LibrarySnapshot;
  readSource: { source: string };
  setAllowed: null;
}

export type FeedApi = ApiOf<typeof feedRequests, FeedResults>;

/** The library as the engine holds it, whether across native messaging or in the same process. */
export type LibraryFeed = {
  [M in keyof FeedResults]: (params: z.output<(typeof feedRequests)[M]>) => Promise<FeedResults[M]>;
};
