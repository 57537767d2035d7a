import { ignore } from "../base/errors.ts";
import { Emitter } from "../base/waiting.ts";
import type { LibraryFeed } from "../protocol/library-feed.ts";
import type { MachineApi } from "../protocol/machine.ts";
import type { Channel, Peer } from "../protocol/rpc.ts";
import { parseWebUrl } from "../tools/patterns.ts";
import { Calls } from "./call/pipeline.ts";
import { Catalog } from "./catalog/catalog.ts";
import { Library } from "./catalog/library.ts";
import { Listing } from "./catalog/listing.ts";
import { LiveTools } from "./catalog/live-tools.ts";
import { Gate } from "./gate/gate.ts";
import type { Driver, DriverEvents, Sandbox } from "./ports.ts";
import { Cells } from "./repl/cells.ts";
import { Checks } from "./run/checks.ts";
import { Demonstrations } from "./run/demonstrations.ts";
import { TabActions } from "./run/tab-actions.ts";
import { ToolCalls } from "./run/tool-calls.ts";
import { Workers } from "./run/workers.ts";
import { type Answerers, serveClient } from "./serve/client-requests.ts";
import type { Controls } from "./serve/control-state.ts";
import { Document } from "./tab/document.ts";
import { Ownership } from "./tab/ownership.ts";
import { Tabs } from "./tab/tabs.ts";
import { Access } from "./user/access.ts";
import { Halts } from "./user/halts.ts";
import { CallLog } from "./user/log.ts";
import { Questions } from "./user/questions.ts";
import { Settings } from "./user/settings.ts";
import { ToolHealth } from "./user/tool-health.ts";

export interface EngineOptions {
  driver: Driver;
  sandbox: Sandbox;
  library?: LibraryFeed;
  /** Restarts the extension. */
  reload?: () => void;
}

/** Joins the parts, and passes the browser's events to those that need them. */
export class Engine {
  /** Fires after any change that the user may see. */
  readonly changes = new Emitter();
  /** What the user's own pages show and act on. */
  readonly controls: Controls;
  readonly demonstrations: Demonstrations;
  readonly #answerers: Answerers;
  readonly #tabs: Tabs;
  readonly #workers: Workers;
  readonly #clients = new Set<Peer<MachineApi>>();

  private constructor({ driver, sandbox, reload = ignore }: EngineOptions, settings: Settings) {
    const { changes } = this;
    const tabs = new Tabs(driver, changes);
    const ownership = new Ownership(tabs, driver.stores);
    const log = new CallLog(driver.stores.session, changes);
    const questions = new Questions(!driver.remote, changes);
    const catalog = new Catalog();
    const access = new Access(
      (change) =>
        catalog
          .requireFeed()
          .setAllowed(change)
          .then(() => library.read()),
      changes,
    );
    const live = new LiveTools(catalog, access, tabs);
    const library: Library = new Library(live, access);
    const listing = new Listing(live, ownership, access);
    const calls = new Calls(ownership, access, settings, log, new Halts(tabs, questions, settings));
    const gate = new Gate(access, settings, questions);
    const workers = new Workers(sandbox);
    const health = new ToolHealth(driver.stores.lasting, changes);
    const toolCalls = new ToolCalls(calls, gate, ownership, live, workers, health);
    this.demonstrations = new Demonstrations(questions, (client, name) => cells.session(client, name).journal);
    const tabActions = new TabActions(calls, gate, ownership, listing, this.demonstrations);
    const cells = new Cells(
      calls,
      gate,
      ownership,
      workers,
      { catalog, listing, calls: toolCalls },
      () => access.rights,
    );
    const checks = new Checks(calls, ownership, catalog, toolCalls);
    const shared = { access, listing, live, log, ownership, settings };
    this.controls = { ...shared, calls, health, questions };
    this.#answerers = { ...shared, calls, cells, checks, library, tabActions, toolCalls, reload };
    this.#tabs = tabs;
    this.#workers = workers;

    catalog.changed.on(() => {
      void live.updateStubs();
      changes.emit();
    });
    access.rightsChanged.on(({ narrowed }) => this.#rightsChanged(narrowed));
    settings.changed.on(({ paused, askSites }) => {
      if (paused) for (const tab of tabs.all()) tab.debugger.letGo();
      this.#rightsChanged(askSites !== undefined);
    });
    // Cancelling Chrome's debugging bar is a stop: nothing attaches again until the user resumes.
    tabs.debuggingCanceled.on(() => settings.change({ paused: true }).catch(ignore));
  }

  static async start(options: EngineOptions): Promise<Engine> {
    const { driver, library } = options;
    const engine = new Engine(options, await Settings.open(driver.stores.lasting));
    const { access, health, log, ownership } = engine.controls;
    await Promise.all([driver.start(engine.#driverEvents(driver)), log.restore(), health.restore()]);
    access.setGrants(driver.grants);
    await ownership.restore();
    engine.useLibrary(library);
    return engine;
  }

  /** Serves one client: `EngineApi` in, `MachineApi` out. */
  serve(channel: Channel): void {
    for (const peer of this.#clients) if (peer.closed) this.#clients.delete(peer);
    this.#clients.add(serveClient(this.#answerers, channel));
  }

  useLibrary(feed: LibraryFeed | undefined): void {
    this.#answerers.library.use(feed);
  }

  libraryChanged(): Promise<void> {
    return this.#answerers.library.read().catch(ignore);
  }

  stop(): void {
    for (const peer of this.#clients) peer.close();
    this.#tabs.stop();
    this.#workers.stop();
    this.controls.log.stop();
  }

  /** A new-document script carries the rights that it was set up with, so it goes when they shrink. */
  #rightsChanged(narrowed: boolean): void {
    for (const tab of this.#tabs.all()) {
      if (narrowed) tab.debugger.reset();
      tab.changes.emit();
    }
    void this.controls.live.updateStubs();
    this.changes.emit();
  }

  #driverEvents(driver: Driver): DriverEvents {
    const tabs = this.#tabs;
    const { access, live, ownership, toolCalls } = this.#answerers;
    return {
      tabChanged: (tabId) => ownership.tabChanged(tabs.expected(tabId)),
      tabRemoved: (tabId) => tabs.remove(tabId),
      popupOpened(tabId, openerId) {
        const opener = tabs.get(openerId);
        if (opener) ownership.popupOpened(tabs.expected(tabId), opener);
      },
      frameConnected(sender, channel) {
        const url = parseWebUrl(sender.url);
        if (!url) return channel.close();
        const tab = tabs.expected(sender.tabId);
        const moved = () => {
          void live.updateStubs([tab]);
          tab.changed();
        };
        const document: Document = new Document(sender.top, url, channel, {
          moved,
          changed: () => tab.changed(),
          callStub: (id, input, signal) => toolCalls.callStub(tab, document, id, input, signal),
        });
        tab.addDocument(document);
        moved();
      },
      grantsChanged: () => access.setGrants(driver.grants),
    };
  }
}
