import { CodedError } from "../../base/errors.ts";
import { UNKNOWN_SITE } from "../../policy/sites.ts";
import type { FrameState } from "../debugger/page-model.ts";
import { CdpFailure } from "../ports.ts";
import type { Caller, Place, Target } from "./caller.ts";
import { judgeSite } from "./gate.ts";
import { pass, requireStillPermitted } from "./passage.ts";

/** Sends a command as ours, unchecked, to the frame's session. It must name its context, object or frame. */
export type Send = <Reply>(method: string, params?: object) => Promise<Reply>;

export interface FrameOptions {
  /** By default, the caller's attached one. */
  target?: Target;
  patienceMs?: number;
  untimed?: boolean;
}

/**
 * Runs our own commands in one frame for a caller, by default in its attached document. They wait out a navigation,
 * need the frame's site, end at a dialog, and their result is withheld if the site is no longer permitted by then.
 */
export async function inFrame<Result>(
  caller: Caller,
  frameId: string | undefined,
  work: (send: Send, frame: FrameState, place: Place) => Promise<Result>,
  options: FrameOptions = {},
): Promise<Result> {
  const call = caller.running;
  const frameIn = ({ connection: { page }, session }: Place) =>
    frameId === undefined ? page.mainFrame(session) : page.frames.get(frameId);
  try {
    const { permit, reply } = await pass(caller, {
      name: "Reading the page",
      ...options,
      obstacle(place) {
        const { connection } = place;
        const frame = frameIn(place);
        if (!connection.ready(frame?.session)) return "the page is not answering";
        if (connection.page.navigating() || connection.page.navigating(frame?.session))
          return "a navigation is still under way";
        return frame && !connection.page.defaultContext(frame) && connection.page.siteOf(frame.id) === UNKNOWN_SITE
          ? "the page has no document yet"
          : undefined;
      },
      judge(place) {
        const facts = caller.facts(place);
        const frame = frameIn(place);
        return judgeSite(call, (frame && frameId !== undefined ? facts.frame(frame.id) : undefined) ?? facts.page());
      },
      async prepare(place) {
        const frame = frameIn(place);
        if (!frame) throw new CodedError("stale_target", "That frame has gone. Use look() to see the page as it is.");
        const send: Send = (method, params) => place.connection.send(method, params, frame.session);
        return async () => {
          const value = await work(send, frame, place);
          return { value, site: place.connection.page.siteOf(frame.id) };
        };
      },
    });
    requireStillPermitted(
      caller,
      reply.site && reply.site !== UNKNOWN_SITE ? [...permit.sites, reply.site] : permit.sites,
    );
    return reply.value;
  } catch (error) {
    throw error instanceof CdpFailure ? new Error(`The page failed: ${error.message} (code ${error.cdpCode})`) : error;
  }
}
