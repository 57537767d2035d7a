// A recording's steps as the person who made it reads them.
import { cutChars, isRecord } from "../../../shared/base/text.ts";
import type { Deed, JournalStep } from "../../../shared/protocol/journal.ts";
import type { ElementNames } from "../../../shared/protocol/page/elements.ts";
import type { Choice, ShownStep } from "../../../shared/protocol/page/recording.ts";
import { describeStep, isWrite } from "../../../shared/saving/steps.ts";

const NOUNS: Record<string, string> = {
  button: "button",
  checkbox: "box",
  combobox: "field",
  heading: "heading",
  link: "link",
  list: "list",
  searchbox: "search box",
  tab: "tab",
  table: "table",
  textbox: "field",
};
/** Their names tell which of many things was chosen, where a button's tells what is done. */
const ONE_OF_MANY = /^(|cell|clickable|link|listitem|menuitem\w*|option|radio|row|treeitem)$/;

const quoted = (text: string) => `“${text.length > 60 ? `${cutChars(text, 59)}…` : text}”`;

function nameOf({ name, durable }: ElementNames): string {
  return (name || (isRecord(durable) && "text" in durable ? durable.text : "")).replace(/[ :*]+$/, "");
}

/** The text of its row, if that is what tells it from its twins. */
function rowOf({ durable, row }: ElementNames): string | undefined {
  const within = typeof durable === "object" ? durable?.within : undefined;
  const name = typeof within === "object" && "name" in within ? within.name : undefined;
  return row && name !== undefined && row.texts.includes(name) ? name : undefined;
}

function thingOf(names: ElementNames | undefined): string {
  if (!names) return "the page";
  const [name, noun, row] = [nameOf(names), NOUNS[names.role], rowOf(names)];
  const thing = name ? (noun ? `the ${quoted(name)} ${noun}` : quoted(name)) : `a ${noun ?? "part of the page"}`;
  return row ? `${thing} of ${quoted(row)}` : thing;
}

export function wordsFor(deed: Deed): string {
  const [first, second] = deed.args;
  const options = [first, second].find(isRecord) ?? {};
  const thing = thingOf(deed.elements[0]);
  const click = options.clickCount ? "Double-click" : options.button === "right" ? "Right-click" : "Click";
  const typing = options.clearFirst === false ? "Add to" : first === "" && !deed.secret ? "Empty" : "Fill";
  const words: Record<string, string> = {
    click: `${click} ${thing}`,
    drag: `Drag ${thing} to ${thingOf(deed.elements[1])}`,
    fillInput: `${typing} ${thing}`,
    gotoUrl: "Go to",
    hover: `Point at ${thing}`,
    pressKey: `Press ${String(first)}`,
    selectOption: `Choose in ${thing}`,
    setChecked: `${first === false ? "Untick" : "Tick"} ${thing}`,
    uploadFile: `Attach to ${thing}`,
  };
  return words[deed.action] ?? describeStep(deed);
}

/** Such as `issue_title`. */
function inputName(words: string): string {
  const parts = words.toLowerCase().match(/\p{L}[\p{L}\d]*/gu) ?? [];
  return parts.slice(0, 3).join("_").slice(0, 40) || "value";
}

function choicesOf({ action, args: [first], elements: [names], secret }: Deed): Choice[] {
  const name = inputName(names ? nameOf(names) : "answer");
  const given = (isRecord(first) ? first.promptText : first) as Choice["value"] | undefined;
  const inputs: Record<string, Choice["input"]> = {
    fillInput: "likely",
    handleDialog: "likely",
    selectOption: "possible",
    setChecked: "possible",
    // A page is told a file's name, and never its path.
    uploadFile: "always",
  };
  const input = inputs[action];
  const row = names && rowOf(names);
  const isChosen =
    names && ONE_OF_MANY.test(names.role) && nameOf(names) !== "" && action !== "hover" && action !== "uploadFile";
  const choices: (Choice | false | undefined | "")[] = [
    isChosen && { value: nameOf(names), name: "item", input: "possible" },
    !isChosen &&
      input &&
      !secret &&
      given !== undefined &&
      given !== "" && { value: given, name: input === "always" ? "file" : name, input },
    row && { value: row, name: "row", input: "possible" },
  ];
  return choices.filter((choice) => typeof choice === "object");
}

export function showStep(step: JournalStep): ShownStep {
  const { n, action, args, elements, effects, secret, unsavable } = step;
  const told = isRecord(args[0])
    ? args[0].promptText
    : /^(gotoUrl|fillInput|selectOption|uploadFile)$/.test(action) && args[0];
  const refused = effects.requests.find((sent) => isWrite(sent) && sent.refused && !sent.afterLanding);
  const nameless = elements.some(({ durable }) => !durable) ? "nothing tells its element from the others" : undefined;
  const cause = unsavable ?? nameless;
  return {
    n,
    words: wordsFor(step),
    detail: told ? [told].flat().map(String).join(", ") : undefined,
    choices: choicesOf(step),
    secret: secret !== undefined,
    wrote: effects.requests.some(isWrite),
    problem: cause
      ? `It cannot be saved: ${cause}.`
      : refused && `The site refused it: its request ${refused.refused}.`,
  };
}
