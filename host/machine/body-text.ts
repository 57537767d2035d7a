import { promisify } from "node:util";
import zlib from "node:zlib";
import { CodedError } from "../../shared/base/errors.ts";

const SNIFFED_BYTES = 1024;

export function bodyTooLarge(maxBytes: number): CodedError {
  return new CodedError("too_large", `The response is over ${maxBytes} bytes. Ask for a smaller one.`);
}

function decompressor(encoding: string, bytes: Buffer) {
  if (encoding === "gzip" || encoding === "x-gzip") return zlib.gunzip;
  if (encoding === "br") return zlib.brotliDecompress;
  // Some servers leave out the zlib header, whose first byte names method 8.
  if (encoding === "deflate") return (bytes.readUInt8() & 0x0f) === 8 ? zlib.inflate : zlib.inflateRaw;
  throw new CodedError(
    "unsupported",
    `The response has the content encoding "${encoding.slice(0, 40)}". Read it in a tab.`,
  );
}

export async function decompress(body: Buffer, contentEncoding: string, maxBytes: number): Promise<Buffer> {
  const encodings = contentEncoding.toLowerCase().match(/[\w-]+/g) ?? [];
  let bytes = body;
  for (const encoding of encodings.toReversed()) {
    if (encoding === "identity" || bytes.length === 0) continue;
    const run = promisify<Buffer, zlib.ZlibOptions, Buffer>(decompressor(encoding, bytes));
    bytes = await run(bytes, { maxOutputLength: maxBytes }).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "ERR_BUFFER_TOO_LARGE" ? bodyTooLarge(maxBytes) : error;
    });
  }
  return bytes;
}

/** In a browser's order: the byte-order mark, the header, then what the markup says of itself. */
function charsetOf(bytes: Buffer, contentType: string): string | undefined {
  const start = bytes.toString("latin1", 0, SNIFFED_BYTES);
  if (start.startsWith("\xef\xbb\xbf")) return "utf-8";
  if (start.startsWith("\xff\xfe")) return "utf-16le";
  if (start.startsWith("\xfe\xff")) return "utf-16be";
  const declared = /charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1];
  if (declared || !/html|xml/i.test(contentType)) return declared;
  const inMarkup = /<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w:.-]+)/i.exec(start)?.[1];
  // Markup that could be read as ASCII is not UTF-16, whatever it says.
  return inMarkup?.toLowerCase().startsWith("utf-16") ? "utf-8" : inMarkup;
}

export function decodeBody(bytes: Buffer, contentType: string): string {
  try {
    const decoder = new TextDecoder(charsetOf(bytes, contentType));
    // Streaming avoids a fast path in some Node versions that reads windows-1252 as Latin-1.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return bytes.toString();
  }
}
