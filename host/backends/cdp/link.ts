import { CdpFailure, type CdpLink } from "../../../shared/engine/ports.ts";
import type { Session } from "./connection.ts";

const SESSION_NOT_FOUND = -32001;

/** A session for the engine. It reaches that session and those below it, never the browser's or our frame scripts'. */
export function linkOver(session: Session): CdpLink {
  const link: CdpLink = {
    send(method, params, sessionId) {
      const target = sessionId === undefined ? session : session.descendant(sessionId);
      if (target) return target.sendUnchecked(method, params);
      return Promise.reject(new CdpFailure("Session with given id not found.", SESSION_NOT_FOUND));
    },
    detach() {
      session.onEvent = undefined;
      session.onEnd = undefined;
      return session.detach();
    },
  };
  session.onEvent = (method, params, from) => link.onEvent?.(method, params, from === session ? undefined : from.id);
  session.onEnd = () => link.onDetach?.("lost");
  return link;
}
