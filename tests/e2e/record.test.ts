import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { written } from "../fixtures/tools.ts";
import { appRoutes } from "../support/bundle-app.ts";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";
import { libraryFiles, scripts } from "../support/libraries.ts";
import { button, card, connectUi, endRecording, expectPresentable, textOf } from "../support/ui.ts";

const ORDER = `<h1>Order</h1><form method="post" action="/orders">
  <label>Customer <input name="customer"></label>
  <label>Note <textarea name="note"></textarea></label>
  <label>Size <select name="size"><option>Small<option>Large</select></label>
  <label><input type="checkbox" name="gift"> Gift wrap</label>
  <label>Password <input type="password" name="password"></label>
  <button type="button" onclick="form.password.type = 'text'">Show</button>
  <button>Send order</button></form><p>Orders ship on Mondays.</p>`;

const WIDGETS = `<style>nav { height: 80px } nav ul { display: none } nav:hover ul { display: block }</style>
  <nav><a href="#">Account</a><ul><li><button onclick="post('/archive')">Archive</button></ul></nav>
  <table>${["Lamp", "Desk", "Chair"].map((name) => `<tr><td>${name}<td><button onclick="confirm('Sure?') && post('/delete?${name}')">Delete</button>`).join("")}</table>
  <textarea aria-label="Chat" onkeydown="if (event.key === 'Enter' && !event.shiftKey) event.preventDefault(), post('/say', value), value = ''"></textarea>
  <div id="host"></div><script>const post = (url, body) => void fetch(url, { method: "POST", body });
  host.attachShadow({ mode: "closed" }).innerHTML = '<button onclick="post(\\'/secret\\')">Hidden away</button>'</script>`;

let h: Harness;
let mcp: Mcp;
let ui, panel, page;

const listed = () => panel.locator(".steps > li").allInnerTexts();
const words = () => panel.locator(".steps .words").allInnerTexts();
const posts = () =>
  h.site.requests
    .filter(({ method }) => method === "POST")
    .map(({ path, query, body }) => [path, ...Object.keys(query), body].join(" ").trim());
const recording = (target = page) => target.locator("[data-xwebmcp]").waitFor({ state: "attached" });

async function record(path: string, task: () => Promise<unknown>) {
  await page.goto(h.site.url(path));
  await page.bringToFront();
  await button(panel, "Record").click();
  await recording();
  await task();
  await button(panel, "Stop recording").click();
  await card(panel, "Your recording").waitFor();
}

async function save(name: string) {
  await panel.getByLabel("Name", { exact: true }).fill(name);
  await panel.getByLabel("What it does").fill("Does the task.");
  h.site.requests.length = 0;
  await button(panel, "Save tool").click();
  await textOf(panel.locator("body")).toContain("Tool saved");
  expect(posts()).toEqual([]);
  const source = readFileSync(await panel.locator(".path").innerText(), "utf8");
  return { tool: await card(panel, "Tool saved").locator("p.name").innerText(), source };
}

beforeAll(async () => {
  h = await startHarness({
    grantSites: ["a", "pay"],
    routes: {
      ...(await appRoutes("code-editor")),
      "/order": ORDER,
      "POST /orders": { status: 303, headers: { location: "/thanks" } },
      "/thanks": () => `<h1>Thanks</h1><p id="count">${posts().length} sent</p><img src="/slow" alt="">`,
      "/slow": () => sleep(300).then(() => "Late"),
      "/widgets": WIDGETS,
      "/card": `<input aria-label="Holder"><button onclick="fetch('/pay', { method: 'POST', body: previousSibling.value })">Save</button>`,
      "/elsewhere": "<button>Go</button>",
      "*": (request, response) => (request.method === "POST" ? { json: {} } : libraryFiles(request, response)),
    },
  });
  mcp = await h.mcp();
  ui = await connectUi(h.browser);
  panel = await ui.open("panel");
  page = await ui.context.newPage();
});
afterEach(() => endRecording(panel));
afterAll(() => h?.close());

