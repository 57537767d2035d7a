// What the journal, the file writer and the side panel all ask of a step.
import { contentId } from "../base/ids.ts";
import type { Deed, JournalStep, SentRequest } from "../protocol/journal.ts";

/** The helpers whose answer can be a tool's result. */
const READS = new Set(["look", "pageText", "readTable", "accessibilitySnapshot", "httpGet", "waitForDownload", "js"]);

export const isRead = ({ action }: Pick<Deed, "action">) => READS.has(action);
/** A script may act as well as read. */
export const isAction = (step: Pick<Deed, "action">) => step.action === "js" || !isRead(step);
export const isByAddress = ({ action }: Pick<Deed, "action">) => action === "gotoUrl" || action === "newTab";
export const isTyping = ({ action }: Pick<Deed, "action">) => action === "fillInput" || action === "typeText";
export const isWrite = ({ method }: Pick<SentRequest, "method">) => method !== "GET" && method !== "HEAD";
/** As against a draft that typing sends off, or what a page sends as it loads or while a form is already on its way. */
export const isOwnWrite = (sent: SentRequest, types: boolean) =>
  isWrite(sent) && !types && !sent.afterLanding && !sent.overtaken;
export const wrote = (step: JournalStep) => step.effects.requests.some(isWrite);

/** Enough to tell one password from another, and too little to find it by. */
export const fingerprintOf = (password: string) => contentId(password).slice(0, 3);

const VERBS: Record<string, string> = {
  click: "Click",
  hover: "Point at",
  drag: "Drag",
  scroll: "Scroll",
  scrollTo: "Scroll to",
  fillInput: "Fill",
  typeText: "Type",
  selectOption: "Choose in",
  uploadFile: "Attach a file to",
  goBack: "Go back",
  reload: "Reload",
  waitForDownload: "Take the download",
  js: "Run a script",
  cdp: "Send a debugger command",
  invokeTool: "Call a tool",
};

function verbOf({ action, args: [first], elements }: Deed): string {
  if (isByAddress({ action }))
    return `Go to ${/^\w+:\/*([^/?#]*@)?([^/?#]*)/.exec(String(first))?.[2] ?? "an address"}`;
  if (action === "setChecked") return first === false ? "Untick" : "Tick";
  // A single character is typing.
  if (action === "pressKey") return String(first).length > 2 ? `Press ${String(first)}` : "Press a key";
  if (action === "handleDialog")
    return (first as { accept?: boolean }).accept ? "Accept the dialog" : "Dismiss the dialog";
  return VERBS[action] ?? (!isRead({ action }) ? action : elements.length > 0 ? "Read" : "Read the page");
}

/** Such as `Click button Save`. It holds nothing that was typed. */
export function describeStep(deed: Deed): string {
  const things = deed.elements.map(({ role, name }) => [role, name].filter(Boolean).join(" ") || "an element");
  return `${verbOf(deed)} ${things.join(" to ")}`.trim();
}

/** A step as `repl.steps()` shows it. */
export function listStep(step: JournalStep) {
  const { n, action, elements, args } = step;
  const [element] = elements;
  const target = element
    ? (element.durable ?? element.given)
    : isByAddress(step) || action === "pressKey"
      ? args[0]
      : null;
  return { n, action, target: target ?? null, writes: wrote(step) };
}
