// Checkboxes, radio buttons and switches.
import { roleOf } from "../dom/roles.ts";
import { checkedOf } from "../dom/states.ts";
import { isTag, lineage } from "../dom/tree.ts";
import { handOver, mention } from "../targets/refs.ts";
import { controlOf, requireEnabled } from "./control.ts";
import { pause, soon } from "./time.ts";

const TOGGLES = /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/;

function stateOf(element: Element): boolean | "mixed" | undefined {
  const pressed = element.ariaPressed === null ? undefined : element.ariaPressed === "true";
  return checkedOf(element) ?? pressed ?? (TOGGLES.test(roleOf(element)) ? false : undefined);
}

const isToggle = (element: Element) => stateOf(element) !== undefined;

export function toggleFor(element: Element, checked: boolean) {
  const inner = controlOf(element, isToggle);
  const toggle = isToggle(inner) ? inner : lineage(element).find(isToggle);
  if (!toggle) throw new Error(`${mention(element)} is no checkbox, radio button or switch. Use click.`);
  const state = stateOf(toggle);
  if (state !== checked) requireEnabled(toggle);
  if (state === true && !checked && (isTag(toggle, "input") ? toggle.type : roleOf(toggle)).endsWith("radio")) {
    throw new Error(`${mention(toggle)} cannot be unchecked. Check another of its group.`);
  }
  // An input that is hidden, and has no label, is clicked through what is drawn for it.
  const isReachable = toggle.checkVisibility() || (isTag(toggle, "input") && toggle.labels?.length);
  return { toggle: handOver(toggle), surface: handOver(isReachable ? toggle : element), state };
}

/** Its state once that is no longer `before`, or after `ms`; `null` if it has left the page unchanged. */
export async function toggledFrom(toggle: Element, before: boolean | "mixed", ms: number) {
  // A page that refuses the change takes it back by then.
  await pause();
  await soon(ms, () => stateOf(toggle) !== before || !toggle.isConnected);
  const state = stateOf(toggle) ?? false;
  return { state: state === before && !toggle.isConnected ? null : state, name: mention(toggle) };
}
