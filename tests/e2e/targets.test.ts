import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { appRoutes } from "../support/bundle-app.ts";
import { inCell, onPage } from "../support/cells.ts";
import { type Harness, type Mcp, startHarness } from "../support/harness.ts";

let h: Harness;
let mcp: Mcp;
let pages = 0;

function serve(html: string, site = "a") {
  const path = `/page-${++pages}`;
  h.site.routes[path] = `<!doctype html>${html}`;
  return h.site.url(path, site);
}
const on = (html: string, code, ...args) => onPage(mcp, serve(html), code, ...args);
const closed = (html: string) => `<div><template shadowrootmode="closed">${html}</template></div>`;
/** What each target reads as, or its error. */
const readAll = (html: string, targets: unknown[]) =>
  on(html, (all) => Promise.all(all.map((each) => pageText(each).catch((error) => error.message))), targets);

beforeAll(async () => {
  h = await startHarness({ grantSites: ["a", "c"] });
  mcp = await h.mcp();
});
afterAll(() => h?.close());

describe("by what a person sees", () => {
  test("each form finds its element; space and case are ignored, and a whole match beats a part", async () => {
    const html = `<button>Save draft</button><button> SAVE\n</button><button hidden>Save</button>
      <label>E-mail <input value="by label"></label><input placeholder="Search here" value="by placeholder">
      <label>Town *</label><input value="by a loose label"><p>Some <b>bold</b> words</p>`;
    const targets = [
      { role: "button", name: "save" },
      { role: "button", name: "draft" },
      { role: "button", nth: 0 },
      { label: "e-mail" },
      { label: "Town" },
      { placeholder: "search" },
      { text: "some bold" },
      "text=Save",
    ];
    const fields = ["by label", "by a loose label", "by placeholder"];
    expect(await readAll(html, targets)).toEqual([
      "SAVE",
      "Save draft",
      "Save draft",
      ...fields,
      "Some bold words",
      "SAVE",
    ]);
  });

  test("a row names its own control, in a table or among plain elements, and Bug 1 is not Bug 12", async () => {
    const bugs = [12, 1, 13];
    const table = bugs.map((n) => `<tr><td>Bug ${n}<td><button aria-label="Delete">t${n}</button>`).join("");
    const divs = bugs.map(
      (n) => `<div class="item"><span>Task ${n}</span><button aria-label="Delete">d${n}</button></div>`,
    );
    const inRow = (name: string) => ({ role: "button", name: "Delete", within: { role: "row", name } });
    const seen = await readAll(
      `<table>${table}</table><div>${divs.join("")}</div>`,
      ["Bug 1", "Bug 12", "Task 1"].map(inRow),
    );
    expect(seen).toEqual(["t1", "t12", "d1"]);
  });

  test("reaches open and closed shadow roots and permitted frames, and no other frame", async () => {
    const frame = (name: string, site: string) =>
      `<iframe src="${serve(closed(`<button class="${name}">${name} one</button>`), site)}"></iframe>`;
    const html = `<div><template shadowrootmode="open"><button class="open">open one</button></template></div>
      <section><template shadowrootmode="closed"><slot></slot>${closed(`<button class="nested">nested one</button>`)}</template>Text</section>
      ${frame("same", "a")}${frame("cross", "c")}${frame("secret", "b")}
      <iframe sandbox srcdoc="<button class='inert'>inert one</button>"></iframe>`;
    const names = ["open", "nested", "same", "cross", "inert", "secret"];
    const seen = await readAll(
      html,
      names.flatMap((name) => [{ role: "button", name }, `.${name}`]),
    );
    expect(seen.slice(0, -2)).toEqual(names.slice(0, -1).flatMap((name) => [`${name} one`, `${name} one`]));
    expect(seen.at(-2)).toMatch(/target_not_found.*not permitted was not searched/);
    expect(seen.join()).not.toContain("secret");
  });

  test("finds a closed root that is attached later", async () => {
    const seen = await on(`<div id="host">Light</div>`, async () => {
      const before = await waitForElement({ text: "Late" }, { timeoutSec: 0 });
      await js(`setTimeout(() => (host.attachShadow({ mode: "closed" }).innerHTML = "<p>Late</p>"), 30), 0`);
      return [before, await waitForElement({ text: "Late" })];
    });
    expect(seen).toEqual([false, true]);
  });

  test("twins are ambiguous and listed with refs that work; a miss gives the nearest", async () => {
    const rows = Array.from({ length: 7 }, (_, n) => `<li>Order ${n} <button aria-label="Cancel">c${n}</button>`);
    const seen = await on(`<ul>${rows.join("")}</ul><button>Submit order</button>`, async () => {
      const twins = await pageText({ role: "button", name: "Cancel" }).catch((error) => error);
      const miss = await pageText({ role: "button", name: "Sumbit order" }).catch((error) => error);
      const refs = twins.message.match(/@e\d+/g);
      return [twins.code, twins.message, await Promise.all(refs.map((ref) => pageText(ref))), miss.code, miss.message];
    });
    expect(seen).toEqual([
      "ambiguous_target",
      expect.stringMatching(/7 visible elements: @e\d+ button Cancel in the row Order 0;/),
      ["c0", "c1", "c2", "c3", "c4"],
      "target_not_found",
      expect.stringMatching(/Nearest: @e\d+ button Submit order/),
    ]);
  });

  test("the inside of a word or a number is no part of a name, though a word's beginning is", async () => {
    const html = `<button>Unsubscribe</button><button>Labels</button><button>Add labelled box</button><p>Unsaved</p>
      <ul><li>Bug 12</li><li><span>Task 1</span><span>2 days</span></li></ul><button>保存する</button>`;
    const seen = await readAll(html, [
      { role: "button", name: "Subscribe" },
      { text: "Saved" },
      { role: "row", name: "Bug 1" },
      { role: "row", name: "Task 1" },
      { role: "button", name: "Add label" },
      { role: "button", name: "保存" },
    ]);
    const missed = expect.stringContaining("target_not_found");
    expect(seen).toEqual([missed, missed, missed, "Task 12 days", "Add labelled box", "保存する"]);
    expect(seen[0]).toMatch(/Nearest: @e\d+ button Unsubscribe/);
  });

  test("a menu that shows only an icon goes by the name that look gives it", async () => {
    const html = `<div role="menu" style="cursor: pointer"><svg class="octicon-kebab" width="9" height="9"></svg></div>`;
    const seen = await on(html, async () => [
      await look(),
      await waitForElement({ role: "menu", name: "kebab" }, { timeoutSec: 0 }),
    ]);
    expect(seen).toEqual([expect.stringContaining("menu kebab"), true]);
  });

  test("a twin behind a modal dialog is not meant, and exact takes no part of a name", async () => {
    const html = `<button aria-label="Delete">page</button><dialog><button aria-label="Delete">dialog</button>
      <button>Save and close</button></dialog><script>document.querySelector("dialog").showModal()</script>`;
    const seen = await readAll(html, [
      { role: "button", name: "Delete" },
      { role: "button", name: "Save", exact: true },
    ]);
    expect(seen).toEqual(["dialog", expect.stringContaining("target_not_found")]);
  });

  test("other tools' dialects and wrong shapes are refused with our form", async () => {
    const dialects = [
      "//button",
      "role=button[name='Go']",
      "button:has-text('Go')",
      "div >> text=Go",
      "e12",
      "aria/Go",
      "a:contains(Go)",
    ];
    const shapes = [{ name: "Go" }, { role: "button", text: "Go" }, 7];
    const seen = await readAll(`<a title="a >> b=c">Go</a>`, [
      ...dialects,
      ...shapes,
      { text: "Go", nth: -1 },
      `a[title="a >> b=c"]`,
    ]);
    expect(seen.slice(0, -2)).toEqual(
      [...dialects, ...shapes].map(() => expect.stringContaining('{role: "button", name: "Save"}')),
    );
    expect(seen.slice(-2)).toEqual([expect.stringContaining("from 0"), "Go"]);
  });
});

