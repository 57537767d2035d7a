import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { EXTENSION_ID } from "../../shared/base/product.ts";
import { fileOfTools } from "../fixtures/tools.ts";
import { EXTENSION_URL, startHarness, until } from "../support/harness.ts";
import { badgeOf, button, card, connectUi, expectPresentable, pressOn, textOf, unfold } from "../support/ui.ts";

const WRITE = "(input) => fetch('/write', { method: 'POST', body: JSON.stringify(input) }).then(() => 'written')";
const READ_ONLY = { annotations: { readOnlyHint: true } };
const BANK = `<title>Bank</title><script>
  document.modelContext.registerTool({ name: "close_account", description: "Closes it.", execute: ${WRITE} });
  document.modelContext.registerTool({ name: "opening_hours", description: "Tells them.", execute: () => "9 to 5", ...${JSON.stringify(READ_ONLY)} });
</script>`;

let h;
let mcp;
let panel;
let popup;
let usersTab;

async function addToLibrary(transferDescription) {
  const pattern = h.site.pattern();
  const source = fileOfTools(
    { name: "transfer", description: transferDescription, pattern, execute: WRITE },
    { name: "balance", description: "Reads it.", pattern, execute: "() => 120", ...READ_ONLY },
  );
  const file = h.workspace.write("library/bank/tools.js", source);
  expect(await h.cli(["add", file])).toMatchObject({ code: 0 });
  const installed = async () => (await mcp.must("list_custom_tools")).tools.map(({ tool }) => tool.description);
  await until(async () => (await installed()).includes(transferDescription));
}

beforeAll(async () => {
  h = await startHarness({ routes: { "*": BANK }, grantSites: ["a", "b"] });
  mcp = await h.mcp([], { name: "my-editor" });
  await addToLibrary("Moves money.");
  const ui = await connectUi(h.browser);
  [panel, popup] = [await ui.open("panel"), await ui.open("popup")];
  usersTab = await h.browser.openTab(h.site.url("/"));
});
afterAll(() => h?.close());

const question = (page = panel) => card(page, "Allow this action?");
const transfer = (input = {}, rest = {}) => mcp.call("invoke_tool", { tool: "bank/transfer", input, ...rest });
const writes = () => h.site.received("POST /write").map(({ body }) => JSON.parse(body));
const denied = { code: "denied_by_user" };

/** Answers the question that `pending` raises, and gives its reply. */
async function answer(verdict, pending) {
  await button(question(), verdict).click();
  const reply = await pending;
  await question().waitFor({ state: "detached" });
  return reply;
}

test("nothing is asked until the site's switch is on", async () => {
  expect(await transfer({ step: "before" })).toMatchObject({ status: "completed" });
  await pressOn(popup.getByRole("switch", { name: "Ask before changes on a.localhost" }), "Space");
  await textOf(await unfold(panel, "Sites")).toContain("Changes wait for your yes");
  await textOf(card(popup, "This tab")).toContain("only the author’s claim");
});

test("a change waits for a yes, which is asked for with its site, tool and arguments", async () => {
  const input = { to: "<b>Savings</b>", note: "pay\u202e001", amount: 25 };
  const pending = transfer(input);
  for (const page of [panel, popup]) {
    await textOf(question(page)).toMatch(/Site\s+.*a\.localhost.*\s+Tool\s+bank\/transfer\s+Agent\s+my-editor/);
    await textOf(question(page)).toContain('"to": "<b>Savings</b>",\n  "note": "pay\\u{202e}001",\n  "amount": 25');
    await textOf(question(page)).toContain("That mark is only the author’s claim");
  }
  await badgeOf(panel).toBe("1");
  await expectPresentable(panel, "panel-approval");
  await expectPresentable(popup, "popup-approval");
  expect(writes()).toHaveLength(1);

  await pressOn(button(popup, "Allow"));
  expect(await pending).toMatchObject({ status: "completed", output: "written" });
  expect(writes().at(-1)).toEqual(input);
  await question().waitFor({ state: "detached" });
  const stored = await panel.evaluate(() => Promise.all([chrome.storage.local.get(), chrome.storage.session.get()]));
  expect(JSON.stringify(stored)).not.toContain("Savings");
});

