import type { Helper } from "../../step/helper.ts";
import { isRecord } from "../../../base/text.ts";
import { textArg } from "../../step/arguments.ts";
import { type HelperContext, send } from "../../step/context.ts";
import { onDocument } from "../targets/element.ts";
import { inTurn } from "./turns.ts";
import { characterKey, findKey, type Key } from "./us-layout.ts";

const ALT = 1;
const CONTROL = 2;
const META = 4;
const SHIFT = 8;
/** Meta on a Mac and Control elsewhere, which only the page's browser can tell. */
const MOD = 16;
const MODIFIER_BITS = new Map(
  Object.entries({
    alt: ALT,
    option: ALT,
    control: CONTROL,
    ctrl: CONTROL,
    meta: META,
    cmd: META,
    command: META,
    shift: SHIFT,
    mod: MOD,
    controlormeta: MOD,
  }),
);

/** On macOS these shortcuts belong to the menu bar, which a key event of the debugger never reaches. */
const META_COMMANDS = new Map(
  Object.entries({ a: "selectAll", c: "copy", v: "paste", x: "cut", z: "undo", Z: "redo" }),
);

export type InputCommand = [method: string, params: object];

function modifiersArg(value: unknown): number {
  if (value === undefined || value === null) return 0;
  if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= 15) return value;
  const entries = isRecord(value) ? Object.entries(value) : [value].flat().map((name) => [name, true]);
  let bits = 0;
  for (const [name, held] of entries) {
    const bit = typeof name === "string" ? MODIFIER_BITS.get(name.toLowerCase()) : undefined;
    if (!bit)
      throw new TypeError('modifiers must be bits (Alt 1, Control 2, Meta 4, Shift 8), ["Control"] or {ctrl: true}.');
    if (held) bits |= bit;
  }
  return bits;
}

export function keystroke(pressed: Key, held = 0): InputCommand[] {
  const { key, code, keyCode, text, needsShift } =
    held & SHIFT && pressed.shifted ? characterKey(pressed.shifted) : pressed;
  const event = { key, code, windowsVirtualKeyCode: keyCode, modifiers: held | (needsShift ? SHIFT : 0) };
  const command = held & META ? META_COMMANDS.get(key) : undefined;
  const down =
    text && !(held & ~SHIFT)
      ? { type: "keyDown", text, unmodifiedText: text }
      : { type: "rawKeyDown", commands: command && [command] };
  return [
    ["Input.dispatchKeyEvent", { ...event, ...down }],
    ["Input.dispatchKeyEvent", { ...event, type: "keyUp" }],
  ];
}

export const insertion = (text: string): InputCommand => ["Input.insertText", { text }];

/** The keys that type `text`. A tab is inserted, since its key would leave the field. */
export function typing(text: string): InputCommand[] {
  return Array.from(text.replaceAll("\r\n", "\n")).flatMap((character) =>
    character === "\t" ? [insertion(character)] : keystroke(characterKey(character)),
  );
}

/** Commands keep their order, so they go in batches that cost one round trip each. */
export async function sendInput(context: HelperContext, commands: InputCommand[], sessionId?: string): Promise<void> {
  const BATCH = 256;
  for (let at = 0; at < commands.length; at += BATCH) {
    const batch = commands.slice(at, at + BATCH);
    await Promise.all(batch.map(([method, params]) => send(context, method, params, { sessionId })));
  }
}

/** `"Control+Shift+K"`. The last part is the key, which may be the plus sign itself. */
function chordArg(value: unknown): { name: string; held: number } {
  const [, modifiers = "", name = ""] = /^((?:[a-z]+\+)*)(.+)$/is.exec(textArg(value, "key")) ?? [];
  const names = modifiers.split("+").slice(0, -1);
  if (findKey(name) && names.every((each) => MODIFIER_BITS.has(each.toLowerCase()))) {
    return { name, held: modifiersArg(names) };
  }
  throw new TypeError(
    'key must be one character, a name such as "Enter", or a chord such as "Control+A". For text, use fillInput or typeText.',
  );
}

/** The modifiers go down first and up last, as pages that follow them expect. */
function chord(key: Key, held: number): InputCommand[] {
  const commands = keystroke(key, held);
  let outer = held;
  for (const [name, bit] of Object.entries({ Shift: SHIFT, Alt: ALT, Meta: META, Control: CONTROL })) {
    if (!(held & bit)) continue;
    const modifier = findKey(name) as Key;
    commands.unshift(keystroke(modifier, outer)[0] as InputCommand);
    outer &= ~bit;
    commands.push(keystroke(modifier, outer)[1] as InputCommand);
  }
  return commands;
}

export const keyboardHelpers: Helper[] = [
  {
    name: "pressKey",
    parameters: "keyOrChord, modifiers?",
    types: ["keyOrChord: string, modifiers?: $Modifiers", "void"],
    description:
      'Presses one character, a named key of the US layout such as `Enter`, `Esc` or `ArrowDown`, or a chord such as `Control+A`. `Mod` is Meta on a Mac and Control elsewhere. Chords are only xwebmcp\'s; Kernel takes the modifiers apart, as `["Control"]`, `{ctrl: true}` or bits (Alt 1, Control 2, Meta 4, Shift 8). With Shift, `2` types `@`. In a shortcut, a capital letter does not imply Shift.',
    effect: "acts",
    run(context, keyOrChord: unknown, modifiers?: unknown): Promise<void> {
      const { name, held: inChord } = chordArg(keyOrChord);
      const given = inChord | modifiersArg(modifiers);
      // Shortcuts are written with capitals: Ctrl+A has no Shift in it.
      const isShortcut = given & (CONTROL | META | MOD) || inChord & ALT;
      const key = findKey(isShortcut && /^[A-Z]$/.test(name) ? name.toLowerCase() : name) as Key;
      return inTurn(context, async () => {
        const mod = given & MOD ? ((await onDocument(context, undefined, "isMac")) ? META : CONTROL) : 0;
        const held = (given & ~MOD) | mod;
        return sendInput(context, inChord ? chord(key, held) : keystroke(key, held));
      });
    },
  },
  {
    name: "typeText",
    parameters: "text",
    types: ["text: string", "void"],
    description: "Inserts text where the focus is, with no key events. It throws if no field has the focus.",
    effect: "acts",
    run(context, value: unknown): Promise<void> {
      const text = textArg(value, "text");
      return inTurn(context, async () => {
        await onDocument(context, undefined, "requireCaret", text.length);
        await sendInput(context, [insertion(text)]);
      });
    },
  },
];
