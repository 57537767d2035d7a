const HARMLESS_COMMAND = /^(select|move|delete|undo|redo|insert|scroll)/i;
const CONTROL_OR_META = 0b110;
/** C, V, X and Y. */
const LETTER_CODES = [67, 86, 88, 89];
const INSERT_AND_DELETE_CODES = [45, 46];

/** Whether an input event could copy, cut or paste. It errs on the side of yes. */
export function usesClipboard(event: Record<string, unknown>): boolean {
  const { commands, button, key, code, keyIdentifier } = event;
  const named = (pattern: RegExp) =>
    [key, code, keyIdentifier].some((name) => typeof name === "string" && pattern.test(name));
  if (button === "middle" || named(/^(copy|cut|paste)$/i)) return true;
  if (Array.isArray(commands) && !commands.every((command) => HARMLESS_COMMAND.test(command))) return true;
  const modifiers = Number(event.modifiers ?? 0);
  const keyCode = Number(event.windowsVirtualKeyCode);
  if (modifiers !== 0 && (INSERT_AND_DELETE_CODES.includes(keyCode) || named(/^(insert|delete)$/i))) return true;
  return (modifiers & CONTROL_OR_META) !== 0 && (LETTER_CODES.includes(keyCode) || named(/^(key)?[cvxy]$/i));
}
