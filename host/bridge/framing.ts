import { CodedError } from "../../shared/base/errors.ts";

const HEADER_BYTES = 4;

/** Chrome's own limit on a message to the host. The socket uses the same. */
export const MAX_FRAME_BYTES = 64 * 1024 * 1024;

/** Chrome closes the port on a larger message from the host. */
export const MAX_CHROME_BYTES = 1024 * 1024;

/** Inside a part, one UTF-16 unit of JSON text takes three bytes at most. */
const PART_UNITS = Math.floor((MAX_CHROME_BYTES - 64) / 3);

function tooLarge(bytes: number, maxBytes: number): CodedError {
  return new CodedError(
    "too_large",
    `A message of ${bytes} bytes is over the limit of ${maxBytes}. Send less at once.`,
  );
}

/** The length in bytes, 32 bits little-endian, then the text in UTF-8. */
export function encodeFrame(text: string): Buffer {
  const length = Buffer.byteLength(text);
  if (length > MAX_FRAME_BYTES) throw tooLarge(length, MAX_FRAME_BYTES);
  const frame = Buffer.allocUnsafe(HEADER_BYTES + length);
  frame.writeUInt32LE(length);
  frame.write(text, HEADER_BYTES);
  return frame;
}

/** One envelope's JSON text as frames that Chrome accepts: itself if it fits, else consecutive parts. */
export function* framesForChrome(json: string): Generator<Buffer> {
  if (Buffer.byteLength(json) <= MAX_CHROME_BYTES) return yield encodeFrame(json);
  for (let start = 0; start < json.length; ) {
    const limit = start + PART_UNITS;
    const end = (json.codePointAt(limit - 1) ?? 0) > 0xffff ? limit - 1 : limit;
    yield encodeFrame(JSON.stringify({ part: json.slice(start, end), last: end >= json.length }));
    start = end;
  }
}

/** Finds frames in a stream however it is split, copying each byte once at most. */
export class FrameDecoder {
  maxBytes: number;
  readonly #onFrame: (text: string) => void;
  #inBody = false;
  #wanted = HEADER_BYTES;
  #partial: Buffer | undefined;
  #filled = 0;

  constructor(onFrame: (text: string) => void, maxBytes = MAX_FRAME_BYTES) {
    this.#onFrame = onFrame;
    this.maxBytes = maxBytes;
  }

  /** Throws on a header that announces too much, before any of it is held. The stream is then of no further use. */
  push(chunk: Buffer): void {
    let offset = 0;
    while (offset < chunk.length || this.#wanted === 0) {
      const end = offset + this.#wanted;
      if (!this.#partial && end <= chunk.length) {
        this.#take(chunk.subarray(offset, end));
        offset = end;
        continue;
      }
      const partial = (this.#partial ??= Buffer.allocUnsafe(this.#wanted));
      const copied = chunk.copy(partial, this.#filled, offset);
      offset += copied;
      this.#filled += copied;
      if (this.#filled < partial.length) return;
      this.#partial = undefined;
      this.#filled = 0;
      this.#take(partial);
    }
  }

  #take(bytes: Buffer): void {
    this.#inBody = !this.#inBody;
    this.#wanted = this.#inBody ? bytes.readUInt32LE() : HEADER_BYTES;
    if (!this.#inBody) this.#onFrame(bytes.toString());
    else if (this.#wanted > this.maxBytes) throw tooLarge(this.#wanted, this.maxBytes);
  }
}
