import { setTimeout as sleep } from "node:timers/promises";
import { isRunning } from "../../host/system/processes.ts";
import type { TestBrowser } from "../../tests/support/browser.ts";
import { hostPid } from "../bench/usage.ts";
import type { SoakClient } from "./client.ts";

const GIVE_UP_MS = 20_000;

export const KILLS = ["the native host", "the service worker", "a tab, closed", "a tab, crashed"] as const;
export type Kill = (typeof KILLS)[number];

/** Looks often, since the wait is what is measured. */
async function soon(condition: () => boolean | Promise<boolean>, what: string): Promise<void> {
  const deadline = performance.now() + GIVE_UP_MS;
  while (!(await condition())) {
    if (performance.now() > deadline) throw new Error(`Waited ${GIVE_UP_MS / 1000} s for ${what}.`);
    await sleep(5);
  }
}

/** Resolves once the victim is dead. */
async function strike(browser: TestBrowser, kill: Kill, host: number, targetId: string): Promise<void> {
  if (kill === "a tab, closed") return browser.page(targetId).close();
  if (kill === "a tab, crashed") {
    return browser.page(targetId).withSession(async (session) => {
      let crashed = false;
      const note = (_params: unknown, from: string) => (crashed ||= from === session);
      browser.cdp.on("Inspector.targetCrashed", note);
      // It never replies.
      browser.cdp.send("Page.crash", {}, session).catch(() => {});
      await soon(() => crashed, "the tab to crash").finally(() => browser.cdp.off("Inspector.targetCrashed", note));
    });
  }
  if (kill === "the native host") process.kill(host, "SIGKILL");
  else await browser.stopServiceWorker();
  await soon(() => !isRunning(host), "the native host to end");
}

/** The milliseconds from the kill until every client has completed a write that it sent after the victim died. */
export async function killAndRecover(browser: TestBrowser, clients: SoakClient[], kill: Kill, victim: SoakClient) {
  await soon(() => victim.tab !== undefined, "the client to have a tab");
  const host = hostPid(browser);
  const began = performance.now();
  await strike(browser, kill, host, victim.tab?.target_id ?? "");
  const deadAt = performance.now();
  await soon(() => clients.every(({ servedSince }) => servedSince > deadAt), `service after killing ${kill}`);
  return performance.now() - began;
}
