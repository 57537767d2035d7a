import { expect, test } from "vitest";
import { memoryEngine } from "../support/memory-engine.ts";
import { until } from "../support/until.ts";

const evaluate = (expression: string) =>
  `(await cdp("Runtime.evaluate", { expression: "${expression}" })).result.value`;

test("calls on one tab run in order, and those on another do not wait", async () => {
  const { connect, held, driver } = await memoryEngine();
  const client = await connect();
  const [one, two] = [await client.open(), await client.open("https://a.test/two")];
  const first = client.invoke("hold", one);
  const second = client.invoke("echo", one);
  const page = await held();
  expect((await client.invoke("echo", two)).output).toBe("https://a.test/two");
  expect(driver.ran.filter(({ url }) => url === "https://a.test/")).toHaveLength(1);
  page.finish("done");
  expect([(await first).output, (await second).output]).toEqual(["done", "https://a.test/"]);
});

test("a tab that closes leaves its running call unknown, and the one behind it unrun", async () => {
  const { connect, held, driver } = await memoryEngine();
  const client = await connect();
  const tab = await client.open();
  const running = client.invoke("hold", tab);
  const waiting = client.invoke("echo", tab).catch((error) => error);
  await held();
  await driver.closeTab(tab);
  expect(await running).toMatchObject({ code: "outcome_unknown" });
  expect(await waiting).toMatchObject({ code: "tab_not_found" });
  expect(driver.ran.map(({ what }) => what)).toEqual(["hold"]);
});

test("a cell whose tab closes under a command learns that the outcome is unknown, and keeps its variables", async () => {
  const { connect, held, driver } = await memoryEngine();
  const client = await connect();
  const tab = await client.open();
  const cell = client.cell(`const kept = 7; ${evaluate("hold")}`);
  await held();
  await driver.closeTab(tab);
  expect(await cell).toMatchObject({ code: "outcome_unknown", error: expect.stringContaining("navigated or closed") });
  expect((await client.cell("kept")).value).toBe(7);
});

test("a navigation under a site tool is an unknown outcome at the new address, and the call is not sent again", async () => {
  const { connect, held, driver } = await memoryEngine();
  const client = await connect();
  const tab = await client.open();
  const call = client.invoke("hold", tab);
  await held();
  await driver.navigate(tab, "https://a.test/next");
  expect(await call).toMatchObject({ code: "outcome_unknown", tab_url: "https://a.test/next" });
  expect(driver.ran).toHaveLength(1);
});

test("a tool_ref dies with its document, and goes with no other tab", async () => {
  const { connect, driver } = await memoryEngine();
  const client = await connect();
  const [tab, other] = [await client.open(), await client.open()];
  const { tools } = await client.peer.call("listTools", { tab_id: tab });
  const tool_ref = tools.find(({ tool }) => tool.name === "echo")?.tool_ref;
  await expect(client.peer.call("invoke", { tool_ref, tab_id: other })).rejects.toMatchObject({
    code: "invalid_input",
  });
  const fromCell = await client.cell(`await webmcp.invokeTool("${tool_ref}", {}, { url: "https://a.test/" })`);
  expect(fromCell.code).toBe("invalid_input");
  expect(driver.ran).toEqual([]);
  expect((await client.peer.call("invoke", { tool_ref, tab_id: tab })).status).toBe("completed");
  await driver.navigate(tab, "https://a.test/");
  await expect(client.peer.call("invoke", { tool_ref })).rejects.toMatchObject({ code: "tool_not_found" });
});

test("a crash ends the call at once", async () => {
  const { connect, held, driver } = await memoryEngine();
  const client = await connect();
  const tab = await client.open();
  const call = client.invoke("hold", tab);
  await held();
  driver.crash(tab);
  expect(await call).toMatchObject({ code: "outcome_unknown", error_text: expect.stringContaining("crashed") });
});

test("a tab that the user drags out of the group stops its call, loses its debugger and is theirs", async () => {
  const { connect, held, driver } = await memoryEngine();
  const client = await connect();
  const tab = await client.open();
  const call = client.invoke("hold", tab);
  await held();
  driver.change(tab, { grouped: false });
  expect(await call).toMatchObject({ code: "stopped_by_user" });
  await until(() => !driver.attached(tab));
  await expect(client.invoke("echo", tab)).rejects.toMatchObject({ code: "tab_not_allowed" });
});

test("a tab goes to another client only once its owner has gone", async () => {
  const { connect, state } = await memoryEngine();
  const [owner, other] = [await connect(), await connect()];
  const tab = await owner.open();
  await expect(other.invoke("echo", tab)).rejects.toMatchObject({ code: "tab_not_allowed" });
  owner.peer.close();
  await until(() => state().clients.length === 1);
  expect((await other.invoke("echo", tab)).status).toBe("completed");
});

test("a grant that is revoked in the middle of a call withholds its result", async () => {
  const { connect, held, driver } = await memoryEngine();
  const client = await connect();
  const [one, two] = [await client.open(), await client.open()];
  const calls = [client.invoke("hold", one), client.cell(evaluate("hold"), { tab_id: two })];
  const pages = [await held(), await held()];
  driver.setGrants([]);
  for (const page of pages) page.finish("the secret");
  const replies = await Promise.all(calls);
  expect(replies.map(({ code }) => code)).toEqual(["site_not_granted", "site_not_granted"]);
  expect(JSON.stringify(replies)).not.toContain("the secret");
});

