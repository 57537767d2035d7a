import type { Helper } from "../step/helper.ts";
import type { TabInfo } from "../../protocol/runner.ts";
import { isRecord } from "../../base/text.ts";
import { flagArg, optional, textArg } from "../step/arguments.ts";
import type { HelperContext } from "../step/context.ts";

const isWebPage = ({ url }: TabInfo) => /^https?:/.test(url);

function tabArg(value: unknown): string | number {
  const id = isRecord(value) ? value.targetId : value;
  if (typeof id === "string" || (typeof id === "number" && Number.isInteger(id))) return id;
  throw new TypeError("The tab must be a target id, a tab's number or {targetId}.");
}

/** The session of the tab or frame with this target id; `undefined` stands for the attached one. */
export async function sessionOf(context: HelperContext, targetId: string | undefined): Promise<string | undefined> {
  if (targetId === undefined) return undefined;
  return (await context.ask("session", { target: targetId, attach: false })).sessionId;
}

export const tabHelpers: Helper[] = [
  {
    name: "listTabs",
    parameters: "includeChrome = true",
    types: ["includeChrome?: boolean", "$Tab[]"],
    description: "The caller's tabs, each `{targetId, tabId, title, url}`. With `false`, only those on web pages.",
    effect: "none",
    async run(context, includeChrome?: unknown): Promise<TabInfo[]> {
      const all = flagArg(includeChrome, "includeChrome", true);
      return (await context.ask("listTabs", {})).filter((tab) => all || isWebPage(tab));
    },
  },
  {
    name: "currentTab",
    parameters: "",
    types: ["", "$Tab"],
    description: "The attached tab's `{targetId, tabId, title, url}`.",
    effect: "none",
    async run(context): Promise<TabInfo> {
      return (await context.ask("pageState", {})).tab;
    },
  },
  {
    name: "switchTab",
    parameters: "idOrTab",
    types: ["idOrTab: $TabRef", "string"],
    description:
      "Attaches to a tab, or to a frame from `iframeTarget`, and returns its session id. The user's focus stays where it is.",
    effect: "none",
    async run(context, tab: unknown): Promise<string> {
      return (await context.ask("session", { target: tabArg(tab), attach: true })).sessionId;
    },
  },
  {
    name: "newTab",
    parameters: 'url = "about:blank"',
    types: ["url?: string", "string"],
    description:
      "Opens a background tab, or reuses the attached one if it is blank, attaches to it and returns its target id once the address has committed.",
    effect: "navigates",
    async run(context, url?: unknown): Promise<string> {
      return (await context.ask("newTab", { url: textArg(url ?? "about:blank", "url") })).targetId;
    },
  },
  {
    name: "closeTab",
    parameters: "idOrTab?",
    types: ["idOrTab?: $TabRef", "void"],
    description: "Closes a tab, by default the attached one.",
    effect: "none",
    async run(context, tab?: unknown): Promise<void> {
      await context.ask("closeTab", { target: optional(tab, tabArg, "tab") });
    },
  },
  {
    name: "ensureRealTab",
    parameters: "",
    types: ["", "{ targetId: string; url: string; title: string } | null"],
    description:
      "Attaches to a tab that shows a web page, unless the attached one does. Gives its `{targetId, url, title}`, or `null` if there is none.",
    effect: "none",
    async run(context) {
      const pages = (await context.ask("listTabs", {})).filter(isWebPage);
      // Not `currentTab`, which opens a tab when none is attached.
      const attached = await context.ask("attachedTab", {});
      const current = pages.find(({ tabId }) => tabId === attached);
      const chosen = current ?? pages.find((tab) => !tab.withheld) ?? pages[0];
      if (!chosen) return null;
      if (chosen !== current) await context.ask("session", { target: chosen.targetId, attach: true });
      return { targetId: chosen.targetId, url: chosen.url, title: chosen.title };
    },
  },
  {
    name: "iframeTarget",
    parameters: "urlPart",
    types: ["urlPart: string", "{ targetId: string; url: string; title: string; type: string } | null"],
    description:
      "The first cross-site frame whose address holds `urlPart`, as `{targetId, url, title, type}`, or `null`. Pass it to `switchTab`, or its `targetId` to `js`.",
    effect: "none",
    async run(context, urlPart: unknown) {
      const wanted = textArg(urlPart, "urlPart");
      const { frames } = await context.ask("pageState", {});
      const frame = frames.find(({ parentId, outOfProcess, url }) => parentId && outOfProcess && url.includes(wanted));
      // As in Chrome's own list of targets, a frame's title is its address.
      return frame ? { targetId: frame.frameId, url: frame.url, title: frame.url, type: "iframe" } : null;
    },
  },
];