test("a form filled by hand becomes a tool: one fill a field, no idle gestures, and never the password", async () => {
  await expectPresentable(panel, "record-idle");
  await record("/order", async () => {
    await page.getByLabel("Customer").click();
    await page.keyboard.type("Ada Lovelac");
    await page.keyboard.press("Tab");
    await page.keyboard.type("Ring twice\nThen wait");
    await page.getByLabel("Customer").click();
    await page.keyboard.press("End");
    await page.keyboard.type("e");
    await page.getByText("Orders ship").dblclick();
    await page.getByLabel("Size").focus();
    await page.keyboard.press("ArrowDown");
    await page.getByText("Gift wrap").click();
    await button(page, "Show").click();
    await page.getByLabel("Password").click();
    await page.keyboard.type("hunter2-hunter2");
    await textOf(card(panel, "● Recording")).toContain("A secret");
    expect(
      await panel.evaluate(async () =>
        chrome.action.getBadgeText({ tabId: (await chrome.tabs.query({ active: true }))[0].id }),
      ),
    ).toBe("REC");
    await expectPresentable(panel, "record-live");
    await button(page, "Send order").click();
    await page.waitForURL(/thanks/);
    await recording();
  });
  expect(await page.locator("[data-xwebmcp]").count()).toBe(0);
  expect(await words()).toEqual([
    "Go to",
    "Fill the “Customer” field",
    "Fill the “Note” field",
    "Choose in the “Size” field",
    "Tick the “Gift wrap” box",
    "Click the “Show” button",
    "Fill the “Password” field",
    "Click the “Send order” button",
  ]);
  expect((await listed()).map((text) => text.includes("Sends data"))).toEqual([...Array(7).fill(false), true]);

  await button(panel, "Remove: Click the “Show” button").click();
  await panel.getByLabel("Ask each time: Choose in").check();
  await panel.getByLabel("Name of the input: Fill the “Customer").fill("who");
  await button(panel, "Pick in the page").click();
  await recording();
  await page.locator("#count").click();
  await textOf(panel.getByRole("group", { name: "What was picked" })).toBe("1 sent");
  await expectPresentable(panel, "record-review");
  const { tool, source } = await save("place order");
  const kept = await panel.evaluate(async () =>
    JSON.stringify([await chrome.storage.session.get(), await chrome.storage.local.get()]),
  );
  expect(kept).toContain("Ada Lovelace");
  expect(source + kept).not.toContain("hunter2");
  expect(source).not.toContain("Show");

  await panel.getByLabel("password").fill("typed here");
  await button(panel, "Run it").click();
  await textOf(card(panel, "Tool saved")).toMatch(/It worked[^]*1 sent/);
  await expectPresentable(panel, "record-saved");
  const input = { who: `Zoë "Z"`, note: "a\nb", size: "Small", password: "p" };
  expect((await mcp.must("invoke_tool", { tool, input })).output.result).toBe("2 sent");
  expect(posts()).toEqual([
    "/orders customer=Ada+Lovelace&note=Ring+twice%0D%0AThen+wait&size=Large&gift=on&password=typed+here",
    "/orders customer=Zo%C3%AB+%22Z%22&note=a%0D%0Ab&size=Small&gift=on&password=p",
  ]);
});

test("a hover menu, a row's button with its dialog, a chat box and a closed shadow root are replayed", async () => {
  await record("/widgets", async () => {
    await page.getByRole("link", { name: "Account" }).hover();
    await button(page, "Archive").click();
    page.once("dialog", (dialog) => dialog.accept());
    await page.getByRole("row", { name: "Desk" }).getByRole("button").click();
    await page.getByLabel("Chat").click();
    await page.keyboard.type("Hello");
    await page.keyboard.press("Shift+Enter");
    await page.keyboard.type("there\n");
    await page.locator("#host").click({ position: { x: 20, y: 8 } });
    await until(() => h.site.count("/secret"));
  });
  expect(await words()).toEqual([
    "Go to",
    "Point at the “Account” link",
    "Click the “Archive” button",
    "Click the “Delete” button of “Desk”",
    "Accept the dialog",
    "Fill the “Chat” field",
    "Press Enter",
    "Click the “Hidden away” button",
  ]);
  await panel.getByLabel("Ask for “Desk” each time").check();
  const { tool } = await save("tidy");
  // Else Playwright would dismiss the replay's dialog.
  ui.context.on("dialog", () => {});
  await mcp.must("invoke_tool", { tool, input: { row: "Chair", chat: "Bye\nnow" } });
  expect(posts()).toEqual(["/archive", "/delete Chair", "/say Bye\nnow", "/secret"]);
});

