import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { DevToolsPipe } from "../../host/backends/launch/devtools-pipe.ts";
import { findBrowser } from "../../host/chrome/locate.ts";
import { thisSystem } from "../../host/system/platform.ts";
import { Cdp } from "./cdp.ts";
import { stop, tracked } from "./processes.ts";

export interface ChromiumOptions {
  /** With real windows: on Linux, under an Xvfb and a window manager of its own. */
  headed?: boolean;
  /** Folders of unpacked extensions. */
  extensions?: string[];
  flags?: string[];
  /** Names beyond `*.localhost`, such as `{"*.wikipedia.org": "127.0.0.1:8443"}`. No other name resolves. */
  hosts?: Record<string, string>;
  env?: NodeJS.ProcessEnv;
}

export function resolverFlags(hosts: Record<string, string> = {}): string[] {
  const mapped = { ...hosts, localhost: "127.0.0.1", "*.localhost": "127.0.0.1", "*": "~NOTFOUND" };
  const rules = [...Object.entries(mapped).map(([name, address]) => `MAP ${name} ${address}`), "EXCLUDE 127.0.0.1"];
  return [`--host-resolver-rules=${rules.join(",")}`, "--no-proxy-server"];
}

export function chromePath(): string {
  const found = findBrowser(thisSystem());
  if (!found) throw new Error("No Chrome was found. Run `npm test`, which installs one, or set CHROME_PATH.");
  return found.program;
}

/** Rejects with all that the child printed if it ends first. */
function printed(child: ChildProcess, stream: Readable | null, pattern: RegExp): Promise<string> {
  let text = "";
  const found = new Promise<string>((resolve) => {
    stream?.on("data", (data: Buffer) => {
      text = (text + data.toString()).slice(-20_000);
      const match = pattern.exec(text);
      if (match?.[1]) resolve(match[1]);
    });
  });
  const ended = once(child, "exit").then(() => Promise.reject(new Error(`${child.spawnfile} ended:\n${text}`)));
  return Promise.race([found, ended]);
}

export async function startXvfb() {
  const args = ["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"];
  const child = tracked(spawn("Xvfb", args, { stdio: ["ignore", "pipe", "ignore"] }));
  const display = `:${await printed(child, child.stdout, /(\d+)\n/)}`;
  // Without a window manager no window can take the focus from another.
  const env = { ...process.env, DISPLAY: display };
  const manager = tracked(spawn("openbox", ["--startup", "echo ready"], { env, stdio: ["ignore", "pipe", "ignore"] }));
  await printed(manager, manager.stdout, /(ready)/);
  return { display, close: () => stop(manager).then(() => stop(child)) };
}

/** Spawned directly: Playwright's defaults turn off throttling and the back/forward cache, and so hide faults. */
export async function startChromium(userDataDir: string, options: ChromiumOptions = {}) {
  const { headed = false, extensions = [], flags = [], hosts = {}, env = process.env } = options;
  const xvfb = headed && process.platform === "linux" ? await startXvfb() : null;
  const args = [
    `--user-data-dir=${userDataDir}`,
    "--remote-debugging-port=0",
    // Loads extensions in branded Chrome too, and ends the browser if the test process is killed.
    "--remote-debugging-pipe",
    "--enable-unsafe-extension-debugging",
    ...resolverFlags(hosts),
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--password-store=basic",
    "--use-mock-keychain",
    "--window-size=1280,900",
    // The address bar's popups are pages, which slow each launch although nobody can open them here.
    ...(headed ? [] : ["--headless", "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup"]),
    ...(xvfb ? ["--ozone-platform=x11"] : []),
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ...flags,
    "about:blank",
  ];
  const child = tracked(
    spawn(chromePath(), args, {
      env: { ...env, ...(xvfb && { DISPLAY: xvfb.display }) },
      stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
    }),
  );
  try {
    const pipe = new DevToolsPipe(child);
    const url = await printed(child, child.stderr, /DevTools listening on (\S+)\s/);
    const cdp = await Cdp.connect(url);
    for (const path of extensions) await pipe.send("Extensions.loadUnpacked", { path });
    const close = async () => {
      await stop(child, () => cdp.send("Browser.close").catch(() => {}));
      await xvfb?.close();
    };
    return { cdp, url, pid: child.pid as number, display: xvfb?.display, close };
  } catch (error) {
    await stop(child);
    await xvfb?.close();
    throw error;
  }
}

export type Chromium = Awaited<ReturnType<typeof startChromium>>;
