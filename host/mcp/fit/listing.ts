import { count } from "../../../shared/base/text.ts";
import type { Definition, Tab, Tool, Warning } from "../../../shared/protocol/shapes.ts";
import { briefSpec } from "../../../shared/tools/search.ts";
import { REPLY_CHARS, sizeOf, textThatFits, thatFit, withWarnings } from "./room.ts";

interface Listing {
  tools: (Tool | Definition)[];
  pending_origins: string[];
  more?: Record<string, string[]>;
  page?: string;
  warnings?: Warning[];
}

const NOTE_CHARS = 400;

function groupOf(item: Tool | Definition): string {
  return "namespace" in item ? item.namespace : (item.source.custom?.namespace ?? `tab ${item.source.tab_id}`);
}

function byGroup(names: string[][]): Record<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const [group = "", name = ""] of names) groups.set(group, [...(groups.get(group) ?? []), name]);
  return Object.fromEntries(groups);
}

const note = (message: string, whole: object): Warning[] => [
  { code: "shortened", message: `${message}, or pass max_chars: ${sizeOf(whole) + 1000} for all.` },
];

/** First the tools get briefer. Then the last are only named, in `more`. `narrowBy` says how to ask for fewer. */
export function fitListing(whole: Listing, narrowBy: string, maxChars = REPLY_CHARS): Listing {
  if (sizeOf(whole) < maxChars) return whole;
  const room = maxChars - NOTE_CHARS;
  const brief = whole.tools.map((item) => ({ ...item, tool: briefSpec(item.tool) }));
  const briefer = "Descriptions are cut to a sentence, without outputSchema";
  if (sizeOf({ ...whole, tools: brief }) < room) {
    return withWarnings({ ...whole, tools: brief }, note(`${briefer}. Ask for fewer with ${narrowBy}`, whole));
  }

  const shell = {
    ...whole,
    tools: [],
    more: {},
    page: whole.page && textThatFits(whole.page, room / 2),
    pending_origins: thatFit(whole.pending_origins, room / 10),
    warnings: thatFit(whole.warnings ?? [], room / 10),
  };
  const free = room - sizeOf(shell);
  const past = Object.entries(whole.more ?? {}).flatMap(([group, names]) => names.map((name) => [group, name]));
  const namesOf = (items: Listing["tools"]) => [...items.map((item) => [groupOf(item), item.tool.name]), ...past];
  const tools = thatFit(brief, free - Math.min(free / 2, sizeOf(byGroup(namesOf(brief)))));
  const rest = namesOf(brief.filter((item) => !tools.includes(item)));
  const groups = thatFit(Object.entries(byGroup(rest)), free - sizeOf(tools));
  const named = groups.reduce((sum, [, names]) => sum + names.length, 0);
  const others = (["pending_origins", "warnings"] as const)
    .filter((key) => shell[key].length < (whole[key]?.length ?? 0))
    .map((key) => `, and some ${key}`);
  const leftOut = `Left out: ${count(rest.length, "tool")} (\`more\` names ${named})${others.join("")}`;
  return withWarnings(
    { ...shell, tools, more: Object.fromEntries(groups) },
    note(`${briefer}. ${leftOut}. Ask for them with ${narrowBy}`, whole),
  );
}

export function fitTabs(whole: { tabs: Tab[] }, maxChars = REPLY_CHARS): { tabs: Tab[]; warnings?: Warning[] } {
  if (sizeOf(whole) < maxChars) return whole;
  const tabs = thatFit(whole.tabs, maxChars - NOTE_CHARS);
  const leftOut = count(whole.tabs.length - tabs.length, "tab");
  return { tabs, warnings: note(`Left out: ${leftOut}. Filter listTabs() in browser_repl`, whole) };
}
