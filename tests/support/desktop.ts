import { execFile, spawn } from "node:child_process";
import { promisify } from "node:util";
import type { TestBrowser } from "./browser.ts";
import { stop, tracked } from "./processes.ts";
import { until } from "./until.ts";

/** Somewhere that the user types. */
export interface Typing {
  /** Puts the keyboard's focus there. */
  enter(): Promise<unknown>;
  typed(): Promise<string>;
}

/** The keyboard and mouse of a headed browser's X display. */
export function desktopOf(browser: TestBrowser) {
  const env = () => ({ ...process.env, DISPLAY: browser.chromium.display });
  const xdotool = async (...args) =>
    (await promisify(execFile)("xdotool", args.map(String), { env: env() })).stdout.trim();
  const windowNamed = (name: string) => until(() => xdotool("search", "--onlyvisible", "--limit", 1, "--name", name));
  const activate = async (name: string) => xdotool("windowactivate", "--sync", await windowNamed(name));
  const click = (x: number, y: number, button = 1) =>
    xdotool("mousemove", Math.round(x), Math.round(y), "click", button);

  return {
    xdotool,
    activate,
    click,
    focusedWindow: () => xdotool("getactivewindow", "getwindowname"),

    /** A window of another program, which notes the keys that it gets. */
    async otherProgram(): Promise<Typing> {
      const args = ["-name", "Another program", "-geometry", "300x200+20+600", "-event", "keyboard"];
      const child = tracked(spawn("xev", args, { env: env(), stdio: ["ignore", "pipe", "ignore"] }));
      browser.workspace.onClose(() => stop(child));
      let printed = "";
      child.stdout.on("data", (data) => (printed += data));
      return {
        enter: () => activate("Another program"),
        typed: async () => [...printed.matchAll(/KeyPress[^]*?keysym \w+, (\w+)/g)].map(([, key]) => key).join(""),
      };
    },

    /** One of the user's own tabs, with a text field. */
    async usersTab(options: { newWindow?: boolean } = {}): Promise<Typing> {
      const title = options.newWindow ? "Second draft" : "First draft";
      const page = await browser.openTab(`data:text/html,<title>${title}</title><textarea></textarea>`, options);
      return {
        async enter() {
          await page.activate();
          await activate(title);
          await page.send("Page.bringToFront");
          await until(() => page.evaluate("document.querySelector('textarea').focus(), document.hasFocus()"));
        },
        typed: () => page.evaluate("document.querySelector('textarea').value"),
      };
    },

    /** Types, at 50 keys a second, for as long as `work` takes. Gives the number of keys that did not arrive. */
    async keysLostDuring(place: Typing, work: () => Promise<unknown>): Promise<number> {
      await place.enter();
      const before = (await place.typed()).length;
      let working = true;
      let sent = 0;
      const typeWord = async () => {
        await xdotool("type", "--delay", 20, "abcdefghij");
        sent += 10;
      };
      const typing = (async () => {
        do await typeWord();
        while (working);
        await typeWord();
      })();
      await work().finally(() => ((working = false), typing));
      const lost = async () => sent - ((await place.typed()).length - before);
      await until(async () => (await lost()) === 0, { timeoutMs: 3000 }).catch(() => {});
      return lost();
    },
  };
}

export type Desktop = ReturnType<typeof desktopOf>;
