import type { Facts } from "../../policy/facts.ts";
import { permits, type Rights, UNKNOWN_SITE } from "../../policy/sites.ts";
import type { Connection } from "../debugger/connection.ts";

/** For a command that concerns no tab. */
export const NO_FACTS: Facts = {
  page: () => UNKNOWN_SITE,
  frames: () => [],
  frame: () => undefined,
  context: () => undefined,
  request: () => undefined,
  pausedRequest: () => undefined,
  dialog: () => null,
};

/** A live view of one session. `worldPrefix` begins the name of every world that the caller made. */
export function factsOf(connection: Connection, session: string, rights: Rights, worldPrefix: string): Facts {
  const { page, requests } = connection;
  const top = () => page.mainFrame();
  const siteOf = (frameId: string | undefined) => page.siteOf(frameId ?? "") ?? UNKNOWN_SITE;
  /** A page that is not granted does not even show which frames it holds. */
  const hidden = (frameId: string | undefined) =>
    frameId !== top()?.id && !permits({ grants: rights.grants, tool: null }, siteOf(top()?.id));
  return {
    page() {
      const own = page.mainFrame(session)?.id;
      return siteOf(hidden(own) ? top()?.id : own);
    },
    frames(within) {
      if (within === "process") return page.framesIn(session).map(({ id }) => siteOf(id));
      const sites = [...page.frames.keys()].map(siteOf);
      return connection.complete ? sites : [...sites, UNKNOWN_SITE];
    },
    frame: (frameId) => (hidden(frameId) ? undefined : page.siteOf(frameId)),
    context(id) {
      const context = page.context(session, id);
      const reachable = context && (context.isDefault || context.description.name.startsWith(worldPrefix));
      return reachable ? (hidden(context.frameId) ? siteOf(top()?.id) : page.siteOfContext(context)) : undefined;
    },
    request: (requestId) => requests.request(requestId),
    pausedRequest: (requestId) => requests.pausedRequest(requestId),
    dialog: () => page.dialog,
  };
}
