import { readFileSync } from "node:fs";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { startDesk } from "../fixtures/desk.ts";
import { type Harness, type Mcp, startHarness } from "../support/harness.ts";
import { doTask, REF, saveTask } from "../support/tasks.ts";
import { connectUi, expectPresentable, textOf, unfold } from "../support/ui.ts";

const { desk, routes, reset } = startDesk();
const TICKET = {
  title: 'A "quoted" <b>naïve</b> 日本語',
  details: "Two\n  lines `${x}` \\",
  priority: "Très haute",
  urgent: false,
};

let h: Harness;
let mcp: Mcp;
let sockets: WebSocketServer;
const socketMessages: string[] = [];
let create;
let remove;
let search;

const goTo = (path: string) => `await gotoUrl("${h.site.url(path)}");`;
const writes = () => h.site.requests.filter(({ method }) => method !== "GET").length + socketMessages.length;
const call = ({ tool }, input = {}, more = {}) => mcp.call("invoke_tool", { tool, input, ...more });
const socketUrl = () => `ws://a.localhost:${(sockets.address() as { port: number }).port}`;

async function check({ tool }) {
  const [namespace, name] = tool.split("/");
  const before = writes();
  const { results } = await mcp.must("check_tools", { namespace, name });
  expect(writes()).toBe(before);
  return results[0];
}

function expectFailure(result, step: number, message: RegExp) {
  expect(result).toMatchObject({
    status: "error",
    code: "step_failed",
    step,
    error_text: expect.stringMatching(message),
  });
  expect(result.error_text).toContain(`Step ${step} `);
}

beforeAll(async () => {
  sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  sockets.on("connection", (socket) => socket.on("message", (data: Buffer) => socketMessages.push(data.toString())));
  h = await startHarness({ routes, grantSites: ["a", "b"] });
  mcp = await h.mcp();

  await mcp.must("open_tab", { url: h.site.url("/tickets/new") });
  await doTask(
    mcp,
    `${REF} await click({ text: "No such thing" }, { timeoutSec: 0 }).catch(() => {});
    await fillInput(await ref(/textbox Title/), "Printer on fire");
    await fillInput("textarea", "It smokes.");
    await selectOption({ label: "Priority" }, "High");
    await setChecked(await ref(/checkbox Urgent/));`,
    "await click(await ref(/button Create/))",
  );
  create = await saveTask(mcp, "create", {
    inputs: { title: "Printer on fire", details: "It smokes.", priority: "High", urgent: true },
  });
  create.steps = (await mcp.must("browser_repl", { code: "await repl.steps()" })).value;
  create.writes = writes();

  await doTask(mcp, `${goTo("/tickets")} await click("tr:nth-child(2) button")`);
  const [gone] = h.site.received("POST /api/delete").map(({ body }) => body);
  remove = await saveTask(mcp, "remove", { inputs: { ticket: gone } });

  await doTask(
    mcp,
    `${goTo("/search")} await fillInput({ label: "Find" }, "Slow"); await waitForElement("li")`,
    'await pageText({ role: "list" })',
  );
  search = await saveTask(mcp, "search", { inputs: { words: "Slow" }, read_only: true });
}, 180_000);
beforeEach(() => void reset());
afterAll(async () => {
  await h?.close();
  sockets.close();
});

