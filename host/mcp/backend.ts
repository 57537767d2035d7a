import type { Browser } from "../../shared/protocol/browser.ts";
import { ignore, messageOf } from "../../shared/base/errors.ts";
import { within } from "../../shared/base/waiting.ts";
import { type BrowserOptions, type Caller, openBrowser } from "../connect/open.ts";
import type { Home } from "../system/home.ts";
import type { LaunchedBrowser } from "../backends/launch/launch.ts";

const CLOSE_MS = 1000;

export interface BackendOptions extends BrowserOptions {
  dev?: string[];
  launch?: boolean;
  headless?: boolean;
  grant?: string[];
  chromeArg?: string[];
}

/** The browser behind one server, with the Chrome of `--launch` and the watchers of `--dev`. */
export class Backend {
  readonly #options: BackendOptions;
  readonly #home: Home;
  readonly #caller: () => Caller;
  readonly #cleanUps: (() => Promise<void>)[] = [];
  #prepared: Promise<Browser> | undefined;
  #launched: Promise<LaunchedBrowser> | undefined;
  #closed = false;

  constructor(options: BackendOptions, home: Home, caller: () => Caller) {
    this.#options = options;
    this.#home = home;
    this.#caller = caller;
  }

  /** A failure goes to the calls that wait, and the next call tries again. */
  browser(): Promise<Browser> {
    this.#prepared ??= this.#prepare().catch(async (error: unknown) => {
      this.#caller().warn(`error: ${messageOf(error)}`);
      await this.#release();
      throw error;
    });
    return this.#prepared;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await within(this.#release(), { ms: CLOSE_MS });
    await this.#launched?.then((chrome) => chrome.close()).catch(ignore);
  }

  async #prepare(): Promise<Browser> {
    if (this.#closed) throw new Error("The server is closing.");
    const { launch, dev } = this.#options;
    const home = launch ? (await (this.#launched ??= this.#launch())).home : this.#home;
    const browser = await openBrowser(this.#options, this.#caller(), home);
    this.#cleanUps.push(() => browser.close());
    if (dev) {
      const { startDev } = await import("../library/dev.ts");
      this.#cleanUps.push(await startDev(browser, dev, this.#caller().warn));
    }
    return browser;
  }

  /** If the user closes that Chrome, the next call starts it again. */
  async #launch(): Promise<LaunchedBrowser> {
    const { headless = false, grant: grants = [], chromeArg: chromeArgs } = this.#options;
    const { launchBrowser } = await import("../backends/launch/launch.ts");
    try {
      const chrome = await launchBrowser({ home: this.#home, headless, grants, chromeArgs, log: this.#caller().warn });
      void chrome.exited.then(() => {
        this.#launched = undefined;
        return this.#release();
      });
      return chrome;
    } catch (error) {
      this.#launched = undefined;
      throw error;
    }
  }

  async #release(): Promise<void> {
    this.#prepared = undefined;
    for (const cleanUp of this.#cleanUps.splice(0).reverse()) await cleanUp().catch(ignore);
  }
}
