import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { chooseSteps } from "../../shared/saving/choose-steps.ts";
import { addressPattern, fitsAddress, fitsMessage, messagePattern } from "../../shared/saving/patterns.ts";
import { describeStep, fingerprintOf } from "../../shared/saving/steps.ts";
import { writeTool } from "../../shared/saving/write-tool.ts";

const SITE = "https://shop.example";
const HELPERS =
  "gotoUrl newTab pressKey click fillInput selectOption setChecked uploadFile pageText js switchTab currentTab";

const named = (role, name, more = {}) => ({ role, name, durable: { role, name }, ...more });
const goTo = (path, effects = {}) => ({ action: "gotoUrl", args: [SITE + path], effects });
const act = (action, element, ...args) => ({ action, elements: [element], args });
const fill = (name, text) => act("fillInput", named("textbox", name), text);
const click = (name, effects = {}) => ({ ...act("click", named("button", name)), effects });
const post = (path, status, more = {}) => ({ method: "POST", url: SITE + path, status, ...more });
const script = (source, isFunction, ...rest) => ({ action: "js", args: [{ source, isFunction }, ...rest] });

const journalOf = (deeds) =>
  deeds.map((deed, index) => ({
    n: index + 1,
    tab: 1,
    url: `${SITE}/here`,
    elements: [],
    args: [],
    ...deed,
    effects: { requests: [], ...deed.effects },
  }));

/** Writes the file, and evaluates it over helpers that only note how they were called. */
function save(deeds, request = {}) {
  const written = writeTool(chooseSteps(journalOf(deeds), request), { name: "t", description: "Does it.", ...request });
  const calls: unknown[][] = [];
  const expectations: object[] = [];
  const note =
    (name) =>
    async (...args) =>
      void calls.push([name, ...args]);
  const globals = {
    ...Object.fromEntries(HELPERS.split(" ").map((name) => [name, note(name)])),
    pageInfo: () => ({}),
    step: (_n, run, expected = {}) => expectations.push(expected) && run(),
  };
  // oxlint-disable-next-line typescript/no-implied-eval
  const [definition] = new Function(...Object.keys(globals), `return ${written.source}`)(...Object.values(globals));
  const run = async (input = {}) => {
    calls.length = expectations.length = 0;
    await definition.execute(input);
    return calls;
  };
  return { ...written, definition, run, expectations };
}

test("a task becomes a short file with typed inputs", () => {
  const { source } = save(
    [
      goTo("/acme/issues/new"),
      fill("Title", "Crash on save"),
      click("Create", { requests: [post("/acme/issues/new", 303)], url: `${SITE}/acme/issues/38` }),
      act("pageText", named("article", "Opened by Ann", { steady: { role: "article" } })),
    ],
    { name: "create_issue", inputs: { title: "Crash on save" } },
  );
  expect(source).toMatchInlineSnapshot(`
    "[
      {
        kind: "cdp",
        match: { url_patterns: ["https://shop.example/*"] },
        navigates: true,
        tool: {
          name: "create_issue",
          description: "Does it.",
          inputSchema: {
            type: "object",
            properties: { title: { type: "string", description: "Typed into Title." } },
            required: ["title"],
            additionalProperties: false,
          },
          outputSchema: {
            type: "object",
            properties: { url: { type: "string" }, title: { type: "string" }, result: { type: "string" } },
          },
          annotations: { readOnlyHint: false },
        },
        examples: [{ input: { title: "Crash on save" } }],
        execute: async (input) => {
          await step(1, () => gotoUrl("https://shop.example/acme/issues/new"));
          await step(2, () => fillInput({ role: "textbox", name: "Title" }, input.title));
          await step(3, () => click({ role: "button", name: "Create" }), {
            writes: "POST /acme/issues/new 303",
            goesTo: "/acme/issues/:id",
          });
          const result = await step(4, () => pageText({ role: "article" }));
          const { url, title } = await pageInfo();
          return { url, title, result };
        },
      },
    ];
    "
  `);
});

