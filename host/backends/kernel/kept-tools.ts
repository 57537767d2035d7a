import type { ToolEntry, ToolFile } from "../../../shared/protocol/tool-files.ts";
import { toolExpression } from "../../../shared/tools/source.ts";

/** Kernel knows nothing of `add --at`, so the base goes into the function. A page gets that as text, without closures. */
function placedExecute({ baseUrl, body }: ToolEntry, source: string): string {
  const text = body && (body.text ?? source.slice(body.start, body.end));
  const execute = body?.form === "method" ? `Object.values({ ${text} })[0]` : `(${text ?? "definition.execute"})`;
  return `(input, context) => ${execute}(input, { ...context, baseUrl: ${JSON.stringify(baseUrl)} })`;
}

/** An expression for the array of those definitions of a file that are in use, each as it is installed. */
export function keptTools({ file, tools }: ToolFile, source: string): string {
  const cases = tools.map((entry) => {
    const placed = `{ ...definition, match: ${JSON.stringify(entry.match)}, execute: ${placedExecute(entry, source)} }`;
    return `case ${JSON.stringify(entry.tool.name)}: return [${entry.baseUrl === undefined ? "definition" : placed}];`;
  });
  const pick = `({ examples, ...definition }) => { switch (definition.tool.name) { ${cases.join(" ")} default: return []; } }`;
  return `(await (${toolExpression(source, file)})).flatMap(${pick})`;
}
