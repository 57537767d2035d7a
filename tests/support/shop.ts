import type { Route, Site } from "./site.ts";

const register = (name: string, execute: string, schema = "{ type: 'object' }") =>
  `document.modelContext?.registerTool({ name: "${name}", description: "The ${name} tool. More words.", inputSchema: ${schema}, execute: ${execute} });`;

const ADD_SCHEMA = `{ type: "object", properties: { a: { type: "number" }, b: { type: "number" } }, required: ["a", "b"] }`;

/** A small site with tools of its own in the top page, a same-origin frame and a cross-site frame. */
export const SHOP_ROUTES: Record<string, Route> = {
  "/": ({ headers }) => `<title>Shop</title>
    <form method="post" action="/order"><input id="item" name="item"><button id="send">Order</button></form>
    <input id="file" type="file"> <a id="receipt" href="/receipt">Receipt</a>
    <a id="popup" href="/about" target="_blank">About</a>
    <iframe src="/frame?near"></iframe>
    <iframe allow="tools" src="http://${headers.host?.replace(/^\w+/, "b")}/frame?far"></iframe>
    <script>
      window.stock = { tea: 3 };
      ${register("add", "({ a, b }) => ({ sum: a + b })", ADD_SCHEMA)}
      ${register("fail", '() => { throw new Error("out of tea"); }')}
      ${register("commit", '() => fetch("/commit", { method: "POST" }).then(() => "done")')}
    </script>`,
  "/frame": ({ query }) =>
    `<script>${register(`in_${Object.keys(query)[0]}_frame`, "() => location.hostname")}</script>`,
  "/about": `<title>About</title><script>${register("about", '() => "about us"')}</script>`,
  "/strict": {
    headers: { "content-security-policy": "script-src 'none'; require-trusted-types-for 'script'" },
    body: "<title>Strict</title>",
  },
  "/receipt": { headers: { "content-disposition": 'attachment; filename="receipt.txt"' }, body: "1 tea, 東京" },
  "POST /order": ({ body }) => `<title>Thanks</title><p id="done">${new URLSearchParams(body).get("item")}</p>`,
  // Never answered.
  "POST /commit": () => {},
};

/** The source of a tool file with one tool for site `a`. */
export function shopTool(site: Site, kind: string, name: string, execute: string, outputSchema = "{}"): string {
  return `[{
    kind: "${kind}",
    match: { url_patterns: ["${site.pattern("a")}"] },
    tool: { name: "${name}", description: "The ${name} tool.", inputSchema: { type: "object" }, outputSchema: ${outputSchema} },
    execute: ${execute},
  }];`;
}
