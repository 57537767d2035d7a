import { ignore } from "../../../shared/base/errors.ts";
import { ALL_SITES } from "../../../shared/base/product.ts";

const READS = ["get", "head", "options"] as const;
const rules = chrome.declarativeNetRequest;
/** By tab. Its one rule stays until each of these is lifted. */
const blocks = new Map<number, number>();

/** Rules outlive the service worker that would have lifted them. */
export async function liftEarlierBlocks(): Promise<void> {
  await rules.updateSessionRules({ removeRuleIds: (await rules.getSessionRules()).map(({ id }) => id) });
}

/**
 * Fails the tab's writing requests, which needs no debugger. A form that replaces the page is let through: blocked, it
 * would leave an error page where the user's work was.
 */
export async function blockWrites(tabId: number, onBlocked: () => void): Promise<() => Promise<void>> {
  blocks.set(tabId, (blocks.get(tabId) ?? 0) + 1);
  const condition = { tabIds: [tabId], excludedRequestMethods: [...READS] };
  await rules.updateSessionRules({
    removeRuleIds: [tabId],
    addRules: [{ id: tabId, action: { type: "block" }, condition }],
  });
  const failed = ({ error, method, type }: chrome.webRequest.OnErrorOccurredDetails) => {
    const read = READS.some((each) => each === method.toLowerCase());
    if (error === "net::ERR_BLOCKED_BY_CLIENT" && !read && type !== "ping") onBlocked();
  };
  chrome.webRequest.onErrorOccurred.addListener(failed, { urls: ALL_SITES, tabId });
  return async () => {
    chrome.webRequest.onErrorOccurred.removeListener(failed);
    const left = (blocks.get(tabId) ?? 1) - 1;
    if (left > 0) return void blocks.set(tabId, left);
    blocks.delete(tabId);
    await rules.updateSessionRules({ removeRuleIds: [tabId] }).catch(ignore);
  };
}
