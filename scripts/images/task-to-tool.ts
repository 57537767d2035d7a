// Takes the README's first picture. The task is really done, saved and called, and all that is shown comes from that run.
import { EXAMPLE, startExampleSite } from "../../tests/support/example-site.ts";
import { connectUi } from "../../tests/support/ui-pages.ts";

const [SHOWN, CALLED] = ["Logo is blurred", "Footer is cut off"];
const VIEW = { width: 400, height: 455 };

const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const marked = (text: string) =>
  escaped(text).replace(new RegExp(`${SHOWN}|${CALLED}|input\\.title`, "g"), "<mark>$&</mark>");
const code = (text: string) => `<pre>${marked(text).replace(/(.+)\n?/g, "<div>$1</div>")}</pre>`;

const STYLE = `
  html { zoom: 2 }
  body { margin: 0; font: 14px system-ui, sans-serif; color: #1f2328 }
  main { display: grid; grid-template-columns: 232px 1fr 232px; gap: 14px; width: 980px; padding: 14px;
         background: #f3f4fb; border-radius: 12px }
  section { display: flex; flex-direction: column; gap: 8px; min-width: 0 }
  h2 { margin: 0; font-size: 17px; color: #3b45d1 }
  img, pre { margin: 0; box-sizing: border-box; width: 100%; border: 1px solid #d0d3e6; border-radius: 8px; background: #fff }
  pre { padding: 9px; font: 11px/1.5 ui-monospace, "DejaVu Sans Mono", monospace; white-space: pre-wrap; overflow-wrap: anywhere }
  pre { flex: 1 }
  pre div { padding-left: 6ch; text-indent: -6ch }
  mark { background: #ffe9a8 }`;

const { workspace, browser } = await startExampleSite();
try {
  const mcp = await workspace.mcp();
  const cell = (source: string) => mcp.must("browser_repl", { code: source });
  const picture = async (tab_id: number, from: string) => {
    const { raw } = await mcp.must("browser_repl", {
      tab_id,
      code: `await cdp("Emulation.setDeviceMetricsOverride", { ...${JSON.stringify(VIEW)}, deviceScaleFactor: 2, mobile: true });
        const y = await js(() => document.querySelector("${from}").getBoundingClientRect().top + scrollY - 10);
        const clip = { x: 0, y, ...${JSON.stringify(VIEW)}, scale: 1 };
        const { data } = await cdp("Page.captureScreenshot", { clip, captureBeyondViewport: true });
        await repl.emitImage("data:image/png;base64," + data)`,
    });
    const image = raw.content.find(({ type }: { type: string }) => type === "image");
    return `<img src="data:${image.mimeType};base64,${image.data}">`;
  };

  await cell(`await gotoUrl("${EXAMPLE}/acme/site/issues/new")`);
  await cell(`await fillInput({ role: "textbox", name: "Title" }, "${SHOWN}")`);
  const { tab_id } = await cell(`await click({ role: "button", name: "Create Issue" })`);
  const description = "Files an issue in acme/site.";
  const { source } = await mcp.must("save_tool", { name: "file_issue", description, inputs: { title: SHOWN } });
  const call = { tool: "git.example/file_issue", input: { title: CALLED } };
  const result = await mcp.must("invoke_tool", call);
  const after = await picture(result.tab_id, ".issue-title-header");

  await mcp.must("navigate_tab", { tab_id, url: `${EXAMPLE}/acme/site/issues/new` });
  await mcp.must("browser_repl", { tab_id, code: `await fillInput({ role: "textbox", name: "Title" }, "${SHOWN}")` });
  const before = await picture(tab_id, "#new-issue");

  const body = /^ {4}execute:[^]*^ {4}\},/m.exec(source)?.[0].replace(/^ {4}/gm, "");
  const file = `name: "file_issue",\n…\n${/^ *(properties: \{ title.*)/m.exec(source)?.[1]}\n…\n${body}`;
  const sheet = await (await connectUi(browser)).context.newPage();
  await sheet.setViewportSize({ width: 2020, height: 1000 });
  await sheet.setContent(`<style>${STYLE}</style><main>
    <section><h2>1. Do a task once</h2>${code(`An agent, or you, files\n"${SHOWN}"`)}${before}</section>
    <section><h2>2. Save it as a tool</h2>${code(file)}</section>
    <section><h2>3. Now it is one call</h2>${code(`${call.tool}\n${JSON.stringify(call.input)}`)}${after}</section>
  </main>`);
  await sheet.locator("main").screenshot({ path: "docs/images/task-to-tool.png", omitBackground: true });
} finally {
  await workspace.close();
}
