import { CodedError, ignore } from "../../../base/errors.ts";
import { TIMING } from "../../../base/limits.ts";
import { Sequence, until, within } from "../../../base/waiting.ts";
import { originOf } from "../../../policy/sites.ts";
import type { Connection } from "../../debugger/connection.ts";
import type { Caller, Place } from "../caller.ts";
import { barredFrames, guard } from "./frames.ts";

const TRIES = 3;

const lines = new WeakMap<Connection, Sequence>();

/** Gives nothing if a frame could have shown: one came meanwhile, or the page took a cover off. */
async function coveredCapture(caller: Caller, { tab, connection }: Place, capture: () => Promise<unknown>) {
  const known = () => until(tab.changes, () => connection.complete, { ms: TIMING.answerMs });
  await known();
  const barred = barredFrames(caller, connection);
  const isCovered = ({ id }: { id: string | undefined }) => barred.some((frame) => frame.id === id);
  const parents = connection
    .frames()
    .map((frame) => ({ frame, children: barred.filter(({ parentId }) => parentId === frame.id) }))
    .filter(({ frame, children }) => children.length > 0 && !isCovered(frame));
  let intact = true;
  const check = () => {
    const uncovered = caller.call?.ending === undefined && caller.call ? barredFrames(caller, connection) : [];
    intact &&= uncovered.every((frame) => isCovered(frame) || isCovered({ id: frame.parentId }));
  };
  const stopWatching = tab.changes.on(check);
  let picture: unknown;
  try {
    await Promise.all(parents.map(({ frame, children }) => guard(connection, frame, "cover", [], children)));
    picture = await capture();
    await known();
    check();
  } finally {
    stopWatching();
    const kept = await Promise.all(parents.map(({ frame }) => guard(connection, frame, "uncover", []).catch(ignore)));
    intact &&= kept.every(Boolean);
  }
  const origins = [...new Set(barred.map(({ site }) => originOf(site)))].slice(0, 5).join(", ");
  if (intact && origins)
    caller.running.trace.warn("frame_not_granted", `Frames that are not permitted are grey in the picture: ${origins}`);
  return intact ? picture : undefined;
}

/** Takes a picture in which every frame that the caller may not use is blank. */
export async function guardedScreenshot(
  caller: Caller,
  place: Place,
  capture: () => Promise<unknown>,
): Promise<unknown> {
  const line = lines.get(place.connection) ?? new Sequence();
  lines.set(place.connection, line);
  for (let tries = 0; tries < TRIES; tries++) {
    const picture = await line.run(() => within(coveredCapture(caller, place, capture), caller.running.bounds()));
    if (picture) return picture;
  }
  const message =
    "The page keeps changing a frame that is not permitted, so it cannot be blanked in a picture. Use look(), or ask the user to grant that frame's site.";
  throw new CodedError("site_not_granted", message);
}
