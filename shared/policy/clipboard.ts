import type { ClipboardAction } from "../protocol/page/stand-ins.ts";

export const MODIFIER = { alt: 1, control: 2, meta: 4, shift: 8 };

const KEYS = { c: 67, v: 86, x: 88, insert: 45, delete: 46 };

/** What a key event would do with the clipboard, on any system. */
export function clipboardAction(event: Record<string, unknown>): ClipboardAction | undefined {
  const { commands, key, code, keyIdentifier, windowsVirtualKeyCode } = event;
  const names = [key, code, keyIdentifier].map((name) => String(name).toLowerCase().replace(/^key/, ""));
  const is = (name: keyof typeof KEYS) => names.includes(name) || Number(windowsVirtualKeyCode) === KEYS[name];
  const commanded = (word: string) =>
    names.includes(word) || [commands].flat().some((command) => String(command).toLowerCase().startsWith(word));
  const modifiers = Number(event.modifiers ?? 0);
  // With Alt too it is AltGr, which types a character.
  const chord = (modifiers & (MODIFIER.control | MODIFIER.meta)) !== 0 && (modifiers & MODIFIER.alt) === 0;
  const shift = (modifiers & MODIFIER.shift) !== 0;
  if (commanded("paste") || commanded("yank") || (chord && is("v")) || (shift && is("insert"))) return "paste";
  if (commanded("cut") || (chord && is("x")) || (shift && !chord && is("delete"))) return "cut";
  return commanded("copy") || (chord && (is("c") || is("insert"))) ? "copy" : undefined;
}
