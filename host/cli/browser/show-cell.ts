import { type FittedCell, valueText } from "../../mcp/fit/cell.ts";
import { bareStack } from "../../mcp/fit/room.ts";
import { Scratch } from "../../machine/scratch.ts";
import { currentHome } from "../../system/home.ts";
import { log, logWarnings, print } from "../output.ts";

/** A cell's result as plain text. Pictures go to files, and a failure sets the exit status. */
export async function showCell(cell: FittedCell): Promise<void> {
  const scratch = new Scratch(currentHome());
  const last = cell.content.at(-1);
  const screenshot = !cell.success && last?.type === "image" ? last : undefined;
  if (cell.content_file) print(`content_file: ${cell.content_file}`);
  for (const item of cell.content) {
    if (item.type === "text") (item.channel === "stderr" ? log : print)(item.text.replace(/\n$/, ""));
    else if (item !== screenshot) print(`image: ${await scratch.writeImage(item)}`);
  }
  if (cell.value !== undefined) print(valueText(cell.value));
  if (cell.page !== undefined) print(`page: ${cell.page}`);
  if (cell.content_truncated && !cell.content_file) log("The output was cut. Write less.");
  logWarnings(cell.warnings);
  if (cell.success) return;
  const { error = "The program failed.", stack = "", code } = cell;
  const [kind = "Error", ...frames] = bareStack(stack, error).split("\n").filter(Boolean);
  const label = code ? `error (${code}): ` : error.startsWith(kind) ? "" : `${kind}: `;
  log([`${label}${error}`, ...frames].join("\n"));
  if (screenshot) log(`screenshot: ${await scratch.writeImage(screenshot)}`);
  process.exitCode = 1;
}
