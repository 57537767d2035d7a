import { SPECIAL } from "../protocol/page/special.ts";

const MAX_DEPTH = 100;

// This runs beside the page's own scripts, and its values may be of another frame: so no `instanceof` and no `Array.from`.
const tagOf = (value: object) => Object.prototype.toString.call(value).slice(8, -1);

/** A value as JSON data, with the values that JSON lacks spelled out. */
export function encode(value: unknown, depth = 0): unknown {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
  if (typeof value === "bigint") return { [SPECIAL]: `${value}n` };
  if (typeof value === "number") {
    if (Object.is(value, -0)) return { [SPECIAL]: "-0" };
    return Number.isFinite(value) ? value : { [SPECIAL]: `${value}` };
  }
  if (typeof value !== "object" || typeof (value as Node).cloneNode === "function") return { [SPECIAL]: "undefined" };
  if (depth > MAX_DEPTH) throw new Error("The value refers to itself, or is too deep. Return plain data.");
  const inner = (item: unknown) => encode(item, depth + 1);
  const items = (list: object) => [...(list as Iterable<unknown>)].map(inner);
  if (Array.isArray(value)) return items(value);
  if ("toJSON" in value && typeof value.toJSON === "function") return inner(value.toJSON());
  const tag = tagOf(value);
  if (tag === "Set" || tag === "Map") return { [SPECIAL]: tag, content: items(value) };
  if (tag === "RegExp") return (value as RegExp).toString();
  if (tag === "ArrayBuffer") return items(new Uint8Array(value as ArrayBuffer));
  // The platform's own collections, such as Headers, FormData and a class list.
  if (tag !== "Object" && Symbol.iterator in value) return items(value);
  const content: Record<string, unknown> = Object.create(null);
  for (const [key, item] of Object.entries(value)) if (item !== undefined) content[key] = inner(item);
  if (tag !== "Error" && tag !== "DOMException") return content;
  const { name, message } = value as Error;
  return { [SPECIAL]: "Error", content: { ...content, name, message } };
}
