import { ignore } from "../../../shared/base/errors.ts";
import { ALL_SITES } from "../../../shared/base/product.ts";

const READS = ["get", "head", "options"] as const;
const rules = chrome.declarativeNetRequest;

/** Rules outlive the service worker that would have lifted them. */
export async function liftEarlierBlocks(): Promise<void> {
  await rules.updateSessionRules({ removeRuleIds: (await rules.getSessionRules()).map(({ id }) => id) });
}

/**
 * Fails the tab's writing requests, which needs no debugger. A form that replaces the page is let through: blocked, it
 * would leave an error page where the user's work was.
 */
export async function blockWrites(tabId: number, onBlocked: () => void): Promise<() => Promise<void>> {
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
  return () => {
    chrome.webRequest.onErrorOccurred.removeListener(failed);
    return rules.updateSessionRules({ removeRuleIds: [tabId] }).catch(ignore);
  };
}
