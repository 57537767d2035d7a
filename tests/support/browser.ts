import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connectedProfiles } from "../../host/backends/extension/profiles.ts";
import { CONTROL_PORT } from "../../shared/protocol/control.ts";
import { EXTENSION_ID } from "../../shared/base/product.ts";
import type { Code } from "./cdp.ts";
import { type Chromium, type ChromiumOptions, startChromium } from "./chromium.ts";
import { Page } from "./page.ts";
import { descendantsOf, isAlive } from "./processes.ts";
import { until } from "./until.ts";
import type { Workspace } from "./workspace.ts";

export const EXTENSION_URL = `chrome-extension://${EXTENSION_ID}`;

export interface BrowserOptions extends ChromiumOptions {
  /** `false` turns `document.modelContext` off. */
  webmcp?: boolean;
  /** `false`: a browser with WebMCP on and nothing of ours in it. */
  extension?: boolean;
  /** `false` skips `setup chrome`, and the wait for the native host, so that a test can do its own. */
  setup?: boolean;
  /** Chrome match patterns, granted at the start. */
  grants?: string[];
  /** The name of its data folder in the workspace. */
  profile?: string;
}

const LOADED_OVER_DEVTOOLS = 1 << 15;

/**
 * Chrome forgets an extension that was loaded over DevTools, unlike one from "Load unpacked". This makes it the second
 * kind, so that after a restart the browser has to start it by itself. It cannot where Chrome signs its preferences.
 */
function keepExtension(userDataDir: string): boolean {
  const file = join(userDataDir, "Default", "Preferences");
  const preferences = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
  const settings = preferences.extensions?.settings?.[EXTENSION_ID];
  if (!settings?.path) return false;
  settings.creation_flags &= ~LOADED_OVER_DEVTOOLS;
  preferences.extensions.ui = { developer_mode: true };
  writeFileSync(file, JSON.stringify(preferences));
  return true;
}

/** A real Chromium, set up by the real `xwebmcp setup chrome`. */
export class TestBrowser {
  readonly workspace: Workspace;
  readonly userDataDir: string;
  readonly #options: BrowserOptions;
  #chromium: Chromium | null = null;

  constructor(workspace: Workspace, options: BrowserOptions = {}) {
    this.workspace = workspace;
    this.userDataDir = join(workspace.dir, options.profile ?? "profile");
    this.#options = options;
    workspace.onClose(() => this.quit());
  }

  static async start(workspace: Workspace, options: BrowserOptions = {}) {
    const browser = new TestBrowser(workspace, options);
    if (options.extension !== false && options.setup !== false) await browser.setup();
    await browser.launch();
    if (options.grants?.length) await browser.grant(...options.grants);
    return browser;
  }

