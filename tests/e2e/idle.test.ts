import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { counterRoutes, installCounter, post } from "../support/counter-site.ts";
import { startHarness } from "../support/harness.ts";

/** Three times as long as Chrome lets a service worker idle. Nothing here attaches to it, which would keep it awake. */
const IDLE_MS = 90_000;

test("after a long pause the debugger is gone, the host is the same, and a call works", {
  timeout: 180_000,
}, async () => {
  const h = await startHarness({ routes: counterRoutes, grantSites: ["a"] });
  onTestFinished(h.close);
  const mcp = await h.mcp();
  await installCounter(mcp, h.site);
  const { tab_id } = await post(mcp);
  const host = h.browser.nativeHostPid();

  await sleep(IDLE_MS);

  expect((await h.browser.cdp.targets()).filter(({ attached }) => attached)).toEqual([]);
  expect(await post(mcp)).toMatchObject({ status: "completed", tab_id });
  expect(h.browser.nativeHostPid()).toBe(host);
});
