import { CodedError, hasCode, ignore } from "../../../base/errors.ts";
import type { Located } from "../../../protocol/page/elements.ts";
import { flagArg, textArg } from "../../step/arguments.ts";
import type { HelperContext } from "../../step/context.ts";
import type { Deadline } from "../../step/deadline.ts";
import type { Helper } from "../../step/helper.ts";
import { ElementNotReady, PageElement } from "../targets/element.ts";
import { Target } from "../targets/target.ts";
import { sendKeys } from "./fill.ts";
import { CLICKABLE, clickElement } from "./pointer.ts";
import { afterwards, deadlineOf, inTurn, notYetIfStale, retrying, WAITING, WAITING_TYPE } from "./turns.ts";

const CHOOSER = "one visible and enabled select, combobox or listbox with that option";
const TOGGLE = "one visible and enabled checkbox, radio button or switch";
/** How long a page gets to show what was clicked, as one does that first asks its server. */
const SHOW_MS = 2000;
/** How long a list gets to open by itself, before the choice is typed into its search field. */
const OPEN_MS = 300;

type State = boolean | "mixed";

interface FoundToggle {
  toggle: Located;
  surface: Located;
  state: State;
}

interface FoundOption {
  option: Located;
  value: string;
  isDone: boolean;
  before: string;
}

async function toggleOnce(context: HelperContext, target: Target, checked: boolean, deadline: Deadline) {
  const {
    toggle,
    surface,
    state: before,
  } = (await target.until<FoundToggle>(deadline, TOGGLE, "toggleFor", checked)).value;
  const done = { state: checked, name: "" };
  if (before === checked) return { ...done, changed: false };
  await inTurn(context, () => clickElement(context, new PageElement(context, surface)));
  const asking = new PageElement(context, toggle).held<{ state: State | null; name: string }>(
    "toggledFrom",
    before,
    SHOW_MS,
  );
  const { state, name } = await afterwards(asking, done);
  // A page that takes it away, as a list of things to do does, has acted on it.
  return { state: state ?? checked, name, changed: state !== before };
}

async function chooseInList(context: HelperContext, control: PageElement, choice: string, deadline: Deadline) {
  const { sessionId } = control;
  const find = (ms: number) => control.held<FoundOption>("findOption", choice, Math.min(ms, deadline.leftMs));
  await retrying(deadline, CHOOSER, async () => {
    const opener = await control.held<Located | null>("openerOf");
    if (opener) await clickElement(context, new PageElement(context, opener));
  });
  let typed = false;
  let offered: ElementNotReady | undefined;
  const found = await retrying(deadline, CHOOSER, async () => {
    const option = await find(OPEN_MS).catch(async (error: unknown) => {
      if (!(error instanceof ElementNotReady)) throw error;
      // What it offered before the search is the more useful to hear of.
      if (offered) throw typed && error.message.endsWith("no options") ? offered : error;
      offered = error;
      const nudge = await control.held<"type" | "press" | null>("nudgeFor");
      typed = nudge === "type";
      if (nudge) await sendKeys(context, typed ? { type: choice } : { press: "ArrowDown" }, sessionId);
      throw error;
    });
    if (!option.isDone) await clickElement(context, new PageElement(context, option.option));
    return option;
  }).catch(async (error: unknown) => {
    await closeList(context, control).catch(ignore);
    throw error;
  });
  if (!found.isDone) await afterwards(control.held("confirmOption", choice, found.before, SHOW_MS), null);
  return found.value;
}

/** Some pages save the choices only now. Escape on a list that is not open would close the dialog round it. */
async function closeList(context: HelperContext, control: PageElement): Promise<void> {
  const staysOpen = () => control.held<boolean>("staysOpen");
  if (!(await staysOpen())) return;
  await sendKeys(context, { press: "Escape" }, control.sessionId);
  if (!(await staysOpen())) return;
  await context.ask("warnOfPart", {
    message: `The list of ${control.ref} is still open. Click beside it to close it.`,
  });
}

async function chooseAllInList(context: HelperContext, control: PageElement, choices: string[], deadline: Deadline) {
  const values: string[] = [];
  for (const choice of choices) values.push(await chooseInList(context, control, choice, deadline));
  const tidy = async () => {
    for (const option of await control.held<Located[]>("unwantedOptions", choices)) {
      await retrying(deadline, CLICKABLE, () => clickElement(context, new PageElement(context, option)));
    }
    if (choices.length > 1) await control.held("confirmAll", choices);
    await closeList(context, control);
  };
  await afterwards(tidy(), undefined);
  return values;
}

export const choosingHelpers: Helper[] = [
  {
    name: "setChecked",
    parameters: `target, checked = true, ${WAITING}`,
    types: [`target: $Target, checked?: boolean, ${WAITING_TYPE}`, "void"],
    description:
      "Clicks a checkbox, radio button or switch, native or ARIA, unless it is already as wanted. It throws `input_mismatch` if the page does not take the change.",
    effect: "acts",
    oursOnly: true,
    async run(context, what: unknown, wanted?: unknown, options?: unknown): Promise<void> {
      const target = new Target(context, what);
      const checked = flagArg(wanted, "checked", true);
      const deadline = deadlineOf(context, options);
      const toggle = () => retrying(deadline, TOGGLE, () => toggleOnce(context, target, checked, deadline));
      let after = await toggle();
      // A box with three states may need a second click.
      if (after.state !== checked && after.changed) after = await toggle();
      if (after.state === checked) return;
      const state = after.state === "mixed" ? "mixed" : after.state ? "checked" : "unchecked";
      const advice = "See with look() why the page refused it.";
      throw new CodedError("input_mismatch", `${after.name} was clicked, and is ${state}. ${advice}`);
    },
  },
  {
    name: "selectOption",
    parameters: `target, valueOrLabel, ${WAITING}`,
    types: [`target: $Target, valueOrLabel: string | string[], ${WAITING_TYPE}`, "string[]"],
    description:
      "Waits for a `<select>`, or an ARIA combobox or listbox, to have the option, chooses it and returns the chosen values. It opens, searches and scrolls a list as needed. Pass an array to choose several. It throws `input_mismatch` if the page does not take the choice.",
    effect: "acts",
    oursOnly: true,
    run(context, what: unknown, choice: unknown, options?: unknown): Promise<string[]> {
      const target = new Target(context, what);
      const choices = [choice]
        .flat()
        .map((each) => textArg(typeof each === "number" ? `${each}` : each, "valueOrLabel"));
      const deadline = deadlineOf(context, options);
      return retrying(deadline, CHOOSER, async () => {
        const found = await target.until<{ control: Located; values: string[] | null }>(
          deadline,
          CHOOSER,
          "chooserFor",
          choices,
        );
        const { values } = found.value;
        const control = new PageElement(context, found.value.control);
        return inTurn(context, async () => {
          if (!values) return chooseAllInList(context, control, choices, deadline);
          // A dialog that the change opens is no failure of it.
          const opensDialog = (error: unknown) => (hasCode(error, "dialog_open") ? undefined : notYetIfStale(error));
          await control.call("chooseOptions", choices).catch(opensDialog);
          return values;
        });
      });
    },
  },
];
