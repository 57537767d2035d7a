const CUT_NOTE = "… [cut]";
const encoder = new TextEncoder();

export function byteLength(text: string): number {
  return encoder.encode(text).length;
}

export function fitsBytes(text: string, maxBytes: number): boolean {
  return text.length * 3 <= maxBytes || (text.length <= maxBytes && byteLength(text) <= maxBytes);
}

function markCut(text: string, units: number): string {
  const splitsPair = (text.codePointAt(units - 1) ?? 0) > 0xffff;
  return text.slice(0, splitsPair ? units - 1 : units).toWellFormed() + CUT_NOTE;
}

/** Well-formed text of at most `maxChars`, which says so if it was cut. */
export function cutChars(text: string, maxChars: number): string {
  return text.length <= maxChars ? text.toWellFormed() : markCut(text, Math.max(0, maxChars - CUT_NOTE.length));
}

/** Well-formed text of at most `maxBytes` in UTF-8, which says so if it was cut. */
export function cutBytes(text: string, maxBytes: number): string {
  if (fitsBytes(text, maxBytes)) return text.toWellFormed();
  const room = new Uint8Array(Math.max(0, maxBytes - byteLength(CUT_NOTE)));
  return markCut(text, encoder.encodeInto(text, room).read);
}

/** For the output of `JSON.stringify`, which escapes a surrogate only when it is half of a pair. */
export function wellFormedJson(json: string): string {
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\\\|\\ud[89a-f][0-9a-f]{2}/g, (escape) => (escape === "\\\\" ? escape : "\uFFFD"));
}

/** Such as "1 tool" or "1,200 tools". */
export function count(amount: number, noun: string): string {
  // The first use of a locale takes a process several milliseconds.
  return `${amount < 1000 ? amount : amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** `undefined` for text that is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
