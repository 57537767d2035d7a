import type { Mcp } from "./mcp.ts";

/** The text items of a `browser_repl` reply. */
export const textsOf = (reply): string[] => reply.content.flatMap(({ text }) => text ?? []);

/**
 * Runs a function as a cell, with JSON arguments, and gives its value. It sees the helpers and `failure(promise)`, the
 * message of a rejection; it does not see the test's variables.
 */
export async function inCell(mcp: Mcp, code: (...args: never[]) => unknown, ...args: unknown[]) {
  const cell = `
    const failure = (promise) => promise.then(() => "did not fail", (error) => error.message);
    repl.write(JSON.stringify({ value: await (${code.toString()})(...${JSON.stringify(args)}) }));`;
  const reply = await mcp.call("browser_repl", { code: cell, screenshot_on_error: false });
  if (!reply.success) throw new Error(`The cell failed: ${JSON.stringify(reply)}`);
  return JSON.parse(textsOf(reply).at(-1) ?? "").value;
}

/** As `inCell`, once the REPL's tab has loaded `url`. */
export async function onPage(mcp: Mcp, url: string, code: (...args: never[]) => unknown, ...args: unknown[]) {
  await mcp.must("browser_repl", { code: `await gotoUrl(${JSON.stringify(url)}); await waitForLoad(40)` });
  return inCell(mcp, code, ...args);
}

/** A tool file with one `cdp` tool. `body` starts on line 2. */
export function cdpTool(name: string, pattern: string, body: string): string {
  const head = JSON.stringify({ kind: "cdp", match: { url_patterns: [pattern] }, tool: { name, inputSchema: {} } });
  return `[{ ...${head}, async execute(input, { signal, matches }) {\n${body}\n} }];\n`;
}
