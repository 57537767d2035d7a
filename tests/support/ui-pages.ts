import { chromium, type Locator, type Page } from "playwright";
import { EXTENSION_URL, type TestBrowser } from "./browser.ts";
import { until } from "./until.ts";

/** Chrome widens a popup by its scroll bar. */
const WIDTHS = { popup: 390, panel: 320, welcome: 1000 };

/** Drives the extension's pages by role and name, as assistive technology sees them. */
export async function connectUi(browser: TestBrowser) {
  const playwright = await chromium.connectOverCDP(browser.chromium.url, { noDefaults: true });
  browser.workspace.onClose(() => playwright.close());
  const [context] = playwright.contexts();
  if (!context) throw new Error("The browser has no context.");
  return {
    context,
    /** In a background tab, so that the popup's "this tab" is whichever tab the test puts in front. */
    async open(name: keyof typeof WIDTHS) {
      const url = `${EXTENSION_URL}/ui/${name}.html`;
      const before = context.pages();
      const opened = context.waitForEvent("page", async (page) => {
        await page.waitForLoadState().catch(() => {});
        return !before.includes(page) && page.url() === url;
      });
      await browser.openTab(url, { background: true });
      const page = await opened;
      const session = await context.newCDPSession(page);
      await session.send("Emulation.setFocusEmulationEnabled", { enabled: true });
      await session.send("Page.startScreencast", { format: "jpeg", quality: 1, maxWidth: 8, maxHeight: 8 });
      await page.setViewportSize({ width: WIDTHS[name], height: 600 });
      await page.getByRole("main").waitFor();
      return page;
    },
  };
}

/** The real popup or side panel, once Chrome has opened it. Playwright sees those only if it connects afterwards. */
export async function attachTo(browser: TestBrowser, name: "popup" | "panel") {
  const url = `${EXTENSION_URL}/ui/${name}.html`;
  await until(async () => (await browser.cdp.targets()).some((target) => target.url === url && target.type === "page"));
  const { context } = await connectUi(browser);
  return until(() => context.pages().find((page) => page.url() === url));
}

export const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole("button", { name, exact: true });
export const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

/** For a click that closes its own page, which may go before it has acknowledged the click. */
export async function clickToClose(control: Locator) {
  const page = control.page();
  await control.click({ trial: true });
  const failure = await control.click().catch((error) => error);
  await until(() => page.isClosed(), { what: `the click to close its page (${failure ?? "it was acknowledged"})` });
}

/** Presses Tab until the control has the focus, then `key`. Fails if the keyboard cannot get there. */
export async function pressOn(control: Locator, key = "Enter") {
  const { keyboard } = control.page();
  await control.click({ trial: true });
  for (let presses = 0; !(await control.evaluate((element) => element.matches(":focus-visible"))); presses++) {
    if (presses > 80) throw new Error(`Tab never reaches ${control.toString()}`);
    await keyboard.press("Tab");
  }
  await keyboard.press(key);
}
