import { messageOf } from "../../../shared/base/errors.ts";
import { cutChars } from "../../../shared/base/text.ts";
import type { Warning } from "../../../shared/protocol/shapes.ts";
import { Scratch } from "../../machine/scratch.ts";
import type { Home } from "../../system/home.ts";

/** What every client passes on to its model whole. */
export const REPLY_CHARS = 30_000;

/** Claude Code cuts the middle out of a longer error. */
export const FAILURE_CHARS = 10_000;

export const sizeOf = (value: unknown) => JSON.stringify(value)?.length ?? 0;

export function withWarnings<Value extends { warnings?: Warning[] }>(value: Value, added: Warning[]): Value {
  return added.length > 0 ? { ...value, warnings: [...(value.warnings ?? []), ...added] } : value;
}

/** The items, in order, that fit `room` as a JSON list. One that is too large does not keep out those after it. */
export function thatFit<Item>(items: Item[], room: number): Item[] {
  return items.filter((item) => {
    const size = sizeOf(item) + 1;
    if (size > room) return false;
    room -= size;
    return true;
  });
}

/** The start of `text` that fits `room` as a JSON string, in which a character may take up to six. */
export function textThatFits(text: string, room: number): string {
  let cut = cutChars(text, room);
  for (let length = cut.length; length > 0 && sizeOf(cut) > room; cut = cutChars(text, length)) {
    length = Math.floor(Math.min(length - 1, (length * room) / sizeOf(cut)));
  }
  return cut;
}

/** Gives the path. The call has run by now, so a full disk is a warning and must not cost its reply. */
export function keepWhole(home: Home, extension: string, data: string | Buffer, warnings: Warning[]) {
  return new Scratch(home).write(extension, Buffer.from(data)).catch((error: unknown) => {
    warnings.push({ code: "not_saved", message: `The whole could not be saved: ${messageOf(error)}` });
    return undefined;
  });
}

/** A stack that leaves out the message, which the reply has elsewhere. */
export function bareStack(stack: string, message: string): string {
  const frames = stack.split("\n").filter((line) => /^\s+at /.test(line) && !`${message}\n`.includes(`${line}\n`));
  return frames.length > 0 ? [/^\w*(Error|Exception)\b/.exec(stack)?.[0] ?? "Error", ...frames].join("\n") : "";
}
