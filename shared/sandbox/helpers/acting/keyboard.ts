import type { Helper } from "../../step/helper.ts";
import { isRecord } from "../../../base/text.ts";
import { textArg } from "../../step/arguments.ts";
import { type HelperContext, send } from "../../step/context.ts";
import { characterKey, findKey, type Key } from "./us-layout.ts";

const ALT = 1;
const CONTROL = 2;
const META = 4;
const SHIFT = 8;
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

export const keyboardHelpers: Helper[] = [
  {
    name: "pressKey",
    parameters: "key, modifiers?",
    types: ["key: string, modifiers?: $Modifiers", "void"],
    description:
      'Presses one character, or a named key of the US layout such as `Enter`, `Esc` or `ArrowDown`. Modifiers are `["Control"]`, `{ctrl: true}` or bits (Alt 1, Control 2, Meta 4, Shift 8). With Shift, `2` types `@`. With Control or Meta, a capital letter does not imply Shift.',
    effect: "acts",
    run(context, name: unknown, modifiers?: unknown): Promise<void> {
      const given = textArg(name, "key");
      const held = modifiersArg(modifiers);
      // Shortcuts are written with capitals: Ctrl+A has no Shift in it.
      const key = findKey(held & (CONTROL | META) && /^[A-Z]$/.test(given) ? given.toLowerCase() : given);
      if (key) return sendInput(context, keystroke(key, held));
      throw new TypeError(
        'key must be one character, or a name such as "Enter". Modifiers go apart: pressKey("a", ["Control"]).',
      );
    },
  },
  {
    name: "typeText",
    parameters: "text",
    types: ["text: string", "void"],
    description: "Inserts text where the focus is, with no key events.",
    effect: "acts",
    run(context, text: unknown): Promise<void> {
      return sendInput(context, [insertion(textArg(text, "text"))]);
    },
  },
];
