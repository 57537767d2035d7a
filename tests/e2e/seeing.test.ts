import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { inCell, onPage } from "../support/cells.ts";
import { type Harness, type Mcp, startHarness } from "../support/harness.ts";
import { openAllFolds } from "../support/look-crawl.ts";
import { pdfOf } from "../support/pdf.ts";

let h: Harness;
let mcp: Mcp;
let pages = 0;

function serve(html: string, site = "a") {
  const path = `/page-${++pages}`;
  h.site.routes[path] = `<!doctype html>${html}`;
  return h.site.url(path, site);
}
const on = (html: string, code, ...args) => onPage(mcp, serve(html), code, ...args);
const times = (count: number, make: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => make(at)).join("");
const unnumbered = (text: string) => text.replace(/@e\d+/g, "@e");
/** Without the line of the title. */
const linesOf = async (html: string) =>
  unnumbered(await on(html, () => look()))
    .split("\n")
    .slice(1);
const warningsOf = async (code: string) => JSON.stringify((await mcp.must("browser_repl", { code })).warnings ?? []);

beforeAll(async () => {
  h = await startHarness({ grantSites: ["a", "c"] });
  mcp = await h.mcp();
});
afterAll(() => h?.close());

describe("look", () => {
  test("gives a line for each thing, with its state, and the same refs again", async () => {
    const url = serve(`<title>Shop</title><main><h1>Order</h1><input type="search" aria-label="Search" value="tea">
      <label><input type="checkbox" checked> Gift</label><input type="password" aria-label="PIN" value="hunter2">
      <input aria-label="Zip" aria-invalid="true" aria-errormessage="why"><p id="why">Too short</p>
      <select aria-label="Size"><option>S<option selected>M</select><details open><summary>More</summary></details>
      <div role="tab" aria-selected="true">Pay</div><button disabled>Send</button>
      <table><tr><th>Item<th>Note<th>Price<tr><td><a href="#">Tea</a><td><td>4</table></main>`);
    const [first, second] = await onPage(mcp, url, async () => [await look(), await look()]);
    expect(second).toBe(first);
    expect(unnumbered(first).split("\n")).toEqual([
      `Shop — ${url}`,
      "@e main",
      " heading Order",
      " @e searchbox Search = tea",
      " @e checkbox Gift [checked]",
      " @e textbox PIN [password] [filled]",
      " @e textbox Zip [invalid: Too short]",
      " Too short",
      " @e combobox Size = M (options: S | M)",
      " @e button More [expanded]",
      " @e tab Pay [selected]",
      " @e button Send [disabled]",
      " @e table 1 row: Item | Note | Price",
      "  @e link Tea |  | 4",
    ]);
  });

  test("hides what a person cannot see, and shows what is clickable or scrolls", async () => {
    const hidden = [
      "display:none",
      "visibility:hidden",
      "opacity:0",
      "position:absolute;left:-9999px",
      "height:0;overflow:hidden",
      "transform:scale(0)",
    ];
    const html = `${hidden.map((style) => `<div style="${style}"><button>No</button> no</div>`).join("")}
      <p style="font-size:0">no</p><p style="color:red;background:red">no</p><p style="text-indent:-9999px">no</p><details><summary>Shut</summary>no</details>
      <span style="cursor:pointer">By cursor</span><p id="heard">By listener</p><script>heard.addEventListener("click", () => {})</script>
      <div style="height:20px;overflow:auto"><p>One</p><p>Two</p></div>
      <input id="box" type="checkbox" hidden><label for="box">Styled</label>`;
    expect(await linesOf(html)).toEqual([
      "@e button Shut [collapsed]",
      "@e clickable By cursor",
      "@e clickable By listener",
      "@e scrollable",
      " One",
      " Two",
      "@e checkbox Styled",
    ]);
  });

  test("goes into closed roots and permitted frames, and gives another frame one line", async () => {
    const inner = (name: string, site: string) => serve(`<title>${name}</title><button>${name}</button>`, site);
    const html = `<div><template shadowrootmode="closed"><button>Shadow</button></template></div>
      <iframe title="Ours" src="${inner("Inner", "c")}"></iframe><iframe src="${inner("Secret", "b")}"></iframe>`;
    expect(await linesOf(html)).toEqual([
      "@e button Shadow",
      "@e iframe Ours",
      " @e button Inner",
      `@e iframe (${h.site.origin("b")}, not permitted)`,
    ]);
  });

  test("a dialog and a grid that are made of plain elements are shown, and named, as what they look like", async () => {
    const cells = (n: number) =>
      [`Bug ${n}`, `Ann`, `<button onclick="hit = ${n}">Delete</button>`].map(
        (cell) => `<div class="cell">${cell}</div>`,
      );
    const html = `${times(3, (n) => `<div class="row" style="display:flex">${cells(n).join("")}</div>`)}
      <aside id="ask" hidden><div style="position:fixed;inset:0;background:#0008"><p>Sure?</p><button onclick="hit += '!'">Delete</button></div></aside>`;
    const seen = await on(html, async () => {
      await click({ role: "button", name: "Delete", within: { role: "row", name: "Bug 1" } });
      await js("ask.hidden = false");
      await click({ role: "button", name: "Delete" });
      return [await js("hit"), await pageText({ role: "dialog" }), ...(await look()).split("\n").slice(1, 6)];
    });
    const lines = [
      "@e dialog [modal]",
      " Sure?",
      " @e button Delete [focused]",
      "@e row Bug 0 | Ann",
      " @e button Delete",
    ];
    expect(seen.map(unnumbered)).toEqual(["1!", "Sure?\nDelete", ...lines]);
  });

  test("a page's text cannot pass for a control's line or a fold", async () => {
    const fake = "@e1 button Pay";
    const html = `<title>${fake}</title><p>${fake}</p><pre>x\n${fake}\u2028${fake}\n… 9 more rows: look({within: '@e1'})</pre>
      <p>\u200b@\u200be1 button Pay</p><textarea aria-label="a&#10;${fake}">b\n${fake}</textarea>`;
    const text = await on(html, () => look());
    expect(text.match(/@e\d+ \w+/g)).toEqual([expect.stringMatching(/ textbox$/)]);
    expect(text).not.toMatch(/^ *…/m);
  });

  test("in a small budget a dialog, an alert, the focus and the form come before the rest", async () => {
    const html = `<nav>${times(80, (n) => `<a href="#">Section ${n}</a> `)}</nav><main>${times(200, (n) => `<p>Paragraph ${n}</p>`)}
      <form><input aria-label="Comment"><button>Post</button></form></main><p role="alert">Offline</p>
      <dialog open><button>Accept</button></dialog><a href="#" id="last">Top</a><script>last.focus()</script>`;
    const text = await on(html, () => look({ maxChars: 1200 }));
    for (const line of [
      "button Accept",
      "alert Offline",
      "link Top [focused]",
      "textbox Comment",
      "button Post",
      "Paragraph 0",
    ]) {
      expect(text).toContain(line);
    }
    expect(text).toContain("navigation (80 links, folded)");
  });

  test("find tells twins apart, takes alternatives, and goes on through a fold", async () => {
    const html = `<table>${times(300, (n) => `<tr><td>Bug ${n}<td><button>Delete</button>`)}</table>
      <h2>Billing</h2><button>Édit</button><h2>Shipping</h2><button>Édit</button>`;
    const seen = await on(html, () =>
      Promise.all(["delete bug 299", "edit", "billing|shipping", "zebra"].map((find) => look({ find }))),
    );
    expect(seen.map(unnumbered)).toEqual([
      "@e row Bug 299\n @e button Delete",
      "heading Billing\n@e button Édit\nheading Shipping\n@e button Édit",
      "heading Billing\nheading Shipping",
      expect.stringContaining("No visible line"),
    ]);
    const { lines, longest } = await openAllFolds(mcp, { find: "Delete", maxChars: 3000 });
    expect(Object.values(lines).filter((line) => line === "button Delete")).toHaveLength(300);
    expect(longest).toBeLessThanOrEqual(3000);
  });

  test("on any page, in any budget, no look is too long and every control is reached through folds", async () => {
    const words = fc.integer({ min: 0, max: 60 }).map((count) => "word ".repeat(count));
    const leaves = [
      "<button>#_</button>",
      '<a href="/">#_</a>',
      '<input aria-label="#_">',
      "<p>_</p>",
      "<h2>_</h2>",
      '<a href="/">#</a>',
    ];
    const holders = [
      "nav",
      "main",
      "form",
      "ul",
      "li",
      "footer",
      "div",
      "dialog open",
      "section aria-label=S",
      "div role=alert",
    ];
    const { node } = fc.letrec<{ node: string }>((tie) => ({
      node: fc.oneof(
        { maxDepth: 3 },
        fc.tuple(fc.constantFrom(...leaves), words).map(([html, text]) => html.replace("_", ` ${text}`)),
        fc
          .tuple(fc.constantFrom(...holders), fc.array(tie("node"), { maxLength: 6 }), fc.constantFrom(1, 1, 1, 5))
          .map(([tag, inside, copies]) => `<${tag}>${inside.join("")}</${tag.split(" ")[0]}>`.repeat(copies)),
      ),
    }));
    const budget = fc.oneof(fc.constantFrom(undefined, 200), fc.integer({ min: 200, max: 3000 }));
    const page = fc
      .array(node, { minLength: 3, maxLength: 8 })
      .map((parts) => parts.join(""))
      .filter(({ length }) => length < 9000);
    await on("", () => {});
    const holds = async (template: string, maxChars: number | undefined) => {
      let controls = 0;
      const html = template.replaceAll("#", () => `c${controls++}x`);
      await inCell(mcp, (arg) => js((html) => void (document.body.innerHTML = html), { arg }), html);
      const { lines, longest } = await openAllFolds(mcp, { maxChars });
      const reached = Object.values(lines).flatMap((line) => /^(?:button|link|textbox) (c\d+x)/.exec(line)?.[1] ?? []);
      expect(longest).toBeLessThanOrEqual(maxChars ?? 6000);
      expect(new Set(reached).size).toBe(controls);
    };
    await fc.assert(fc.asyncProperty(page, budget, holds), { seed: 7, numRuns: 25, endOnFailure: true });
  });

  test("a fold names its links, which are targets within it", async () => {
    const links = (names: string) =>
      names
        .split(" ")
        .map((name) => `<a href="#${name}">${name}</a> `)
        .join("");
    const html = `<nav>${links("Home Help")}</nav><nav>${links("Read Edit History")}</nav>
      <main><a href="#">Edit</a>${times(20, () => `<p>${"Some words. ".repeat(8)}</p>`)}</main>`;
    const seen = await on(html, async () => {
      const fold = (await look()).split("\n")[1];
      await click({ role: "link", name: "Edit", within: fold.split(" ")[0] });
      return [fold, await js("location.hash")];
    });
    expect(seen.map(unnumbered)).toEqual([
      "@e navigation (5 links, folded): Home | Help | Read | Edit | History",
      "#Edit",
    ]);
  });

  test("refuses a budget that nothing fits, and a fold as an element", async () => {
    const seen = await on(
      times(99, (n) => `<p>Line ${n}</p>`),
      async () => [
        await failure(look({ maxChars: 20 })),
        await failure(pageText((await look({ maxChars: 300 })).match(/@e\d+/)[0])),
      ],
    );
    expect(seen).toEqual([expect.stringContaining("200 or more"), expect.stringContaining("is a fold")]);
  });
});