describe("a task that was done once", () => {
  test("is in the journal, without what failed, and with each element as a person would name it", () => {
    expect(create.steps.filter(({ action }) => action !== "look").map(({ n: _n, ...step }) => step)).toEqual([
      { action: "gotoUrl", target: h.site.url("/tickets/new"), writes: false },
      { action: "fillInput", target: { role: "textbox", name: "Title" }, writes: false },
      { action: "fillInput", target: { role: "textbox", name: "Details" }, writes: false },
      { action: "selectOption", target: { role: "combobox", name: "Priority" }, writes: false },
      { action: "setChecked", target: { role: "checkbox", name: "Urgent" }, writes: false },
      { action: "click", target: { role: "button", name: "Create" }, writes: true },
    ]);
  });

  test("is saved as a file, and proven without a second write", () => {
    expect(readFileSync(create.file, "utf8")).toBe(create.source);
    expect(create.source).not.toMatch(/@e\d|waitMs|x[0-9a-f]{8}/);
    expect([create.proof, create.writes]).toEqual([{ status: "passed_to_write", step: 6 }, 1]);
    expect(search.proof).toEqual({ status: "passed" });
    // Its example is the ticket that it has just deleted.
    expect([remove.proof.status, remove.note]).toEqual(["failed", expect.stringContaining("used its example up")]);
    expect([create, search].map(({ tools }) => tools[0].tool.annotations.readOnlyHint)).toEqual([false, true]);
  });

  test("runs with other values, and loads no page but its own", async () => {
    const other = await h.mcp();
    const before = h.site.requests.length;
    const result = await other.must("invoke_tool", { tool: create.tool, input: TICKET });
    expect(result.output).toEqual({ url: h.site.url("/ticket?n=6"), title: "Ticket" });
    expect(desk.made).toEqual([
      { title: TICKET.title, details: TICKET.details.replace("\n", "\r\n"), priority: "Très haute" },
    ]);
    const pages = h.site.requests.slice(before).filter(({ path }) => path !== "/favicon.ico");
    expect(pages.map(({ method, path }) => `${method} ${path}`)).toEqual([
      "GET /tickets/new",
      "POST /tickets/new",
      "GET /ticket",
    ]);
    await other.close();
  });

  test("finds its row wherever that stands", async () => {
    for (const ticket of ["Bug 12", "Bug 1", "Slow search"])
      expect(await call(remove, { ticket })).toMatchObject({ status: "completed" });
    expect(desk.tickets).toEqual(["Bug 123", "Typo in the footer"]);
  });

  test("waits for a slow server, also past the time that a read waits by itself", async () => {
    desk.delayMs = 1200;
    expect((await call(create, TICKET)).output.title).toBe("Ticket");
    const slowOnce = routes["/api/search"];
    routes["/api/search"] = async (...args) => ((desk.delayMs = 6000), slowOnce(...args));
    const found = await call(search, { words: "Bug 12" }).finally(() => (routes["/api/search"] = slowOnce));
    expect(found.output.result.match(/Bug \d+/g)).toEqual(["Bug 12", "Bug 123"]);
  });

  test("follows a link whose count has changed, answers a dialog, and works in a frame and a popup", async () => {
    desk.extra = `<iframe title="Notes" src="${h.site.url("/note", "b")}"></iframe><a href="/note" target="_blank">Pop out</a>`;
    routes["/note"] =
      '<input aria-label="Note"><button onclick="fetch(`/note`, {method: `POST`, body: this.previousSibling.value})">Keep</button>';
    const note = (text) => `await fillInput({ label: "Note" }, "${text}"); await click("text=Keep");`;
    await doTask(
      mcp,
      `${goTo("/search")} await click("nav a"); await waitForUrl("/tickets"); ${note("first note")} await js('location.hash = "ask"');
      await click({ role: "button", within: { role: "row", name: "Typo" } }); await handleDialog({ accept: true })`,
      'await click("text=Pop out")',
      `await switchTab((await listTabs()).find(({ url }) => url.endsWith("/note"))); ${note("second note")}`,
    );
    const tool = await saveTask(mcp, "roam", {
      inputs: { one: "first note", two: "second note", ticket: "Typo in the footer" },
    });
    await mcp.must("browser_repl", { code: "await closeTab()" });
    expect(await call(tool, { one: "uno", two: "dos", ticket: "Bug 1" }), tool.source).toMatchObject({
      status: "completed",
    });
    expect(
      h.site
        .received("POST /note")
        .slice(2)
        .map(({ host, body }) => `${host} ${body}`),
    ).toEqual(["b.localhost uno", "a.localhost dos"]);
    expect(desk.tickets).toEqual(["Bug 12", "Bug 123", "Slow search"]);
  });

  test("takes either of two links to the same page, but does not choose between two that differ", async () => {
    await doTask(mcp, `${goTo("/tickets")} await click("text=New ticket"); await pageText("h1")`);
    const tool = await saveTask(mcp, "open_form", { read_only: true });
    desk.extra = '<a href="/tickets/new">New ticket</a>';
    expect((await call(tool)).output.result).toBe("New ticket");
    desk.extra = '<a href="/archive/all">New ticket</a>';
    expectFailure(await call(tool), 2, /ambiguous_target/);
  });

  test("picks a choice by its title, whatever describes it, and never by a part of either", async () => {
    const choice = (title, about) =>
      `<a href="#" style="display: block" onclick="fetch('/label', {method: 'POST', body: '${title}'})">${title}<div>${about}</div></a>`;
    desk.extra = choice("question", "Needs an answer") + choice("bug report", "Is broken") + choice("docs", "");
    routes["/label"] = "";
    await doTask(mcp, `${REF} ${goTo("/tickets")} await click(await ref(/link question/))`);
    const tool = await saveTask(mcp, "label", { inputs: { label: "question" } });
    for (const label of ["bug report", "docs"])
      expect(await call(tool, { label })).toMatchObject({ status: "completed" });
    expectFailure(await call(tool, { label: "bug" }), 2, /target_not_found/);
    expect(h.site.received("POST /label").map(({ body }) => body)).toEqual(["question", "bug report", "docs"]);
  });

  test("never keeps a password, which becomes an input", async () => {
    const steps = await doTask(
      mcp,
      `${goTo("/login")} await fillInput({ label: "User" }, "ann"); await fillInput({ label: "Password" }, "hunter2");
      await typeText("-tail"); await click("button")`,
      "await repl.steps()",
    );
    const tool = await saveTask(mcp, "sign_in", { inputs: { user: "ann" }, skip_steps: [4] });
    expect(JSON.stringify([steps, tool, await saveTask(mcp, "sign_in_whole")])).not.toMatch(/hunter2|-tail/);
    expect(tool.proof.status).toBe("passed_to_write");
    expect(await call(tool, { user: "bob", password: "s3cret!" })).toMatchObject({ status: "completed" });
    expect(desk.made.at(-1)).toEqual({ user: "bob", password: "s3cret!" });
  });

  test("is refused with a value that no step used, or from another session", async () => {
    await doTask(mcp, `${goTo("/tickets")} await waitForLoad(); await click({ x: 5, y: 5 })`);
    const save = (request) => mcp.call("save_tool", { name: "no", description: "No.", ...request });
    expect(await save({})).toMatchObject({
      code: "invalid_input",
      message: expect.stringContaining("Step 2 cannot be saved"),
    });
    expect((await save({ skip_steps: [2], inputs: { title: "unused" } })).message).toContain(
      "used the value given for title",
    );
    expect((await save({ session_id: "other" })).message).toContain("no steps to save");
    expect((await mcp.must("list_custom_tools")).tools.map(({ tool }) => tool.name)).not.toContain("no");
  });
});

