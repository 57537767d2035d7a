import { join } from "node:path";
import axe from "axe-core";
import type { Page } from "playwright";
import { expect } from "vitest";
import { button, card, pressOn } from "./ui-pages.ts";
import { until } from "./until.ts";

export { attachTo, button, card, clickToClose, connectUi, pressOn } from "./ui-pages.ts";

/** Retries until the element's text fits: `await textOf(card).toContain("…")`. */
export const textOf = (locator) => expect.poll(() => locator.innerText({ timeout: 1000 }), { timeout: 30_000 });

/** Opens a folded section, and gives it. */
export async function unfold(page: Page, name: string) {
  const section = card(page, name);
  if ((await section.locator("details").first().getAttribute("open")) === null)
    await pressOn(section.locator("summary").first());
  return section;
}

/** Leaves the side panel ready to record, wherever a recording has got to. */
export async function endRecording(panel: Page) {
  const end = panel.getByRole("button", { name: /^(Stop recording|Discard|Really discard|Finish)$/ });
  await until(async () => (await button(panel, "Record").count()) || end.click({ timeout: 1000 }));
}

/** In a viewport as tall as the page, which keeps the sticky footer at its foot. */
async function photograph(page: Page, path: string) {
  const viewport = page.viewportSize();
  await page.setViewportSize({ ...viewport, height: await page.evaluate("document.documentElement.scrollHeight") });
  await page.screenshot({ path });
  await page.setViewportSize(viewport);
}

/** In light and dark: axe finds nothing, and nothing spills sideways. `UI_SCREENSHOTS=folder` keeps a picture of each. */
export async function expectPresentable(page: Page, state: string) {
  await expect.poll(() => page.locator("[aria-disabled=true]").count(), { timeout: 30_000 }).toBe(0);
  if (await page.evaluate("!window.axe")) await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const found = await page.evaluate(async () => {
      scrollTo(0, 0);
      const { violations } = await window.axe.run({ resultTypes: ["violations"] });
      const { scrollWidth, clientWidth } = document.documentElement;
      return {
        violations: violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
        spills: scrollWidth > Math.max(clientWidth, document.body.offsetWidth),
      };
    });
    expect(found, `${state}, ${colorScheme}`).toEqual({ violations: [], spills: false });
    if (process.env.UI_SCREENSHOTS)
      await photograph(page, join(process.env.UI_SCREENSHOTS, `${state}-${colorScheme}.png`));
  }
}

/** As `textOf`, for the toolbar's badge. */
export const badgeOf = (page: Page) =>
  expect.poll(() => page.evaluate("chrome.action.getBadgeText({})"), { timeout: 30_000 });
