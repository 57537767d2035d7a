import { CodedError } from "../../base/errors.ts";
import type { Params } from "../../policy/decide.ts";
import { BLANK } from "../../policy/sites.ts";
import { type Caller, targetOfSession } from "./caller.ts";
import { closeTarget, findTarget, framesOf, newTab, sessionFor, tabInfos } from "./targets.ts";

async function targetInfos(caller: Caller) {
  const pages = (await tabInfos(caller)).map(async ({ targetId, tabId, title, url }) => {
    const opener = caller.ownership.tabs.get(tabId)?.openedBy?.tab;
    const openerId = opener && caller.visibleTabs().includes(opener) ? await opener.targetId() : undefined;
    return { targetId, type: "page", title, url, attached: tabId === caller.attached?.tabId, openerId };
  });
  const frames = caller
    .joinedTabs()
    .flatMap((tab) => (tab.connection ? framesOf(caller, { tab, connection: tab.connection }) : []))
    .filter(({ outOfProcess }) => outOfProcess)
    .map(({ frameId, url }) => ({ targetId: frameId, type: "iframe", title: url, url, attached: true }));
  return [...(await Promise.all(pages)), ...frames].map((info) => ({ ...info, canAccessOpener: false }));
}

/** Commands that would reach past the caller's tabs, take the user's focus, or switch off what we depend on. */
export async function answerLocally(caller: Caller, method: string, params: Params, sessionId?: string | null) {
  const targetId = typeof params.targetId === "string" ? params.targetId : "";
  const target = sessionId ? targetOfSession(sessionId) : undefined;
  switch (method) {
    case "Target.getTargets":
      return { targetInfos: await targetInfos(caller) };
    case "Target.getTargetInfo": {
      const { tabId, frameId } = target ?? (await caller.home());
      const wanted = targetId || frameId || (await caller.ownership.require(caller.client, tabId).targetId());
      const targetInfo = (await targetInfos(caller)).find((info) => info.targetId === wanted);
      if (!targetInfo) throw new CodedError("tab_not_found", "No target with given id found. Use one from listTabs.");
      return { targetInfo };
    }
    case "Target.attachToTarget":
      return sessionFor(caller, targetId, false);
    case "Target.createTarget":
      return newTab(caller, typeof params.url === "string" ? params.url : BLANK, false);
    case "Target.closeTarget":
      await closeTarget(caller, await findTarget(caller, targetId));
      return { success: true };
    case "Page.close":
      await closeTarget(caller, target);
      return {};
    case "Runtime.enable": {
      const place = await caller.place(target);
      for (const { description: context } of place.connection.page.contextsIn(place.session)) {
        caller.tell(place, "Runtime.executionContextCreated", { context });
      }
      return {};
    }
    default:
      return {};
  }
}