describe("a replay fails at the step, and changes nothing more", () => {
  const soon = { timeout_sec: 6 };

  test("when a button has another name, or the row has gone", async () => {
    desk.button = "Create and delete the rest";
    const renamed = await call(create, TICKET, soon);
    expectFailure(renamed, 6, /"Create".*Nearest: @e\d+ button Create and delete/s);
    expect(renamed.error_text).toMatch(/\n *@e\d+ textbox Title/);
    desk.tickets = ["Bug 12"];
    expectFailure(await call(remove, { ticket: "Bug 1" }, { timeout_sec: 3 }), 2, /target_not_found/);
    expect([desk.made, desk.tickets]).toEqual([[], ["Bug 12"]]);
  });

  test.each([
    ["a 500", { status: 500, body: "Oops" }, /POST \S+ was answered with status 500/],
    ["an error in a 200", { json: { ok: false } }, /POST \S+ was answered with (an error|status 200, not 303)/],
  ])("when the server refuses the write with %s", async (_, reply, message) => {
    desk.writeReply = reply;
    expectFailure(await call(create, TICKET), 6, message);
    expectFailure(await call(remove, { ticket: "Bug 1" }), 2, message);
  });

  test("when a fetch that fills the page fails", async () => {
    desk.searchReply = { status: 503, json: [] };
    expectFailure(await call(search, { words: "Bug" }), 2, /GET \/api\/search was answered with status 503/);
  });

  test("when the server or the form objects to a value", async () => {
    expectFailure(await call(create, { ...TICKET, title: "Bug 1" }), 6, /the page says: That title is taken/);
    expectFailure(await call(create, { ...TICKET, title: "Help!" }), 6, /Title is invalid/);
    expectFailure(await call(create, { ...TICKET, title: "Two\nlines" }), 2, /line/);
    expectFailure(await call(create, { ...TICKET, title: "Sent too soon\n" }), 2, /line break/);
    expect(desk.made).toEqual([]);
  });

  test("when a form comes back with the same status and address, and says why in plain text", async () => {
    const form = '<form method="post"><input aria-label="Name" name="name"><button>Join</button></form>';
    routes["/join"] = ({ body }) => (body === "name=ann" ? "Welcome" : `${body && "Schon vergeben"} ${form}`);
    await doTask(mcp, `${goTo("/join")} await fillInput("input", "ann"); await click("button")`);
    const join = await saveTask(mcp, "join", { inputs: { name: "ann" } });
    expect(await call(join, { name: "ann" })).toMatchObject({ status: "completed" });
    expectFailure(await call(join, { name: "bob" }, { timeout_sec: 3 }), 3, /the form is still there.*Schon vergeben/s);
  });

  test("when the session has expired, however the site shows it", async () => {
    for (const how of ["redirect", "in place"] as const) {
      desk.expired = how;
      expectFailure(await call(search, { words: "Bug" }), 1, /sign.in/);
    }
    desk.expired = "on write";
    expectFailure(await call(create, TICKET), 6, /sign.in/);
    expectFailure(await call(remove, { ticket: "Bug 1" }), 2, /sign.in/);
  });

  test("but is not held up by the form that a failure left behind", async () => {
    desk.extra =
      "<script>oninput = () => (onbeforeunload = (event) => event.preventDefault()); onsubmit = () => (onbeforeunload = null)</script>";
    expectFailure(await call(create, { ...TICKET, title: "Help!" }), 6, /invalid/);
    expect(await call(create, TICKET)).toMatchObject({ status: "completed" });

    // Once the user has had the tab in front of them, what is in the form may be theirs.
    const { tab_id } = await call(create, { ...TICKET, title: "Help!" });
    await mcp.must("show_tab", { tab_id });
    const next = await call(create, { ...TICKET, title: "Another" });
    expect([next.status, next.tab_id === tab_id]).toEqual(["completed", false]);
    const code =
      'const kept = await js(() => document.querySelector("input").value); await js("onbeforeunload = null"); await closeTab(); kept';
    expect((await mcp.must("browser_repl", { tab_id, code })).value).toBe("Help!");
  });
});

