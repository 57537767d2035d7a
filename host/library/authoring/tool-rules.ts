import type { AnyNode } from "acorn";
import { full, simple } from "acorn-walk";
import { isRecord } from "../../../shared/base/text.ts";
import type { JsonSchema } from "../../../shared/protocol/shapes.ts";
import type { ToolEntry } from "../../../shared/protocol/tool-files.ts";
import { HELPERS } from "../../../shared/sandbox/helpers/table.ts";
import { locate } from "../../../shared/tools/locate.ts";
import { judgeValue } from "../../../shared/tools/schema.ts";
import { parseToolFile, placeAt } from "../../../shared/tools/source.ts";
import { sameSet } from "./entry-rules.ts";
import type { Report } from "./problem.ts";
import type { Entry } from "./registry-schema.ts";

const SNAKE_CASE = /^[a-z][a-z0-9]*(_[a-z0-9]+)*$/;
/** Keywords whose value is data, and keywords whose value is a map of schemas. */
const DATA = ["const", "default", "enum", "examples"];
const SCHEMA_MAPS = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];

function propertyNames(schema: unknown): string[] {
  if (Array.isArray(schema)) return schema.flatMap(propertyNames);
  if (!isRecord(schema)) return [];
  return Object.entries(schema).flatMap(([keyword, value]) => {
    if (DATA.includes(keyword)) return [];
    if (!SCHEMA_MAPS.includes(keyword) || !isRecord(value)) return propertyNames(value);
    return [...(keyword === "properties" ? Object.keys(value) : []), ...propertyNames(Object.values(value))];
  });
}

/** The helpers that only we have, each with the offset of its first use. A name that the file declares is its own. */
function ownHelpersUsed(source: string): Map<string, number> {
  const oursOnly: string[] = HELPERS.filter(({ oursOnly }) => oursOnly).map(({ name }) => name);
  const used = new Map<string, number>();
  if (!oursOnly.some((name) => source.includes(name))) return used;
  const tree = parseToolFile(source, "");
  const declared = new Set<string>();
  simple(tree, { Pattern: (node) => node.type === "Identifier" && declared.add(node.name) });
  const nameOf = (node: AnyNode) => {
    if (node.type === "Identifier") return declared.has(node.name) ? null : node.name;
    if (node.type !== "MemberExpression" || node.computed) return null;
    const { object, property } = node;
    return object.type === "Identifier" && object.name === "browser" && "name" in property ? property.name : null;
  };
  full(tree, (node) => {
    const name = nameOf(node);
    if (name && oursOnly.includes(name) && !used.has(name)) used.set(name, node.start);
  });
  return used;
}

/** An example is published with its file, so it may leave out a secret that the schema requires. */
function withSecretsOptional(schema: JsonSchema): JsonSchema {
  const { properties, required } = schema;
  if (!isRecord(properties) || !Array.isArray(required)) return schema;
  const isSecret = (field: unknown) => isRecord(field) && (field.writeOnly === true || field.format === "password");
  return { ...schema, required: required.filter((name: string) => !isSecret(properties[name])) };
}

/** The rules for a file that loaded, and for its agreement with its entry. */
export function checkToolFile(source: string, tools: ToolEntry[], entry: Entry | undefined, report: Report): void {
  const [definition] = tools;
  if (!definition || tools.length > 1) return report(`holds ${tools.length} definitions. Give each its own file.`);
  const { kind, match, tool, examples = [] } = definition;
  const at = (...path: PropertyKey[]) => locate(source, [0, ...path], 1)?.line;
  const disagree = (what: string, here: string, there: string, line?: number) =>
    report(`${what} is ${here} here, but ${there} in registry.json.`, "error", line);

  if (entry && entry.tool !== tool.name) disagree("the name", tool.name, entry.tool, at("tool", "name"));
  if (entry && entry.kind !== kind) disagree("kind", kind, entry.kind, at("kind"));
  if (entry && !sameSet(entry.url_patterns, match.url_patterns)) {
    disagree("url_patterns", match.url_patterns.join(" "), entry.url_patterns.join(" "), at("match", "url_patterns"));
  }
  if (!tool.outputSchema) report("outputSchema is missing.", kind === "page" ? "warning" : "error", at("tool"));
  for (const schema of ["inputSchema", "outputSchema"] as const) {
    const names = [...new Set(propertyNames(tool[schema]))].filter((name) => !SNAKE_CASE.test(name));
    if (names.length === 0) continue;
    report(`${schema} has property names that are not snake_case: ${names.join(", ")}.`, "warning", at("tool", schema));
  }
  for (const [index, { input }] of examples.entries()) {
    const verdict = judgeValue(withSecretsOptional(tool.inputSchema), input);
    if (verdict.outcome === "fits") continue;
    report(`example ${index + 1} does not fit inputSchema: ${verdict.problem}.`, "error", at("examples", index));
  }
  for (const [name, offset] of kind === "cdp" ? ownHelpersUsed(source) : []) {
    const message = `${name} is a helper that only this xwebmcp has, so the tool will not run on Kernel.`;
    report(message, "warning", placeAt(source, offset).line);
  }
}
