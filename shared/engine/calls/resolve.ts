import { CodedError, ignore } from "../../base/errors.ts";
import { BLANK } from "../../policy/sites.ts";
import { parseWebUrl, startUrl } from "../../tools/patterns.ts";
import type { CustomTool } from "../catalog.ts";
import type { Client } from "../client.ts";
import { webmcpWarning } from "../listing.ts";
import { grantedFrames, type LiveTool, liveTools, nameOf, parseRef } from "../live-tools.ts";
import { ANSWER_MS, currentTopFrame, load, openBlankTab, requireDestination, settle } from "../navigation.ts";
import type { DriverTab } from "../ports.ts";
import type { Services } from "../services.ts";
import { addressOf } from "../tab-view.ts";
import { until, within } from "../../base/waiting.ts";
import type { Call } from "./call.ts";
import { staleRef } from "./endings.ts";

/** A page that has just loaded may register its tools, or reach its route, a little later. */
const LATE_TOOL_MS = 2000;

export interface ByName {
  tool: string;
  tab_id?: number;
  url?: string;
}

/** Takes the turn on the ref's tab, and only then checks that its tool is still there. */
export async function resolveRef(services: Services, call: Call, client: Client, ref: string): Promise<LiveTool> {
  const { access, debuggers, frames } = services;
  const parsed = parseRef(ref);
  const frame = parsed && frames.byKey(parsed.frameKey);
  if (!frame) throw staleRef();
  const { tabId } = frame;
  await call.queueFor(tabId);
  const page = debuggers.connection(tabId)?.page;
  if (page?.navigating()) await settle(services, call, tabId, "committed");
  if (frame.toolsChanged && !page?.dialog)
    await within(frame.refresh().catch(ignore), { ms: ANSWER_MS, signal: call.signal });
  if (frame.peer.closed) throw staleRef();
  for (const { url } of [frames.top(tabId) ?? frame, frame]) access.requireGrant(url.href);
  const live = liveTools(services, client, tabId).find((tool) => tool.frame === frame && tool.id === parsed.id);
  if (!live) throw staleRef();
  return live;
}

function customNamed({ catalog }: Services, client: Client, name: string): CustomTool[] {
  const exact = catalog.named(client, name);
  return exact ? [exact] : catalog.all(client).filter(({ entry }) => entry.tool.name === name);
}

function notFound(name: string, where: string): CodedError {
  return new CodedError("tool_not_found", `No tool is named ${JSON.stringify(name.slice(0, 260))}${where}`);
}

function ambiguous(names: string[]): CodedError {
  return new CodedError(
    "invalid_input",
    `Several tools have that name: ${names.slice(0, 10).join(", ")}. Use one of these, or a tool_ref.`,
  );
}

/** One of the agents' tabs that is already on the right site; never one of the user's own. */
function suitableTab(
  services: Services,
  call: Call,
  client: Client,
  tool: CustomTool | undefined,
  url: string | undefined,
) {
  const { ownership, turns } = services;
  const last = tool && client.tabForNamespace.get(tool.file.namespace);
  const owned = ownership.ownedBy(client);
  const free = ownership.visibleTo(client).filter((tab) => ownership.relation(client, tab) === "free");
  const busy = (tab: DriverTab) => turns.holders(tab.id).some(({ root }) => root !== call.root);
  const suits = (tab: DriverTab) => {
    const address = parseWebUrl(addressOf(services, tab.id));
    if (call.root !== call && busy(tab)) return false;
    // A busy tab is judged when its turn comes: the call ahead may still be loading it.
    if (tab.id === last && turns.holders(tab.id).some((holder) => holder !== call.root)) return true;
    return tool?.matches(address) || (address !== null && address.origin === parseWebUrl(url ?? "")?.origin);
  };
  return [...owned.filter(({ id }) => id === last), ...owned, ...free.filter((tab) => !busy(tab))].find(suits)?.id;
}

async function findLive(
  services: Services,
  call: Call,
  client: Client,
  tabId: number,
  name: string,
  patienceMs: number,
) {
  const { access, changes, debuggers } = services;
  const deadline = Date.now() + patienceMs;
  const granted = () => parseWebUrl(addressOf(services, tabId)) !== null && access.granted(addressOf(services, tabId));
  const named = () =>
    liveTools(services, client, tabId).filter((tool) => nameOf(tool) === name || tool.spec.name === name);
  const changed = () => grantedFrames(services, tabId).filter((frame) => frame.toolsChanged);
  const page = debuggers.connection(tabId)?.page;
  if (!granted() || page?.mainFrame()?.unreachableUrl) return undefined;
  await currentTopFrame(services, tabId, call.signal);
  while (!debuggers.crashed(tabId)) {
    const reading = page?.dialog ? [] : changed().map((frame) => frame.refresh().catch(ignore));
    await within(Promise.all(reading), { ms: ANSWER_MS, signal: call.signal });
    const found = granted() ? named() : [];
    // A custom tool can always be called by its full name, a site's own only by this one.
    const own = found.find(({ custom }) => !custom);
    if (!own && found.length > 1) throw ambiguous(found.map(nameOf));
    if (found.length > 0 || Date.now() >= deadline) return own ?? found[0];
    await until(changes, () => named().length > 0 || changed().length > 0 || debuggers.crashed(tabId), {
      ms: deadline - Date.now(),
      signal: call.signal,
    });
  }
  return undefined;
}