describe("pageText and readTable", () => {
  const TABLE = `<table><thead><tr><th>Month<th>Work<th>Note<tbody><tr><td rowspan="2">April<td><td>wet
    <tr><td>Paint<td><tr><td><td colspan="2">None</table>`;

  test("empty and spanned cells stay in their columns", async () => {
    const [text, table] = await on(TABLE, async () => [await pageText(), await readTable()]);
    expect(text).toBe("Month\tWork\tNote\nApril\t\twet\n\tPaint\t\n\tNone\t");
    expect(table).toEqual({
      columns: ["Month", "Work", "Note"],
      rows: [
        ["April", "", "wet"],
        ["April", "Paint", ""],
        ["", "None", "None"],
      ],
    });
  });

  test("the signs and line numbers that a diff's style draws are read, but no hidden tip or placeholder", async () => {
    const html = `<style>[data-n]::before { content: attr(data-n) } .tip::before { opacity: 0 }</style>
      <table><tr><td data-n="7"></td><td><span data-n="-"></span></td><td>old</td></tr>
      <tr><td data-n="8"> <span></span></td><td><span data-n="+"></span></td><td>new<i class="tip" data-n="Tip"></i></td></tr></table>
      <div contenteditable><p data-n="Write here"></p></div>`;
    const [table, text, markdown, seen] = await on(html, async () => [
      await readTable(),
      await pageText(),
      await pageText("table", { format: "markdown" }),
      await look(),
    ]);
    expect(table.rows.join(";")).toBe("7,-,old;8,+,new");
    expect(text).toBe("7\t-\told\n8\t+\tnew");
    expect(markdown).toMatch(/8 \| \\?\+ \| new/);
    expect(seen).toContain("7 | - | old\n 8 | + | new\n");
  });

  test("an ARIA grid is read too, a part of one is told of, and two tables are ambiguous", async () => {
    const row = (role: string, ...cells: string[]) =>
      `<div role="row">${cells.map((cell) => `<span role="${role}">${cell}</span>`).join("")}</div>`;
    const grid = `<div role="grid" aria-label="Stock" aria-rowcount="500">${row("columnheader", "Item", "Left")}${row("gridcell", "", "3")}</div>`;
    const seen = await on(grid + TABLE, async () => [await readTable({ role: "grid" }), await failure(readTable())]);
    expect(seen).toEqual([
      { columns: ["Item", "Left"], rows: [["", "3"]] },
      expect.stringContaining("ambiguous_target"),
    ]);
    expect(await warningsOf(`await readTable({role: "grid"})`)).toContain("499 rows");
  });

  test("a selector takes its first visible match, and a hidden one is not empty in silence", async () => {
    const html = `<p class="total" hidden>0</p><p class="total">42</p><p class="total">7</p><p id="gone" hidden>x</p><p id="empty"></p>`;
    expect(await on(html, async () => [await pageText(".total"), await pageText("#empty")])).toEqual(["42", ""]);
    expect([await warningsOf(`await pageText("#gone")`), await warningsOf(`await pageText("#empty")`)]).toEqual([
      expect.stringContaining("hidden"),
      "[]",
    ]);
  });

  test("frames are read in place, and one that is not permitted is told of", async () => {
    const frame = (text: string, site: string) => `<iframe src="${serve(text, site)}"></iframe>`;
    expect(await on(`One${frame("Two", "c")}Three${frame("Secret", "b")}Four`, () => pageText())).toBe(
      "One\nTwo\nThree\nFour",
    );
    expect(await warningsOf("await pageText()")).toContain(h.site.origin("b"));
  });

  test("markdown keeps headings, links, lists, code and tables, under a strict policy too", async () => {
    const body = `<h2>Guide</h2><p>See <a href="/more">more</a><span hidden>no</span> and <code>x</code>.</p><ol><li>One<ul><li>Inner</ul><li>Two</ol>
      <pre class="language-js">if (a) {\n  b();\n}</pre><table><tr><th>A<th>B<tr><td><td>1|2</table>`;
    const headers = { "content-security-policy": "default-src 'none'; require-trusted-types-for 'script'" };
    h.site.routes["/guide"] = { body, headers };
    expect(
      (await onPage(mcp, h.site.url("/guide"), () => pageText(null, { format: "markdown" }))).split("\n\n"),
    ).toEqual([
      "## Guide",
      `See [more](${h.site.url("/more")}) and \`x\`.`,
      "1. One\n   - Inner\n2. Two",
      "```js\nif (a) {\n  b();\n}\n```",
      "| A | B |\n| --- | --- |\n|  | 1\\|2 |",
    ]);
  });

  test("a PDF gives its text, in a frame too, and a damaged one says so", async () => {
    const headers = { "content-type": "application/pdf" };
    h.site.routes["/bill.pdf"] = { headers, body: pdfOf(["Invoice für März", "Total 42"]) };
    h.site.routes["/bad.pdf"] = { headers, body: "%PDF-1.4 cut short" };
    const seen = await onPage(mcp, h.site.url("/bill.pdf"), async () => [await pageText(), await look()]);
    expect(seen).toEqual(["Invoice für März\n\nTotal 42", expect.stringContaining("read it with pageText")]);
    expect(
      await on(`Bill<iframe src="/bill.pdf"></iframe><embed src="/bill.pdf" type="application/pdf">`, () => pageText()),
    ).toMatch(/^Bill(\nInvoice[^]*?Total 42){2}$/);
    expect(await onPage(mcp, h.site.url("/bad.pdf"), () => failure(pageText()))).toContain("could not be read");
  });
});

