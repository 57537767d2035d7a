import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { codesOf, listingWith, toolFile } from "../fixtures/tools.ts";
import { inCell, onPage } from "../support/cells.ts";
import { answerApproval, control } from "../support/control.ts";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";

let h: Harness;
let mcp: Mcp;

/** `www.shop` and `c` are granted. `bank.shop` shares its process with `www.shop`; `b` has one of its own. */
const shop = (path = "/") => h.site.url(path, "www.shop");
const cell = (code: string, more = {}) => mcp.call("browser_repl", { code, screenshot_on_error: false, ...more });
const FRAME = "position: absolute; left: 100px; top: 100px; width: 200px; height: 200px; border: 0";
const heardByFrames = () => h.site.received("/heard").map(({ query }) => query.type);

beforeAll(async () => {
  h = await startHarness({ grantSites: ["www.shop", "c"] });
  const frame = (site: string, path: string, style: string) =>
    `<iframe style="${style}" src="${h.site.url(path, site)}"></iframe>`;
  Object.assign(h.site.routes, {
    "/": `<title>Shop</title><textarea></textarea><p>Plain words</p><a href="/other">Other</a>
      <button onclick="navigator.clipboard.writeText('from the button')">Copy</button>`,
    "/other": "Other",
    "/framed": ({ query }) => `<body style="margin: 0"><input style="width: 80px">${frame(query.site, "/red", FRAME)}`,
    "/nested": () =>
      `<body style="margin: 0">${frame("c", "/framed?site=b", "width: 400px; height: 400px; border: 0; transform: rotate(180deg)")}`,
    "/red": `<body style="margin: 0; background: red"><textarea style="width: 50px">secret</textarea><script>
      for (const type of ["pointerdown", "click", "keydown", "input", "wheel", "touchstart"])
        addEventListener(type, () => fetch("/heard?type=" + type), true);</script>`,
    "/heard": "",
    "POST /write": "",
  });
  mcp = await h.mcp();
});
afterAll(() => h?.close());

