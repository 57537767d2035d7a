import type { Request } from "../protocol/browser.ts";
import { CodedError } from "../base/errors.ts";
import type { CallOptions } from "../protocol/rpc.ts";
import type { HandoverOutcome, LoadedTab } from "../protocol/shapes.ts";
import { cutChars } from "../base/text.ts";
import { originOf } from "../policy/sites.ts";
import { parseWebUrl } from "../tools/patterns.ts";
import { Call, withCall } from "./calls/call.ts";
import type { Client } from "./client.ts";
import { dialogRefusal } from "./dialogs.ts";
import { randomId } from "../base/ids.ts";
import { listTools } from "./listing.ts";
import { closeTab, currentTopFrame, load, openBlankTab, requireDestination } from "./navigation.ts";
import type { Services } from "./services.ts";
import { addressOf, describeTabs } from "./tab-view.ts";
import { until } from "../base/waiting.ts";

const HANDOVER_MESSAGE_CHARS = 1000;

/** The tools that work on whole tabs, for one client. */
export class TabActions {
  readonly #services: Services;
  readonly #client: Client;

  constructor(services: Services, client: Client) {
    this.#services = services;
    this.#client = client;
  }

  open({ url }: Request<"openTab">, options: CallOptions): Promise<LoadedTab> {
    requireDestination(url);
    return this.#act(options, async (call) => {
      const tabId = await openBlankTab(this.#services, this.#client);
      this.#client.lastOpened = { tabId };
      return this.#load(call, tabId, url);
    });
  }

  navigate({ tab_id, url }: Request<"navigateTab">, options: CallOptions): Promise<LoadedTab> {
    requireDestination(url);
    return this.#act(options, (call) => this.#load(call, tab_id, url));
  }

  close({ tab_id }: Request<"closeTab">, options: CallOptions): Promise<{ closed: number }> {
    return this.#act(options, async (call) => {
      await call.queueFor(tab_id);
      await closeTab(this.#services, call, tab_id);
      return { closed: tab_id };
    });
  }

  async show(
    { tab_id: tabId, message = "", wait_sec: waitSec = 0 }: Request<"showTab">,
    options: CallOptions,
  ): Promise<{ outcome: HandoverOutcome }> {
    const { changes, debuggers, driver, supervisor } = this.#services;
    await this.#act(options, async (call) => {
      await call.queueFor(tabId);
      await driver.showTab(tabId);
    });
    // The user is about to sign in there: no debugger state, and no listening REPL.
    debuggers.of(tabId).letGo();
    const site = originOf(addressOf(this.#services, tabId));
    const shown = { client: this.#client.name, tabId, site, message: cutChars(message, HANDOVER_MESSAGE_CHARS) };
    const handover = { id: randomId(8), ...shown, waiting: waitSec > 0, done: false };
    for (const [id, other] of supervisor.handovers)
      if (other.tabId === tabId && !other.waiting) supervisor.handovers.delete(id);
    if (handover.waiting || message) supervisor.handovers.set(handover.id, handover);
    changes.emit();
    if (!handover.waiting) return { outcome: "shown" };
    try {
      return await this.#act(options, async ({ signal, onProgress }) => {
        onProgress("Waiting for the user to press Done in the xwebmcp popup or side panel");
        const outcome = () => (handover.done ? "done" : !driver.tabs.has(tabId) && "closed");
        return { outcome: (await until(changes, outcome, { ms: waitSec * 1000, signal })) || "timeout" };
      });
    } finally {
      supervisor.handovers.delete(handover.id);
      changes.emit();
    }
  }

  #act<T>(options: CallOptions, work: (call: Call) => Promise<T>): Promise<T> {
    return withCall(new Call(this.#services, this.#client, options), work);
  }

  async #load(call: Call, tabId: number, url: string): Promise<LoadedTab> {
    const services = this.#services;
    const { access, debuggers } = services;
    await call.queueFor(tabId);
    await load(services, call, tabId, url, "complete");
    const address = addressOf(services, tabId);
    const page = debuggers.connection(tabId)?.page;
    const readable = parseWebUrl(address) && access.granted(address) && !page?.mainFrame()?.unreachableUrl;
    if (readable) await currentTopFrame(services, tabId, call.signal);
    const [tab] = await describeTabs(services, this.#client, access.rights, [tabId]);
    if (!tab)
      throw new CodedError(
        "tab_not_found",
        `Tab ${tabId} closed while it was loading, as a tab does whose address is a download.`,
      );
    const listing = await listTools(services, this.#client, { tab_id: tabId, brief: true });
    const dialog = page?.dialog ? [dialogRefusal(access.rights, page.dialog)] : [];
    const warnings = [...call.trace.warnings, ...dialog, ...(listing.warnings ?? [])];
    return { ...tab, ...listing, warnings: warnings.length > 0 ? warnings : undefined };
  }
}