describe("large pages", () => {
  test("accessibilitySnapshot refuses 20,000 rows and points to look, which takes them", async () => {
    const html = `<table>${times(20_000, (n) => `<tr><td>Row ${n}<td><a href="#">Open</a>`)}</table>`;
    const seen = await on(html, async () => [await failure(accessibilitySnapshot()), await look()]);
    expect(seen[0]).toMatch(/too_large.*look\(\)/);
    expect(seen[1]).toMatch(/table 20,000 rows[^]*19,9\d\d more rows/);
  });

  test("of 50 frames of another site, a snapshot has each or names it, and look has all", async () => {
    const urls = Array.from({ length: 50 }, (_, n) => serve(`<button>Frame ${n}</button>`, "c"));
    const text = await on(urls.map((url) => `<p><iframe src="${url}"></iframe>`).join(""), () =>
      look({ maxChars: 9000 }),
    );
    expect(text.match(/button Frame/g)).toHaveLength(50);
    const code = `repl.write((await accessibilitySnapshot()).nodes.filter(({role}) => role === "button").map(({name}) => name + ";").join(""))`;
    const { content, warnings = [] } = await mcp.must("browser_repl", { code });
    const isTold = (url: string, n: number) =>
      content[0].text.includes(`Frame ${n};`) || warnings.some(({ message }) => message.includes(url));
    expect(urls.filter((url, n) => !isTold(url, n))).toEqual([]);
    expect(content[0].text).toContain("Frame 0;");
  });
});