function notLive(
  services: Services,
  call: Call,
  tabId: number,
  name: string,
  tool: CustomTool | undefined,
): CodedError {
  const address = addressOf(services, tabId);
  if (address !== BLANK) services.access.requireGrant(address);
  if (services.debuggers.crashed(tabId)) {
    return new CodedError("page_required", `Tab ${tabId} has crashed, and nothing ran. Pass a url to load it again.`);
  }
  const top = services.frames.top(tabId);
  const causes = [...call.trace.warnings, ...(top && !tool ? webmcpWarning(services, top) : [])]
    .map(({ message }) => ` ${message}`)
    .join("");
  if (!tool) return notFound(name, ` in tab ${tabId}.${causes} See list_tools.`);
  const patterns = tool.entry.match.url_patterns.join(", ");
  return new CodedError(
    "page_required",
    `${tool.fullName} is not live in tab ${tabId}.${causes} Pass a url that matches: ${patterns}`,
  );
}

/** Picks or opens the tab, takes its turn, and finds the tool in whatever document is there by then. */
export async function resolveName(services: Services, call: Call, client: Client, request: ByName): Promise<LiveTool> {
  const { access, driver, turns } = services;
  const { tool: name, tab_id: givenTab, url } = request;
  const candidates = customNamed(services, client, name);
  const tool = candidates.length === 1 ? candidates[0] : undefined;
  const placed = givenTab !== undefined || url !== undefined;
  if (candidates.length === 0 && (!placed || name.includes("/"))) {
    throw notFound(
      name,
      ". See list_custom_tools; for a site's own tool, pass its tool_ref, or its name with tab_id or url.",
    );
  }
  if (!tool && !placed) throw ambiguous(candidates.map(({ fullName }) => fullName));
  if (url !== undefined) {
    requireDestination(url);
    access.requireGrant(url);
  }

  /** In a new tab, gives the address to load. */
  async function takeTab(reuse: boolean): Promise<{ turn: Promise<void>; tabId: number; start?: string }> {
    let tabId = givenTab ?? (reuse ? suitableTab(services, call, client, tool, url) : undefined);
    let start = url;
    if (tabId === undefined) {
      start ??= (tool?.patterns[0] && startUrl(tool.patterns[0])) ?? undefined;
      if (!start)
        throw new CodedError(
          "page_required",
          `${name} has no page to start on. Pass a url that matches: ${tool?.entry.match.url_patterns.join(", ")}`,
        );
      access.requireGrant(start);
      tabId = await openBlankTab(services, client);
      if (call.root === call) client.lastOpened = { tabId };
    }
    const turn = call.queueFor(tabId);
    turn.catch(ignore);
    if (tool) client.tabForNamespace.set(tool.file.namespace, tabId);
    return { turn, tabId, start };
  }

  for (let reuse = true; ; reuse = false) {
    const taken = givenTab === undefined ? client.choosingTab.run(() => takeTab(reuse)) : takeTab(reuse);
    const { turn, tabId, start } = await taken;
    const picked = givenTab === undefined && start === undefined;
    await turn.catch((error: unknown) => (picked && !driver.tabs.has(tabId) ? undefined : Promise.reject(error)));
    if (driver.tabs.has(tabId)) {
      const address =
        start ?? (driver.tabs.get(tabId)?.asleep === "discarded" ? addressOf(services, tabId) : undefined);
      if (!address) await call.tryAttach(tabId).then(() => settle(services, call, tabId, "interactive"));
      else if (!(await load(services, call, tabId, address, "complete"))) {
        // The tool may be live in the page that is still there, which is not the one that was asked for.
        throw new CodedError(
          "page_required",
          `${call.trace.warnings.at(-1)?.message} Nothing ran. Check the url, or try again.`,
        );
      }
      const live = await findLive(services, call, client, tabId, name, address ? LATE_TOOL_MS : 0);
      if (live) return live;
    }
    if (!picked || !reuse) throw notLive(services, call, tabId, name, tool);
    // The call ahead took the tab elsewhere.
    turns.release(call);
  }
}