test("it follows a granted frame, a popup and the address bar, and tells of a site that it cannot see", async () => {
  h.site.routes["/checkout"] = `<button>Save</button><iframe title="Card" src="${h.site.url("/card", "pay")}"></iframe>
    <button onclick="window.open('/card')">Other card</button>`;
  await record("/order", async () => {
    await page.goto(h.site.url("/elsewhere", "stranger"));
    await textOf(card(panel, "● Recording")).toContain("Nothing is recorded on stranger.localhost");
    await button(page, "Go").click();
    await page.goto(h.site.url("/checkout"));
    await recording();
    const frame = page.frameLocator("iframe");
    await frame.getByLabel("Holder").click();
    await page.keyboard.type("Ada");
    await button(frame, "Save").click();
    const [popup] = await Promise.all([ui.context.waitForEvent("page"), button(page, "Other card").click()]);
    await recording(popup);
    await popup.getByLabel("Holder").click();
    await popup.keyboard.type("Grace");
    await button(popup, "Save").click();
    await until(() => posts().includes("/pay Grace"));
  });
  await textOf(card(panel, "Your recording")).toContain("Nothing was recorded on stranger.localhost");
  expect(await words()).toHaveLength(6);
  const { tool, source } = await save("pay");
  expect(source).not.toContain("stranger");
  await mcp.must("invoke_tool", { tool, input: { holder: "One", holder_2: "Two" } });
  expect(h.site.received("/pay").map(({ host, body }) => `${host} ${body}`)).toEqual([
    "pay.localhost One",
    "a.localhost Two",
  ]);
});

test("a recording outlasts the service worker, and does not take another tool's name", async () => {
  await page.goto(h.site.url("/order"));
  await page.bringToFront();
  await button(panel, "Record").click();
  await recording();
  await page.getByLabel("Customer").pressSequentially("Ada");
  await until(() => panel.evaluate(async () => JSON.stringify(await chrome.storage.session.get()).includes('"Ada"')));
  const not = h.browser.nativeHostPid();
  await h.browser.stopServiceWorker();
  await h.browser.connected({ not });
  await textOf(card(panel, "Your recording")).toMatch(/ended early[^]*Customer[^]*Ada/);
  expect(await page.locator("[data-xwebmcp]").count()).toBe(0);

  await save("once");
  await button(panel, "Finish").click();
  await record("/order", () => page.getByText("Gift wrap").click());
  await panel.getByLabel("Name", { exact: true }).fill("once");
  await panel.getByLabel("What it does").fill("Another.");
  await button(panel, "Save tool").click();
  await textOf(panel.getByRole("alert")).toContain("There is already a tool");
});

