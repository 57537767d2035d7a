import { toBase64 } from "../../base/base64.ts";
import { CodedError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { isRecord } from "../../base/text.ts";
import { textArg } from "../helpers/arguments.ts";
import type { HelperContext } from "../helpers/context.ts";

function bytesOf(value: unknown): Uint8Array | null {
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  return ArrayBuffer.isView(value) ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength) : null;
}

function checkImageSize(bytes: number): void {
  if (bytes <= LIMITS.replImageBytes) return;
  throw new CodedError(
    "too_large",
    "An image may be 8 MiB at most. Take it smaller, as with captureScreenshot's maxDim.",
  );
}

function imageSource(image: unknown): { path: string } | { base64: string } {
  if (isRecord(image) && typeof image.path === "string") return { path: image.path };
  const bytes = bytesOf(image) ?? (isRecord(image) ? bytesOf(image.bytes) : null);
  if (bytes) {
    checkImageSize(bytes.length);
    return { base64: toBase64(bytes) };
  }
  if (typeof image !== "string" || !/^data:[^,]*;base64,/i.test(image)) {
    throw new TypeError("emitImage takes a base64 data URL, bytes, {bytes, mimeType?} or {path}.");
  }
  const base64 = image.slice(image.indexOf(",") + 1);
  checkImageSize((base64.length * 3) / 4 - 2);
  return { base64 };
}

export async function emitImage(context: HelperContext, image: unknown): Promise<void> {
  await context.ask("emitImage", { image: imageSource(image) });
}

async function askMemory(context: HelperContext, op: "get" | "set" | "delete", key: unknown, value?: unknown) {
  return (await context.ask("memory", { op, key: textArg(key, "key"), value })).value;
}

export const memory = {
  get: (context: HelperContext, key: unknown) => askMemory(context, "get", key),
  async set(context: HelperContext, key: unknown, value: unknown): Promise<void> {
    if (JSON.stringify(value) === undefined) throw new TypeError("The value must be JSON. To unset a key, delete it.");
    await askMemory(context, "set", key, value);
  },
  delete: (context: HelperContext, key: unknown) => askMemory(context, "delete", key),
  keys: async (context: HelperContext) => (await context.ask("memory", { op: "keys" })).value,
};
