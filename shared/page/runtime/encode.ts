import { SPECIAL } from "../../sandbox/helpers/page-protocol.ts";

const MAX_DEPTH = 100;

/** A value as JSON data, with the values that JSON lacks spelled out. */
export function encode(value: unknown, depth = 0): unknown {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
  if (typeof value === "bigint") return { [SPECIAL]: `${value}n` };
  if (typeof value === "number") {
    if (Object.is(value, -0)) return { [SPECIAL]: "-0" };
    return Number.isFinite(value) ? value : { [SPECIAL]: `${value}` };
  }
  // Not `instanceof`, which misses the nodes of other frames.
  if (typeof value !== "object" || typeof (value as Node).cloneNode === "function") return { [SPECIAL]: "undefined" };
  if (depth > MAX_DEPTH) throw new Error("The value refers to itself, or is too deep. Return plain data.");
  if (Array.isArray(value)) return [...value].map((item) => encode(item, depth + 1));
  if ("toJSON" in value && typeof value.toJSON === "function") return encode(value.toJSON(), depth + 1);
  const encoded: Record<string, unknown> = Object.create(null);
  for (const [key, item] of Object.entries(value)) if (item !== undefined) encoded[key] = encode(item, depth + 1);
  return encoded;
}
