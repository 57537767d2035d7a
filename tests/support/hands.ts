import type { Locator } from "playwright";
import type { TestBrowser } from "./browser.ts";
import { desktopOf } from "./desktop.ts";
import { until } from "./until.ts";

/** Where the pointer last was in this view, on the screen and in the page. */
function lastPointer() {
  window.noteTheMove ??= ({ screenX, screenY, x, y }) => (window.lastMove = { screenX, screenY, x, y });
  addEventListener("mousemove", window.noteTheMove, true);
  return window.lastMove;
}

/** A person's mouse and keyboard, through X11. Playwright only says where things are. */
export function handsOn(browser: TestBrowser) {
  const { xdotool } = desktopOf(browser);
  /** Guesses that lie inside a maximized window's page and its side panel. Chrome's bars move both. */
  const corners = { page: { x: 0, y: 150 }, panel: { x: 940, y: 150 } };

  async function pointAt(control: Locator) {
    const page = control.page();
    const corner = page.url().startsWith("chrome-extension:") ? corners.panel : corners.page;
    let tries = 0;
    await control.waitFor();
    await until(
      async () => {
        await control.evaluate((element) => element.scrollIntoViewIfNeeded(true));
        await page.evaluate(lastPointer);
        const box = await control.boundingBox();
        const [x, y] = [Math.round(box.x + box.width / 2) + (tries++ % 2), Math.round(box.y + box.height / 2)];
        const inView = tries % 4 === 0 ? { x: 150, y: 300 } : { x, y };
        await xdotool("mousemove", corner.x + inView.x, corner.y + inView.y, "sleep", 0.05);
        const seen = await page.evaluate(lastPointer);
        if (!seen) return false;
        Object.assign(corner, { x: seen.screenX - seen.x, y: seen.screenY - seen.y });
        return Math.hypot(seen.x - x, seen.y - y) < 3 && control.evaluate((element) => element.matches(":hover"));
      },
      { what: `the pointer to reach ${String(control)}` },
    );
  }

  const press = (...keys: string[]) => xdotool("key", ...keys);
  const type = (text: string) => xdotool("type", "--delay", 15, text);
  async function click(control: Locator) {
    await pointAt(control);
    await xdotool("click", 1);
  }
  async function fill(field: Locator, text: string) {
    await click(field);
    await press("ctrl+a");
    await type(text);
  }
  return { click, fill, press, type };
}
