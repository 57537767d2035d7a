import { CodedError, ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { until, within } from "../../base/waiting.ts";
import { BLANK, permits } from "../../policy/sites.ts";
import { parseWebUrl, startUrl } from "../../tools/patterns.ts";
import type { Call } from "../call/call.ts";
import { staleRef } from "../call/endings.ts";
import { awaitMilestone, load, requireDestination } from "../call/navigation.ts";
import type { CustomTool } from "../catalog/custom-tool.ts";
import { webmcpWarning } from "../catalog/listing.ts";
import { type LiveTool, type LiveTools, nameOf, parseRef, type Startable } from "../catalog/live-tools.ts";
import type { Client } from "../client.ts";
import type { Gate } from "../gate/gate.ts";
import type { Ownership } from "../tab/ownership.ts";
import type { Tab } from "../tab/tab.ts";

/** A page that has just loaded may register its tools, or reach its route, a little later. */
const LATE_TOOL_MS = 2000;

export interface ByName {
  tool: string;
  tab_id?: number;
  url?: string;
}

function notFound(name: string, where: string): CodedError {
  return new CodedError("tool_not_found", `No tool is named ${JSON.stringify(name.slice(0, 260))}${where}`);
}

function ambiguous(names: string[]): CodedError {
  const message = `Several tools have that name: ${names.slice(0, 10).join(", ")}. Use one of these, or a tool_ref.`;
  return new CodedError("invalid_input", message);
}

const pageRequired = (message: string) => new CodedError("page_required", message);
const passUrl = (tool?: CustomTool) => `Pass a url that matches: ${tool?.entry.match.url_patterns.join(", ")}`;

function notLive(call: Call, tab: Tab, name: string, tool: CustomTool | undefined): CodedError {
  if (tab.debugger.crashed)
    return pageRequired(`Tab ${tab.id} has crashed, and nothing ran. Pass a url to load it again.`);
  const causes = [...call.trace.warnings, ...(tool ? [] : webmcpWarning(tab))].map(({ message }) => ` ${message}`);
  if (!tool) return notFound(name, ` in tab ${tab.id}.${causes.join("")} See list_tools.`);
  return pageRequired(`${tool.fullName} is not live in tab ${tab.id}.${causes.join("")} ${passUrl(tool)}`);
}

/** Finds the tool that a call names, and takes the turn on its tab. */
export class ToolFinder {
  readonly #gate: Gate;
  readonly #ownership: Ownership;
  readonly #live: LiveTools;

  constructor(gate: Gate, ownership: Ownership, live: LiveTools) {
    this.#gate = gate;
    this.#ownership = ownership;
    this.#live = live;
  }

  /** Takes the turn on the ref's tab, and only then checks that its tool is still there. */
  async byRef(call: Call, client: Client, ref: string, tabId: number | undefined): Promise<LiveTool> {
    const { documentKey, id } = parseRef(ref) ?? {};
    const documentIn = (tab?: Tab) => tab?.documents.find(({ key }) => key === documentKey);
    const tab = this.#ownership.tabs.all().find(documentIn);
    const document = documentIn(tab);
    if (!tab || !document) throw staleRef();
    this.#ownership.require(client, tab.id);
    if (tabId !== undefined && tabId !== tab.id) {
      const message = `That tool_ref is of tab ${tab.id}, not tab ${tabId}. Leave tab_id out, or call the tool by name.`;
      throw new CodedError("invalid_input", message);
    }
    await call.queueFor(tab);
    if (tab.page?.navigating()) await awaitMilestone(call, tab, "committed");
    if (document.toolsChanged && !tab.page?.dialog)
      await within(document.refresh().catch(ignore), call.bounds(TIMING.answerMs));
    if (document.peer.closed) throw staleRef();
    for (const { url } of [tab.top ?? document, document]) await this.#gate.authorizeSite(call, url.href);
    const live = this.#live.in(tab, client).find((tool) => tool.document === document && tool.id === id);
    if (!live) throw staleRef();
    return live;
  }

  /** Picks or opens the tab, takes its turn, and finds the tool in whatever document is there by then. */
  async byName(call: Call, client: Client, request: ByName): Promise<Startable> {
    const { tool: name, tab_id: givenTab, url } = request;
    const tool = this.#custom(client, request);
    if (url !== undefined) requireDestination(url);
    const home = url ?? (tool?.patterns[0] && startUrl(tool.patterns[0])) ?? undefined;
    const suitable = () => this.#suitableTab(call, client, tool, url);

    const takeTab = async (reuse: boolean) => {
      const given = givenTab === undefined ? undefined : this.#ownership.require(client, givenTab);
      if (given?.info.lent && url !== undefined) {
        const message = `Tab ${given.id} is the user's own, and a url would load over their work. Leave out tab_id or url.`;
        throw new CodedError("tab_not_allowed", message);
      }
      const existing = given ?? (reuse ? suitable() : undefined);
      if (!existing && !home) throw pageRequired(`${name} has no page to start on. ${passUrl(tool)}`);
      const tab = existing ?? (await this.#ownership.openBlank(client));
      if (!existing && call.root === call) client.opened(tab.id);
      const turn = call.queueFor(tab);
      turn.catch(ignore);
      if (tool) client.tabForNamespace.set(tool.file.namespace, tab.id);
      return { turn, tab, start: existing ? url : home };
    };

    for (let reuse = true; ; reuse = false) {
      // Asked before the line in which tabs are chosen, which must not wait for the user.
      const destination = url ?? (givenTab === undefined && !(reuse && suitable()) ? home : undefined);
      if (destination && !permits(call.rights(), destination)) await this.#gate.authorizeSite(call, destination);
      const taken = givenTab === undefined ? client.choosingTab.run(() => takeTab(reuse)) : takeTab(reuse);
      const { turn, tab, start } = await taken;
      const picked = givenTab === undefined && start === undefined;
      await turn.catch((error: unknown) => (picked && tab.closed ? undefined : Promise.reject(error)));
      const site = tool?.entry.kind === "cdp" && tool.entry.navigates && !url ? parseWebUrl(home ?? "") : null;
      if (
        tool &&
        site &&
        !tab.closed &&
        (tab.address === BLANK || tool.matches(parseWebUrl(tab.address))) &&
        !tab.info.asleep &&
        !tab.debugger.crashed
      ) {
        return { tab, document: { url: site }, id: tool.entry.id, spec: tool.entry.tool, custom: tool };
      }
      const live = tab.closed ? undefined : await this.#reach(call, tab, name, start, !picked);
      if (live) return live;
      if (!picked) throw notLive(call, tab, name, tool);
      // The call ahead took the tab elsewhere.
      call.leave(tab);
    }
  }

  /** The custom tool of that name, unless a site's own may be meant. */
  #custom(client: Client, { tool: name, tab_id, url }: ByName): CustomTool | undefined {
    const { catalog } = this.#live;
    const exact = catalog.named(client, name);
    const candidates = exact ? [exact] : catalog.all(client).filter(({ entry }) => entry.tool.name === name);
    const placed = tab_id !== undefined || url !== undefined;
    if (candidates.length === 0 && (!placed || name.includes("/")))
      throw notFound(
        name,
        ". See list_custom_tools; for a site's own tool, pass its tool_ref, or its name with tab_id or url.",
      );
    if (candidates.length > 1 && !placed) throw ambiguous(candidates.map(({ fullName }) => fullName));
    return candidates.length === 1 ? candidates[0] : undefined;
  }

  /** One of the agents' tabs that is already on the right site; never the user's own, nor another session's. */
  #suitableTab(call: Call, client: Client, tool: CustomTool | undefined, url: string | undefined): Tab | undefined {
    const last = tool && client.tabForNamespace.get(tool.file.namespace);
    const busy = (tab: Tab) => tab.turn.heldByOtherThan(call.root);
    const suits = (tab: Tab) => {
      const address = parseWebUrl(tab.address);
      if (tab.info.lent || !this.#ownership.canSee(client, tab)) return false;
      if (call.root !== call && busy(tab)) return false;
      if (client.keepsForSession(tab.id) && (call.root === call || !call.root.tabs.includes(tab))) return false;
      // A busy tab is judged when its turn comes: the call ahead may still be loading it.
      if (tab.id === last && tab.turn.holders.some((holder) => holder !== call.root)) return true;
      return tool?.matches(address) || (address !== null && address.origin === parseWebUrl(url ?? "")?.origin);
    };
    const owned = this.#ownership.withRelation(client, "own");
    const free = this.#ownership.withRelation(client, "free").filter((tab) => !busy(tab));
    return [...owned.filter(({ id }) => id === last), ...owned, ...free].find(suits);
  }

  /** Loads `start` if there is one. With `insist`, a site that is not granted is asked for. */
  async #reach(call: Call, tab: Tab, name: string, start: string | undefined, insist: boolean) {
    const address = start ?? (tab.info.asleep === "discarded" ? tab.address : undefined);
    if (!address) await call.tryAttach(tab).then(() => awaitMilestone(call, tab, "interactive"));
    else {
      await this.#gate.authorizeSite(call, address);
      // The tool may be live in the page that is still there, which is not the one that was asked for.
      if (!(await load(call, tab, address, "complete")))
        throw pageRequired(`${call.trace.warnings.at(-1)?.message} Nothing ran. Check the url, or try again.`);
    }
    if (insist) await this.#gate.authorizeTab(call, tab);
    if (tab.address === BLANK || tab.showsErrorPage || !permits(call.rights(), tab.address)) return undefined;
    return this.#findLive(call, tab, name, address ? LATE_TOOL_MS : 0);
  }

  async #findLive(call: Call, tab: Tab, name: string, patienceMs: number): Promise<LiveTool | undefined> {
    const deadline = Date.now() + patienceMs;
    const named = () =>
      this.#live.in(tab, call.client).filter((tool) => nameOf(tool) === name || tool.spec.name === name);
    const lastDeadline = Date.now() + TIMING.registeringMs;
    const changed = () => this.#live.grantedDocuments(tab).filter(({ toolsChanged }) => toolsChanged);
    const registering = () => (Date.now() < lastDeadline ? tab.documents.filter((each) => each.registering) : []);
    await tab.currentDocument(call.signal);
    while (!tab.debugger.crashed) {
      const stale = new Set(tab.page?.dialog ? [] : [...changed(), ...registering()]);
      const reading = [...stale].map((document) => document.refresh().catch(ignore));
      await within(Promise.all(reading), call.bounds(TIMING.answerMs));
      const found = permits(call.rights(), tab.address) ? named() : [];
      // A custom tool can always be called by its full name, a site's own only by this one.
      const own = found.find(({ custom }) => !custom);
      if (!own && found.length > 1) throw ambiguous(found.map(nameOf));
      const patience = registering().length > 0 ? TIMING.registeringPollMs : deadline - Date.now();
      if (found.length > 0 || patience <= 0) return own ?? found[0];
      const news = () => named().length > 0 || changed().length > 0 || tab.debugger.crashed;
      await until(tab.changes, news, call.bounds(patience));
    }
    return undefined;
  }
}
