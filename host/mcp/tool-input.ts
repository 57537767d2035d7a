import { CodedError, messageOf } from "../../shared/base/errors.ts";
import { LIMITS } from "../../shared/base/limits.ts";
import { cutChars } from "../../shared/base/text.ts";
import { parseJsonText } from "../system/json-text.ts";

/** Reading has rounded it already, so only its size tells. One like 6.02e23 was never meant to the last digit. */
function mayBeRounded(number: number): boolean {
  if (Math.abs(number) <= Number.MAX_SAFE_INTEGER) return false;
  return !Number.isFinite(number) || Math.abs(number) < 1e21 || Number(number.toPrecision(13)) !== number;
}

function roundedAt(value: unknown, path: string[]): string[] | undefined {
  if (typeof value === "number") return mayBeRounded(value) ? path : undefined;
  // What is deeper is refused for its depth.
  if (typeof value !== "object" || value === null || path.length > LIMITS.valueDepth + 1) return undefined;
  for (const [key, inner] of Object.entries(value)) {
    const found = roundedAt(inner, [...path, key]);
    if (found) return found;
  }
  return undefined;
}

/** The value itself, unless a number in it would reach the site as another number. */
export function exactly<Value>(value: Value, name: string): Value {
  const path = roundedAt(value, [name]);
  if (!path) return value;
  throw new CodedError(
    "invalid_input",
    `${cutChars(path.join("."), 200)} is too large a number to be carried exactly, and would lose its last digits. Send it as a string.`,
  );
}

/** An input that was given as JSON text. */
export function parseInput(text: string, name: string, advice: string): unknown {
  try {
    return parseJsonText(text, name);
  } catch (error) {
    throw new CodedError("invalid_input", `${messageOf(error)} ${advice}`);
  }
}
