import { createJimp } from "@jimp/core";
import jpeg from "@jimp/js-jpeg";
import png from "@jimp/js-png";
import { methods as resizing } from "@jimp/plugin-resize";

const Picture = createJimp({ formats: [png, jpeg], plugins: [resizing] });
const WHITE = 0xffffffff;

/** A PNG or JPEG as a JPEG of at most `maxBytes`. It keeps its size where it can, so that points read from it are right. */
export async function shrink(bytes: Buffer, maxBytes: number): Promise<{ bytes: Buffer; scale: number }> {
  const original = await Picture.fromBuffer(bytes);
  const { width, height } = original;
  const opaque = new Picture({ width, height, color: WHITE }).composite(original);
  for (let scale = 1; ; ) {
    const picture = scale === 1 ? opaque : Picture.fromBitmap(opaque.bitmap).scale(scale);
    const encoded = await picture.getBuffer("image/jpeg", { quality: 70 });
    if (encoded.length <= maxBytes) return { bytes: encoded, scale };
    scale = Math.floor(scale * Math.sqrt(maxBytes / encoded.length) * 95) / 100;
  }
}
