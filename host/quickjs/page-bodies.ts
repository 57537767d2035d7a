import type { AnyNode } from "acorn";
import { propertyOf } from "../../shared/tools/locate.ts";
import { blank, parseToolFile } from "../../shared/tools/source.ts";

/** The `execute` of a literal `page` definition: all its text, and its block. */
function pageBodyOf(definition: AnyNode | null): { whole: AnyNode; block: AnyNode } | undefined {
  if (definition?.type !== "ObjectExpression") return undefined;
  if (definition.properties.some((each) => each.type !== "Property" || each.computed || each.kind !== "init")) {
    return undefined;
  }
  const kind = propertyOf(definition, "kind")?.value;
  const execute = propertyOf(definition, "execute");
  if (kind?.type !== "Literal" || kind.value !== "page" || !execute) return undefined;
  const { value } = execute;
  if (value.type !== "FunctionExpression" && value.type !== "ArrowFunctionExpression") return undefined;
  return value.body.type === "BlockStatement"
    ? { whole: execute.method ? execute : value, block: value.body }
    : undefined;
}

/**
 * The file's expression with its `page` bodies emptied, and their text by definition. They are most of a library and
 * run only in Chrome, so compiling them here would double the time and refuse syntax that QuickJS does not know yet.
 * Only the elements of a top-level array are emptied: no code in the file can reach those to call them.
 */
export function withoutPageBodies(source: string, file: string): { expression: string; bodies: Map<number, string> } {
  const root = parseToolFile(source, file);
  const plainArray = root.type === "ArrayExpression" && root.elements.every((each) => each?.type !== "SpreadElement");
  const bodies = new Map<number, string>();
  let expression = blank(source.slice(0, root.start));
  let position = root.start;
  for (const [index, element] of plainArray ? root.elements.entries() : []) {
    const { whole, block } = pageBodyOf(element) ?? {};
    if (!whole || !block) continue;
    bodies.set(index, source.slice(whole.start, whole.end));
    const inside = source.slice(block.start + 1, block.end - 1).split("\n");
    expression += source.slice(position, block.start + 1) + "\n".repeat(inside.length - 1) + blank(inside.at(-1) ?? "");
    position = block.end - 1;
  }
  return { expression: expression + source.slice(position, root.end), bodies };
}
