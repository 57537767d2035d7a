import fc from "fast-check";
import { expect, test } from "vitest";
import { listDefinitions } from "../../shared/tools/listing.ts";
import { briefSpec, rank } from "../../shared/tools/search.ts";

const TOOLS = [
  { site: "shop.example", name: "track_parcel", description: "Shows where an order is. Needs a number." },
  { site: "shop.example", name: "find_order_by_date", description: "Lists purchases." },
  { site: "shop.example", name: "find_order", description: "Finds a purchase." },
  { site: "bigbank.example", name: "listCategories", description: "Spending at the café, by kind." },
  { site: "news.example", name: "search", description: "記事を検索します。" },
];
const names = (query) => rank(TOOLS, query, (tool) => tool).map(({ name }) => name);

test.each([
  ["order", ["find_order", "find_order_by_date", "track_parcel"]],
  ["ORDERS shop date", ["find_order_by_date"]],
  ["shop.example/track_parcel", ["track_parcel"]],
  ["bank category", ["listCategories"]],
  ["cafe", ["listCategories"]],
  ["purch", ["find_order_by_date", "find_order"]],
  ["検索", ["search"]],
  ["order bank", []],
  [" (.* ", TOOLS.map(({ name }) => name)],
])("the query %j finds %j", (query, expected) => {
  expect(names(query)).toEqual(expected);
});

test.each([
  ["movie", "movies"],
  ["cookie", "cookies"],
  ["tie", "ties"],
  ["category", "categories"],
  ["box", "boxes"],
  ["cache", "caches"],
])("%s and %s find each other", (one, many) => {
  const find = (query, name) => rank([name], query, () => ({ site: "", name, description: "" }));
  expect([find(one, many), find(many, one)]).toEqual([[many], [one]]);
});

test("a tool is found by its own words, and a further word never adds a result", () => {
  const word = fc.stringMatching(/^[a-z]{1,8}$/);
  const tool = fc.record({ site: word, name: word, description: word });
  fc.assert(
    fc.property(fc.array(tool, { minLength: 1 }), word, (tools, further) => {
      const query = `${tools[0].description} ${tools[0].site}`;
      const found = rank(tools, query, (each) => each);
      expect(found).toContain(tools[0]);
      expect(found).toEqual(expect.arrayContaining(rank(tools, `${query} ${further}`, (each) => each)));
    }),
    { seed: 5 },
  );
});

test.each([
  ["Finds an order. Slow.", "Finds an order."],
  ["Searches shop.example, e.g. for v1.2 parts. Slow.", "Searches shop.example, e.g. for v1.2 parts."],
  ["A heading\n\nThe rest.", "A heading"],
  ["検索します。遅い。", "検索します。"],
  ["", ""],
])("a brief description of %j is %j", (description, expected) => {
  const inputSchema = { type: "object" };
  expect(briefSpec({ name: "a", title: "A", description, inputSchema, outputSchema: {} })).toEqual({
    name: "a",
    description: expected,
    inputSchema,
  });
});

test("a listing filters, ranks, shortens, and names what is past its limit", () => {
  const definitions = TOOLS.map(({ site, name, description }, index) => ({
    id: String(index),
    namespace: index === 4 ? "constructor" : site,
    kind: "page",
    match: { url_patterns: [`https://${site}/*`] },
    tool: { name, description, inputSchema: {} },
  }));
  expect(listDefinitions(definitions, {})).toEqual({ tools: definitions });
  expect(listDefinitions(definitions, { query: "news" }).tools).toEqual([definitions[4]]);
  expect(listDefinitions(definitions, { namespace: "bigbank.example" }).tools).toEqual([definitions[3]]);
  const { tools, more } = listDefinitions(definitions, { limit: 1, brief: true });
  expect(tools.map(({ tool }) => tool.description)).toEqual(["Shows where an order is."]);
  expect(Object.entries(more)).toEqual([
    ["shop.example", ["find_order_by_date", "find_order"]],
    ["bigbank.example", ["listCategories"]],
    ["constructor", ["search"]],
  ]);
});
