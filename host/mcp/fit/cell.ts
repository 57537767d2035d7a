import type { ReplItem, ReplResult, Warning } from "../../../shared/protocol/shapes.ts";
import type { Home } from "../../system/home.ts";
import {
  bareStack,
  FAILURE_CHARS,
  keepWhole,
  REPLY_CHARS,
  sizeOf,
  textThatFits,
  thatFit,
  withWarnings,
} from "./room.ts";

export type FittedCell = ReplResult & { page?: string; value?: unknown; content_file?: string };

/** For the path and the warning that a cut adds, and those of images. */
const NOTE_CHARS = 700;

export const valueText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

const withoutBytes = (item: ReplItem) => (item.type === "image" ? { ...item, data_b64: "" } : item);

function wholeText({ content, value, error, stack, page }: FittedCell): string {
  const written = content.flatMap((item) => (item.type === "text" ? item.text : []));
  return [...written, valueText(value), error, stack, page].filter((part) => part !== undefined).join("\n");
}

/** Every image, and the text up to where the room ends. */
function firstItems(content: ReplItem[], room: number): ReplItem[] {
  return content.flatMap((item): ReplItem[] => {
    if (item.type === "image") return [item];
    const free = room - sizeOf({ ...item, text: "" });
    room -= sizeOf(item) + 1;
    return free > 20 ? [{ ...item, text: textThatFits(item.text, free) }] : [];
  });
}

/** Keeps a cell's text under the limit, with the whole of it in a file whose path comes first. */
export async function fitCell(
  result: FittedCell,
  home: Home,
  maxChars?: number,
  option = "max_chars:",
): Promise<FittedCell> {
  const cell = { ...result, stack: bareStack(result.stack ?? "", result.error ?? "") || undefined };
  const limit = maxChars ?? (cell.success ? REPLY_CHARS : FAILURE_CHARS);
  const images = cell.content.filter(({ type }) => type === "image").map(withoutBytes);
  const forImages = images.length * (NOTE_CHARS / 2);
  const size = sizeOf({ ...cell, content: cell.content.map(withoutBytes) }) + forImages;
  if (size < limit) return cell;

  const warnings: Warning[] = [];
  const { error, stack, page, value } = cell;
  const shell = {
    content_file: await keepWhole(home, "txt", wholeText(cell), warnings),
    ...cell,
    content: images,
    content_truncated: true,
    value: undefined,
    error: error && textThatFits(error, limit / 4),
    stack: stack && textThatFits(stack, limit / 20),
    page: page && textThatFits(page, limit / 3),
    warnings: thatFit(cell.warnings ?? [], limit / 8),
  };
  const past = result.content_truncated ? " up to the limit of a cell's output" : "";
  const message = `The text is cut. content_file has it whole${past}: readFile(path) in a cell gives it. Next time write less, or pass ${option} ${size + 1000}.`;
  warnings.push({ code: "shortened", message });
  let room = limit - sizeOf(withWarnings(shell, warnings)) - forImages - 20;
  const shown = value === undefined || sizeOf(value) < room ? value : textThatFits(valueText(value), room);
  room -= sizeOf(shown);
  return withWarnings({ ...shell, content: firstItems(cell.content, room), value: shown }, warnings);
}
