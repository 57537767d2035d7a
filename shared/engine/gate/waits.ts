import { hasCode } from "../../base/errors.ts";
import { sleep, until, within } from "../../base/waiting.ts";
import { decideSite, UNKNOWN_SITE } from "../../policy/sites.ts";
import type { PortResults } from "../../protocol/runner.ts";
import type { Caller, Place } from "./caller.ts";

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

export async function waitForDownload(caller: Caller, timeoutMs: number): Promise<PortResults["waitForDownload"]> {
  const { changes, driver } = caller.ownership.tabs;
  const { machine } = caller.requireClient("path_not_allowed", "files");
  const call = caller.running;
  const deadline = call.clock.now() + timeoutMs;
  const left = () => call.bounds(deadline - call.clock.now());
  const download = await until(changes, () => caller.downloads.shift(), left());
  if (!download) return null;
  const waiting = new AbortController();
  const finishing = driver.finishedDownload(download.url, download.startedAt, waiting.signal);
  const finished = await within(finishing, left()).finally(() => waiting.abort());
  if (!finished) {
    caller.downloads.unshift(download);
    return null;
  }
  // A file is a response body, so the site that served it must be permitted too.
  const served = [download.url, finished.finalUrl].filter((url) => /^https?:/.test(url));
  for (const site of [download.site, ...served])
    await caller.gate.authorize(call, () => decideSite(caller.rights(), site) ?? { sites: [] });
  return { ...(await machine.call("keepDownload", { path: finished.path })), url: finished.finalUrl };
}
