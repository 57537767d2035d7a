// Draws the extension's icons from the logo.
import { readFile } from "node:fs/promises";
import { chromium } from "playwright";
import { chromePath } from "../../tests/support/chromium.ts";

const logo = await readFile("extension/ui/logo.svg", "utf8");
const browser = await chromium.launch({
  executablePath: chromePath(),
  chromiumSandbox: process.getuid?.() !== 0,
});
const page = await browser.newPage();
await page.setContent(`<body style="margin: 0">${logo}`);
for (const size of [16, 32, 48, 128]) {
  await page.setViewportSize({ width: size, height: size });
  await page.locator("svg").screenshot({ path: `extension/public/icons/${size}.png`, omitBackground: true });
}
await browser.close();