describe("stale targets", () => {
  test("a ref, a node or a copy of a node means nothing in the next document, or in another tab", async () => {
    const other = serve("<button>Delete</button>".repeat(30), "c");
    const seen = await on(
      "<button>Keep</button>",
      async (other) => {
        const codes = (targets) => Promise.all(targets.map((each) => pageText(each).catch((error) => error.code)));
        const ref = (await look()).match(/@e\d+/)[0];
        const node = (await accessibilitySnapshot()).nodes.find(({ role }) => role === "button");
        const first = await currentTab();
        await newTab(other);
        await waitForLoad();
        await look();
        const inOtherTab = await codes([ref, node]);
        await closeTab();
        await switchTab(first);
        const back = await codes([ref, node]);
        await gotoUrl(other);
        await waitForLoad();
        await look();
        const copies = await codes([{ backendNodeId: node.backendNodeId }]);
        await accessibilitySnapshot();
        copies.push(await click(node).catch((error) => error.code));
        return [inOtherTab, back, [...copies, ...(await codes([ref, node, { ...node }]))], await codes(["@e99999"])];
      },
      other,
    );
    expect(seen).toEqual([
      Array(2).fill("stale_target"),
      ["Keep", "Keep"],
      Array(5).fill("stale_target"),
      ["target_not_found"],
    ]);
  });

  test("a ref or node of a row that now shows another item is stale, and its neighbour's is not", async () => {
    const rows = [1, 2, 3].map(
      (n) => `<div class="row"><span id="n${n}">item ${n}</span><button>Delete</button></div>`,
    );
    const seen = await on(rows.join(""), async () => {
      const refs = [...(await look()).matchAll(/(@e\d+) button Delete/g)].map(([, ref]) => ref);
      const nodes = (await accessibilitySnapshot()).nodes.filter(({ role }) => role === "button");
      await js(`n2.textContent = "item 52"`);
      const read = () =>
        Promise.all([refs[0], nodes[0], refs[1], nodes[1]].map((each) => pageText(each).catch((error) => error.code)));
      return [await read(), (await look()).includes(`${refs[1]} `), await read()];
    });
    const outcome = ["Delete", "Delete", "stale_target", "stale_target"];
    expect(seen).toEqual([outcome, false, outcome]);
  });

  test("in a virtual list that reuses its rows, a click deletes the item that was seen or nothing", async () => {
    Object.assign(h.site.routes, await appRoutes("virtual-list"));
    const seen = await onPage(mcp, h.site.url("/virtual-list"), async () => {
      const ref = (await look({ find: "item 2 delete" })).match(/(@e\d+) button Delete/)[1];
      const node = (await accessibilitySnapshot()).nodes.filter(({ role }) => role === "button")[2];
      await js("list.scrollTop = 50 * 30");
      await waitForElement({ text: "item 52" });
      const errors = [await failure(click(ref)), await failure(click(node))];
      await click({ role: "button", name: "Delete", within: { role: "row", name: "item 53" } });
      return [...errors, await js("deleted")];
    });
    expect(seen).toEqual([expect.stringContaining("stale_target"), expect.stringContaining("stale_target"), [53]]);
  });

  test("a button that an application keeps for its next record is stale, and its menu is not", async () => {
    const seen = await on(
      `<nav><button>Menu</button></nav><main><h1 id="name">Invoice 1</h1><button>Delete</button></main>`,
      async () => {
        const refs = (await look({ find: "button" })).match(/@e\d+/g);
        const read = () => Promise.all(refs.map((ref) => pageText(ref).catch((error) => error.code)));
        await js(`history.pushState(null, "", "?sorted")`);
        const sorted = await read();
        await js(`history.pushState(null, "", "/invoice/2"), (document.querySelector("h1").textContent = "Invoice 2")`);
        return [sorted, await read()];
      },
    );
    expect(seen).toEqual([
      ["Menu", "Delete"],
      ["Menu", "stale_target"],
    ]);
  });

  test("refs outlast a detach of the debugger", async () => {
    const ref = await on("<button>Stay</button>", async () => (await look()).match(/@e\d+/)[0]);
    await inCell(mcp, () => cdp("Network.setBlockedURLs", { urls: ["*.png"] }));
    const { tabId } = await inCell(mcp, () => currentTab());
    await mcp.must("browser_repl", { code: `await switchTab(${tabId})`, reset: true });
    expect(await inCell(mcp, async (ref) => [await pageText(ref), await look()], ref)).toEqual([
      "Stay",
      expect.stringContaining(`${ref} button Stay`),
    ]);
  });
});

test("a page's own globals cannot break the runtime, and a cell cannot reach it", async () => {
  const html = `<form><input name="firstChild"><input name="parentNode"><button id="runtime">Go</button></form><script>
    Array.from = Array.prototype.map = JSON.stringify = Element.prototype.getBoundingClientRect = window.getComputedStyle = null</script>`;
  const seen = await on(html, async () => {
    const text = [await pageText({ role: "button" }), await look({ find: "Go" })];
    const worlds = [];
    for (let contextId = 1; contextId < 400; contextId++) {
      const expression = `Symbol.for("runtime") in globalThis`;
      worlds.push(
        await cdp("Runtime.evaluate", { expression, contextId }).then(
          ({ result }) => result.value,
          () => "refused",
        ),
      );
    }
    return [...text, [...new Set(worlds.map(String))].sort()];
  });
  expect(seen).toEqual(["Go", expect.stringMatching(/^@e\d+ button Go$/), ["false", "refused"]]);
});
