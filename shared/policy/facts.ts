import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import type { RequestFacts } from "./requests.ts";
import type { Rights, Site } from "./sites.ts";

/** What is known of one debugger session, as one caller may see it. */
export interface Facts {
  /** The session's own document. */
  page(): Site;
  /** The frames in the session's process, or in the whole tab. */
  frames(within: "process" | "tab"): Site[];
  frame(frameId: string): Site | undefined;
  /** By id or unique id. `undefined` also for a world that is not this caller's to reach. */
  context(id: number | string): Site | undefined;
  request(requestId: string): RequestFacts | undefined;
  pausedRequest(requestId: string): RequestFacts | undefined;
  dialog(): { site: Site; type: string } | null;
}

/** Gives what the caller may see of an event, or `false` for nothing. */
export type EventFilter<Params> = (params: Params, rights: Rights, facts: Facts) => object | false;
export type EventFilters = { [M in keyof ProtocolMapping.Events]?: EventFilter<ProtocolMapping.Events[M][0]> };
