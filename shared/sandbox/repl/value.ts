import { LIMITS } from "../../base/limits.ts";
import { cutBytes, fitsBytes, wellFormedJson } from "../../base/text.ts";

const PLAIN = [Object.prototype, Array.prototype, null];

/** Throws for a value that JSON would change. An undefined property is only left out. */
function requirePlain(this: Record<string, unknown>, key: string): unknown {
  const value = this[key];
  if (value === undefined && !Array.isArray(this)) return value;
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (typeof value === "object" && PLAIN.includes(Object.getPrototypeOf(value))) return value;
  throw new TypeError("Not plain data.");
}

function plainJson(value: unknown): string | undefined {
  try {
    return JSON.stringify(value, requirePlain);
  } catch {
    return undefined;
  }
}

/** A cell's value as its reply carries it: plain data as it is, and anything else, or too much, as text. */
export function replyValue(value: unknown, show: (value: unknown) => string): unknown {
  const json = plainJson(value);
  if (json !== undefined && fitsBytes(json, LIMITS.replTextBytes)) return JSON.parse(wellFormedJson(json));
  return cutBytes(show(value), LIMITS.replTextBytes);
}
