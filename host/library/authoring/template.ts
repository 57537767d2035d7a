import type { ToolKind } from "../../../shared/protocol/shapes.ts";
import { standardPatterns } from "./entry-rules.ts";

export const TEMPLATE_DESCRIPTION = "Reads the title and address of the open page.";

const BODIES: Record<ToolKind, string[]> = {
  page: [
    "// This runs in the page, so it sees the site's globals, but nothing else of this file.",
    'return { status: "ok", title: document.title, url: location.href };',
  ],
  cdp: [
    "// This drives the tab through helpers such as gotoUrl, click, fillInput and js, and outlasts navigations.",
    "await waitForLoad();",
    "const { title, url } = await pageInfo();",
    'return { status: "ok", title, url };',
  ],
};

/** A tool that is valid and runs as it stands. */
export function toolTemplate(domain: string, name: string, kind: ToolKind): string {
  const patterns = standardPatterns(domain).map((pattern) => `"${pattern}"`);
  return `/** @satisfies {xwebmcp.ToolFile} */
([
  {
    kind: "${kind}",
    match: { url_patterns: [${patterns.join(", ")}] },
    tool: {
      name: "${name}",
      description: "${TEMPLATE_DESCRIPTION}",
      inputSchema: { type: "object", properties: {}, additionalProperties: false },
      outputSchema: {
        type: "object",
        properties: { status: { enum: ["ok"] }, title: { type: "string" }, url: { type: "string" } },
        required: ["status"],
      },
      annotations: { readOnlyHint: true },
    },
    execute: async (input, { signal }) => {
${BODIES[kind].map((line) => `      ${line}`).join("\n")}
    },
  },
])
`;
}
