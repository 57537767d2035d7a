import { cutChars } from "../../base/text.ts";
import type { Activity } from "../../protocol/control.ts";
import { parseWebUrl } from "../../tools/patterns.ts";
import type { Call } from "../call/call.ts";
import type { Calls } from "../call/pipeline.ts";
import type { CallLog, LogEntry } from "../user/log.ts";

const SHOWN_ENDED = 50;
const SHOWN_ERROR_CHARS = 500;

const webSites = (sites: (string | undefined)[]) =>
  [...new Set(sites)].flatMap((site) => parseWebUrl(site ?? "")?.origin ?? []);

function ofOpen(call: Call): Activity {
  const status =
    call.ending?.status === "canceled"
      ? "stopping"
      : call.waitsForUser
        ? "asking"
        : call.started
          ? "running"
          : undefined;
  return {
    id: call.id,
    client: call.client?.name ?? "The page",
    tool: call.tool,
    sites: webSites([call.site, ...(call.sites.size > 0 ? call.sites : [call.site ?? call.tab?.address])]),
    // One that has its tab is only loading the page.
    status: status ?? (call.tabs.length > 0 ? "running" : "queued"),
    steps: call.trace.did,
    startedAt: call.madeAt,
    durationMs: null,
  };
}

function ofEnded({ clientName, site, sites = [], steps = [], refused, invocation }: LogEntry): Activity {
  return {
    id: invocation.invocation_id,
    client: clientName,
    tool: invocation.tool,
    sites: webSites(sites.includes(site) ? sites : [site, ...sites]),
    status: refused ?? invocation.status,
    steps,
    startedAt: Date.parse(invocation.started_at),
    durationMs: invocation.duration_ms ?? 0,
    errorText: invocation.error_text && cutChars(invocation.error_text, SHOWN_ERROR_CHARS),
  };
}

/** Newest first: every call that is open, queued ones too, then the latest that have ended. */
export function activityOf(calls: Calls, log: CallLog): Activity[] {
  const ended = log.recent().filter(({ invocation }) => invocation.status !== "running");
  const open = [...calls.open.values()].filter(({ id }) => (log.get(id)?.invocation.status ?? "running") === "running");
  return [...open.reverse().map(ofOpen), ...ended.slice(0, SHOWN_ENDED).map(ofEnded)];
}