test("of the tabs that ended commands leave, only the latest three and those that the user saw stay", async () => {
  const { connect, driver, state } = await memoryEngine();
  for (let command = 1; command <= 8; command++) {
    const client = await connect();
    const tab = await client.open();
    if (command === 1) for (const active of [true, false]) driver.change(tab, { active });
    client.peer.close();
    await until(() => state().clients.length === 0);
  }
  expect([...driver.tabs.keys()]).toEqual([1, 6, 7, 8]);
});

test("callers with sessions keep their own tabs, whoever opens one in between", async () => {
  const { connect } = await memoryEngine();
  const client = await connect();
  await client.open("https://a.test/opened-first");
  const names = ["ann", "bo", "cy", "di", "ed"];
  await Promise.all(names.map((name) => client.cell(`await gotoUrl("https://a.test/${name}")`, { session_id: name })));
  await client.open("https://a.test/opened-later");
  const replies = await Promise.all(names.map((name) => client.cell(evaluate("where"), { session_id: name })));
  expect(replies.map(({ value }) => value)).toEqual(names.map((name) => `https://a.test/${name}`));
  expect(replies[0].warnings).toMatchObject([{ code: "other_tab" }]);
  expect((await client.cell(evaluate("where"))).value).toBe("https://a.test/opened-later");
});

test("a new session reads the one tab that was opened for it, and does not guess between two", async () => {
  const { connect } = await memoryEngine();
  const client = await connect();
  await client.open("https://a.test/only");
  expect((await client.cell(evaluate("where"), { session_id: "first" })).value).toBe("https://a.test/only");
  await Promise.all([client.open(), client.open()]);
  const unsure = await client.cell(evaluate("where"), { session_id: "second" });
  expect(unsure).toMatchObject({ code: "invalid_input", error: expect.stringContaining("tab_id") });
});

test("a cell that overlaps another without a session_id is refused, and told to pass one", async () => {
  const { connect, held, driver } = await memoryEngine();
  const client = await connect();
  await client.open();
  const first = client.cell(evaluate("hold"));
  const page = await held();
  await expect(client.cell(evaluate("second"))).rejects.toMatchObject({
    message: expect.stringContaining("session_id"),
  });
  page.finish(1);
  expect((await first).value).toBe(1);
  expect(driver.ran.map(({ what }) => what)).toEqual(["hold"]);
});

test("the longest idle of 16 sessions makes room for another, and is told so when it comes back", async () => {
  const { connect } = await memoryEngine();
  const client = await connect();
  for (let n = 0; n < 16; n++) await client.cell(`const n = ${n}`, { session_id: `s${n}` });
  await client.cell("n", { session_id: "s0" });
  expect((await client.cell("1 + 1")).value).toBe(2);
  expect((await client.cell("n", { session_id: "s0" })).value).toBe(0);
  const back = await client.cell("typeof n", { session_id: "s1" });
  expect(back).toMatchObject({ value: "undefined", warnings: [{ message: expect.stringContaining("to make room") }] });
});

test("a cell that is cancelled or runs out of time while it waits keeps its variables", async () => {
  const { connect, held } = await memoryEngine();
  const client = await connect();
  await client.open();
  const cancel = new AbortController();
  const cancelled = client.cell(`let kept = 1; ${evaluate("hold")}; kept = 0`, {}, { signal: cancel.signal });
  const page = await held();
  cancel.abort();
  expect(await cancelled).toMatchObject({ success: false, repl_terminated: undefined });
  page.finish(null);
  expect((await client.cell("kept++; await waitMs(60_000)", { timeout_sec: 1 })).code).toBe("outcome_unknown");
  expect((await client.cell("kept")).value).toBe(2);
});

test("a cell is told when the debugger's state that the last one set has gone", async () => {
  const { connect, driver } = await memoryEngine();
  const client = await connect();
  const tab = await client.open();
  await client.cell(`await cdp("Network.setBlockedURLs", { urls: ["*"] })`);
  expect((await client.cell("1")).warnings).toBeUndefined();
  await client.invoke("echo", tab);
  await until(() => driver.attached(tab));
  expect((await client.cell("1")).warnings).toMatchObject([{ message: expect.stringContaining("setBlockedURLs") }]);
  expect((await client.cell("1")).warnings).toBeUndefined();
});

test("a session that has lost its tab does not carry on in another", async () => {
  const { connect, driver } = await memoryEngine();
  const client = await connect();
  const mine = await client.open("https://a.test/mine");
  await client.open("https://a.test/other");
  await client.cell(evaluate("where"), { tab_id: mine });
  await driver.closeTab(mine);
  await client.cell("1");
  expect((await client.cell(evaluate("where"))).value).toBe("about:blank");
});

test("two tabs that a cell opens together from a blank one are two", async () => {
  const { connect, driver } = await memoryEngine();
  const client = await connect();
  await client.cell(
    `await newTab(); await Promise.all(["one", "two"].map((path) => newTab("https://a.test/" + path)))`,
  );
  expect([...driver.tabs.values()].map(({ url }) => url)).toEqual(["https://a.test/one", "https://a.test/two"]);
});

test("Stop frees a tab whose call is still waiting for the debugger", async () => {
  const { connect, driver, press, state } = await memoryEngine();
  const client = await connect();
  const tab = await driver.openTab();
  let asked = false;
  driver.attach = () => new Promise(() => (asked = true));
  const cell = client.cell("1", { tab_id: tab }).catch((error) => error);
  await until(() => asked);
  await press("setPaused", { paused: true });
  expect([(await cell).code, state().activity.filter(({ status }) => status === "running")]).toEqual([
    "stopped_by_user",
    [],
  ]);
});
