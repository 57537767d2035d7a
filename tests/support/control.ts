import { CONTROL_PORT } from "../../shared/protocol/control.ts";
import type { TestBrowser } from "./browser.ts";
import { until } from "./until.ts";

/** Sends what the popup would, for tests that are not about the popup. With no method, gives the state that it shows. */
export function control(browser: TestBrowser, method?: string, params = {}) {
  const ask = (name: string, method: string | null, params: object) =>
    new Promise((resolve) => {
      const port = chrome.runtime.connect({ name });
      port.onMessage.addListener((message) =>
        method ? message.id === 1 && resolve(message.result ?? null) : resolve(message.params),
      );
      if (method) port.postMessage({ id: 1, method, params });
    });
  return browser.inExtension(ask, CONTROL_PORT, method ?? null, params);
}

/** Answers the next approval, and gives it. */
export async function answerApproval(browser: TestBrowser, approved: boolean, remember = false) {
  const approval = await until(async () => (await control(browser)).approvals[0], { what: "a question" });
  await control(browser, "answerApproval", { id: approval.id, approved, remember });
  return approval;
}
