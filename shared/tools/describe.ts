/** Stands in for a part of a definition that JSON cannot hold. */
export const NOT_JSON = "\0not JSON";

function toJson(value: unknown): unknown {
  try {
    return value === undefined ? undefined : JSON.parse(JSON.stringify(value));
  } catch {
    return NOT_JSON;
  }
}

function describeOne(definition: unknown): unknown {
  if (typeof definition !== "object" || definition === null) return null;
  const { kind, match, tool, examples, navigates, execute } = definition as Record<string, unknown>;
  return {
    kind: toJson(kind),
    match: toJson(match),
    tool: toJson(tool),
    examples: toJson(examples),
    navigates: toJson(navigates),
    execute: typeof execute === "function" ? Function.prototype.toString.call(execute) : null,
  };
}

/** Live definitions as JSON, with `execute` as its source text. Runs beside untrusted code, so it judges nothing. */
export function describeDefinitions(value: unknown): unknown {
  return Array.isArray(value) ? Array.from(value, describeOne) : null;
}
