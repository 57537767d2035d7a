import type { TabInfo } from "../../protocol/runner.ts";
import { isRecord } from "../../base/text.ts";
import { flagArg, optional, textArg } from "./arguments.ts";
import type { HelperContext } from "./context.ts";

const isWebPage = ({ url }: TabInfo) => /^https?:/.test(url);

function tabArg(value: unknown): string | number {
  const id = isRecord(value) ? value.targetId : value;
  if (typeof id === "string" || (typeof id === "number" && Number.isInteger(id))) return id;
  throw new TypeError("The tab must be a target id, a tab's number or {targetId}.");
}

export async function listTabs(context: HelperContext, includeChrome?: unknown): Promise<TabInfo[]> {
  const all = flagArg(includeChrome, "includeChrome", true);
  return (await context.ask("listTabs", {})).filter((tab) => all || isWebPage(tab));
}

export async function currentTab(context: HelperContext): Promise<TabInfo> {
  return (await context.ask("pageState", {})).tab;
}

export async function switchTab(context: HelperContext, tab: unknown): Promise<string> {
  return (await context.ask("session", { target: tabArg(tab), attach: true })).sessionId;
}

export async function newTab(context: HelperContext, url?: unknown): Promise<string> {
  return (await context.ask("newTab", { url: textArg(url ?? "about:blank", "url") })).targetId;
}

export async function closeTab(context: HelperContext, tab?: unknown): Promise<void> {
  await context.ask("closeTab", { target: optional(tab, tabArg, "tab") });
}

export async function ensureRealTab(context: HelperContext) {
  const pages = await listTabs(context, false);
  // Not `currentTab`, which opens a tab when none is attached.
  const attached = await context.ask("attachedTab", {});
  const current = pages.find(({ tabId }) => tabId === attached);
  const chosen = current ?? pages.find((tab) => !tab.withheld) ?? pages[0];
  if (!chosen) return null;
  if (chosen !== current) await switchTab(context, chosen);
  return { targetId: chosen.targetId, url: chosen.url, title: chosen.title };
}

export async function iframeTarget(context: HelperContext, urlPart: unknown) {
  const wanted = textArg(urlPart, "urlPart");
  const { frames } = await context.ask("pageState", {});
  const frame = frames.find(({ parentId, outOfProcess, url }) => parentId && outOfProcess && url.includes(wanted));
  // As in Chrome's own list of targets, a frame's title is its address.
  return frame ? { targetId: frame.frameId, url: frame.url, title: frame.url, type: "iframe" } : null;
}

/** The session of the tab or frame with this target id; `undefined` stands for the attached one. */
export async function sessionOf(context: HelperContext, targetId: string | undefined): Promise<string | undefined> {
  if (targetId === undefined) return undefined;
  return (await context.ask("session", { target: targetId, attach: false })).sessionId;
}