describe("a check", () => {
  const NOISE = () => `<iframe src="${h.site.url("/noisy", "b")}"></iframe><script src="/noise.js"></script>`;

  test("lets no write of any kind leave, while it runs or as its tab closes", async () => {
    const post = `fetch("${h.site.url("/sink")}", { method: "POST", mode: "no-cors", keepalive: true }).catch(() => {});
      { const socket = new WebSocket("${socketUrl()}"); socket.onopen = () => socket.send("hello"); }`;
    routes["/worker.js"] = post;
    routes["/noise.js"] =
      `${post} navigator.sendBeacon("/sink"); new Worker("/worker.js"); onpagehide = () => navigator.sendBeacon("/sink");`;
    routes["/noisy"] = '<script src="/noise.js"></script>';
    routes["/sink"] = "";
    desk.extra = NOISE();
    // So that the page has time for all of it.
    desk.delayMs = 500;
    const tabs = async () => (await mcp.must("list_tabs")).tabs.length;
    const [before, workers, tabsBefore] = [writes(), h.site.count("/worker.js"), await tabs()];
    expect(await check(search)).toEqual({ namespace: "a.localhost", name: "search", status: "passed" });
    expect([h.site.count("/worker.js") - workers, await tabs()]).toEqual([2, tabsBefore]);
    desk.extra = "";
    await call(search, { words: "Bug" });
    expect(writes()).toBe(before);
    desk.extra = NOISE();
    await call(search, { words: "Bug" });
    await expect.poll(() => socketMessages.length).toBe(4);
    await doTask(mcp, 'await gotoUrl("about:blank")');
    for (const { tab_id } of (await mcp.must("list_tabs")).tabs) await mcp.call("close_tab", { tab_id });
  });

  test("stops before a last action that may write by GET, and fails a read-only tool that has begun to write", async () => {
    await doTask(mcp, `${goTo("/archive")} await click("text=Archive all")`);
    const archive = await saveTask(mcp, "archive");
    expect([archive.proof.status, h.site.count("/archive/all")]).toEqual(["passed_to_write", 1]);
    desk.extra = '<script>oninput = () => fetch("/api/delete", { method: "POST" })</script>';
    expect(await check(search)).toMatchObject({
      status: "failed",
      step: 2,
      message: expect.stringContaining("tried to write"),
    });
  });

  test("runs a tool that was written by hand only if it is read-only and has an example", async () => {
    const tool = (name, readOnlyHint, examples, body) =>
      `{ ...${JSON.stringify({ kind: "page", match: { url_patterns: [h.site.url("/tickets*")] }, examples, tool: { name, inputSchema: {}, annotations: { readOnlyHint } } })}, execute: async () => ${body} }`;
    const [example, posting] = [[{ input: {} }], 'fetch("/api/delete", { method: "POST" }).then(() => 1, () => 0)'];
    const tools = [
      tool("reads", true, example, "document.title"),
      tool("breaks", true, example, "document.querySelector('#gone').id"),
      tool("lies", true, example, posting),
      tool("writes", false, example, posting),
      tool("bare", true, undefined, "1"),
    ];
    await mcp.must("install_tool", { namespace: "hand", source: `[${tools.join()}]` });
    const before = writes();
    const { code, json } = await h.cli(["check", "hand", "--json"]);
    const statuses = Object.fromEntries(json().results.map(({ name, status }) => [name, status]));
    expect(statuses).toEqual({
      reads: "passed",
      breaks: "failed",
      lies: "unchecked",
      writes: "unchecked",
      bare: "unchecked",
    });
    expect([code, writes()]).toEqual([1, before]);
    expect(await h.cli(["check", "hand/reads"])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/hand\/reads +passed/),
    });
    expect(await h.cli(["check", "hand/typo"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("tool_not_found"),
    });
  });

  test("that fails marks the tool in the popup, until repair_tool's evidence has led to a mend", async () => {
    desk.button = "Submit";
    expect(await check(create)).toMatchObject({ status: "failed", step: 6 });
    const popup = await (await connectUi(h.browser)).open("popup");
    await h.browser.openTab(h.site.url("/tickets"));
    const row = (await unfold(popup, "Tools in this tab")).getByRole("listitem").filter({ hasText: "Does create." });
    await textOf(row).toContain("Failed at step 6");
    await expectPresentable(popup, "popup-failed-tool");

    const [{ invocation_id }] = (await mcp.must("get_invocation")).invocations;
    const { messages } = await mcp.client.getPrompt({ name: "repair_tool", arguments: { invocation_id } });
    expect(messages[0].content.text).toMatch(/Step 6 \(click.*@e\d+ button Submit.*await step\(6, /s);
    const source = create.source.replace('name: "Create" }', 'name: "Submit" }');
    await mcp.must("install_tool", { namespace: create.tools[0].namespace, source });
    expect(await check(create)).toMatchObject({ status: "passed_to_write" });
    expect(await popup.getByText("Failed at step 6").count()).toBe(0);
  });
});

test("the command line saves what was done in its REPL", async () => {
  const session = ["--session", "saving"];
  await h.cli(["repl", ...session, `${goTo("/ticket?n=2")} await pageText("main")`]);
  const saved = await h.cli([
    "save",
    "ticket",
    ...session,
    "--description",
    "Reads a ticket.",
    "--input",
    "n=2",
    "--read-only",
  ]);
  expect(saved).toMatchObject({ code: 0, stdout: expect.stringContaining("Check: passed") });
  expect((await h.cli(["invoke", "a.localhost/ticket", "--input", '{"n": "4"}'])).json().output.result).toContain(
    "Typo in the footer",
  );
});

test("a task is saved, checked and replayed in a browser that has no extension", async () => {
  const bare = await startHarness({ extension: false });
  onTestFinished(() => bare.close());
  const remote = await bare.mcp(["--cdp", bare.browser.chromium.url]);
  await doTask(remote, `${goTo("/tickets/new")} await fillInput({ label: "Title" }, "Shown"); await click("button")`);
  const { tool, proof } = await saveTask(remote, "remote", { inputs: { title: "Shown" } });
  expect(proof).toEqual({ status: "passed_to_write", step: 3 });
  expect((await remote.must("list_tabs")).tabs).toHaveLength(1);
  await remote.must("invoke_tool", { tool, input: { title: "Replayed" } });
  expectFailure(await remote.call("invoke_tool", { tool, input: { title: "Shown" } }), 3, /That title is taken/);
  expect(desk.made.map(({ title }) => title)).toEqual(["Shown", "Replayed"]);
});
