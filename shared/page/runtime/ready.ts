import type { Problem, Purpose } from "../../sandbox/helpers/page-protocol.ts";
import { isDisabled, nameOf, oneVisible } from "./element.ts";
import type { Target } from "./find.ts";
import { findOption } from "./options.ts";
import { isTag } from "./tag.ts";
import { watch } from "./watch.ts";

const NOT_TEXT = {
  checkbox: "click",
  radio: "click",
  button: "click",
  submit: "click",
  reset: "click",
  image: "click",
  file: "uploadFile",
};
const SHOWN_OPTIONS = 20;

/** The control that a label stands for, or that a component wraps. */
function controlOf(element: Element): Element {
  if (isTag(element, "label")) return element.control ?? element;
  const inner = element.shadowRoot?.querySelectorAll("input, textarea, select, [contenteditable]");
  return (inner?.length === 1 && inner[0]) || element;
}

function fillProblem(field: Element): Problem | null {
  if (isTag(field, "select")) throw new Error(`${nameOf(field)} takes no text. Use selectOption.`);
  if (isTag(field, "input") && Object.hasOwn(NOT_TEXT, field.type)) {
    throw new Error(`${nameOf(field)} takes no text. Use ${NOT_TEXT[field.type as keyof typeof NOT_TEXT]}.`);
  }
  if (field.closest("[inert]")) return "is inert";
  if (isTag(field, "input", "textarea")) {
    return field.readOnly ? "is read-only" : null;
  }
  return (field as HTMLElement).isContentEditable ? null : "is not editable";
}

function selectProblem(select: Element, choices: string[]): Problem | null {
  if (!isTag(select, "select")) {
    throw new Error(`${nameOf(select)} is not a <select>. Click it, then click the option.`);
  }
  if (choices.length !== 1 && !select.multiple) throw new Error(`${nameOf(select)} takes exactly one option.`);
  const chosen = choices.map((choice) => findOption(select, choice));
  if (chosen.every(Boolean)) return chosen.some((option) => option?.matches(":disabled")) ? "has it disabled" : null;
  const labels = [...select.options].map(({ label }) => JSON.stringify(label.slice(0, 60)));
  const more = labels.length > SHOWN_OPTIONS ? ` and ${labels.length - SHOWN_OPTIONS} more` : "";
  return labels.length === 0 ? "has no options" : `has only ${labels.slice(0, SHOWN_OPTIONS).join(", ")}${more}`;
}

export function waitUntilReady(target: Target, purpose: Purpose, timeoutMs: number): Promise<Element | Problem> {
  return watch(target, timeoutMs, () => {
    const found = oneVisible(target);
    if (typeof found === "string") return found;
    const control = controlOf(found);
    const unfit = purpose.use === "fill" ? fillProblem(control) : selectProblem(control, purpose.choices);
    const problem = isDisabled(control) ? "is disabled" : unfit;
    return problem ? `${nameOf(control)} ${problem}` : control;
  });
}
