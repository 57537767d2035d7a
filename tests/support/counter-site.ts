import type { Mcp } from "./mcp.ts";
import type { Route, Site } from "./site.ts";

/** A site that counts writes, and that never answers one to `/hang`. */
export const counterRoutes: Record<string, Route> = {
  "/": "<title>Counter</title>",
  "/sign-in": ({ query }) => ({ headers: { "set-cookie": `user=${query.user}; Max-Age=3600` }, body: "Signed in" }),
  "POST /write": ({ headers }) => ({ json: { cookie: headers.cookie ?? null } }),
  "POST /hang": () => {},
};

/** Installs `counter/post`, a `cdp` tool: a call to it needs every part of the extension. */
export function installCounter(mcp: Mcp, site: Site) {
  const source = `[{
    kind: "cdp",
    match: { url_patterns: ["${site.pattern()}"] },
    tool: { name: "post", description: "Posts to a path.", inputSchema: { type: "object" } },
    execute: ({ path }) => js((to) => fetch(to, { method: "POST" }).then((reply) => reply.json()), { arg: path }),
  }]`;
  return mcp.must("install_tool", { namespace: "counter", source });
}

export function post(mcp: Mcp, path = "/write") {
  return mcp.call("invoke_tool", { tool: "counter/post", input: { path } });
}
