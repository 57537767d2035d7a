// Takes the README's picture: the real popup and side panel, while an agent asks to edit a local MediaWiki.
import { mkdir } from "node:fs/promises";
import { startWikiHarness, WIKI_TOOLS } from "../../tests/real/wiki-harness.ts";
import { until } from "../../tests/support/until.ts";
import { button, connectUi } from "../../tests/support/ui-pages.ts";
import { WIKI } from "../../tests/support/wiki.ts";

const SIZE = { width: 380, height: 668 };
const SCALE = 2;

const h = await startWikiHarness();
try {
  await h.wiki.logIn(h.browser.cdp);
  await h.cli(["add", WIKI_TOOLS]);
  const mcp = await h.mcp([], { name: "my-agent" });
  await until(async () => (await mcp.must("list_custom_tools")).tools.length > 0);
  const use = (name: string, input: object) => mcp.call("invoke_tool", { tool: `wikipedia.org/${name}`, input });

  const ui = await connectUi(h.browser);
  const [popup, panel] = [await ui.open("popup"), await ui.open("panel")];
  await h.browser.openTab(`${WIKI}/wiki/Lighthouse`);
  await use("search", { query: "lens" });
  await use("read_page", { title: "Lighthouse" });
  await popup.getByRole("switch").click();
  await popup.getByText("Tools marked read-only").waitFor();

  const picture = async (page: typeof popup, colorScheme: "light" | "dark") => {
    await page.setViewportSize({ width: SIZE.width * SCALE, height: SIZE.height * SCALE });
    await page.emulateMedia({ colorScheme });
    const style = `html { zoom: ${SCALE}; scrollbar-width: none !important }`;
    return `<img src="data:image/png;base64,${(await page.screenshot({ style })).toString("base64")}">`;
  };
  const pictures = [await picture(popup, "light")];
  const edit = use("edit_page", {
    title: "Lighthouse",
    mode: "append",
    text: "See also: [[Foghorn]]",
    summary: "Link",
  });
  await button(panel, "Allow").click({ trial: true });
  pictures.push(await picture(panel, "dark"));
  await button(panel, "Deny").click();
  await edit;

  const sheet = await ui.context.newPage();
  await sheet.setViewportSize({ width: 2 * SIZE.width * SCALE + 64, height: SIZE.height * SCALE + 4 });
  await sheet.setContent(`<style>
    body { display: flex; justify-content: space-between; margin: 0 }
    img { border: 2px solid #8888; border-radius: 20px }
  </style>${pictures.join("")}`);
  await mkdir("docs/images", { recursive: true });
  await sheet.screenshot({ path: "docs/images/popup-and-panel.png", omitBackground: true });
} finally {
  await h.close();
}
