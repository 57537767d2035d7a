import { ignore } from "../../../shared/base/errors.ts";
import type { ReplResult, Warning } from "../../../shared/protocol/shapes.ts";
import type { Home } from "../../system/home.ts";
import type { Reply } from "../record.ts";
import { keepWhole, withWarnings } from "./room.ts";

/** Claude Desktop refuses a larger result. */
const REPLY_BYTES = 1_000_000;
const NOTE_BYTES = 1000;

/** In base64. A picture that had to be smaller would show nothing. */
const LEAST_BYTES = 60_000;

async function smaller(original: Buffer, room: number) {
  const { shrink } = await import("./shrink.ts");
  return shrink(original, (room * 3) / 4).catch(ignore);
}

/** Moves a cell's images out of its result, to go as MCP image content. Together they fit what every client takes. */
export async function withImages(result: ReplResult, home: Home): Promise<Reply> {
  const failed = !result.success;
  const sizes = result.content.flatMap((item) => (item.type === "image" ? item.data_b64.length : []));
  if (sizes.length === 0) return { value: result, failed };

  const text = JSON.stringify(result, (key, value: unknown) => (key === "data_b64" ? undefined : value));
  let room =
    REPLY_BYTES - Math.min(REPLY_BYTES / 2, Buffer.byteLength(JSON.stringify(text))) - sizes.length * NOTE_BYTES;
  const content: object[] = [];
  const images: Reply["images"] = [];
  const warnings: Warning[] = [];
  for (const item of result.content) {
    if (item.type === "text") {
      content.push(item);
      continue;
    }
    const { data_b64, ...described } = item;
    const even = Math.max(LEAST_BYTES, room / sizes.length);
    sizes.shift();
    const share = Math.min(room, Math.max(even, room - sizes.reduce((sum, size) => sum + size, 0)));
    let image: { data: string; mimeType: string } | undefined = { data: data_b64, mimeType: item.mime_type };
    if (data_b64.length <= share) content.push(described);
    else {
      const original = Buffer.from(data_b64, "base64");
      const path = await keepWhole(home, item.mime_type.replace("image/", ""), original, warnings);
      const fitted = share >= LEAST_BYTES ? await smaller(original, share) : undefined;
      image = fitted ? { data: fitted.bytes.toString("base64"), mimeType: "image/jpeg" } : undefined;
      content.push({ ...described, mime_type: image?.mimeType ?? item.mime_type, path });
      const fate = fitted ? `is shown at ${fitted.scale} of its size` : "does not fit in one reply";
      if (!fitted || fitted.scale < 1) {
        warnings.push({ code: "too_large", message: `Image ${item.index} ${fate}. The original is at its path.` });
      }
    }
    room -= image?.data.length ?? 0;
    if (image) images.push(image);
  }
  return { value: withWarnings({ ...result, content }, warnings), failed, images };
}
