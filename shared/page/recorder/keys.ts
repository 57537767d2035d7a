// The keys that do something other than type.
import { isCodeEditor, roleOf } from "../runtime/dom/roles.ts";
import { activeElement, isTag, lineage } from "../runtime/dom/tree.ts";
import { fieldOf, isControl } from "./elements.ts";
import { deedOn, type Notes } from "./notes.ts";
import { textOf, type Typing } from "./typing.ts";

const MODIFIERS = new Set(["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "Dead", "Process"]);
const EDITING_CHORD = /^Mod\+(Shift\+)?([acvxyz]|Arrow\w+|Home|End|Backspace|Delete|Insert)$/i;
/** Where the arrow keys choose, and do not only scroll. */
const CHOOSERS = /^(combobox|grid|listbox|menu\w*|option|radio\w*|slider|spinbutton|tab|tree\w*)$/;
/** Long enough for an editor to draw its new line. */
const REACTION_MS = 60;

/** With `Mod` for the system's own modifier, so that the tool runs on another system too. */
function chordOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  const mac = navigator.userAgent.includes("Mac");
  const held = {
    Mod: mac ? metaKey : ctrlKey,
    Control: mac && ctrlKey,
    Alt: altKey,
    Shift: shiftKey && key.length > 1,
  };
  const names = Object.entries(held).flatMap(([name, down]) => (down ? name : []));
  return [...names, key === " " ? "Space" : key].join("+");
}

export class Keys {
  readonly #notes: Notes;
  readonly #typing: Typing;
  readonly #activate: (control: Element) => void;

  constructor(notes: Notes, typing: Typing, activate: (control: Element) => void) {
    this.#notes = notes;
    this.#typing = typing;
    this.#activate = activate;
  }

  down(event: KeyboardEvent): void {
    if (event.isComposing || !event.key || MODIFIERS.has(event.key)) return;
    const [focused, chord] = [activeElement(), chordOf(event)];
    const field = fieldOf(focused);
    if (field) this.#typing.enter(field);
    if (event.key === "Tab" || event.key === "Escape") this.#leaving(chord, field);
    else if (field) this.#inField(event, chord, field);
    else if (focused && !isTag(focused, "select")) this.#elsewhere(event, chord, focused);
  }

  #leaving(chord: string, field: Element | undefined): void {
    if (field && isCodeEditor(field)) return;
    this.#typing.leave();
    this.#notes.addIfEffective(undefined, deedOn(undefined, "pressKey", chord));
  }

  #inField(event: KeyboardEvent, chord: string, field: Element): void {
    const oneLine = isTag(field, "input");
    const choosing = oneLine && /^(text|search|email|url|tel)$/.test(field.type) && /^Arrow(Up|Down)$/.test(chord);
    if (choosing || (oneLine && event.key === "Enter")) return this.#press(chord, field);
    const [at, text] = [Date.now(), textOf(field)];
    if (event.key === "Enter" && (chord.includes("Mod") || !isCodeEditor(field))) {
      // It is a line break in one place and sends the message in another, which shows only afterwards.
      const broke = () => field.isConnected && textOf(field) !== text && (textOf(field).trim() !== "" || !text.trim());
      this.#notes.later(() => (broke() ? this.#typing.read() : this.#press(chord, field, at)), REACTION_MS);
    } else if (chord.startsWith("Mod+") && !event.altKey && !EDITING_CHORD.test(chord)) {
      const isShortcut = () => event.defaultPrevented && textOf(field) === text;
      this.#notes.later(() => isShortcut() && this.#press(chord, field, at), 0);
    }
  }

  #elsewhere(event: KeyboardEvent, chord: string, focused: Element): void {
    const chooses = lineage(focused).some((each) => CHOOSERS.test(roleOf(each)));
    const native = isTag(focused, "input", "button", "a", "summary");
    // Enter in a checkbox sends its form.
    const activates =
      chord === "Space" ? !isTag(focused, "a") : chord === "Enter" && !/^(checkbox|radio)$/.test(roleOf(focused));
    if (activates && isControl(focused) && (native || !chooses)) return this.#activate(focused);
    if (isTag(focused, "input") && event.key.startsWith("Arrow")) return;
    const at = Date.now();
    if (chooses && /^(Arrow\w+|Home|End|Enter|Space)$/.test(chord)) return this.#press(chord, focused);
    // Letters that miss a password's field are still the password.
    if (chord.length === 1 && document.querySelector("input[type=password]")) return;
    const isShortcut = () => event.defaultPrevented || (chord === "Enter" && native);
    this.#notes.later(() => isShortcut() && this.#press(chord, undefined, at), 0);
  }

  /** A key goes to the focus, which a replay has only where the steps before have put it. */
  #press(chord: string, focused: Element | undefined, at = Date.now()): void {
    const { last } = this.#notes;
    const isThere =
      !focused || last?.element === focused || last?.deed.action === "pressKey" || this.#typing.isIn(focused);
    const opened = last?.deed.action === "click" && !fieldOf(focused ?? null);
    if (!isThere && !opened) this.#notes.add(focused, deedOn(focused, "click"), { at });
    this.#typing.leave();
    this.#notes.add(undefined, deedOn(undefined, "pressKey", chord), { at });
  }
}
