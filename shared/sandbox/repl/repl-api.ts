import { toBase64 } from "../../base/base64.ts";
import { CodedError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { isRecord } from "../../base/text.ts";
import { bytesOf, textArg } from "../step/arguments.ts";
import type { HelperContext } from "../step/context.ts";
import { toJson } from "../step/plain.ts";
import type { StepFunction } from "../step/helper.ts";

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

async function askMemory(context: HelperContext, op: "get" | "set" | "delete", key: unknown, value?: unknown) {
  return (await context.ask("memory", { op, key: textArg(key, "key"), value })).value;
}

export const REPL_STEPS: StepFunction[] = [
  {
    name: "repl.steps",
    parameters: "",
    description:
      "This REPL's journal, from which `save_tool` makes a tool: `[{n, action, target, writes}]` for each action that succeeded and each read.",
    effect: "none",
    oursOnly: true,
    run: (context) => context.ask("listSteps", {}),
  },
  {
    name: "repl.emitImage",
    parameters: "dataUrlOrBytes | {bytes, mimeType?} | {path}",
    description: "Adds an image to the cell's output.",
    effect: "none",
    async run(context, image: unknown): Promise<void> {
      await context.ask("emitImage", { image: imageSource(image) });
    },
  },
];

export const MEMORY_STEPS: StepFunction[] = [
  {
    name: "repl.memory.get",
    parameters: "key",
    description: "A value kept on disk, which outlasts the REPL and the server, or `undefined`.",
    effect: "none",
    oursOnly: true,
    run: (context, key) => askMemory(context, "get", key),
  },
  {
    name: "repl.memory.set",
    parameters: "key, value",
    description: "Keeps a JSON value.",
    effect: "none",
    oursOnly: true,
    async run(context, key, value) {
      const json = toJson(value);
      if (json === undefined) throw new TypeError("The value must be JSON. To unset a key, delete it.");
      await askMemory(context, "set", key, JSON.parse(json));
    },
  },
  {
    name: "repl.memory.delete",
    parameters: "key",
    description: "Forgets a value, and tells whether there was one.",
    effect: "none",
    oursOnly: true,
    run: (context, key) => askMemory(context, "delete", key),
  },
  {
    name: "repl.memory.keys",
    parameters: "",
    description: "The keys that have a value.",
    effect: "none",
    oursOnly: true,
    run: async (context) => (await context.ask("memory", { op: "keys" })).value,
  },
];
