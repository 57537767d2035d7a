import { afterAll, beforeAll, expect, test } from "vitest";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";

let h: Harness;
let mcp: Mcp;

beforeAll(async () => {
  h = await startHarness({ grantSites: ["a"] });
  mcp = await h.mcp();
});
afterAll(() => h?.close());

/** The reply's `page` after a click on Go, whose handler is `change`. */
async function newsOf(html: string, change: string): Promise<string> {
  h.site.routes["/"] =
    `<!doctype html><title>Page</title>${html}<button onclick="run()">Go</button><script>run = () => { ${change} }</script>`;
  await mcp.must("browser_repl", { code: `await gotoUrl("${h.site.url("/")}"); await waitForLoad()` });
  const { page } = await mcp.must("browser_repl", { code: `await click({role: "button", name: "Go"})` });
  return page.replace(/@e\d+/g, "@e");
}

test("tells what appeared, changed and went, and nothing of the rest", async () => {
  const html = `<p>Stays</p><p id="hint">Unsaved</p><input id="box" type="checkbox" aria-label="Done"><dialog id="ask">Sure? <button>Yes</button></dialog>`;
  expect((await newsOf(html, "hint.remove(); box.checked = true; ask.show()")).split("\n")).toEqual([
    "appeared:",
    " @e dialog",
    "  Sure?",
    "  @e button Yes [focused]",
    "changed:",
    " @e checkbox Done [checked]",
    "went:",
    " Unsaved",
  ]);
});

test("says that nothing changed, though the focus moved", async () => {
  expect(await newsOf("<p>Stays</p>", "")).toBe("Nothing visible changed.");
});

test("tells of rows that were only sorted or moved, and not of a text whose twin went", async () => {
  const rows = ["Cy", "Al", "Di", "Bo"].map((name) => `<tr id=${name}><td><a href=/>${name}</a><td>here`);
  const table = `<table><tbody id=list>${rows.join("")}</table>`;
  expect(await newsOf(table, "list.append(Al, Bo, Cy, Di)")).toBe(
    "in a new order:\n @e link Al | here\n @e link Bo | here\n @e link Cy | here\n @e link Di | here",
  );
  expect(await newsOf(table, "Di.after(Cy)")).toBe("moved after @e link Di | here:\n @e link Cy | here");
  const board = `<h2>To do</h2><p id=card><a href=/>Card</a></p><h2 id=done>Done</h2>`;
  expect(await newsOf(board, "done.after(card)")).toBe("moved after heading Done:\n @e link Card");
  expect(await newsOf("<p id=one>Open<p>Between<p>Open", "one.remove()")).toBe("went:\n Open");
});

test("keeps within 2,000 characters, however much came, changed and went", async () => {
  const many = (make: string) => `Array.from({length: 300}, (_, n) => \`${make}\`).join("")`;
  const html = `<main id="old"></main><div id="fields"></div><script>
    old.innerHTML = ${many("<p>Old ${n}</p>")}; fields.innerHTML = ${many("<input aria-label=F${n}>")}</script>`;
  const change = `old.innerHTML = ${many("<p><a href=/>New ${n}</a> text</p>")}; for (const each of fields.children) each.value = "x"; history.pushState(null, "", "/next")`;
  const page = await newsOf(html, change);
  expect(page.length).toBeLessThanOrEqual(2000);
  expect(page).toMatch(
    /^Page — \S+\/next\nappeared:\n @e link New 0\n[^]*look\(\{within: '@e'\}\)\nchanged:\n @e textbox F0 = x\n[^]*went:\n Old 0\n/,
  );
});

test("after a dialog, tells what the answer did, and no longer asks for one", async () => {
  expect(await newsOf(`<p>Stays</p><p id="out"></p>`, `out.textContent += confirm("Sure?")`)).toContain("handleDialog");
  const answer = (accept: boolean) => `await handleDialog({accept: ${accept}})`;
  expect((await mcp.must("browser_repl", { code: answer(true) })).page).toBe("appeared:\n true");
  const { warnings } = await mcp.must("browser_repl", { code: `await click("button"); ${answer(false)}` });
  expect(warnings).toEqual([{ code: "dialog_open", message: expect.stringMatching(/Sure.*has since been answered/) }]);
});

test("the first action in a tab that the debugger is not in is watched like any other", async () => {
  h.site.routes["/other"] = `<p>Stays</p><p id="out"></p>
    <button onclick="navigator.clipboard.writeText('Token'); setTimeout(() => out.append('Copied'), 600)">Copy</button>`;
  await newsOf(`<a href="/other" target="_blank">Other</a>`, "");
  const { opened_tabs } = await mcp.must("browser_repl", { code: `await click("a")` });
  const [{ tab_id }] = opened_tabs;
  await until(async () =>
    (await mcp.must("list_tabs")).tabs.some((tab) => tab.tab_id === tab_id && tab.status === "complete"),
  );
  const { page } = await mcp.must("browser_repl", { tab_id, code: `await click("button")` });
  expect(page).toMatch(/^The page copied "Token".*\nappeared:\n Copied$/);
});
