import { execFile, spawn } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import type { TestBrowser } from "./browser.ts";
import type { Page } from "./page.ts";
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
  const run = async (program, ...args) =>
    (await promisify(execFile)(program, args.map(String), { env: env() })).stdout.trim();
  const xdotool = (...args) => run("xdotool", ...args);
  const notifications = async () => {
    const found = [];
    for (const id of (await xdotool("search", "--onlyvisible", "--maxdepth", 2, "--name", "").catch(() => "")).split(
      "\n",
    )) {
      if (!(await run("xprop", "-id", id, "_NET_WM_WINDOW_TYPE").catch(() => "")).includes("NOTIFICATION")) continue;
      const [, x, y, , height] = (await xdotool("getwindowgeometry", "--shell", id)).match(/-?\d+/g).map(Number);
      found.push({ x, y, height });
    }
    return found;
  };
  const windowNamed = (name: string) => until(() => xdotool("search", "--onlyvisible", "--limit", 1, "--name", name));
  const activate = async (name: string) => xdotool("windowactivate", "--sync", await windowNamed(name));
  const click = (x: number, y: number, button = 1) =>
    xdotool("mousemove", Math.round(x), Math.round(y), "click", button);

  return {
    xdotool,
    activate,
    click,
    focusedWindow: () => xdotool("getactivewindow", "getwindowname"),

    /** Chrome's own notification windows, which it shows where the desktop has no service for them. */
    notifications,

    /** Its buttons are in its last row, from the left. */
    async pressNotification(button: "first" | "second") {
      let last = "";
      const { x, y, height } = await until(async () => {
        const [shown] = await notifications();
        const steady = shown && last === JSON.stringify(shown);
        last = JSON.stringify(shown);
        return steady && shown;
      });
      await click(x + (button === "first" ? 40 : 130), y + height - 20);
    },

    /** Allow in Chrome's own prompt is right of the window's middle, at a height that depends on the fonts. */
    async agreeToPrompt(granted: () => Promise<boolean>) {
      const { left, top, width } = await browser.inExtension(() => chrome.windows.getCurrent());
      await until(async () => {
        for (const y of [225, 255, 285])
          await xdotool("mousemove", left + width / 2 + 170, top + y, "sleep", 0.6, "click", 1);
        return granted();
      });
    },

    /** `UI_SCREENSHOTS=folder` keeps a picture of the whole display. It needs ImageMagick. */
    async photograph(name: string) {
      const folder = process.env.UI_SCREENSHOTS;
      if (folder) await run("import", "-window", "root", join(folder, `${name}.png`));
    },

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

/** Where on the screen a button of the banner in a page is, and all that the page says, as a screen reader has it. */
export function bannerButton(page: Page, name: string) {
  return page.withSession(async (session) => {
    const { nodes } = await page.cdp.send("Accessibility.getFullAXTree", {}, session);
    const { backendDOMNodeId } = nodes.find((node) => node.role?.value === "button" && node.name?.value === name);
    const { model } = await page.cdp.send("DOM.getBoxModel", { backendNodeId: backendDOMNodeId }, session);
    const corner = await page.cdp.evaluate(
      session,
      "({ x: screenX + (outerWidth - innerWidth) / 2, y: screenY + outerHeight - innerHeight })",
    );
    const text = nodes.map((node) => node.name?.value).join("\n");
    return { x: corner.x + model.border[0] + model.width / 2, y: corner.y + model.border[1] + model.height / 2, text };
  });
}
