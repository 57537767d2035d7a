import { beforeEach, expect, test, vi } from "vitest";
import { memoryEngine } from "../support/memory-engine.ts";

// Before the engine's modules load, since a call's clock keeps the timers that it finds then.
vi.hoisted(() => vi.useFakeTimers());
beforeEach(() => void vi.clearAllTimers());

const WHERE = `(await cdp("Runtime.evaluate", { expression: "where" })).result.value`;
const B = "https://b.test/*";
const pass = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000);

/** Lets a moment pass, in which a call that does not wait for the user ends. */
async function soon<T>(call: Promise<T>): Promise<T> {
  const ended = vi.fn();
  call.then(ended, ended);
  await pass(0.1);
  expect(ended).toHaveBeenCalled();
  return call;
}

async function waitingClient() {
  const engine = await memoryEngine();
  const client = await engine.connect({ site_wait_sec: 45 });
  await soon(client.open());
  return { ...engine, client, origins: () => engine.state().requests.map(({ origin }) => origin) };
}

test("a first visit waits for the grant with its clocks stopped, and then goes on", async () => {
  const { client, driver, origins } = await waitingClient();
  const cell = client.cell(`await gotoUrl("https://b.test/"); [await waitForLoad(1), ${WHERE}]`, { timeout_sec: 2 });
  await pass(0.1);
  expect(origins()).toEqual([B]);
  await pass(40);
  driver.setGrants([...driver.grants, B]);
  expect(await soon(cell)).toMatchObject({ success: true, value: [true, "https://b.test/"], warnings: undefined });
  expect(origins()).toEqual([]);
});

test("an unanswered question lapses: the request stays, a late yes runs nothing, and for ten minutes nobody waits", async () => {
  const { client, driver, origins } = await waitingClient();
  const call = () => client.peer.call("invoke", { tool: "echo", url: "https://b.test/" }).catch((error) => error);
  const first = call();
  await pass(45);
  expect(await soon(first)).toMatchObject({
    code: "site_not_granted",
    message: expect.stringContaining("did not answer"),
  });
  expect(await soon(call())).toMatchObject({ code: "site_not_granted" });
  expect(origins()).toEqual([B]);
  await pass(600);
  const again = call();
  await pass(1);
  driver.setGrants([B]);
  expect(await soon(again)).toMatchObject({ status: "completed" });
  expect(driver.ran).toHaveLength(1);
});

test("a site that the user denies is refused, and not put before them again", async () => {
  const { client, press, origins } = await waitingClient();
  const cell = client.cell(`await gotoUrl("https://b.test/"); ${WHERE}`);
  await pass(1);
  await press("dismissRequest", { origin: B });
  expect(await soon(cell)).toMatchObject({ code: "site_not_granted", error: expect.stringContaining("said no") });
  expect(await soon(client.cell(WHERE))).toMatchObject({ code: "site_not_granted" });
  expect(origins()).toEqual([]);
});

test("a redirect that only passes through a site takes its request back, and a revoked site makes none", async () => {
  const { client, driver, origins } = await waitingClient();
  const cell = client.cell(`await gotoUrl("https://b.test/sign-in"); ${WHERE}`);
  await pass(1);
  expect(origins()).toEqual([B]);
  await driver.navigate(1, "https://a.test/back");
  expect((await soon(cell)).value).toBe("https://a.test/back");
  driver.setGrants([]);
  await pass(1);
  expect(origins()).toEqual([]);
});

test("an approval takes none of the cell's time, and lapses before a client gives up", async () => {
  const { client, driver, press, state } = await waitingClient();
  await press("setAskBeforeChanges", { domain: "a.test", ask: true });
  const approved = client.cell(`${WHERE}; await waitMs(1500); "whole"`, { timeout_sec: 2 });
  await pass(30);
  await press("answerApproval", { id: state().approvals[0].id, approved: true, remember: false });
  await pass(1.6);
  expect(await soon(approved)).toMatchObject({ value: "whole" });

  const unanswered = client.cell(WHERE, { timeout_sec: 300 });
  await pass(1);
  const [{ id }] = state().approvals;
  await pass(45);
  expect(await soon(unanswered)).toMatchObject({ code: "denied_by_user" });
  await press("answerApproval", { id, approved: true, remember: false });
  await pass(1);
  expect(driver.ran).toHaveLength(1);
});
