import { randomBytes, randomUUID } from "node:crypto";
import { TextDecoder } from "node:util";
import { INTL_METHODS, type IntlCall } from "./intl-methods.ts";

type IntlObject = Record<string, (...args: unknown[]) => unknown>;

/** Kept because a sort or a loop uses one many times, and making it costs far more than using it. */
let lastIntl: { key: string; object: IntlObject } | undefined;

function intl({ kind, settings, method, args }: IntlCall): unknown {
  if (!Object.hasOwn(INTL_METHODS, kind) || ![...INTL_METHODS[kind], "resolvedOptions"].includes(method)) {
    throw new TypeError("This part of Intl is not available.");
  }
  const key = kind + settings;
  if (lastIntl?.key !== key) lastIntl = { key, object: Reflect.construct(Intl[kind], JSON.parse(settings)) };
  return lastIntl.object[method]?.(...args);
}

/**
 * All that code in QuickJS can ask of Node. Each is a computation on its arguments, which arrive as JSON and bytes:
 * none may touch a file, the environment, a process or the network.
 */
export const hostCalls = {
  encodeText: (text: string) => new TextEncoder().encode(text),
  encodingOf: (label: string) => new TextDecoder(label).encoding,
  decodeText: (
    { encoding, fatal, ignoreBOM, stream }: { encoding: string; fatal: boolean; ignoreBOM: boolean; stream: boolean },
    bytes: Uint8Array,
  ) => new TextDecoder(encoding, { fatal, ignoreBOM }).decode(bytes, { stream }),
  intl,
  atob: (text: string) => atob(text),
  btoa: (text: string) => btoa(text),
  randomBytes: (length: number): Uint8Array => randomBytes(Math.min(length, 65_536)),
  randomUUID: (_nothing: null): string => randomUUID(),
  now: (_nothing: null) => performance.now(),
};

/** What a realm adds to `hostCalls`. */
export interface RealmCalls {
  setTimer(timer: { id: number; ms: number }): null;
  clearTimer(id: number): null;
}

export type HostCalls = typeof hostCalls & RealmCalls;

/** The functions that a realm hands to its guest. */
export interface HostLink {
  /** Gives bytes, or the JSON text of `{value}` or `{error: {name, message}}`. */
  call(name: string, json: string, bytes?: ArrayBufferLike): string | ArrayBuffer;
  /** Evaluates a script in the guest under a file name, which QuickJS's own `eval` cannot give it. */
  evaluate(codeJson: string, file: string): unknown;
  send(json: string): void;
  /** Evaluates `guest/<name>.ts`, and gives its exports. */
  load(name: "web" | "url" | "clone"): unknown;
}
