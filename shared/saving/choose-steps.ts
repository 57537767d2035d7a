// Which of a journal's steps make up the task.
import { isRecord } from "../base/text.ts";
import type { JournalStep } from "../protocol/journal.ts";
import { parseWebUrl } from "../tools/patterns.ts";
import { refusal } from "./inputs.ts";
import { isAction, isByAddress, isRead, isTyping, isWrite, wrote } from "./steps.ts";

export interface Choice {
  from_step?: number | undefined;
  skip_steps?: number[] | undefined;
}

const MENDS = ["fillInput", "typeText", "selectOption", "setChecked", "uploadFile"];

const sameDeed = (one: JournalStep, other: JournalStep) =>
  one.action === other.action &&
  JSON.stringify(one.elements[0]?.durable) === JSON.stringify(other.elements[0]?.durable);

/** The site or the form refused it, and it was done again. */
function wasRetried(step: JournalStep, later: JournalStep[]): boolean {
  const writes = step.effects.requests.filter(isWrite);
  const objected = (step.effects.says ?? []).some(({ complaint }) => complaint) && !isTyping(step);
  const refused = (writes.length > 0 && writes.every((sent) => sent.refused)) || objected;
  const retry = later.find((other) => !isRead(other) && !MENDS.includes(other.action));
  return refused && !isByAddress(step) && retry !== undefined && sameDeed(step, retry) && wrote(retry);
}

/** The same field was filled again before anything could use the first text. */
function wasOverwritten(step: JournalStep, later: JournalStep[]): boolean {
  const until = later.findIndex((other) => !isTyping(other));
  const clears = ({ args: [, options] }: JournalStep) => !isRecord(options) || options.clearFirst !== false;
  return (
    step.action === "fillInput" &&
    isTyping(step) &&
    later.slice(0, until < 0 ? undefined : until).some((other) => sameDeed(step, other) && clears(other))
  );
}

/** Enter gets a step of its own, so that a line break in an input can never send a form. */
function withEnterApart(step: JournalStep): JournalStep[] {
  const [text, ...rest] = step.args;
  if (step.action !== "fillInput" || !step.elements[0]?.oneLine || !String(text).endsWith("\n")) return [step];
  return [
    { ...step, args: [String(text).replace(/\r?\n$/, ""), ...rest], effects: { requests: [] }, awaited: undefined },
    { ...step, action: "pressKey", elements: [], args: ["Enter"], secret: undefined },
  ];
}

/** A task that is taken up in the middle starts by loading the page that it was on. */
function opening({ n, tab, url }: JournalStep, before: JournalStep | undefined): JournalStep {
  if (!parseWebUrl(url)) throw refusal(`Step ${n} was not on a web page. Start from a step that goes to an address.`);
  const effects = { requests: [], asksPassword: before?.effects.asksPassword };
  return { n, tab, url, action: "gotoUrl", elements: [], args: [url], effects };
}

export function chooseSteps(journal: JournalStep[], { from_step, skip_steps = [] }: Choice): JournalStep[] {
  const [oldest, newest] = [journal[0], journal.at(-1)];
  if (!oldest || !newest) {
    throw refusal("This REPL has no steps to save. Do the task in browser_repl first, and pass the same session_id.");
  }
  const unknown = [from_step ?? oldest.n, ...skip_steps].find((n) => !journal.some((step) => step.n === n));
  if (unknown !== undefined) {
    throw refusal(`There is no step ${unknown}. The journal has ${oldest.n} to ${newest.n}: see repl.steps().`);
  }
  const kept = journal.filter(({ n }) => !skip_steps.includes(n));
  const from = from_step ?? kept.findLast(isByAddress)?.n ?? oldest.n;
  const span = kept.filter(({ n }) => n >= from).flatMap(withEnterApart);
  const tried = span.filter((step, index) => {
    const later = span.slice(index + 1);
    if (isAction(step)) return !wasRetried(step, later);
    return step.action === "waitForDownload" || (isRead(step) && later.length === 0);
  });
  const steps = tried.filter((step, index) => !wasOverwritten(step, tried.slice(index + 1)));
  const [first] = steps;
  if (!first) throw refusal("No step is left to save. Check from_step and skip_steps against repl.steps().");
  const unsavable = steps.find((step) => step.unsavable);
  if (unsavable)
    throw refusal(
      `Step ${unsavable.n} cannot be saved: ${unsavable.unsavable}. Do it another way, or leave it out with skip_steps.`,
    );
  const before = journal.findLast((step) => step.n < first.n && isAction(step));
  return isByAddress(first) ? steps : [opening(first, before), ...steps];
}