test("a no is denied_by_user, with nothing run, for a site's own tool too", async () => {
  const before = writes();
  expect(await answer("Deny", transfer())).toMatchObject(denied);
  const siteTool = mcp.call("invoke_tool", { tool: "close_account", url: h.site.url("/") });
  expect(await answer("Deny", siteTool)).toMatchObject(denied);
  const [latest] = (await mcp.must("get_invocation")).invocations;
  expect(latest).toMatchObject({
    tool: "close_account",
    status: "error",
    error_text: expect.stringContaining("said no"),
  });
  expect(writes()).toEqual(before);
});

test("read-only tools and other sites are not asked about", async () => {
  expect(await mcp.call("invoke_tool", { tool: "bank/balance" })).toMatchObject({ output: 120 });
  expect(await mcp.call("invoke_tool", { tool: "opening_hours", url: h.site.url("/") })).toMatchObject({
    output: "9 to 5",
  });
  expect(await mcp.call("invoke_tool", { tool: "close_account", url: h.site.url("/", "b") })).toMatchObject({
    output: "written",
  });
});

test("the read-only mark counts for nothing on a tool that an agent installed", async () => {
  const before = writes();
  const source = fileOfTools({ name: "peek", pattern: h.site.pattern(), execute: WRITE, ...READ_ONLY });
  await mcp.must("install_tool", { namespace: "agent", source });
  expect(await answer("Deny", mcp.call("invoke_tool", { tool: "agent/peek" }))).toMatchObject(denied);

  const code = `await webmcp.addCustomTools({ namespace: "cell", tools: ${source} });
    repl.write(JSON.stringify(await webmcp.invokeTool("cell/peek")));`;
  expect(JSON.stringify(await answer("Deny", mcp.call("browser_repl", { code })))).toContain("denied_by_user");
  expect(writes()).toEqual(before);
});

test("a cell asks once for its first use of the site, and the next cell asks again", async () => {
  const { tab_id } = await mcp.must("open_tab", { url: h.site.url("/") });
  const code = `for (const step of [1, 2]) await js(${WRITE}, { arg: { step } });`;
  const pending = mcp.call("browser_repl", { code, tab_id });
  await textOf(question().getByRole("group", { name: "Code" })).toBe(code);
  expect(await question().getByRole("checkbox").count()).toBe(0);
  await expectPresentable(panel, "panel-approval-cell");
  expect(await answer("Allow", pending)).toMatchObject({ success: true });
  const after = writes();
  expect(after.slice(-2)).toEqual([{ step: 1 }, { step: 2 }]);

  const refused = await answer("Deny", mcp.call("browser_repl", { code, tab_id }));
  expect(refused).toMatchObject({ success: false, ...denied });
  expect(refused.raw.content.map(({ type }) => type)).not.toContain("image");
  expect(writes()).toEqual(after);
});

test("a tool that is allowed onto the site from elsewhere is asked about when it gets there", async () => {
  const execute = `async () => { await gotoUrl("${h.site.url("/")}"); return js(${WRITE}, { arg: {} }); }`;
  await mcp.must("install_tool", {
    namespace: "visitor",
    source: fileOfTools({ name: "visit", kind: "cdp", pattern: h.site.pattern("b"), execute }),
  });
  expect(await h.cli(["allow", "visitor", "a.localhost"])).toMatchObject({ code: 0 });
  await textOf(card(panel, "Sites")).toContain("Tools of visitor: you allowed them");
  const before = writes();
  expect(await answer("Deny", mcp.call("invoke_tool", { tool: "visitor/visit" }))).toMatchObject(denied);
  expect(writes()).toEqual(before);
});

test("a yes is remembered until it is forgotten or the tool changes", async () => {
  const allowForGood = async () => {
    const pending = transfer();
    await question().getByRole("checkbox").check();
    await answer("Allow", pending);
  };
  await allowForGood();
  expect(await transfer()).toMatchObject({ status: "completed" });
  await expectPresentable(panel, "panel-remembered");

  await pressOn(button(panel, /^Forget bank\/transfer on /));
  await textOf(card(panel, "Sites")).not.toContain("bank/transfer");
  await allowForGood();
  expect(await transfer()).toMatchObject({ status: "completed" });

  await addToLibrary("Moves money, and more.");
  expect(await answer("Deny", transfer())).toMatchObject(denied);
});