  /** `{cdp, url, pid, display}`, where `url` is the DevTools WebSocket. */
  get chromium(): Chromium {
    if (!this.#chromium) throw new Error("The browser is not running.");
    return this.#chromium;
  }

  get cdp() {
    return this.chromium.cdp;
  }

  async setup() {
    const result = await this.workspace.cli(["setup", "chrome", "--user-data-dir", this.userDataDir, "--no-open"]);
    if (result.code !== 0) throw new Error(`Set-up failed:\n${result.stdout}${result.stderr}`);
    return result;
  }

  async launch() {
    const { webmcp = true, extension = true, setup = true, extensions = [], flags = [], env } = this.#options;
    const feature = webmcp ? (extension ? [] : ["--enable-features=WebMCP"]) : ["--disable-features=WebMCP"];
    const load = extension && !keepExtension(this.userDataDir);
    this.#chromium = await startChromium(this.userDataDir, {
      ...this.#options,
      extensions: [...(load ? [this.workspace.home.extension] : []), ...extensions],
      flags: [...feature, ...flags],
      env: { ...this.workspace.desktopEnv, ...env },
    });
    if (extension && setup) await this.connected();
  }

  async quit() {
    const chromium = this.#chromium;
    const host = chromium && this.nativeHostPid();
    this.#chromium = null;
    await chromium?.close();
    if (host) await until(() => !isAlive(host), { what: "the native host to end with its browser" });
  }

  async restart() {
    await this.quit();
    await this.launch();
  }

  nativeHostPid(): number | undefined {
    return descendantsOf(this.chromium.pid).find(({ command }) => command.includes("native-host.js"))?.pid;
  }

  /** Waits until this browser's native host, other than the one with pid `not`, takes clients. */
  connected({ not = 0 } = {}) {
    const listening = async () => {
      const profiles = await connectedProfiles(this.workspace.home);
      const pid = profiles.length > 0 ? this.nativeHostPid() : undefined;
      return profiles.find((profile) => profile.pid === pid && pid !== not);
    };
    return until(listening, { what: "the native host to listen", timeoutMs: 45_000 });
  }

  /** Opens one of the user's own tabs, in front unless `background`, and waits for it to load. */
  openTab(url: string, options: { background?: boolean; newWindow?: boolean } = {}) {
    return Page.open(this.cdp, url, options);
  }

  /** An existing tab, by the `target_id` that our replies give. */
  page(targetId: string) {
    return new Page(this.cdp, targetId);
  }

  async #inBackgroundTab(url: string, code: Code, args: unknown[]) {
    const page = await this.openTab(url, { background: true });
    try {
      return await page.evaluate(code, ...args);
    } finally {
      await page.close();
    }
  }

  /** Evaluates with the extension's `chrome.*`, in a passing background tab that runs none of its scripts. */
  inExtension(code: Code, ...args: unknown[]) {
    return this.#inBackgroundTab(`${EXTENSION_URL}/manifest.json`, code, args);
  }

  /** Evaluates with `chrome.developerPrivate` and `chrome.management`, in a small file of chrome://extensions. */
  inExtensionsPage(code: Code, ...args: unknown[]) {
    return this.#inBackgroundTab("chrome://extensions/strings.m.js", code, args);
  }

  /** Makes Chrome skip its prompt when the extension next asks for these, as if the user said yes. */
  async agreeTo(...origins: string[]) {
    await this.inExtensionsPage(`(async () => {
      for (const origin of ${JSON.stringify(origins)}) {
        await chrome.developerPrivate.addHostPermission("${EXTENSION_ID}", origin);
      }
    })()`);
  }

  /** What the user's yes in Chrome's prompt does. */
  async grant(...origins: string[]) {
    await this.agreeTo(...origins);
    const granted = await this.#changeGrants("request", origins);
    if (!granted) throw new Error(`Chrome did not grant ${origins.join(", ")}.`);
  }

  async revoke(...origins: string[]) {
    await this.#changeGrants("remove", origins);
  }

  /** Resolves once the service worker, which hears of it a moment later, shows the same grants as Chrome. */
  #changeGrants(method: "request" | "remove", origins: string[]) {
    const change = async (method: "request" | "remove", origins: string[], name: string) => {
      const done = await chrome.permissions[method]({ origins });
      const wanted = String((await chrome.permissions.getAll()).origins);
      const port = chrome.runtime.connect({ name });
      await new Promise((resolve, reject) => {
        port.onMessage.addListener(({ params }) => String(params.grants) === wanted && resolve(null));
        port.onDisconnect.addListener(() => reject(new Error("The service worker went away.")));
      });
      return done;
    };
    return this.inExtension(change, method, origins, CONTROL_PORT);
  }

  async serviceWorker() {
    const targets = await this.cdp.targets();
    return targets.find(({ type, url }) => type === "service_worker" && url.startsWith(EXTENSION_URL));
  }

  /** As Chrome does to an idle worker. Does not wait for it to come back: see `connected`. */
  async stopServiceWorker() {
    const { targetId } = await until(() => this.serviceWorker());
    await this.cdp.send("Target.closeTarget", { targetId });
  }

  /** Which every user of an unpacked extension has on. Without it, Chrome disables the extension when it reloads. */
  async developerMode() {
    await this.inExtensionsPage("chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true })");
  }

  /** The reload button on chrome://extensions. Waits for the new native host. */
  async reloadExtension() {
    const not = this.nativeHostPid();
    await this.developerMode();
    await this.inExtensionsPage(`chrome.developerPrivate.reload("${EXTENSION_ID}")`);
    await this.connected({ not });
  }
}
