import { imageMeta } from "image-meta";
import { fromBase64 } from "../../base/base64.ts";
import { CodedError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import type { ReplItem, TextChannel } from "../../protocol/shapes.ts";
import { byteLength, cutBytes, fitsBytes } from "../../base/text.ts";
import type { Driver } from "../ports.ts";

const MIME_TYPES: Record<string, string> = {
  png: "image/png",
  jpg: "image/jpeg",
  webp: "image/webp",
  gif: "image/gif",
};

function channelOf(level: string): TextChannel {
  return level === "write" ? "write" : ["warn", "error", "trace"].includes(level) ? "stderr" : "stdout";
}

function inspect(base64: string): { mimeType: string; side: number } {
  try {
    const { type = "", width, height } = imageMeta(fromBase64(base64));
    const mimeType = MIME_TYPES[type];
    if (mimeType) return { mimeType, side: Math.max(width, height) };
  } catch {
    // Answered below, like any other type.
  }
  throw new CodedError("invalid_input", "emitImage takes a PNG, JPEG, WebP or GIF image.");
}

/** What a cell has written, within the limits. */
export class CellOutput {
  readonly content: ReplItem[] = [];
  truncated = false;
  #textBytes = 0;
  #imageBytes = 0;

  print(level: string, whole: string): void {
    if (this.truncated) return;
    const room = this.content.length < LIMITS.replItems ? LIMITS.replTextBytes - this.#textBytes : 0;
    this.truncated = room === 0 || !fitsBytes(whole, room);
    const text = cutBytes(whole, room);
    this.#textBytes += byteLength(text);
    this.content.push({ index: this.content.length, type: "text", channel: channelOf(level), text });
  }

  async addImage(driver: Driver, base64: string): Promise<void> {
    const bytesOf = (text: string) => Math.floor((text.length * 3) / 4);
    const requireRoom = (bytes: number) => {
      if (bytes <= LIMITS.replImageBytes && this.#imageBytes + bytes <= LIMITS.replImageBytesPerCell) return;
      throw new CodedError(
        "too_large",
        "An image may have 8 MiB, and a cell's images 16 MiB. Pass maxDim to captureScreenshot.",
      );
    };
    const { mimeType, side } = inspect(base64);
    const large = side > LIMITS.replImageSide;
    const data = large ? await driver.shrinkImage(base64, LIMITS.replImageSide) : base64;
    requireRoom(bytesOf(data));
    this.#imageBytes += bytesOf(data);
    this.content.push({
      index: this.content.length,
      type: "image",
      mime_type: large ? "image/png" : mimeType,
      data_b64: data,
    });
    const factor = (side / LIMITS.replImageSide).toFixed(3);
    if (large) this.print("log", `The image was scaled down: multiply a point in it by ${factor}.`);
  }
}