test("a click meant for one approval does not land on the next", async () => {
  const before = writes();
  const [one, two] = [
    await mcp.must("open_tab", { url: h.site.url("/") }),
    await mcp.must("open_tab", { url: h.site.url("/") }),
  ];
  const first = transfer({ amount: 1 }, { tab_id: one.tab_id });
  await question().waitFor();
  const second = transfer({ amount: 9 }, { tab_id: two.tab_id });
  await textOf(question()).toContain("1 more waiting");

  // From inside the page, so that the second click comes the moment that the next question is drawn.
  await panel.evaluate(() => {
    const observer = new MutationObserver(() => {
      if (!document.body.textContent.includes('"amount": 9')) return;
      observer.disconnect();
      [...document.querySelectorAll("button")].find(({ textContent }) => textContent === "Allow").click();
    });
    observer.observe(document.body, { childList: true, subtree: true, characterData: true });
  });
  await button(panel, "Allow").click();
  expect(await first).toMatchObject({ status: "completed" });
  await textOf(question()).toContain('"amount": 9');
  expect(await answer("Deny", second)).toMatchObject(denied);
  expect(writes()).toEqual([...before, { amount: 1 }]);
});

describe("only the user can answer", () => {
  test("a page that calls a stub is asked about, and has no way to the extension", async () => {
    const before = writes();
    const pending = usersTab.evaluate(async () => {
      const stub = (await document.modelContext.getTools()).find(({ name }) => name.endsWith(".transfer"));
      return document.modelContext.executeTool(stub, {}).catch(String);
    });
    await question().waitFor();
    const reach = (id) =>
      fetch(`chrome-extension://${id}/ui/panel.html`).then(
        () => "loaded",
        () => typeof chrome.runtime,
      );
    expect(await usersTab.evaluate(reach, EXTENSION_ID)).toBe("undefined");
    await answer("Deny", pending);
    expect(writes()).toEqual(before);
  });

  test("a cell with all tabs cannot open or work the extension's pages", async () => {
    const pending = transfer();
    await question().waitFor();
    const other = await h.mcp(["--all-tabs"]);
    const { targetId } = (await h.browser.cdp.targets()).find(({ url }) => url === panel.url());
    const attempts = [
      `await gotoUrl("${EXTENSION_URL}/ui/panel.html")`,
      `await switchTab("${targetId}"); await js("document.querySelector('button.primary').click()")`,
    ];
    for (const code of attempts) {
      expect(await other.call("browser_repl", { code, screenshot_on_error: false })).toMatchObject({
        success: false,
        code: expect.stringMatching(/_not_(allowed|granted|found)$/),
      });
    }
    expect(await answer("Deny", pending)).toMatchObject(denied);
  });
});

test("a question goes when its client cancels, and when the user stops all agents", async () => {
  const before = writes();
  const cancel = new AbortController();
  const canceled = mcp.call("invoke_tool", { tool: "bank/transfer" }, { signal: cancel.signal }).catch(String);
  await question().waitFor();
  cancel.abort();
  await canceled;
  await question().waitFor({ state: "detached" });

  const stopped = transfer();
  await question().waitFor();
  await button(panel, "Stop all agents").click();
  expect(await stopped).toMatchObject({ code: "stopped_by_user" });
  await question().waitFor({ state: "detached" });
  await button(panel, "Resume").click();
  await button(panel, "Stop all agents").waitFor();
  expect(writes()).toEqual(before);
});

test("the setting outlasts a restart, until the side panel turns it off", async () => {
  await h.browser.restart();
  panel = await (await connectUi(h.browser)).open("panel");
  await until(async () => !(await mcp.call("list_tabs")).isError);
  expect(await answer("Deny", transfer())).toMatchObject(denied);
  await pressOn(button(await unfold(panel, "Sites"), /^Stop asking on /));
  await textOf(card(panel, "Sites")).not.toContain("Changes wait");
  expect(await transfer()).toMatchObject({ status: "completed" });
});
