import type { Ask } from "../../shared/protocol/control.ts";

export const READ_ONLY_CAVEAT =
  "Tools marked read-only run without asking. That mark is only the author’s claim: xwebmcp cannot check it.";

/** A Chrome match pattern as people say it. Only `https` goes unsaid. */
export function siteLabel(origin: string): string {
  const [, scheme, host] = /^([^:]+):\/\/([^/]+)\/\*$/.exec(origin) ?? [];
  if (host === undefined) return origin;
  if (host === "*") return scheme === "*" ? "All sites" : `All ${scheme} sites`;
  return scheme === "https" ? host : `${scheme}://${host}`;
}

const NAMED = 3;

/** Such as "a, b, c and 27 more". */
export function someOf(names: string[]): string {
  const shown = names.length > NAMED + 1 ? [...names.slice(0, NAMED), `${names.length - NAMED} more`] : names;
  return new Intl.ListFormat("en-GB").format(shown);
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** Spells out the characters that could hide or reorder what the user is about to approve. */
export function revealed(text: string): string {
  return text.replace(
    /(?![\n\t]|\r\n)[\p{Cc}\p{Cf}\u2028\u2029]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

export const originLabel = (origin: string) => origin.replace("https://", "");

const TOOL_LABELS: Record<string, string> = {
  browser_repl: "Script",
  open_tab: "Open a tab",
  navigate_tab: "Load a page",
  close_tab: "Close a tab",
  show_tab: "Hand a tab to you",
  request_tab: "Ask for your tab",
};

/** Plain words for one of our own MCP tools. Other tools go by their names. */
export const toolLabel = (tool: string) => (Object.hasOwn(TOOL_LABELS, tool) ? TOOL_LABELS[tool] : undefined);

/** `quote` is what the agent gave, not our words. */
export function wordsOf(ask: Ask): { title: string; text: string; quote?: string; yes: string; no: string } {
  const client = revealed(ask.client);
  switch (ask.kind) {
    case "file": {
      const use = ask.write
        ? "write one file outside its folders, replacing any that is there"
        : "read or upload one file outside its folders";
      return {
        title: "Allow this file?",
        text: `${client} wants to ${use}.`,
        quote: revealed(ask.path),
        yes: "Allow",
        no: "Deny",
      };
    }
    case "tab": {
      const text = `${client} wants to read and work in “${revealed(ask.title)}” on ${siteLabel(ask.origin)}.`;
      return { title: "Lend your tab?", text, quote: revealed(ask.message), yes: "Use this tab", no: "Deny" };
    }
    case "popup": {
      const text = `${client} needs a pop-up of ${originLabel(ask.site)}, such as a sign-in. Opening it brings this browser to the front.`;
      return { title: "Open a pop-up?", text, yes: "Open it", no: "Deny" };
    }
    case "runaway": {
      const text = `${originLabel(ask.site)} kept going after Stop, so it is held. A reload ends that for good, but loses what is unsaved in the page.`;
      return { title: "A page is held", text, yes: "Reload the page", no: "Let it go on" };
    }
  }
}
