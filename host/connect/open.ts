import { TIMING } from "../../shared/base/limits.ts";
import type { Browser } from "../../shared/protocol/browser.ts";
import { createMachine } from "../machine/machine.ts";
import type { Home } from "../system/home.ts";
import { EngineClient } from "../backends/extension/engine-client.ts";
import { profileConnector, watchProfiles } from "../backends/extension/profiles.ts";

export interface BrowserOptions {
  profile?: string;
  kernel?: string;
  cdp?: string;
  allowDir?: string[];
  /** Seconds that a call waits for the user to grant or allow a site. */
  siteWait?: number;
}

export interface Caller {
  /** Shown to the user in the side panel. */
  name: string;
  allTabs?: boolean;
  /** The MCP client's folders, which a REPL may read. */
  roots?: () => Promise<string[]>;
  warn: (line: string) => void;
}

/** Nothing is connected until the first call, so this succeeds with Chrome closed. */
export async function openBrowser(options: BrowserOptions, caller: Caller, home: Home): Promise<Browser> {
  if (options.kernel !== undefined) {
    const { KernelBrowser } = await import("../backends/kernel/kernel-browser.ts");
    const { KERNEL_API_KEY: key, KERNEL_BASE_URL: baseUrl } = process.env;
    return new KernelBrowser({ browser: options.kernel, key, baseUrl }, home);
  }
  const machine = createMachine({ home, allowedFolders: options.allowDir ?? [], roots: caller.roots });
  const link = { ...caller, machine, siteWait: options.siteWait ?? TIMING.questionMs / 1000 };
  if (options.cdp !== undefined) {
    const { CdpBrowser } = await import("../backends/cdp/cdp-browser.ts");
    return new CdpBrowser(options.cdp, home, link);
  }
  const watch = (onChange: () => void) => watchProfiles(home, onChange);
  return new EngineClient(profileConnector(home, options.profile), { ...link, watch });
}
