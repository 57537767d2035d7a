import type { ReplResult } from "../../shared/protocol/shapes.ts";
import type { Home } from "../system/home.ts";
import { Scratch } from "../machine/scratch.ts";
import { MAX_REPLY_BYTES, type Reply } from "./record.ts";

/** Moves a cell's images out of its result, to go as MCP image content. One that would not fit is saved instead. */
export async function cellReply(result: ReplResult, home: Home): Promise<Reply> {
  const failed = !result.success;
  if (result.content.every(({ type }) => type === "text")) return { value: result, failed };

  const withoutBytes = JSON.stringify(result, (key, value: unknown) => (key === "data_b64" ? undefined : value));
  let room = MAX_REPLY_BYTES - Buffer.byteLength(JSON.stringify(withoutBytes));
  const content: object[] = [];
  const images: Reply["images"] = [];
  const warnings = [...(result.warnings ?? [])];
  for (const item of result.content) {
    if (item.type === "text") {
      content.push(item);
      continue;
    }
    const { data_b64: data, ...described } = item;
    if (data.length <= room) {
      room -= data.length;
      images.push({ data, mimeType: item.mime_type });
      content.push(described);
    } else {
      content.push({ ...described, path: await new Scratch(home).writeImage(item) });
      warnings.push({
        code: "too_large",
        message: `Image ${item.index} does not fit in one reply. It is at its path.`,
      });
    }
  }
  return { value: { ...result, content, ...(warnings.length > 0 && { warnings }) }, failed, images };
}