test("editors, files, drags and double clicks are each one step, and a text that cannot be read whole is not guessed", async () => {
  h.site.routes["/desk"] = `<link rel="stylesheet" href="/lib/codemirror5/lib/codemirror.css">
    <style>.CodeMirror { height: 80px }</style><div id="app"></div><script src="/code-editor.js"></script>
    <label for="notes">Notes</label><textarea id="notes"></textarea>
    <ul id="list">${["One", "Two", "Three"].map((name) => `<li style="padding: 8px">${name}`).join("")}</ul>
    <button onclick="file.click()">Attach</button><input id="file" type="file" hidden>
    <p ondblclick="textContent = 'Opened'">Report</p>
    ${scripts("codemirror5/lib/codemirror.js", "sortablejs/Sortable.js")}
    <script>new Sortable(list); old = CodeMirror.fromTextArea(notes)</script>`;
  await record("/desk", async () => {
    await page.locator(".cm-content").click();
    await page.keyboard.press("Control+a");
    await page.keyboard.type("if (a) {\nb");
    await page.locator(".CodeMirror").click();
    await page.keyboard.type("first\nsecond");
    await page.getByText("One").dragTo(page.getByText("Three"));
    // Playwright's own way to choose a file sends events that no person could have caused.
    await Promise.all([page.waitForEvent("filechooser"), button(page, "Attach").click()]);
    const session = await ui.context.newCDPSession(page);
    const { result } = await session.send("Runtime.evaluate", { expression: "file" });
    await session.send("DOM.setFileInputFiles", { objectId: result.objectId, files: [import.meta.filename] });
    await page.getByText("Report").dblclick();
  });
  const details = await panel.locator(".steps .value").allTextContents();
  expect(details.slice(1)).toEqual([await page.evaluate("model()"), "first\nsecond", "record.test.ts"]);
  expect((await words()).slice(2)).toEqual([
    "Fill the “Notes” field",
    "Drag “One” to “Three”",
    "Attach to the “Attach” button",
    "Double-click “Report”",
  ]);
  await endRecording(panel);
  await record("/desk", async () => {
    await page.locator(".CodeMirror").click();
    await page.keyboard.insertText("line\n".repeat(100));
    await page.keyboard.type("end");
  });
  expect((await listed())[1]).toContain("It cannot be saved");
});

test("show_tab with record gives an agent the user's steps, which it saves, and nothing of their password", async () => {
  const { tab_id } = await mcp.must("open_tab", { url: h.site.url("/order?shown") });
  const theirs = await until(() => ui.context.pages().find((each) => each.url().endsWith("?shown")));
  const done = async () => {
    await button(card(panel, "Your turn"), "Done").click();
    await button(panel, "Record").waitFor();
  };
  await mcp.must("browser_repl", { tab_id, code: `await fillInput({ label: "Note" }, "By the agent")` });
  expect((await mcp.must("show_tab", { tab_id, record: true })).outcome).toBe("shown");
  await recording(theirs);
  await theirs.getByLabel("Customer").pressSequentially("Grace");
  expect((await mcp.call("navigate_tab", { tab_id, url: h.site.url("/order") })).code).toBe("tab_busy");
  await done();

  const waiting = mcp.must("show_tab", { tab_id, record: true, wait_sec: 50, message: "Show me the rest." });
  await recording(theirs);
  await theirs.getByLabel("Password").pressSequentially("hunter2");
  await theirs.keyboard.press("Enter");
  // It waits for `load`, which our banner must not hold back.
  await theirs.waitForURL(/thanks/);
  await textOf(card(panel, "● Recording")).toContain("gets these steps");
  await expectPresentable(panel, "record-shown");
  await done();
  expect(await waiting).toMatchObject({
    outcome: "done",
    steps: [
      { n: 4, action: "fillInput" },
      { n: 5, action: "pressKey", writes: true },
    ],
  });
  const code = `repl.write(await repl.steps(), JSON.stringify(await drainEvents()), await Promise.all((await requests()).map(({ id }) => requestDetails(id))))`;
  const seen = await mcp.must("browser_repl", { tab_id, code });
  expect(written(seen)).toContain("Customer");
  const saved = await mcp.must("save_tool", { name: "shown", description: "Orders.", inputs: { customer: "Grace" } });
  expect(JSON.stringify([seen, saved, await waiting])).not.toContain("hunter2");
  h.site.requests.length = 0;
  await mcp.must("invoke_tool", {
    tool: `${saved.tools[0].namespace}/shown`,
    input: { customer: "Ada", password: "p" },
  });
  expect(posts()).toEqual(["/orders customer=Ada&note=By+the+agent&size=Small&password=p"]);
});
