import { ignore, messageOf } from "../base/errors.ts";
import type { LibraryFeed } from "../protocol/library-feed.ts";
import type { MachineApi } from "../protocol/machine.ts";
import type { Channel, Peer } from "../protocol/rpc.ts";
import { Access } from "./access.ts";
import { STOPPED } from "./calls/call.ts";
import { PageCalls } from "./calls/invoke.ts";
import { CallLog } from "./calls/log.ts";
import { Turns } from "./calls/turns.ts";
import { Workers } from "./calls/workers.ts";
import { Catalog } from "./catalog.ts";
import { Debuggers } from "./debugger/debuggers.ts";
import { type FrameEvents, Frames } from "./frames.ts";
import { Ownership } from "./ownership.ts";
import { Popups } from "./popups.ts";
import type { Driver, DriverEvents, Sandbox } from "./ports.ts";
import { serveClient } from "./serve-client.ts";
import type { Services } from "./services.ts";
import { Settings } from "./settings.ts";
import { updateAllStubs, updateStubs } from "./stubs.ts";
import { Supervisor } from "./supervisor.ts";
import { Emitter, Sequence } from "../base/waiting.ts";

export interface EngineOptions {
  driver: Driver;
  sandbox: Sandbox;
  library?: LibraryFeed;
  /** Restarts the extension. */
  reload?: () => void;
}

/** Joins the parts, and passes the browser's events to those that need them. */
export class Engine {
  readonly services: Services;
  readonly #pageCalls = new PageCalls();
  readonly #clients = new Set<Peer<MachineApi>>();
  readonly #libraryReads = new Sequence();
  readonly #reload: () => void;
  #firstRead: Promise<void> | undefined;

  private constructor({ driver, sandbox, reload = ignore }: EngineOptions, settings: Settings) {
    const changes = new Emitter();
    const catalog = new Catalog();
    this.#reload = reload;
    this.services = {
      driver,
      changes,
      catalog,
      access: new Access(catalog, changes),
      debuggers: new Debuggers(driver),
      frames: new Frames(changes),
      log: new CallLog(driver.stores.session, changes),
      ownership: new Ownership(driver),
      popups: new Popups(),
      supervisor: new Supervisor(settings, changes),
      turns: new Turns(),
      workers: new Workers(sandbox),
    };
  }

  static async start(options: EngineOptions): Promise<Engine> {
    const { driver, library } = options;
    const engine = new Engine(options, await Settings.open(driver.stores.lasting));
    const { catalog, changes, debuggers, log, ownership, supervisor } = engine.services;
    catalog.changed.on(() => {
      void updateAllStubs(engine.services);
      changes.emit();
    });
    debuggers.interruptions.on((reason) => {
      // Cancelling Chrome's debugging bar is a stop: nothing attaches again until the user resumes.
      if (reason === "user") supervisor.change({ paused: true }).catch(ignore);
      if (reason === "crashed") changes.emit();
    });
    supervisor.paused.on(() => debuggers.all().forEach((tab) => tab.letGo()));
    await Promise.all([driver.start(engine.#driverEvents()), log.restore()]);
    engine.#grantsChanged();
    await ownership.restore();
    if (library) engine.useLibrary(library);
    return engine;
  }

  /** Serves one client: `EngineApi` in, `MachineApi` out. */
  serve(channel: Channel): void {
    for (const peer of this.#clients) if (peer.closed) this.#clients.delete(peer);
    const lifecycle = {
      libraryLoaded: () => this.#firstRead,
      readLibrary: () => this.#readLibrary(),
      reload: this.#reload,
    };
    this.#clients.add(serveClient(this.services, lifecycle, channel));
  }

  /** Clients wait for the feed's first read. Without a feed, the tools last read stay. */
  useLibrary(feed: LibraryFeed | undefined): void {
    this.services.catalog.feed = feed && {
      ...feed,
      setAllowed: async (params) => (await feed.setAllowed(params), await this.#readLibrary(), null),
    };
    if (!feed) return;
    const read = this.libraryChanged().then(() => {
      if (this.#firstRead === read) this.#firstRead = undefined;
    });
    this.#firstRead = read;
  }

  async libraryChanged(): Promise<void> {
    await this.#readLibrary().catch(ignore);
  }

  stop(): void {
    const { debuggers, frames, log, workers } = this.services;
    for (const peer of this.#clients) peer.close();
    for (const frame of frames.all()) frame.peer.close();
    for (const { tabId } of debuggers.all()) debuggers.remove(tabId);
    workers.stop();
    log.stop();
  }

  #readLibrary(): Promise<void> {
    const { access, catalog } = this.services;
    const read = this.#libraryReads.run(async () => {
      try {
        const snapshot = await catalog.feed?.readLibrary({});
        if (!snapshot) return;
        catalog.setLibrary(snapshot);
        const narrowed = access.setAllowed(snapshot.allowed);
        this.#rightsChanged(narrowed);
      } catch (error) {
        catalog.warnings = [{ code: "invalid_tool", message: `The library could not be read: ${messageOf(error)}` }];
        throw error;
      }
    });
    return read.then(() => updateAllStubs(this.services));
  }

  /** A new-document script carries the rights that it was set up with, so it goes when they shrink. */
  #rightsChanged(narrowed: boolean): void {
    for (const tab of this.services.debuggers.all()) {
      if (narrowed) tab.reset();
      tab.changes.emit();
    }
  }

  #grantsChanged(): void {
    this.#rightsChanged(this.services.access.setGrants(this.services.driver.grants));
    void updateAllStubs(this.services);
  }

  #driverEvents(): DriverEvents {
    const { services } = this;
    const { changes, debuggers, frames, ownership, popups, supervisor, turns } = services;
    const frameEvents: FrameEvents = {
      moved(frame) {
        void updateStubs(services, frame);
        changes.emit();
      },
      callStub: (frame, id, input, signal) => this.#pageCalls.call(services, frame, id, input, signal),
    };
    return {
      tabChanged(tabId) {
        if (ownership.tabChanged(tabId)) {
          for (const call of turns.holders(tabId)) if (call.client && !call.client.allTabs) call.end(STOPPED);
          debuggers.of(tabId).letGo();
        }
        changes.emit();
      },
      tabRemoved: (tabId) => {
        ownership.tabChanged(tabId);
        for (const [id, handover] of supervisor.handovers)
          if (handover.tabId === tabId) supervisor.handovers.delete(id);
        changes.emit();
        debuggers.remove(tabId);
        popups.closed(tabId);
        this.#pageCalls.forget(tabId);
      },
      popupOpened: (tabId, openerId) => popups.opened(services, tabId, openerId),
      frameConnected(sender, channel) {
        if (sender.top) debuggers.loadedAgain(sender.tabId);
        frames.connect(sender, channel, frameEvents);
      },
      grantsChanged: () => this.#grantsChanged(),
    };
  }
}
