// Filling an `<input>`.
import { CodedError } from "../../../../base/errors.ts";
import type { FillOptions, Keys } from "../../../../protocol/page/acting.ts";
import { isPassword } from "../../dom/states.ts";
import { activeElement, isTag } from "../../dom/tree.ts";
import { mention } from "../../targets/refs.ts";
import { readRich } from "./editors.ts";
import { placeCaret } from "./field.ts";
import { keepsText } from "./formatting.ts";
import { announce } from "../control.ts";
import type { KeyWatch } from "./key-watch.ts";
import { mismatch } from "./mismatch.ts";
import { pause, soon } from "../time.ts";

/** Asks for keys, and ends with the field's value. */
export type Fill = AsyncGenerator<Keys, string, void>;

/** Inputs whose typed form depends on the user's locale, or that have none, with a value in their standard format. */
export const FORMATS = new Map(
  Object.entries({
    date: "2030-01-31",
    time: "23:59",
    "datetime-local": "2030-01-31T23:59",
    month: "2030-01",
    week: "2030-W05",
    color: "#ff8800",
    range: "a number within its bounds and steps",
  }),
);
/** How long a page gets to put the text right, as one does that formats it in a timer. */
export const CATCH_UP_MS = 250;
const SLOW_KEY_MS = 20;
const LONGEST_SLOW_TEXT = 100;
const HIDDEN = "••••••••";

export async function* setDirectly(input: HTMLInputElement, text: string, { verify }: FillOptions): Fill {
  // Chrome silently replaces a value that does not fit, so it is tried on a copy first.
  const copy = input.cloneNode() as HTMLInputElement;
  copy.value = text;
  const { value, type } = copy;
  const isSame = type === "range" ? Number(value) === Number(text) : value.toLowerCase() === text.toLowerCase();
  if (type === "datetime-local" ? text && !value : !isSame) {
    const advice = `The text does not fit this ${type} input, which takes the likes of ${FORMATS.get(type)}.`;
    throw new CodedError("input_mismatch", advice);
  }
  yield { completes: { value } };
  input.focus();
  input.value = value;
  announce(input, "input", "change");
  await pause();
  if (verify && !(await soon(CATCH_UP_MS, () => input.value === value))) throw mismatch(input, value, input.value);
  return input.value;
}

const textOf = (field: HTMLElement) => (isTag(field, "input", "textarea") ? field.value : readRich(field));

/** What the fields that took keys hold: all together, those that are left, or the one that the page moved it all to. */
function readings(fields: HTMLElement[]): string[] {
  const holder = activeElement();
  const heir = fields.some(({ isConnected }) => isConnected) || !isTag(holder, "input") ? [] : [holder];
  const groups = [fields, fields.filter(({ isConnected }) => isConnected), fields.slice(-1), heir];
  return groups.filter(({ length }) => length > 0).map((group) => group.map(textOf).join(""));
}

export async function* fillLine(input: HTMLInputElement, text: string, options: FillOptions, watch: KeyWatch): Fill {
  const { clearFirst, keys, verify } = options;
  const old = input.value;
  const wanted = clearFirst ? text : old + text;
  const fields = () => (watch.takers.size > 0 ? [...watch.takers] : [input]);
  const isSecret = () => [input, ...fields()].some(isPassword);
  const told = (value: string) => (isSecret() && value ? HIDDEN : value);
  const fits = (shown: string) => {
    if (shown === wanted || isSecret()) return shown === wanted;
    if (shown.length === input.maxLength && wanted.startsWith(shown)) return false;
    // A completion that is still selected.
    const isOffered = input.selectionStart === wanted.length && input.selectionEnd === shown.length;
    return keepsText(wanted, isOffered ? shown.slice(0, wanted.length) : shown, old);
  };
  const kept = () => (watch.strayed ? undefined : readings(fields()).find(fits));
  const failure = () => mismatch(input, wanted, readings(fields())[0] ?? "", isSecret());
  const completes = { value: told(wanted) };

  placeCaret(input, clearFirst);
  // Only if there is something to clear: in an empty field, pages give this key other meanings.
  const mustClear = clearFirst && (old !== "" || input.validity.badInput) && (keys || !text);
  const press = mustClear ? "Backspace" : undefined;
  yield { press, completes, ...(keys ? { type: text } : { insert: text }) };
  await pause();

  if (verify && !(await soon(CATCH_UP_MS, () => kept() !== undefined))) {
    const isCut = input.value.length === input.maxLength;
    const isAlone = input.isConnected && fields().every((field) => field === input);
    if (!keys || isCut || !isAlone || wanted.length > LONGEST_SLOW_TEXT) throw failure();
    // Some pages cannot keep up with keys that come at once. This is a person's pace.
    input.focus();
    await pause(SLOW_KEY_MS);
    if (activeElement() !== input) throw new CodedError("input_mismatch", lostFocus(input));
    watch.strayed = false;
    placeCaret(input, true);
    if (input.value) yield { press: "Backspace" };
    for (const type of wanted) {
      await pause(SLOW_KEY_MS);
      yield { type };
    }
    if (watch.strayed) throw new CodedError("input_mismatch", lostFocus(input));
    if (!(await soon(CATCH_UP_MS, () => kept() !== undefined))) throw failure();
    yield { completes };
  }
  watch.commit(input);
  // A page may put a number within its bounds only now.
  await pause();
  const value = kept();
  // One that empties the field has taken the text, as a search box or a field of tags does.
  const now = readings(fields())[0] ?? "";
  if (verify && value === undefined && now !== "") throw failure();
  return told(value ?? now);
}

const lostFocus = (input: Element) =>
  `${mention(input)} lost the focus while it was being filled, so it has only part of the text. See what took it with look().`;
