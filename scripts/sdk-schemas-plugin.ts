import { parse } from "acorn";
import type { Plugin } from "vite";

const SDK = "/@modelcontextprotocol/sdk/";
const SCHEMAS = /\/@modelcontextprotocol\/sdk\/dist\/esm\/types\.js$/;
const DEMO_COPY = "?demo";

function withPureDeclarations(source: string): string {
  const calls = parse(source, { ecmaVersion: "latest", sourceType: "module" })
    .body.map((node) => (node.type === "ExportNamedDeclaration" ? node.declaration : node))
    .flatMap((node) => (node?.type === "VariableDeclaration" ? node.declarations : []))
    .flatMap(({ init }) => (init?.type === "CallExpression" ? init : []));
  return calls.reduceRight(
    (code, { start, end }) =>
      `${code.slice(0, start)}/* @__PURE__ */ (() => ${code.slice(start, end)})()${code.slice(end)}`,
    source,
  );
}

/**
 * The MCP SDK builds every schema of the protocol on import, which is much of the server's start-up. This leaves out
 * those that the server does not use. The demo's client needs them, so it gets a copy of its own.
 */
export function sdkSchemasPlugin(): Plugin {
  return {
    name: "xwebmcp:sdk-schemas",
    enforce: "pre",
    async resolveId(source, importer = "") {
      if (!importer.includes("/host/demo/") && !importer.endsWith(DEMO_COPY)) return null;
      const resolved = await this.resolve(source, importer);
      return resolved?.id.includes(SDK) ? resolved.id + DEMO_COPY : resolved;
    },
    transform: { filter: { id: SCHEMAS }, handler: withPureDeclarations },
  };
}
