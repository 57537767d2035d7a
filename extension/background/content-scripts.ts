import { ignore } from "../../shared/base/errors.ts";
import { ALL_SITES } from "../../shared/base/product.ts";
import isolated from "../content/isolated.ts?iife";
import mainWorld from "../content/main-world.ts?iife";

const SCRIPTS = [
  { id: "main-world", js: [mainWorld], world: "MAIN" },
  { id: "isolated", js: [isolated], world: "ISOLATED" },
] as const;

/** Chrome runs a registered script only where the extension has been granted access, so these never change. */
export async function registerFrameScripts(): Promise<void> {
  const wanted = SCRIPTS.map((script) => ({
    ...script,
    js: [...script.js],
    matches: ALL_SITES,
    allFrames: true,
    matchOriginAsFallback: true,
    runAt: "document_start" as const,
    persistAcrossSessions: false,
  }));
  if ((await chrome.scripting.getRegisteredContentScripts()).length === 0) {
    await chrome.scripting.registerContentScripts(wanted);
  }
}

/** For a page that was open before its grant, or before this service worker. Frames that are not granted are skipped. */
export async function startFrameScripts(tabId: number, granted: (url: string) => boolean): Promise<void> {
  const frames = (await chrome.webNavigation.getAllFrames({ tabId }).catch(ignore)) ?? [];
  const wanted = frames.filter(({ url, documentLifecycle }) => documentLifecycle === "active" && granted(url));
  for (const { documentId } of wanted) {
    const target = { tabId, documentIds: [documentId] };
    // Not awaited: a frozen or busy page answers when it can.
    for (const { js, world } of SCRIPTS) {
      chrome.scripting.executeScript({ target, files: [...js], world, injectImmediately: true }).catch(ignore);
    }
  }
}
