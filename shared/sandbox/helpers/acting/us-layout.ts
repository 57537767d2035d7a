export interface Key {
  key: string;
  code: string;
  keyCode: number;
  /** What the key types, if anything. */
  text?: string;
  /** What it becomes with Shift held. */
  shifted?: string;
  /** The character is typed with Shift. */
  needsShift?: boolean;
}

const NAMED_KEY_CODES = {
  Backspace: 8,
  Tab: 9,
  Pause: 19,
  CapsLock: 20,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  PrintScreen: 44,
  Insert: 45,
  Delete: 46,
  ContextMenu: 93,
  NumLock: 144,
  ScrollLock: 145,
};
const MODIFIER_KEY_CODES = { Shift: 16, Control: 17, Alt: 18, Meta: 91 };
const ALIASES = { return: "enter", esc: "escape", spacebar: "space", del: "delete", ctrl: "control", cmd: "meta" };

/** The plain and shifted characters of a key, its code and its key code. */
type Printing = [characters: string, code: string, keyCode: number];

const PUNCTUATION: Printing[] = [
  [";:", "Semicolon", 186],
  ["=+", "Equal", 187],
  [",<", "Comma", 188],
  ["-_", "Minus", 189],
  [".>", "Period", 190],
  ["/?", "Slash", 191],
  ["`~", "Backquote", 192],
  ["[{", "BracketLeft", 219],
  ["\\|", "Backslash", 220],
  ["]}", "BracketRight", 221],
  ["'\"", "Quote", 222],
];

/** By character, and by lower-case name or code. */
function buildLayout(): Map<string, Key> {
  const keys = new Map<string, Key>();
  const name = (key: Key, ...names: string[]) => {
    for (const each of names) keys.set(each.toLowerCase(), key);
  };
  const digits = Array.from(")!@#$%^&*(", (shifted, n): Printing => [`${n}${shifted}`, `Digit${n}`, 48 + n]);
  const letters = Array.from({ length: 26 }, (_, n): Printing => {
    const capital = String.fromCharCode(65 + n);
    return [capital.toLowerCase() + capital, `Key${capital}`, 65 + n];
  });
  for (const [[plain = "", shifted = ""], code, keyCode] of [...digits, ...letters, ...PUNCTUATION]) {
    name({ key: plain, code, keyCode, text: plain, shifted }, plain, code);
    keys.set(shifted, { key: shifted, code, keyCode, text: shifted, needsShift: true });
  }
  for (const [key, keyCode] of Object.entries(NAMED_KEY_CODES)) name({ key, code: key, keyCode }, key);
  for (const [key, keyCode] of Object.entries(MODIFIER_KEY_CODES)) name({ key, code: `${key}Left`, keyCode }, key);
  for (let n = 1; n <= 12; n++) name({ key: `F${n}`, code: `F${n}`, keyCode: 111 + n }, `F${n}`);
  name({ key: "Enter", code: "Enter", keyCode: 13, text: "\r" }, "Enter", "\n", "\r");
  name({ key: " ", code: "Space", keyCode: 32, text: " " }, "Space", " ");
  name({ key: "Tab", code: "Tab", keyCode: NAMED_KEY_CODES.Tab }, "\t");
  for (const [alias, original] of Object.entries(ALIASES)) name(keys.get(original) as Key, alias);
  return keys;
}

let layout: Map<string, Key> | undefined;

/** A character that the layout lacks is typed as by a keyboard of another language: with no code. */
export function characterKey(character: string): Key {
  layout ??= buildLayout();
  return layout.get(character) ?? { key: character, code: "", keyCode: 0, text: character };
}

export function findKey(name: string): Key | undefined {
  layout ??= buildLayout();
  return /^.$/su.test(name) ? characterKey(name) : layout.get(name.toLowerCase());
}
