import type { Mcp } from "./mcp.ts";

/** Does a task in a fresh REPL, one cell after another, and gives the last cell's value. */
export async function doTask(mcp: Mcp, ...cells: string[]) {
  let value;
  for (const [index, code] of cells.entries()) {
    ({ value } = await mcp.must("browser_repl", { code, reset: index === 0, screenshot_on_error: false }));
  }
  return value;
}

/** Saves the task just done, and adds `tool`, the name to call it by. */
export async function saveTask(mcp: Mcp, name: string, request = {}) {
  const saved = await mcp.must("save_tool", { name, description: `Does ${name}.`, ...request });
  return { ...saved, tool: `${saved.tools[0].namespace}/${name}` };
}

/** For a cell: `await ref(/button Save/)` is the ref on the first line of a look that fits, as a model would take it. */
export const REF = `var ref = async (line, find) => {
  const seen = await look({ maxChars: 60000, find });
  const found = seen.split("\\n").find((each) => line.test(each) && /@e\\d+/.test(each));
  if (!found) throw new Error("No line fits " + line + " in:\\n" + seen);
  return /@e\\d+/.exec(found)[0];
};`;
