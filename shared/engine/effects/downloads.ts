import { ignore } from "../../base/errors.ts";
import { Emitter, until } from "../../base/waiting.ts";
import { decideSite, type Site, UNKNOWN_SITE } from "../../policy/sites.ts";
import type { PortResults } from "../../protocol/runner.ts";
import type { Call } from "../call/call.ts";
import type { RawEvent } from "../debugger/request-ledger.ts";
import type { Caller } from "../gate/caller.ts";
import type { FinishedDownload } from "../ports.ts";
import type { Tab } from "../tab/tab.ts";

const KEPT = 100;

interface Download {
  url: string;
  /** Of the page that started it. */
  site: Site;
  startedAt: number;
  /** Only a tab was opened for this address. Chrome closes that before it can be watched, if it turns out to be a file. */
  unsure: boolean;
  /** The call during which, or after which, it began. */
  call: Call | undefined;
}

/** The downloads that a caller's pages have started, and that it has not taken yet. */
export class Downloads {
  readonly #caller: Caller;
  readonly #changes = new Emitter();
  #begun: Download[] = [];

  constructor(caller: Caller) {
    this.#caller = caller;
  }

  hear(tab: Tab, { method, params, session }: RawEvent): void {
    const unsure = method === "Page.windowOpen";
    if (!unsure && method !== "Page.downloadWillBegin") return;
    const url = String(params.url);
    const { call } = this.#caller;
    const frameId = unsure ? tab.page?.mainFrame(session)?.id : params.frameId;
    // A new tab has no page of its own yet.
    const opener = tab.page?.committedAt ? undefined : tab.openedBy?.tab.address;
    const site = opener ?? tab.page?.siteOf(String(frameId)) ?? UNKNOWN_SITE;
    const others = this.#begun.filter((other) => !(other.unsure && other.url === url));
    this.#begun = [...others, { url, site, startedAt: Date.now(), unsure, call }].slice(-KEPT);
    if (!unsure) call?.trace.note("download", "A download began. waitForDownload() gives its file.");
    this.#changes.emit();
  }

  /** A cell that acts anew is not waiting for an earlier one's file. */
  forgetEarlier(call: Call): void {
    this.#begun = this.#begun.filter((download) => download.call === call);
  }

  /** The oldest, once it has finished; `null` if time runs out. */
  async next(timeoutMs: number): Promise<PortResults["waitForDownload"]> {
    const caller = this.#caller;
    const { machine } = caller.requireClient("path_not_allowed", "files");
    const call = caller.running;
    const waiting = new AbortController();
    const watched = new Set<Download>();
    let done: { download: Download; finishing: Promise<FinishedDownload> } | undefined;
    const watch = () => {
      const oldest = this.#begun.find(({ unsure }) => !unsure);
      for (const download of oldest ? [oldest] : this.#begun) {
        if (watched.has(download)) continue;
        watched.add(download);
        const finishing = caller.ownership.tabs.driver.finishedDownload(
          download.url,
          download.startedAt,
          waiting.signal,
        );
        void finishing.catch(ignore).then(() => {
          if (!waiting.signal.aborted) done ??= { download, finishing };
          this.#changes.emit();
        });
      }
      return done;
    };
    const taken = await until(this.#changes, () => done ?? watch(), call.bounds(timeoutMs)).finally(() =>
      waiting.abort(),
    );
    if (!taken) return null;
    const { download } = taken;
    const twin = download.unsure ? this.#begun.find(({ url }) => url === download.url) : undefined;
    this.#begun = this.#begun.filter((other) => other !== download && other !== twin);
    call.trace.retract("download");
    const { path, finalUrl } = await taken.finishing;
    // A file is a response body, so the site that served it must be permitted too.
    for (const site of [download.site, ...[download.url, finalUrl].filter((url) => /^https?:/.test(url))])
      await caller.gate.authorize(call, () => decideSite(caller.rights(), site) ?? { sites: [] });
    return { ...(await machine.call("keepDownload", { path })), url: finalUrl };
  }
}
