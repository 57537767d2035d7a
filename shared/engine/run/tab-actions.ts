import { CodedError, hasCode } from "../../base/errors.ts";
import { originOf, permits } from "../../policy/sites.ts";
import type { BrowserResults, Request } from "../../protocol/browser.ts";
import type { CallOptions } from "../../protocol/rpc.ts";
import type { LoadedTab } from "../../protocol/shapes.ts";
import { parseWebUrl } from "../../tools/patterns.ts";
import type { Call } from "../call/call.ts";
import { CallEnded, COMPLETED, failed } from "../call/endings.ts";
import { closeTab, load, requireDestination } from "../call/navigation.ts";
import type { Calls, Plan } from "../call/pipeline.ts";
import type { Listing } from "../catalog/listing.ts";
import type { Client } from "../client.ts";
import { Caller } from "../gate/caller.ts";
import type { Gate } from "../gate/gate.ts";
import { glance } from "../page/glance.ts";
import { dialogRefusal } from "../tab/dialogs.ts";
import type { Ownership } from "../tab/ownership.ts";
import type { Tab } from "../tab/tab.ts";
import { describeTabs } from "../tab/view.ts";
import type { Demonstrations } from "./demonstrations.ts";
import { borrowFrontTab, handOver } from "./handover.ts";

/** A plan whose reply is the work's own value, or its error. */
function planOf<T>(work: () => Promise<T>): Plan<T> {
  let outcome: PromiseSettledResult<T> | undefined;
  return {
    async run() {
      [outcome] = await Promise.allSettled([work()]);
      return outcome.status === "fulfilled" ? COMPLETED : failed(outcome.reason);
    },
    reply({ ending }) {
      if (outcome?.status === "fulfilled") return outcome.value;
      throw outcome?.reason ?? new CallEnded(ending);
    },
  };
}

interface Action {
  tool: string;
  client: Client;
  options: CallOptions;
  /** Without it, a new tab. */
  tabId?: number;
  /** Where it takes the tab. */
  url?: string;
}

/** The tools that work on whole tabs. */
export class TabActions {
  readonly #calls: Calls;
  readonly #gate: Gate;
  readonly #ownership: Ownership;
  readonly #listing: Listing;
  readonly #demonstrations: Demonstrations;

  constructor(calls: Calls, gate: Gate, ownership: Ownership, listing: Listing, demonstrations: Demonstrations) {
    this.#demonstrations = demonstrations;
    this.#calls = calls;
    this.#gate = gate;
    this.#ownership = ownership;
    this.#listing = listing;
  }

  open(client: Client, { url, look }: Request<"openTab">, options: CallOptions): Promise<LoadedTab> {
    return this.#act({ tool: "open_tab", client, options, url }, (call, tab) =>
      this.#load(call, client, tab, url, look),
    );
  }

  navigate(
    client: Client,
    { tab_id: tabId, url, look }: Request<"navigateTab">,
    options: CallOptions,
  ): Promise<LoadedTab> {
    const action = { tool: "navigate_tab", client, options, tabId, url };
    return this.#act(action, (call, tab) => this.#load(call, client, tab, url, look));
  }

  close(client: Client, { tab_id: tabId }: Request<"closeTab">, options: CallOptions): Promise<{ closed: number }> {
    return this.#act({ tool: "close_tab", client, options, tabId }, async (call, tab) => {
      await closeTab(call, tab);
      return { closed: tabId };
    });
  }

  show(client: Client, request: Request<"showTab">, options: CallOptions): Promise<BrowserResults["showTab"]> {
    const action = { tool: "show_tab", client, options, tabId: request.tab_id };
    return this.#act(action, async (call, tab) =>
      request.record
        ? this.#demonstrations.watch(call, client, tab, request)
        : { outcome: await handOver(this.#gate.questions, call, tab, request) },
    );
  }

  request(client: Client, { message = "" }: Request<"requestTab">, options: CallOptions): Promise<LoadedTab> {
    const plan = async (call: Call) => {
      const tab = await borrowFrontTab(this.#gate.questions, this.#ownership, call, client, message);
      client.opened(tab.id);
      call.site = originOf(tab.address);
      await call.queueFor(tab);
      return planOf(() => call.tryAttach(tab).then(() => this.#read(call, client, tab)));
    };
    return this.#calls.perform({ tool: "request_tab", client, options, tabAction: true, plan });
  }

  #act<T>({ tabId, url, ...source }: Action, work: (call: Call, tab: Tab) => Promise<T>): Promise<T> {
    const { client } = source;
    if (url !== undefined) requireDestination(url);
    const plan = async (call: Call) => {
      const tab =
        tabId === undefined ? await this.#ownership.openBlank(client) : this.#ownership.require(client, tabId);
      if (tabId === undefined) client.opened(tab.id);
      call.site = originOf(url ?? tab.address);
      call.inputs.push({ value: url });
      await call.queueFor(tab);
      return planOf(() => work(call, tab));
    };
    return this.#calls.perform({ ...source, tabAction: true, plan });
  }

  async #load(call: Call, client: Client, tab: Tab, url: string, look = true): Promise<LoadedTab> {
    await load(call, tab, url, "complete");
    return this.#read(call, client, tab, look);
  }

  async #read(call: Call, client: Client, tab: Tab, look = true): Promise<LoadedTab> {
    const readable = () => !tab.closed && parseWebUrl(tab.address) && !tab.showsErrorPage;
    // Where it ended up is what to ask about. A no leaves the tab open, with the refusal among the warnings.
    const keepGoing = (error: unknown) => hasCode(error, "site_not_granted") || Promise.reject(error);
    if (readable()) await this.#gate.authorizeTab(call, tab).catch(keepGoing);
    if (readable() && permits(call.rights(), tab.address)) await tab.currentDocument(call.signal);
    const page = look && readable() && permits(call.rights(), tab.address) ? await this.#look(call, tab) : undefined;
    const [described] = await describeTabs(client, call.rights(), [tab]);
    if (!described) {
      const message = `Tab ${tab.id} closed while it was loading, as a tab does whose address is a download.`;
      throw new CodedError("tab_not_found", message);
    }
    const listing = await this.#listing.tools(client, { tab_id: tab.id, brief: true });
    const dialog = tab.page?.dialog ? [dialogRefusal(call.rights(), tab.page.dialog)] : [];
    const warnings = [...call.trace.warnings, ...call.trace.notes, ...dialog, ...(listing.warnings ?? [])];
    return { ...described, ...listing, page, warnings: warnings.length > 0 ? warnings : undefined };
  }

  async #look(call: Call, tab: Tab): Promise<string | undefined> {
    const caller = new Caller(this.#gate, this.#ownership, call);
    caller.attached = { tabId: tab.id };
    return glance(caller).finally(() => caller.close());
  }
}
