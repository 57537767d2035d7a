import type { AnyNode, ObjectExpression, Property } from "acorn";
import { simple } from "acorn-walk";
import { type Place, parseToolFile, placeAt } from "./source.ts";

const DEFINITION_KEYS = ["kind", "match", "tool", "execute"];

export function propertyOf(object: ObjectExpression, name: PropertyKey): Property | undefined {
  return object.properties.findLast(
    (property): property is Property =>
      property.type === "Property" &&
      (property.key.type === "Identifier"
        ? property.key.name
        : property.key.type === "Literal" && property.key.value) === name,
  );
}

function childOf(node: AnyNode, key: PropertyKey): AnyNode | undefined {
  const value = node.type === "Property" ? node.value : node;
  if (value.type === "ObjectExpression") return propertyOf(value, key);
  return value.type === "ArrayExpression" && typeof key === "number" ? (value.elements[key] ?? undefined) : undefined;
}

/** The literal that gave definition `index`. Definitions may be computed, so this is the likeliest one. */
function definitionNode(root: AnyNode, index: number, count: number): AnyNode | undefined {
  if (root.type === "ArrayExpression" && root.elements.length === count) {
    const element = root.elements[index];
    if (element?.type !== "CallExpression" && element?.type !== "SpreadElement") return element ?? undefined;
  }
  const literals: ObjectExpression[] = [];
  simple(root, {
    ObjectExpression(node) {
      if (DEFINITION_KEYS.filter((key) => propertyOf(node, key)).length >= 2) literals.push(node);
    },
  });
  return literals[literals.length === count ? index : 0];
}

/** Where `path` (a definition's index, then keys) is written, or the nearest place above it that is. */
export function locate(source: string, [index, ...keys]: PropertyKey[], count: number): Place | null {
  let root: AnyNode;
  try {
    root = parseToolFile(source, "");
  } catch {
    // A REPL's tools have no file.
    return null;
  }
  let node = (typeof index === "number" && definitionNode(root, index, count)) || root;
  for (const key of keys) {
    const child = childOf(node, key);
    if (!child) break;
    node = child;
  }
  return placeAt(source, node.start);
}
