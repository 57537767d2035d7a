import { isRecord } from "../../base/text.ts";

// An argument may be a tool's input, so these messages name it and never show its value.

export function textArg(value: unknown, name: string): string {
  if (typeof value !== "string") throw new TypeError(`${name} must be a string.`);
  return value;
}

export function numberArg(value: unknown, name: string): number {
  if (typeof value !== "number" || !Number.isFinite(value)) throw new TypeError(`${name} must be a number.`);
  return value;
}

export function flagArg(value: unknown, name: string, fallback: boolean): boolean {
  if (value === undefined || value === null) return fallback;
  if (typeof value !== "boolean") throw new TypeError(`${name} must be true or false.`);
  return value;
}

export function durationArg(value: unknown, name: string, fallback: number): number {
  if (value === undefined || value === null) return fallback;
  if (typeof value !== "number" || !(value >= 0)) throw new TypeError(`${name} must be a number, 0 or more.`);
  return value;
}

/** Seconds, as milliseconds. */
export function secondsArg(value: unknown, name: string, fallbackSec: number): number {
  return durationArg(value, name, fallbackSec) * 1000;
}

export function choiceArg<const Choice extends string>(
  value: unknown,
  name: string,
  choices: readonly [Choice, ...Choice[]],
): Choice {
  const chosen = choices.find((choice) => choice === (value ?? choices[0]));
  if (!chosen) throw new TypeError(`${name} must be one of ${choices.join(", ")}.`);
  return chosen;
}

export function optional<T>(value: unknown, read: (value: unknown, name: string) => T, name: string): T | undefined {
  return value === undefined || value === null ? undefined : read(value, name);
}

export function optionsArg<const Key extends string>(value: unknown, known: Key[]): Partial<Record<Key, unknown>> {
  if (value === undefined || value === null) return {};
  if (!isRecord(value)) throw new TypeError(`The options must be an object: {${known.join(", ")}}.`);
  const unknown = Object.keys(value).find((key) => !known.some((name) => name === key));
  if (unknown !== undefined) throw new TypeError(`Unknown option "${unknown}". The options are ${known.join(", ")}.`);
  return value as Partial<Record<Key, unknown>>;
}

export function bytesOf(value: unknown): Uint8Array | null {
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  return ArrayBuffer.isView(value) ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength) : null;
}