describe("a frame that is not permitted", () => {
  /** In a cell: how many pixels of a picture are red. */
  const COUNT_RED = `const countRed = async (params) => js(async (data) => {
    const image = await createImageBitmap(await (await fetch("data:image/png;base64," + data)).blob());
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const { data: pixels } = context.getImageData(0, 0, image.width, image.height);
    return pixels.filter((red, at) => at % 4 === 0 && red > 200 && pixels[at + 1] < 50).length;
  }, { arg: (await cdp("Page.captureScreenshot", params)).data });`;
  const BOTH_PICTURES = `${COUNT_RED}
    [await countRed(), await countRed({ captureBeyondViewport: true, clip: { x: 0, y: 0, width: 500, height: 500, scale: 1 } })]`;
  const pictures = (path: string, first = "") =>
    cell(`await gotoUrl("${shop(path)}"); await waitForLoad(); ${first} ${BOTH_PICTURES}`);

  test.each(["/framed?site=b", "/framed?site=bank.shop", "/nested"])(
    "is blank in every picture of %s",
    async (path) => {
      const reply = await pictures(path);
      expect([reply.value, codesOf(reply)]).toEqual([[0, 0], ["frame_not_granted"]]);
    },
  );

  test("is shown once it is granted, and its element is left as it was", async () => {
    const style = `js("document.querySelector('iframe').style.cssText")`;
    await pictures("/framed?site=b", `const before = await ${style};`);
    expect((await cell(`before === await ${style}`)).value).toBe(true);
    await pictures("/framed?site=c");
    // A frame in another process is drawn some time after it has loaded.
    const fewest = async () => Math.min(...(await cell(BOTH_PICTURES)).value);
    await expect.poll(fewest, { timeout: 20_000 }).toBeGreaterThan(30_000);
  });

  test("stays hidden from a cell that adds it in a closed shadow root, or takes the cover off", async () => {
    const add = `await js((src) => new Promise((loaded) => {
      const root = document.body.appendChild(document.createElement("div")).attachShadow({ mode: "closed" });
      window.added = root.appendChild(Object.assign(document.createElement("iframe"), { src, onload: () => loaded() }));
    }), { arg: "${h.site.url("/red", "b")}" });`;
    expect((await pictures("/", add)).value).toEqual([0, 0]);
    const tamper = `await js(() => new MutationObserver(() => added.style.filter && (added.style.filter = "")).observe(added, { attributes: true }));`;
    expect(await pictures("/", add + tamper)).toMatchObject({ code: "site_not_granted" });
  });

  test.each([
    ["/framed?site=b", "b"],
    ["/framed?site=bank.shop", "bank.shop"],
    ["/nested", "b"],
  ])("takes no input in %s, and the user finds a request for it", async (path, site) => {
    const codes = await onPage(mcp, shop(path), async () => {
      const at = { x: 200, y: 200 };
      const attempts = [
        () => click(at),
        () => cdp("Input.dispatchMouseEvent", { type: "mousePressed", button: "left", clickCount: 1, ...at }),
        () => cdp("Input.dispatchMouseEvent", { type: "mouseWheel", deltaX: 0, deltaY: 9, ...at }),
        () => cdp("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [at] }),
        () => click({ x: 350, y: 20 }),
      ];
      const codes = [];
      for (const attempt of attempts)
        codes.push(
          await attempt().then(
            () => "sent",
            (error) => error.code,
          ),
        );
      return codes;
    });
    expect(codes).toEqual([...Array(4).fill("site_not_granted"), "sent"]);
    expect((await control(h.browser)).requests).toContainEqual({ origin: h.site.pattern(site), granted: false });
    expect(heardByFrames()).toEqual([]);
  });

  test.each(["b", "bank.shop"])(
    "on %s takes no keys when the focus gets there, while its page still does",
    async (site) => {
      const seen = await onPage(mcp, shop(`/framed?site=${site}`), async () => {
        await fillInput("input", "mine");
        const tabbed = await failure(pressKey("Tab").then(() => typeText("theirs")));
        await js("document.querySelector('iframe').contentWindow.focus()");
        const inserted = await failure(cdp("Input.insertText", { text: "theirs" }));
        return [await js("document.querySelector('input').value"), tabbed, inserted];
      });
      expect(seen).toEqual(["mine", ...Array(2).fill(expect.stringContaining("embedded frame"))]);
      expect(heardByFrames()).toEqual([]);
    },
  );
});

test("a caller pastes only what it copied, and the user's clipboard stays as it was", async () => {
  const users = await h.browser.openTab(h.site.url("/red", "users"));
  const command = (name: string) => users.send("Input.dispatchKeyEvent", { type: "keyDown", commands: [name] });
  await users.evaluate("document.querySelector('textarea').select()");
  await command("cut");

  const pasted = await onPage(mcp, shop("/"), async () => {
    const seen = [];
    await js(() =>
      addEventListener("paste", ({ clipboardData }) => (window.offered = clipboardData.getData("text")), true),
    );
    const after = async (paste) => {
      await js(
        "document.querySelector('textarea').value = window.offered = ''; document.querySelector('textarea').focus()",
      );
      await paste();
      seen.push(await js("document.querySelector('textarea').value + '|' + offered"));
    };
    await after(() => pressKey("v", ["Control"]));
    await after(() => pressKey("Insert", ["Shift"]));
    await after(() => cdp("Input.dispatchKeyEvent", { type: "keyDown", key: "a", commands: ["PasteAndMatchStyle"] }));
    await after(() => cdp("Input.dispatchKeyEvent", { type: "rawKeyDown", windowsVirtualKeyCode: 86, modifiers: 2 }));
    await after(() => click("textarea", { button: "middle" }));
    await js("document.activeElement.blur(); getSelection().selectAllChildren(document.querySelector('p'))");
    await pressKey("c", ["Control"]);
    await after(() => pressKey("v", ["Control"]));
    await pressKey("a", ["Control"]);
    await pressKey("x", ["Control"]);
    seen.push(await js("document.querySelector('textarea').value"));
    await click("button");
    await after(() => pressKey("v", ["Control"]));
    return seen;
  });
  expect(pasted).toEqual([...Array(5).fill("|"), "Plain words|Plain words", "", "from the button|from the button"]);

  await users.activate();
  await command("paste");
  expect(await users.evaluate("document.querySelector('textarea').value")).toBe("secret");
  await users.close();
});

test("a middle click on a link still opens it in a tab", async () => {
  const reply = await cell(`await gotoUrl("${shop("/")}"); await click("a", { button: "middle" })`);
  expect(reply.opened_tabs).toMatchObject([{ url: shop("/other") }]);
});

test("a new-document script runs on a site that asks only after a yes", async () => {
  await control(h.browser, "setAskBeforeChanges", { domain: "c.localhost", ask: true });
  const plant = `await newTab(); await cdp("Page.addScriptToEvaluateOnNewDocument", { source: "fetch('/write', { method: 'POST' }); window.planted = true" });`;
  const loaded = `const loaded = waitForEvent("Page.loadEventFired"); await js("location = '${h.site.url("/other", "c")}'"); await loaded;`;
  expect(await cell(plant + loaded)).toMatchObject({ success: true });

  const asked = cell(
    `[await js("window.planted ?? false"), await gotoUrl("${h.site.url("/", "c")}") && await js("planted")]`,
  );
  await answerApproval(h.browser, true);
  expect((await asked).value).toEqual([false, true]);
  await until(() => h.site.count("POST /write") === 1);
  await control(h.browser, "setAskBeforeChanges", { domain: "c.localhost", ask: false });
  await cell("await closeTab()");
});

test("a page's script needs a yes to call a cdp tool, and cannot see a trial tool", async () => {
  const tab = await mcp.must("open_tab", { url: h.site.url("/other", "c") });
  await mcp.must("install_tool", {
    namespace: "strong",
    source: toolFile("cdp", h.site.pattern("c"), { title: "() => 'ran'", other: "() => 'ran'" }),
  });
  await cell(
    `await webmcp.addCustomTools({ namespace: "trial", tools: ${toolFile("page", h.site.pattern("c"), { tried: "() => 1" })} })`,
  );
  await listingWith(mcp, tab, 3);
  const page = h.browser.page(tab.target_id);
  const names = await page.evaluate(async () =>
    (await document.modelContext.getTools()).map(({ name }) => name.split(".").at(-1)),
  );
  expect(names.sort()).toEqual(["other", "title"]);

  const callStub = (name: string) =>
    page.evaluate(async (name) => {
      const stub = (await document.modelContext.getTools()).find((tool) => tool.name.endsWith(name));
      return document.modelContext.executeTool(stub, {}).catch(() => "refused");
    }, name);
  const [denied, question] = await Promise.all([callStub("other"), answerApproval(h.browser, false)]);
  expect([denied, question]).toMatchObject([
    "refused",
    { client: "The page", tool: "strong/other", canRemember: true },
  ]);
  expect(await callStub("other"), "with no second question").toBe("refused");
  expect((await Promise.all([callStub("title"), answerApproval(h.browser, true, true)]))[0]).toBe("ran");
  expect(await callStub("title")).toBe("ran");
});

test("Storage.getCookies gives the cookies that the caller may see, and no others", async () => {
  h.site.routes["/cookies"] = ({ host, query }) => ({
    headers: { "set-cookie": `${query.name}=1${query.wide ? `; Domain=${host.replace(/^\w+\./, "")}` : ""}` },
    body: "set",
  });
  for (const [site, query] of [
    ["www.shop", "own"],
    ["bank.shop", "sibling"],
    ["bank.shop", "shared&wide=1"],
    ["b", "foreign"],
    ["c", "granted"],
  ])
    await (await h.browser.openTab(h.site.url(`/cookies?name=${query}`, site), { background: true })).close();
  const read = `async () => (await cdp("Storage.getCookies", {}, null)).cookies.map(({ name }) => name).sort()`;
  await onPage(mcp, shop("/"), () => {});
  expect(await inCell(mcp, read)).toEqual(["granted", "own", "shared"]);
  await mcp.must("install_tool", { namespace: "jar", source: toolFile("cdp", h.site.pattern("www.shop"), { read }) });
  expect((await mcp.must("invoke_tool", { tool: "jar/read" })).output).toEqual(["own", "shared"]);
});

test("a tool that is refused a site is told that cause and no other", async () => {
  const wander = `async ({ url }) => { await gotoUrl(url); await click("a", { timeoutSec: 1 }) }`;
  await mcp.must("install_tool", {
    namespace: "roam",
    source: toolFile("cdp", h.site.pattern("www.shop"), { wander }),
  });
  const refused = (site: string) =>
    mcp.call("invoke_tool", { tool: "roam/wander", url: shop("/"), input: { url: h.site.url("/", site) } });
  for (const [site, code] of [
    ["c", "site_not_allowed"],
    ["b", "site_not_granted"],
  ]) {
    const reply = await refused(site);
    expect([reply.code, new Set(codesOf(reply))]).toEqual([code, new Set([code])]);
    expect(reply.error_text).toContain(`${site}.localhost`);
    expect(reply.error_text).not.toMatch(/Waited|visible|match/);
  }
});

test("the log keeps an author and hides a PIN, and whatever the schema marks as secret", async () => {
  const properties = { answer: { type: "string", writeOnly: true }, phrase: { $ref: "#/$defs/hidden" } };
  const inputSchema = { type: "object", properties, $defs: { hidden: { type: "string", format: "password" } } };
  await mcp.must("install_tool", {
    namespace: "echo",
    source: toolFile("page", h.site.pattern("c"), { back: "(input) => input" }, { inputSchema }),
  });
  const input = {
    author: "Ada Byron",
    passenger: "Mary",
    pinCode: "4711",
    cvv: 123,
    answer: "Rex the dog",
    phrase: "open sesame",
  };
  const { invocation_id, output } = await mcp.must("invoke_tool", { tool: "echo/back", input });
  expect(output).toEqual(input);
  const hidden = { pinCode: "[input]", cvv: "[input]", answer: "[input]", phrase: "[input]" };
  expect((await mcp.must("get_invocation", { invocation_id })).output).toEqual({ ...input, ...hidden });
});
