import type { Request } from "../protocol/browser.ts";
import type { Definition, DefinitionListing } from "../protocol/shapes.ts";
import { briefSpec, rank } from "./search.ts";

const DEFAULT_LIMIT = 50;

const hostOf = (pattern: string) => pattern.split("/")[2] ?? "";

/** Applies a request's `namespace`, `query`, `brief` and `limit`. */
export function listDefinitions(
  definitions: Definition[],
  { namespace, query = "", brief, limit = DEFAULT_LIMIT }: Request<"listCustomTools">,
): Pick<DefinitionListing, "tools" | "more"> {
  const inNamespace = namespace ? definitions.filter((each) => each.namespace === namespace) : definitions;
  const found = rank(inNamespace, query, (each) => ({
    site: [each.namespace, ...each.match.url_patterns.map(hostOf)].join(" "),
    name: each.tool.name,
    description: `${each.tool.title ?? ""} ${each.tool.description}`,
  }));
  const tools = found
    .slice(0, limit)
    .map((each) => (brief ? { ...each, tool: briefSpec(each.tool), examples: undefined } : each));
  if (found.length <= limit) return { tools };

  const more = new Map<string, string[]>();
  for (const each of found.slice(limit)) {
    const names = more.get(each.namespace) ?? [];
    names.push(each.tool.name);
    more.set(each.namespace, names);
  }
  return { tools, more: Object.fromEntries(more) };
}
