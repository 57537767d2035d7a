import { ignore } from "../../../base/errors.ts";
import { TIMING } from "../../../base/limits.ts";
import { isRecord } from "../../../base/text.ts";
import { until, within } from "../../../base/waiting.ts";
import { clipboardAction, MODIFIER } from "../../../policy/clipboard.ts";
import type { Params } from "../../../policy/decide.ts";
import type { Site } from "../../../policy/sites.ts";
import type { Clipped, Point } from "../../../protocol/page/stand-ins.ts";
import type { Connection } from "../../debugger/connection.ts";
import { ROOT } from "../../debugger/page-model.ts";
import type { Caller, Place } from "../caller.ts";
import { barredFrames, frameReached, guard, type SitedFrame } from "./frames.ts";

/** Time for the focus to arrive in another process's frame, and for word of that to come back. */
const FOCUS_MOVE_MS = 100;

/** The last event that went to each tab. The next one's frame can be told only once the page has taken it. */
const lastSent = new WeakMap<Connection, { taken: Promise<unknown>; key: unknown }>();

/** Where an event points; `null` for one that goes to the focus. */
function pointsOf(method: string, params: Params): (Point | null)[] {
  if (/Key|Text|Composition/.test(method)) return [null];
  const given = [params.touchPoints ?? params].flat();
  return given.filter(isRecord).map(({ x, y }) => ({ x: Number(x), y: Number(y) }));
}

function keyInit({ key, code, windowsVirtualKeyCode: keyCode, modifiers = 0 }: Params): object {
  const held = (bit: number) => (Number(modifiers) & bit) !== 0;
  const { alt, control, meta, shift } = MODIFIER;
  return { key, code, keyCode, altKey: held(alt), ctrlKey: held(control), metaKey: held(meta), shiftKey: held(shift) };
}

async function awaitLastEvent({ tab, connection }: Place, barred: SitedFrame[]): Promise<void> {
  const last = lastSent.get(connection);
  await within(Promise.resolve(last?.taken), { ms: TIMING.answerMs });
  await until(tab.changes, () => connection.complete, { ms: last ? 0 : TIMING.answerMs });
  if (last?.key !== "Tab") return;
  const pings = barred.map(({ session }) => connection.send("Runtime.getIsolateId", {}, session).catch(ignore));
  await within(Promise.all(pings), { ms: FOCUS_MOVE_MS });
}

/**
 * Finds the sites that an input event would reach, and gives the function that sends it. The real clipboard is never
 * used: the keys and the button that would use it are played in the page, with the caller's own.
 */
export async function aimInput(caller: Caller, place: Place, method: string, params: Params) {
  const { connection, session } = place;
  const post = (event: Params) => {
    const reply = connection.send(method, event, session);
    lastSent.set(connection, {
      taken: reply.catch(ignore),
      key: event.windowsVirtualKeyCode === 9 ? "Tab" : event.key,
    });
    return reply;
  };
  const action = method === "Input.dispatchKeyEvent" ? clipboardAction(params) : undefined;
  const middle = params.button === "middle" && /^mouse(Pressed|Released)$/.test(String(params.type));
  const barred = barredFrames(caller, connection);
  if (barred.length === 0 && !action && !middle) return { sites: [] as Site[], send: () => post(params) };

  await awaitLastEvent(place, barred);
  const reached = await Promise.all(
    pointsOf(method, params).flatMap((point) => {
      const startId = connection.page.mainFrame(point ? session : ROOT)?.id;
      const start = connection.frames().find(({ id }) => id === startId);
      return start ? frameReached(connection, start, point, barred) : [];
    }),
  );
  const [first] = reached;
  const stopped = reached.map(({ frame }) => frame).filter(({ url }) => !url.startsWith("chrome-extension:"));
  // A drag may pass over such a frame.
  if (params.type === "mouseMoved" && params.buttons && barred.some(({ id }) => id === first?.frame.id))
    return { sites: [], send: async () => ({}) };
  const send = async () => {
    if (action && first && /^(raw)?keyDown$/i.test(String(params.type))) {
      const args = [action, keyInit(params), caller.clipboard];
      caller.clipboard = await guard<Clipped>(connection, first.frame, "useClipboard", args);
    } else if (action) return params.type === "keyUp" ? post({ ...params, commands: undefined }) : {};
    else if (!middle) return post(params);
    else if (
      first &&
      !(await guard(connection, first.frame, "middleButton", [params.type === "mouseReleased", first.point]))
    )
      // On a link, this opens a background tab just as well.
      return post({ ...params, button: "left", buttons: undefined, modifiers: MODIFIER.control | MODIFIER.meta });
    return {};
  };
  return { sites: stopped.map(({ site }) => site), send };
}
