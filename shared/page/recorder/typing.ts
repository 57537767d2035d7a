// All that a person does in one field, as one fill.
import { fingerprintOf } from "../../saving/steps.ts";
import { isCodeEditor } from "../runtime/dom/roles.ts";
import { valueOf } from "../runtime/dom/states.ts";
import { isTag } from "../runtime/dom/tree.ts";
import { isSecret } from "./elements.ts";
import { deedOn, type Note, type Notes } from "./notes.ts";

const PARTLY_DRAWN = "its editor shows only a part of the text at a time. Record it with a shorter text, as an input";

interface Edit {
  field: Element;
  /** Named before the first key, which may hide its placeholder. */
  deed: Note["deed"];
  /** The text that was there, for as long as it has only been added to. */
  kept: string;
  text: string | undefined;
  note?: Note;
}

/** The form's own field behind a code editor, if the editor keeps it up to date. */
function backingText(editor: Element, drawn: string): string | undefined {
  const candidates = [...(editor.closest("form") ?? editor.parentElement ?? editor).querySelectorAll("textarea")];
  const bare = (text: string) => text.replace(/\s/g, "");
  const fits = (each: HTMLTextAreaElement) => !editor.contains(each) && bare(each.value).includes(bare(drawn));
  return bare(drawn) === "" ? undefined : candidates.find(fits)?.value;
}

/** For a secret this is only ever compared, and never leaves the page. */
export function textOf(field: Element): string {
  if (isTag(field, "input", "textarea")) return field.value;
  const drawn = valueOf(field, "textbox") ?? "";
  return (isCodeEditor(field) ? backingText(field, drawn) : undefined) ?? drawn;
}

/** Code editors draw only the lines that are in view. */
function isPartlyDrawn(field: Element): boolean {
  if (!isCodeEditor(field)) return field.querySelector(":scope > .cm-gap") !== null;
  if (backingText(field, valueOf(field, "textbox") ?? "") !== undefined) return false;
  const lines = [...field.querySelectorAll(".CodeMirror-line, .view-line")];
  return lines.reduce((height, line) => height + line.clientHeight, 0) >= field.clientHeight;
}

export class Typing {
  readonly #notes: Notes;
  readonly #edits = new WeakMap<Element, Edit>();
  #edit: Edit | undefined;

  constructor(notes: Notes) {
    this.#notes = notes;
  }

  /** Before each key, paste or drop in a field. */
  enter(field: Element): void {
    const current = this.#edit;
    if (current?.field === field) return;
    const text = textOf(field);
    // A search box may be swapped for a livelier one after the first keys.
    if (current?.note && !current.field.isConnected && current.text === text) return void (current.field = field);
    this.leave();
    const earlier = this.#edits.get(field);
    const resumed = earlier?.text === text ? earlier : undefined;
    const deed = deedOn(field, "fillInput");
    this.#edit = { field, deed, kept: resumed?.kept ?? text, text, note: this.#stillOpen(resumed?.note, field) };
    this.#edits.set(field, this.#edit);
  }

  /** The browser may fill a field with no word beforehand: a saved password, an address, a date from its picker. */
  changed(field: Element): void {
    if (this.#edit?.field !== field) {
      this.enter(field);
      if (this.#edit) Object.assign(this.#edit, { kept: "", text: undefined });
    }
    this.read();
  }

  /** After whatever may have changed the text. */
  read(): void {
    const edit = this.#edit;
    if (!edit?.field.isConnected) return;
    const { field, deed } = edit;
    const text = textOf(field);
    if (text === edit.text) return;
    edit.text = text;
    if (!text.startsWith(edit.kept) || !takesKeys(field)) edit.kept = "";
    const secret = edit.note?.deed.secret || isSecret(field) ? fingerprintOf(text) : undefined;
    // An addition must not carry the old text along, and write it over what another page holds.
    const args = secret ? [""] : edit.kept ? [text.slice(edit.kept.length), { clearFirst: false }] : [text];
    const change = { args, secret, unsavable: isPartlyDrawn(field) ? PARTLY_DRAWN : undefined };
    const { last } = this.#notes;
    const click = last?.element === field && last.deed.action === "click" ? last : undefined;
    if (click) this.#notes.drop(click);
    if (edit.note) this.#notes.amend(edit.note, change);
    else edit.note = this.#notes.add(field, { ...deed, ...change }, { at: click?.at });
  }

  /** What the page does to the field from now on, such as clearing it, is not typing. */
  leave(): void {
    this.#edit = undefined;
  }

  isIn(field: Element): boolean {
    return this.#edit?.field === field && this.#edit.note !== undefined;
  }

  /** Going back to mend a field changes its fill, unless more than typing has happened since. */
  #stillOpen(note: Note | undefined, field: Element): Note | undefined {
    const { all } = this.#notes;
    const since = note && all.includes(note) ? all.slice(all.indexOf(note)) : undefined;
    const isTyping = ({ deed, element }: Note) =>
      deed.action === "fillInput" || element === field || deed.args[0] === "Tab" || deed.args[0] === "Shift+Tab";
    return since?.every(isTyping) ? note : undefined;
  }
}

/** A date, a number or a slider has a value, and no text to add to. */
function takesKeys(field: Element): boolean {
  return !isTag(field, "input") || /^(text|search|email|url|tel)$/.test(field.type);
}
