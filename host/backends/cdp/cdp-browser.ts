import type { Browser } from "../../../shared/protocol/browser.ts";
import { CodedError, ignore } from "../../../shared/base/errors.ts";
import { type Channel, channelPair } from "../../../shared/protocol/rpc.ts";
import { Engine } from "../../../shared/engine/engine.ts";
import type { Store } from "../../../shared/engine/ports.ts";
import { EngineClient } from "../extension/engine-client.ts";
import type { LinkOptions } from "../extension/engine-link.ts";
import type { Home } from "../../system/home.ts";
import { libraryFeed, watchLibrary } from "../../library/feed.ts";
import { quickJsSandbox } from "../../quickjs/sandbox.ts";
import { SharedDev } from "../shared-dev.ts";
import { CdpAddress, CONNECT_MS } from "./address.ts";
import { Connection } from "./connection.ts";
import { CdpDriver, type DriverMemory } from "./driver.ts";
import { OwnTabs } from "./own-tabs.ts";
import { openSocket } from "./socket.ts";

function memoryStore(): Store {
  const values = new Map<string, unknown>();
  return { get: async (key) => values.get(key), set: async (key, value) => void values.set(key, value) };
}

function driverMemory(home: Home, warn: (message: string) => void): DriverMemory {
  const tabIds = new Map<string, number>();
  return {
    stores: { lasting: memoryStore(), session: memoryStore() },
    ownTabs: new OwnTabs(home.remoteTabs, warn),
    tabIdOf(targetId) {
      const id = tabIds.get(targetId) ?? tabIds.size + 1;
      tabIds.set(targetId, id);
      return id;
    },
  };
}

/** Starts an engine in this process for each connection to the browser, and ends it with that connection. */
class Engines {
  readonly dev: SharedDev;
  readonly #address: CdpAddress;
  readonly #home: Home;
  readonly #allTabs: boolean;
  readonly #memory: DriverMemory;
  readonly #closing = new AbortController();
  #stopLatest: (() => Promise<void>) | undefined;

  constructor(address: CdpAddress, home: Home, { allTabs = false, warn = ignore }: LinkOptions) {
    this.dev = new SharedDev(home.remoteDev, address.host);
    this.#address = address;
    this.#home = home;
    this.#allTabs = allTabs;
    this.#memory = driverMemory(home, warn);
  }

  async connect(): Promise<Channel> {
    await this.#stopLatest?.();
    const connection = new Connection(await openSocket(this.#address, this.#closing.signal));
    const driver = new CdpDriver(connection.browser, this.#memory, this.#allTabs);
    const [clientEnd, engineEnd] = channelPair();
    const library = this.dev.over(libraryFeed(this.#home));
    const starting = Engine.start({ driver, sandbox: quickJsSandbox, library });
    let engine: Engine | void;
    // At once where it can be, so that the read has begun before the request that prompted it arrives.
    const libraryChanged = () =>
      void (engine?.libraryChanged() ?? starting.then((started) => started.libraryChanged()).catch(ignore));
    const watch = watchLibrary(this.#home, libraryChanged);
    const watchers = [() => watch.stop(), this.dev.watch(libraryChanged)];

    let stopped: Promise<void> | undefined;
    const tearDown = async () => {
      // First, so that a call under way ends as `outcome_unknown`, not with the failure of its next command.
      engineEnd.close();
      const engineStopped = starting.then((started) => started.stop()).catch(ignore);
      await Promise.all([driver.stop(), ...watchers.map((stopWatching) => stopWatching())]);
      await connection.close();
      await engineStopped;
    };
    const stop = () => (stopped ??= tearDown());
    this.#stopLatest = stop;
    connection.onDrop = () => void stop();

    const tooSlow = setTimeout(() => void stop(), CONNECT_MS);
    engine = await starting.catch(ignore).finally(() => clearTimeout(tooSlow));
    if (!engine || stopped || this.#closing.signal.aborted) {
      await stop();
      throw new CodedError(
        "browser_not_connected",
        `${this.#address.shown} took the connection, but did not answer as a browser does. Check the address and try again.`,
      );
    }
    engine.serve(engineEnd);
    const serve = engineEnd.onMessage;
    engineEnd.onMessage = (message) => {
      watch.catchUp();
      serve?.(message);
    };
    return clientEnd;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#stopLatest?.(), this.dev.publish([])]);
  }
}

/** Any Chrome that speaks CDP. It connects at the first call, and again at the first after a drop. */
export class CdpBrowser extends EngineClient {
  declare readonly setDevTools: Browser["setDevTools"];
  readonly #engines: Engines;

  constructor(address: string, home: Home, options: LinkOptions) {
    const engines = new Engines(new CdpAddress(address), home, options);
    super(() => engines.connect(), options);
    this.#engines = engines;
    const setOwn = (this as Browser).setDevTools;
    this.setDevTools = async (request, callOptions) => {
      await engines.dev.publish(request.files);
      return setOwn(request, callOptions);
    };
  }

  override async close(): Promise<void> {
    await super.close();
    await this.#engines.close();
  }
}
