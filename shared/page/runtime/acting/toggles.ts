// Checkboxes, radio buttons and switches.
import { nameOf } from "../dom/names.ts";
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

/** For each toggle, how to find the one in its place if the page draws them all anew. */
const heirs = new WeakMap<Element, () => Element | undefined>();

function noteHeir(toggle: Element): void {
  const root = toggle.getRootNode() as ParentNode;
  const peers = () => [...root.querySelectorAll(toggle.localName)].filter(isToggle);
  const before = peers();
  const [count, place] = [before.length, before.indexOf(toggle)];
  const name = nameOf(toggle);
  heirs.set(toggle, () => {
    const now = peers();
    const heir = now.length === count ? now[place] : undefined;
    return heir && nameOf(heir) === name ? heir : undefined;
  });
}

export function toggleFor(element: Element, checked: boolean) {
  const inner = controlOf(element, isToggle);
  const toggle = isToggle(inner) ? inner : lineage(element).find(isToggle);
  if (!toggle) throw new Error(`${mention(element)} is no checkbox, radio button or switch. Use click.`);
  const state = stateOf(toggle);
  if (state !== checked) requireEnabled(toggle);
  if (state === true && !checked && (isTag(toggle, "input") ? toggle.type : roleOf(toggle)).endsWith("radio")) {
    throw new Error(`${mention(toggle)} cannot be unchecked. Check another of its group.`);
  }
  noteHeir(toggle);
  // An input that is hidden, and has no label, is clicked through what is drawn for it.
  const isReachable = toggle.checkVisibility() || (isTag(toggle, "input") && toggle.labels?.length);
  return { toggle: handOver(toggle), surface: handOver(isReachable ? toggle : element), state };
}

/** Its state once that is no longer `before`, or after `ms`; `null` if the page has taken it away. */
export async function toggledFrom(toggle: Element, before: boolean | "mixed", ms: number) {
  const current = () => (toggle.isConnected ? toggle : heirs.get(toggle)?.());
  const state = () => {
    const element = current();
    return element ? (stateOf(element) ?? false) : null;
  };
  // A page that refuses the change takes it back by then.
  await pause();
  await soon(ms, () => state() !== before);
  return { state: state(), name: mention(current() ?? toggle) };
}
