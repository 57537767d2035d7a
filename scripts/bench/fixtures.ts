import { setTimeout as sleep } from "node:timers/promises";
import type { Route } from "../../tests/support/site.ts";

export const TITLE = "Bench shop";
export const LINKS = 10;
const FIELDS = ["name", "email", "street", "city", "note"] as const;
type FormValues = Record<(typeof FIELDS)[number], string>;

/** About 100 characters in all, and different in each round. */
export function formValues(round: number): FormValues {
  return {
    name: `Customer number ${round}`,
    email: `customer${round}@shop.example`,
    street: `${round} Long Market Street`,
    city: "Port Example",
    note: "Leave it at the back door",
  };
}

export const receiptOf = (values: FormValues) => FIELDS.map((field) => values[field]).join(" / ");
export const articleText = (id: number | string) => `Article ${id}. ${"Tea is picked in spring. ".repeat(40)}The end.`;

const page = (title: string, body: string) => `<!doctype html><title>${title}</title>${body}`;

const HOME = `<h1>Shop</h1><script>
  document.modelContext.registerTool({
    name: "add",
    description: "Adds two numbers.",
    inputSchema: { type: "object", properties: { a: { type: "number" }, b: { type: "number" } }, required: ["a", "b"] },
    execute: ({ a, b }) => ({ sum: a + b }),
  });
  document.modelContext.registerTool({
    name: "latest",
    description: "Lists the latest articles.",
    inputSchema: { type: "object", properties: { limit: { type: "number" } }, required: ["limit"] },
    execute: ({ limit }) => ({ links: Array.from({ length: limit }, (_, id) => location.origin + "/article?id=" + id) }),
  });
</script>`;

const FORM = `<form method="post" action="/order">
  ${FIELDS.map((field) => `<p><input id="${field}" name="${field}" aria-label="${field}" size="50"></p>`).join("")}
  <button id="send">Send</button></form>`;

const PRODUCTS = Array.from(
  { length: 200 },
  (_, id) => `<li><a href="/article?id=${id}">Tea ${id}</a> <b>in stock</b>`,
);

export const ROUTES: Record<string, Route> = {
  "/": page(TITLE, HOME),
  "/favicon.ico": { status: 204 },
  "/form": page("Order", FORM),
  "POST /order": ({ body }) =>
    page("Thanks", `<p id="receipt">${receiptOf(Object.fromEntries(new URLSearchParams(body)) as FormValues)}</p>`),
  "/article": ({ query: { id = "" } }) => page(`Article ${id}`, `<article>${articleText(id)}</article>`),
  "/catalog": page(
    "Catalog",
    `<link rel="stylesheet" href="/shop.css"><ul>${PRODUCTS.join("")}</ul><script src="/shop.js"></script>`,
  ),
  "/shop.css": "ul { display: grid; grid-template-columns: repeat(4, 1fr) } li { border: 1px solid; padding: 1em }",
  "/shop.js": 'document.title = document.querySelectorAll("li").length + " products"',
  "/late": page("Late", '<script>onload = () => (window.metAt = Date.now())</script><img src="/late.png">'),
  "/late.png": () => sleep(80, { status: 404 }),
};

/** The source of a tool file with one tool. */
export function toolSource(kind: "page" | "cdp", pattern: string, name: string, execute: string): string {
  return `[{
  kind: "${kind}",
  match: { url_patterns: ["${pattern}"] },
  tool: { name: "${name}", description: "The ${name} tool.", inputSchema: { type: "object" } },
  execute: ${execute},
}]`;
}