describe("an input's value", () => {
  test("arrives unchanged wherever it was typed or stood in the address, whatever it holds", async () => {
    const text = fc.string({ unit: fc.constantFrom(...Array.from("aé日😀 \"'`\\${}\n%&#?+/")), minLength: 1 });
    await fc.assert(
      fc.asyncProperty(text, text, text, async (shown, fixed, other) => {
        const value = `Q${shown}Z`;
        const deeds = [
          goTo(`/s?q=${encodeURIComponent(value)}&page=1`),
          fill("A", value),
          fill("B", `${fixed} ${value} ${fixed}`),
        ];
        const [address, whole, part] = await save(deeds, { inputs: { q: value } }).run({ q: other });
        expect([...new URL(String(address[1])).searchParams]).toEqual([
          ["q", other],
          ["page", "1"],
        ]);
        expect([whole[2], part[2]]).toEqual([other, `${fixed} ${other} ${fixed}`]);
      }),
      { seed: 15, numRuns: 200 },
    );
  });

  test.each([
    ["/wiki/Gull_Rock", "Gull Rock", "Cap Brûlé?", "/wiki/Cap_Br%C3%BBl%C3%A9%3F"],
    ["/s?q=is%3Aopen+red+tea&red=1", "red tea", "a&b", "/s?q=is%3Aopen+a%26b&red=1"],
    ["/src/docs/a.md", "docs/a.md", "lib/x y/b.js", "/src/lib/x%20y/b.js"],
    ["/issues/12?limit=120&v=1.12", 12, 7, "/issues/7?limit=120&v=1.12"],
    ["/shop/shopping?shop=1", "shop", "mall", "/mall/shopping?shop=1"],
    ["/posts/red-tea", "Red Tea", "Green Tea", "/posts/green-tea"],
  ])("is spelt in an address as in %s", async (path, shown, other, wanted) => {
    expect(await save([goTo(path)], { inputs: { v: shown } }).run({ v: other })).toEqual([["gotoUrl", SITE + wanted]]);
  });

  test("chooses the row, although the button was the only one", async () => {
    const inner = { role: "button", name: "Delete" };
    const inRow = (...texts) => act("click", named("button", "Delete", { row: { role: "row", texts, inner } }));
    const within = async (deed, shown, other) =>
      (await save([goTo("/"), deed], { inputs: { v: shown } }).run({ v: other }))[1][1];
    expect(await within(inRow("#12", "Crash"), 12, 7)).toEqual({ ...inner, within: { role: "row", name: "#7" } });
    expect(await within(inRow("Bug 12: crash"), "bug 12", "Bug 1")).toEqual({
      ...inner,
      within: { role: "row", name: "Bug 1", exact: "words" },
    });
  });

  test("that was searched for picks a result by those words alone, unlike one that was only typed", async () => {
    const result = act("click", named("link", "Add a dark theme"));
    const picked = async (...deeds) =>
      (await save([...deeds, result], { inputs: { v: "dark theme" } }).run({ v: "CSV" })).at(-1)?.[1];
    const byWords = { role: "link", name: "CSV", exact: "words" };
    expect(await picked(goTo("/"), fill("Search…", "dark theme"))).toEqual(byWords);
    expect(await picked(goTo("/issues?q=dark+theme"))).toEqual(byWords);
    expect(await picked(goTo("/"), fill("Title", "dark theme"))).toEqual({ role: "link", name: "Add a CSV" });
  });

  test("does not choose the form's own controls, or a look-alike number", async () => {
    const deeds = [
      goTo("/item/2"),
      fill("Search", "Search"),
      fill("Quantity", "2"),
      click("Search"),
      click("Add item 2"),
    ];
    const calls = await save(deeds, { inputs: { query: "Search", quantity: 2 } }).run({ query: "Delete", quantity: 5 });
    expect(calls).toEqual([
      ["gotoUrl", `${SITE}/item/2`],
      ["fillInput", { role: "textbox", name: "Search" }, "Delete"],
      ["fillInput", { role: "textbox", name: "Quantity" }, "5"],
      ["click", { role: "button", name: "Search" }],
      ["click", { role: "button", name: "Add item 2" }],
    ]);
  });

  test("may be an option, a list, a box's state, a file, or a script's argument or literal", async () => {
    const deeds = [
      goTo("/"),
      act("selectOption", named("combobox", "Size"), "Large"),
      act("selectOption", named("listbox", "Tags"), ["a", "b"]),
      act("setChecked", named("checkbox", "I agree"), true),
      act("setChecked", named("checkbox", "Gift wrap"), true),
      act("uploadFile", named("button", "Photo"), "/scratch/a.png"),
      script("(size) => size", true, { arg: "Large" }),
      script("['Large', `x`].join()", false),
    ];
    const tool = save(deeds, { inputs: { size: "Large", tags: ["a", "b"], gift: "true", photo: "/scratch/a.png" } });
    const calls = await tool.run({ size: 'S"', tags: ["c"], gift: false, photo: "/b.png" });
    expect(calls.slice(1).map((call) => call.at(-1))).toEqual([
      'S"',
      ["c"],
      true,
      false,
      "/b.png",
      { arg: 'S"' },
      '["S\\"", `x`].join()',
    ]);
    const types = Object.values<{ type: string }>(tool.definition.tool.inputSchema.properties).map(({ type }) => type);
    expect(types).toEqual(["string", "array", "boolean", "string"]);
  });

  test.each([
    [{ v: "never typed" }, /used the value given for v\b/],
    [{ v: "te" }, /used the value given for v\b/],
    [{ a: "tea", b: "tea" }, /a and b have the same value/],
    [{ v: "" }, /v is empty/],
    [{ v: { deep: 1 } }, /must be the value that was used/],
    [{ "two words": "tea" }, /cannot be called/],
  ])("is refused for %j", (inputs, message) => {
    expect(() => save([goTo("/"), fill("Name", "tea")], { inputs })).toThrow(message);
  });
});

