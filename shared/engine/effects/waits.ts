import { hasCode } from "../../base/errors.ts";
import { sleep, until } from "../../base/waiting.ts";
import { decideSite, UNKNOWN_SITE } from "../../policy/sites.ts";
import type { Caller, Place } from "../gate/caller.ts";
import { settle } from "./settle.ts";

/** Waits for `condition` on the attached tab, across reattaches and while it is on a site that is not permitted. */
export async function waitOnPage(
  caller: Caller,
  deadline: number,
  condition: (place: Place) => boolean,
): Promise<Place | null> {
  const call = caller.running;
  const left = () => deadline - call.clock.now();
  for (;;) {
    const place = await caller.place();
    const { tab, connection } = place;
    const site = () => (connection.closed ? UNKNOWN_SITE : caller.facts(place).page());
    const refusal = () => (site() === UNKNOWN_SITE ? null : decideSite(caller.rights(), site()));
    const met = () => connection.ready() && site() !== UNKNOWN_SITE && condition(place);
    await until(
      tab.changes,
      () => connection.closed || connection.page.dialog || refusal() || met(),
      call.bounds(left()),
    );
    if (refusal()) {
      try {
        await caller.gate.authorize(call, () => refusal() ?? { sites: [] }, {
          changes: tab.changes,
          patienceMs: left(),
        });
      } catch (error) {
        if (hasCode(error, "site_not_granted", "site_not_allowed")) return null;
        throw error;
      }
    } else if (met()) return place;
    else if (!connection.closed || left() <= 0) return null;
  }
}

/** A round trip to the page, after which a navigation that a click just asked for is known. */
async function catchUp(caller: Caller, deadline: number): Promise<void> {
  const call = caller.running;
  const { tab, connection } = await caller.place();
  let answered = false;
  const { page } = connection;
  if (page.dialog || page.navigating()) return;
  void connection.caughtUp().then(() => {
    answered = true;
    tab.changes.emit();
  });
  await until(
    tab.changes,
    () => answered || page.dialog || page.navigating(),
    call.bounds(deadline - call.clock.now()),
  );
}

export async function waitForLoad(caller: Caller, timeoutMs: number): Promise<boolean> {
  const deadline = caller.running.clock.now() + timeoutMs;
  await settle(caller, { ms: timeoutMs });
  await catchUp(caller, deadline);
  const loaded = ({ connection: { page }, session }: Place) =>
    !page.navigating() && !page.navigating(session) && page.readyState === "complete";
  return (await waitOnPage(caller, deadline, loaded)) !== null;
}

export async function waitForNetworkIdle(caller: Caller, idleMs: number, timeoutMs: number): Promise<boolean> {
  const { clock, signal } = caller.running;
  const startedAt = Date.now();
  const deadline = clock.now() + timeoutMs;
  for (;;) {
    const place = await waitOnPage(caller, deadline, ({ connection }) => !connection.requests.busy);
    if (!place) return false;
    const untilIdle = Math.max(startedAt, place.connection.requests.lastActivityAt) + idleMs - Date.now();
    if (untilIdle <= 0) return true;
    if (deadline <= clock.now()) return false;
    await sleep(Math.min(untilIdle, deadline - clock.now()), signal);
  }
}
