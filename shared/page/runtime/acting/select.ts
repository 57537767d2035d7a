// Choosing in a `<select>`.
import { CodedError } from "../../../base/errors.ts";
import { roleOf } from "../dom/roles.ts";
import { isTag, lineage } from "../dom/tree.ts";
import { NotYet } from "../outcome.ts";
import { plain } from "../targets/match.ts";
import { handOver, mention } from "../targets/refs.ts";
import { announce, controlOf, requireUsable } from "./control.ts";

const SHOWN_OPTIONS = 20;

export function listed(labels: string[]): string {
  const quoted = labels.slice(0, SHOWN_OPTIONS).map((label) => JSON.stringify(label.slice(0, 60)));
  return `${quoted.join(", ")}${labels.length > SHOWN_OPTIONS ? ` and ${labels.length - SHOWN_OPTIONS} more` : ""}`;
}

/** An option's value counts before another's label. */
function optionsFor(select: HTMLSelectElement, choices: string[]): HTMLOptionElement[] {
  const all = [...select.options];
  return choices.map((choice) => {
    const option =
      all.find(({ value }) => value === choice) ??
      all.find(({ label }) => label === choice.trim()) ??
      all.find(({ label }) => plain(label) === plain(choice));
    if (!option)
      throw new NotYet(all.length > 0 ? `has only ${listed(all.map(({ label }) => label))}` : "has no options");
    if (option.matches(":disabled")) throw new NotYet("has it disabled");
    return option;
  });
}

const valuesOf = (options: Iterable<HTMLOptionElement>) => Array.from(options, ({ value }) => value);

function isChooser(element: Element): boolean {
  return /^(combobox|listbox)$/.test(roleOf(element)) || /^(listbox|menu|true)$/.test(element.ariaHasPopup ?? "");
}

/** `values` is what a `<select>` will then have. Anything else has to be opened to tell. */
export function chooserFor(element: Element, choices: string[]) {
  const inner = controlOf(element, isChooser);
  const control = isChooser(inner) ? inner : (lineage(element).find(isChooser) ?? element);
  requireUsable(control);
  if (isTag(control, "input") && control.list) throw new Error(`${mention(control)} takes any text. Use fillInput.`);
  if (!isTag(control, "select")) {
    const opensNothing = !isChooser(control) && /^(button|link|checkbox|radio|switch|menuitem)$/.test(roleOf(control));
    if (opensNothing && control.ariaExpanded === null) {
      throw new Error(`${mention(control)} is no select, combobox or listbox. Click it, then click the option.`);
    }
    return { control: handOver(control), values: null };
  }
  if (choices.length !== 1 && !control.multiple) throw new Error(`${mention(control)} takes exactly one option.`);
  const chosen = optionsFor(control, choices);
  return { control: handOver(control), values: valuesOf([...control.options].filter((each) => chosen.includes(each))) };
}

export async function chooseOptions(select: HTMLSelectElement, choices: string[]): Promise<void> {
  const chosen = optionsFor(select, choices);
  select.focus();
  select.selectedIndex = -1;
  for (const option of chosen) option.selected = true;
  const wanted = valuesOf(select.selectedOptions).join("\n");
  announce(select, "input", "change");
  // A framework takes a refused choice back by now. No timer is awaited, as the page may be about to leave.
  await Promise.resolve();
  if (valuesOf(select.selectedOptions).join("\n") === wanted) return;
  const shown = listed(Array.from(select.selectedOptions, ({ label }) => label)) || "nothing";
  throw new CodedError(
    "input_mismatch",
    `The page was given the choice, and then set ${mention(select)} to ${shown}. See with look() whether it refused it or acted on it.`,
  );
}