test("a password becomes an input, asked for or not, and no secret is stored", async () => {
  const password = (name) => ({ ...fill(name, ""), secret: fingerprintOf("hunter22") });
  const deeds = [goTo("/"), fill("User", "ann"), fill("Token", "t-123"), password("Password"), password("Again")];
  for (const [name, given] of [
    ["password", {}],
    ["phrase", { phrase: "hunter22" }],
  ] as const) {
    const { source, definition, run } = save(deeds, { inputs: { user: "ann", api_token: "t-123", ...given } });
    expect(source).not.toMatch(/hunter22|t-123/);
    expect(definition.examples).toEqual([{ input: { user: "ann" } }]);
    expect(definition.tool.inputSchema.properties[name]).toMatchObject({ format: "password", writeOnly: true });
    expect((await run({ [name]: "other" })).slice(3).map((call) => call[2])).toEqual(["other", "other"]);
  }
  expect(journalOf(deeds).map(describeStep).join()).not.toMatch(/ann|t-123/);
});

describe("the steps that are saved", () => {
  const actions = async (deeds, choice = {}) =>
    (await save(deeds, choice).run()).map(([name, what]) => what?.name ?? what ?? name);

  test("start at the last address, and leave out reads on the way and a refused first try", async () => {
    const refused = click("Save", { requests: [post("/save", 422, { refused: "422" })] });
    const deeds = [
      goTo("/a"),
      click("X"),
      goTo("/b"),
      { action: "pageText" },
      refused,
      fill("Name", "n"),
      click("Save", { requests: [post("/save", 200)] }),
      { action: "pageText" },
    ];
    expect(await actions(deeds)).toEqual([`${SITE}/b`, "Name", "Save", "pageText"]);
    expect(await actions(deeds, { from_step: 2, skip_steps: [3, 6, 8] })).toEqual([`${SITE}/here`, "X", "Save"]);
    expect(() => save(deeds, { from_step: 9 })).toThrow("There is no step 9. The journal has 1 to 8");
    expect(() => save([])).toThrow("no steps to save");
  });

  test("leave out a text that the form objected to, and press Enter by themselves", async () => {
    const objection = { says: [{ text: "Too short", complaint: true }] };
    const search = act("fillInput", named("searchbox", "Find", { oneLine: true }), "tea\n");
    const deeds = [
      goTo("/"),
      fill("Name", "n"),
      click("Save", objection),
      fill("Name", "name"),
      click("Save", { requests: [post("/save", 200)] }),
      search,
    ];
    const calls = await save(deeds, { inputs: { query: "tea\n" } }).run({ query: "rye" });
    expect(calls.slice(1).map((call) => call.at(-1))).toEqual([
      "name",
      { role: "button", name: "Save" },
      "rye",
      "Enter",
    ]);
  });

  test("follow a popup and come back", async () => {
    const deeds = [goTo("/"), click("Pick", { opened: 2 }), { ...click("Red"), tab: 2 }, click("Save")];
    const names = (await save(deeds).run()).map(([name]) => name);
    expect(names).toEqual(["gotoUrl", "click", "currentTab", "switchTab", "click", "switchTab", "click"]);
  });

  test("are taken to write at the last action, unless they were saved as read-only and none wrote", async () => {
    const marks = async (deeds, read_only) => {
      const tool = save(deeds, { read_only });
      await tool.run();
      return [tool.definition.tool.annotations.readOnlyHint, ...tool.expectations.map((each) => each.writes)];
    };
    const quiet = [goTo("/"), click("A"), { action: "pageText" }];
    expect(await marks(quiet, true)).toEqual([true, undefined, undefined, undefined]);
    expect(await marks(quiet, false)).toEqual([false, undefined, true, undefined]);
    const writing = [goTo("/"), click("A", { requests: [post("/items/12", 200)] }), click("B")];
    expect(await marks(writing, true)).toEqual([false, undefined, "POST /items/:id 200", undefined]);
  });
});

test("a pattern leaves open what varies, and nothing else", () => {
  const fits = (shown, varying, other) =>
    fitsAddress(addressPattern(SITE + shown, SITE, varying), new URL(other, SITE).href, SITE);
  expect(fits("/issues/38?a=1", [], "/issues/39")).toBe(true);
  expect(fits("/issues/38", [], "/issues/new")).toBe(false);
  expect(fits("/issues/38", [], "https://other.example/issues/38")).toBe(false);
  expect(fits("/wiki/Cap-Br%C3%BBl%C3%A9", ["Cap Brûlé"], "/wiki/A/B")).toBe(true);
  expect(fits("/#/done", [], "/#/login")).toBe(false);
  const says = messagePattern("Saved Red tea as #12 at 10:32", ["Red tea"]);
  expect([fitsMessage(says, "Saved X as #130 at 9:05"), fitsMessage(says, "X is taken")]).toEqual([true, false]);
  const like = (text) => fitsMessage("Assigned to Ann Lee", text);
  expect([like("Assigned to Bo Ek"), like("Assigned to Ann Lee failed"), like("Nobody is free")]).toEqual([
    true,
    false,
    false,
  ]);
});
