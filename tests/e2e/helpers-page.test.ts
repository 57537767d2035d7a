import { createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { cdpTool, inCell, onPage } from "../support/cells.ts";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";

let h: Harness;
let mcp: Mcp;
let pages = 0;

function serve(html: string, site = "a") {
  const path = `/page-${++pages}`;
  h.site.routes[path] = `<!doctype html>${html}`;
  return h.site.url(path, site);
}
const on = (html: string, code, ...args) => onPage(mcp, serve(html), code, ...args);
const sha256 = (bytes: Buffer) => createHash("sha256").update(bytes).digest("hex");
const pngSize = (png: Buffer) => [png.readUInt32BE(16), png.readUInt32BE(20)];

beforeAll(async () => {
  h = await startHarness({ grantSites: ["a"] });
  const allowed = dirname(h.workspace.write("allowed/keep.txt", ""));
  mcp = await h.mcp(["--allow-dir", allowed]);
});
afterAll(() => h?.close());

describe("js", () => {
  test("values that JSON lacks survive both ways, and a node is undefined", async () => {
    const seen = await on("<p>Text</p>", async () => {
      const odd = [NaN, -0, -Infinity, 2n ** 70n, undefined, null, "'\"\n\u2028"];
      const back = await js(async (arg) => arg, { arg: { odd } });
      const alone = await Promise.all(
        ["NaN", "-0", "1n", "document.body", "let a = 1; document.body"].map((each) => js(each)),
      );
      return [
        odd.every((each, index) => Object.is(each, back.odd[index])),
        [NaN, -0, 1n, undefined, undefined].every((each, index) => Object.is(each, alone[index])),
        await js(({ a }) => typeof a, { arg: { a: undefined } }),
        await js("{ a: 1 } // An object, not a block."),
        await js(async () => new Proxy({ a: [1] }, {})),
        await js(
          Object.values({
            async method() {
              return "method";
            },
          })[0],
        ),
      ];
    });
    expect(seen).toEqual([true, true, "undefined", { a: 1 }, { a: [1] }, "method"]);
  });

  test("runs once, and rejects with the page's error or Chrome's words for a navigation", async () => {
    const seen = await on("<script>runs = 0</script>", async () => [
      await failure(js("runs++; null.x")),
      await failure(js(() => Promise.reject("plain"))),
      await failure(js("window")),
      await js("runs"),
      await failure(js("location.reload(), new Promise(() => {})")),
    ]);
    expect(seen).toEqual([
      expect.stringMatching(/^TypeError: Cannot read properties of null/),
      "plain",
      expect.stringContaining("refers to itself"),
      1,
      expect.stringMatching(/Inspected target navigated or closed|Execution context was destroyed/),
    ]);
  });
});

describe("reading", () => {
  test("gotoUrl gives Chrome's reply, and pageInfo the page", async () => {
    const url = serve(`<title>Tall</title><body style="margin: 0; height: 3000px">`);
    const [failed, reply, info] = await inCell(
      mcp,
      async (url) => {
        const replies = [await gotoUrl("http://a.localhost:1/"), await gotoUrl(url)];
        await waitForLoad();
        await js("scrollTo(0, 40)");
        return [...replies, await pageInfo()];
      },
      url,
    );
    expect(failed.errorText).toMatch(/^net::ERR_/);
    expect(reply).toMatchObject({ frameId: expect.any(String), loaderId: expect.any(String) });
    expect(info).toEqual({
      url,
      title: "Tall",
      viewport: { width: expect.any(Number), height: expect.any(Number) },
      scroll: { x: 0, y: 40 },
      page: { width: expect.any(Number), height: 3000 },
      ready_state: "complete",
      dialog: null,
    });
  });

  test("accessibilitySnapshot lists nodes in order with their states, and masks passwords", async () => {
    const html = `<title>Form</title><div><div><input aria-label="User" value="ada"></div></div>
      <input type="password" aria-label="Password" value="hunter2"><input type="checkbox" aria-label="Keep" checked>
      <button disabled aria-pressed="mixed" aria-expanded="false">Bold</button><button aria-hidden="true">Unseen</button>`;
    const { title, nodes } = await on(html, () => accessibilitySnapshot());
    const backendNodeId = expect.any(Number);
    expect(title).toBe("Form");
    expect(nodes.filter(({ role }) => ["textbox", "checkbox", "button"].includes(role))).toEqual([
      { backendNodeId, role: "textbox", name: "User", value: "ada" },
      { backendNodeId, role: "textbox", name: "Password", value: "•••••••" },
      { backendNodeId, role: "checkbox", name: "Keep", checked: true },
      { backendNodeId, role: "button", name: "Bold", disabled: true, pressed: "mixed", expanded: false },
    ]);
    expect(JSON.stringify(nodes)).not.toContain("hunter2");
  });

  test("pageText reads what a reader sees", async () => {
    const html = `<h1>Big  <b>news</b></h1><p hidden>no</p><style>p {}</style><input type="password" value="no">
      <div id="card"><template shadowrootmode="open">[<slot></slot>]</template>slotted</div>
      <table><tr><td>a<td>b<tr><td>c<td>d</table><details><summary>More</summary>no</details><pre>x\n  y</pre>`;
    const seen = await on(html, async () => [
      await pageText(),
      await pageText("#card"),
      await failure(pageText("#none")),
    ]);
    expect(seen).toEqual([
      "Big news\n[slotted]\na\tb\nc\td\nMore\nx\n  y",
      "[slotted]",
      expect.stringContaining("No element"),
    ]);
  });

  test("captureScreenshot writes a PNG that maxDim only shrinks", async () => {
    const chosen = join(h.workspace.dir, "allowed", "shot.png");
    const { viewport, paths, refused } = await on(
      `<body style="margin: 0; height: 2000px">`,
      async (chosen, outside) => ({
        viewport: (await pageInfo()).viewport,
        paths: [
          await captureScreenshot(),
          await captureScreenshot(null, false, 9000),
          await captureScreenshot(null, false, 300),
          await captureScreenshot(chosen, true),
        ],
        refused: await failure(captureScreenshot(outside)),
      }),
      chosen,
      join(h.workspace.dir, "shot.png"),
    );
    const [plain, roomy, small, full] = paths.map((path) => pngSize(readFileSync(path)));
    expect([plain, roomy]).toEqual([0, 1].map(() => [viewport.width, viewport.height]));
    expect([small[0], full[1], paths[3]]).toEqual([300, 2000, chosen]);
    expect(refused).toContain("path_not_allowed");
  });

  test("a screenshot of a 20,000 px page arrives as an image within the limit", async () => {
    await on(`<body style="margin: 0; height: 20000px; background: linear-gradient(red, blue)">`, () => {});
    const code = "await repl.emitImage({ path: await captureScreenshot(undefined, true) })";
    const { raw } = await mcp.must("browser_repl", { code });
    const [width, height] = pngSize(Buffer.from(raw.content.find(({ type }) => type === "image").data, "base64"));
    expect(height).toBe(2000);
    expect(width).toBeLessThan(200);
  });
});

describe("waits", () => {
  test("waitForElement knows its four states, in shadow roots and for nodes", async () => {
    const html = `<p hidden>a</p><p id="shown">b</p><i hidden></i><div id="host"><template shadowrootmode="open"></template></div>`;
    const seen = await on(html, async () => {
      const states = (target) =>
        Promise.all(
          ["attached", "detached", "visible", "hidden"].map((state) =>
            waitForElement(target, { state, timeoutSec: 0 }),
          ),
        );
      const node = (await accessibilitySnapshot()).nodes.find(({ name }) => name === "b");
      const now = [await states("p"), await states("i"), await states("u")];
      const later = [
        waitForElement("u"),
        waitForElement("p", { state: "hidden" }),
        waitForElement(node, { state: "detached" }),
      ];
      await js("setTimeout(() => { host.shadowRoot.innerHTML = '<u>c</u>'; shown.remove() }, 50)");
      return [...now, await Promise.all(later)];
    });
    expect(seen).toEqual([
      [true, false, true, false],
      [true, false, false, true],
      [false, true, false, true],
      [true, true, true],
    ]);
  });

  test("waits go on through navigations and a site that is not granted, of which only the origin shows", async () => {
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    h.site.routes["/release"] = () => (release(), "");
    h.site.routes["/released"] = () => released.then(() => "");
    const home = serve(`<title>Home</title><p id="done">Back</p>`);
    const away = serve(
      `<title>Away</title><p id="done">Not this</p><script>fetch("/released").then(() => (location = "${home}"))</script>`,
      "b",
    );
    const seen = await on(
      "",
      async (away, release) => {
        const found = waitForElement("#done", { timeoutSec: 40 });
        const arrived = waitForEvent("Page.frameNavigated");
        await gotoUrl(away);
        await arrived;
        const there = [await pageInfo(), await waitForElement("#done", { timeoutSec: 0.1 }), await failure(pageText())];
        await httpGet(release);
        return [...there, await found, await pageText()];
      },
      away,
      h.site.url("/release"),
    );
    const withheld = { url: h.site.origin("b"), title: "", withheld: true, dialog: null };
    expect(seen).toEqual([withheld, false, expect.stringContaining("site_not_granted"), true, "Back"]);
  });

  test("waitForLoad and waitForNetworkIdle are false while a request hangs, and true after it", async () => {
    const hanging = [];
    h.site.routes["/hang"] = (_, response) => void hanging.push(response);
    await inCell(
      mcp,
      (url) => gotoUrl(url).then(() => waitForElement("img", { state: "attached" })),
      serve(`<img src="/hang">`),
    );
    await until(() => hanging.length);
    expect(await inCell(mcp, () => Promise.all([waitForLoad(0.1), waitForNetworkIdle(0.05, 0.2)]))).toEqual([
      false,
      false,
    ]);
    hanging[0].end();
    expect(await inCell(mcp, () => Promise.all([waitForLoad(), waitForNetworkIdle(0.05)]))).toEqual([true, true]);
  });

  test("a wait longer than its cell gives its own result first", async () => {
    await on("", () => {});
    const reply = await mcp.must("browser_repl", {
      code: "repl.write(await waitForElement('p', { timeoutSec: 99 }))",
      timeout_sec: 2,
    });
    expect(reply.content).toMatchObject([{ text: "false" }]);
  });

  test("events are awaited by closures, several at once, and drained", async () => {
    h.site.routes["/data.json"] = { json: { n: 1 } };
    const seen = await on("", async () => {
      await drainEvents();
      let requestId;
      const waits = [
        waitForEvent("Network.responseReceived", {
          predicate: ({ params }) => params.response.url.endsWith("/data.json") && (requestId = params.requestId),
        }),
        waitForEvent("Network.loadingFinished", { predicate: ({ params }) => params.requestId === requestId }),
      ];
      await js(() => fetch("/data.json").then((response) => response.text()));
      const [response] = await Promise.all(waits);
      const { body } = await cdp("Network.getResponseBody", { requestId });
      const drained = (await drainEvents()).filter(({ params }) => params.requestId === requestId);
      const again = (await drainEvents()).filter(({ method }) => method === "Network.responseReceived");
      const none = await waitForEvent("Page.frameNavigated", { timeoutSec: 0.05 });
      return { keys: Object.keys(response).sort(), body, first: drained[0].method, again, none };
    });
    expect(seen).toEqual({
      keys: ["method", "params", "sessionId", "time"],
      body: '{"n":1}',
      first: expect.stringMatching(/^Network\.requestWillBeSent/),
      again: [],
      none: null,
    });
  });

  test("a new REPL hears the event right behind a reply, and drains but does not await earlier ones", async () => {
    const url = h.site.url("/early");
    h.site.routes["/early"] = "<script>console.log('early')</script>";
    const run = async (code: string, reset = false) =>
      JSON.parse((await mcp.must("browser_repl", { code, reset })).content[0].text);
    const next = `await gotoUrl("${url}");
      const event = await waitForEvent("Page.frameNavigated", { timeoutSec: 5 });
      await waitForLoad();
      repl.write(JSON.stringify(event))`;
    expect(await run(next, true)).toMatchObject({ params: { frame: { url } } });

    const load = `await gotoUrl("${url}"); await waitForLoad();`;
    const logged = `(await drainEvents()).filter(({ method }) => method === "Runtime.consoleAPICalled").length`;
    expect(await run(`${load} repl.write(${logged})`, true)).toBe(1);

    await run(`${load} repl.write(0)`, true);
    const stale = `await waitForEvent("Runtime.consoleAPICalled", { timeoutSec: 0.4 })`;
    expect(await run(`repl.write(JSON.stringify([${stale}, ${logged}]))`)).toEqual([null, 1]);
  });
});

test("cdp sends raw commands, and fails in Chrome's words or with a refusal's code", async () => {
  const seen = await on("<script>secret = 1</script>", async () => {
    const { frameTree } = await cdp("Page.getFrameTree");
    const { executionContextId } = await cdp("Page.createIsolatedWorld", { frameId: frameTree.frame.id });
    const { result } = await cdp("Runtime.evaluate", { expression: "typeof secret", contextId: executionContextId });
    const { targetInfos } = await cdp("Target.getTargets", {}, null);
    return [
      result.value,
      targetInfos.map(({ targetId }) => targetId).includes((await currentTab()).targetId),
      await failure(cdp("DOM.querySelector", { nodeId: (await cdp("DOM.getDocument")).root.nodeId, selector: "[" })),
      await cdp("Network.getAllCookies").catch((error) => error.code),
    ];
  });
  expect(seen).toEqual([
    "undefined",
    true,
    expect.stringMatching(/^CDP DOM\.querySelector failed: .* \(code -\d+\)$/),
    "command_not_allowed",
  ]);
});

test("ensureRealTab after closeTab moves to a web page, and opens no tab", async () => {
  const seen = await on(
    "<title>First</title>",
    async (second) => {
      const before = await listTabs();
      await newTab(second);
      await closeTab();
      const real = await ensureRealTab();
      return { before, after: await listTabs(), real, current: await currentTab() };
    },
    serve("<title>Second</title>"),
  );
  expect(seen.after).toEqual(seen.before);
  expect([seen.real.title, seen.current.title]).toEqual(["First", "First"]);
});

test("tabs are opened, listed, switched and closed", async () => {
  const seen = await on(
    "<title>First</title>",
    async (second) => {
      const first = await currentTab();
      const blank = await newTab();
      const counts = [(await listTabs()).length, (await listTabs(false)).length];
      const real = await ensureRealTab();
      await switchTab(blank);
      const reused = (await newTab(second)) === blank;
      await waitForLoad();
      const titles = [await js("document.title"), await js("document.title", { targetId: first.targetId })];
      await closeTab();
      const session = await switchTab(first.tabId);
      const { result } = await cdp("Runtime.evaluate", { expression: "document.title" }, session);
      return { first, counts, real, reused, titles, raw: result.value, left: await listTabs() };
    },
    serve("<title>Second</title>"),
  );
  const { targetId, url } = seen.first;
  expect(seen).toEqual({
    first: { targetId, url, tabId: expect.any(Number), title: "First" },
    counts: [2, 1],
    real: { targetId, url, title: "First" },
    reused: true,
    titles: ["Second", "First"],
    raw: "First",
    left: [seen.first],
  });
});

describe("dialogs", () => {
  test("a tool sees the confirm() that its click opened, and answers it", async () => {
    const body = `await click("button");
      const { dialog } = await pageInfo();
      const blocked = await js("1").catch((error) => error.code);
      await handleDialog({ accept: true });
      return [dialog.type, dialog.message, blocked, await js("document.title")];`;
    await mcp.must("install_tool", { namespace: "dialogs", source: cdpTool("answer", h.site.pattern(), body) });
    const url = serve(`<button onclick="document.title = confirm('Delete it?')">Delete</button>`);
    const result = await mcp.must("invoke_tool", { tool: "dialogs/answer", url });
    expect(result.output).toEqual(["confirm", "Delete it?", "dialog_open", "true"]);
    expect(result.warnings).toContainEqual(expect.objectContaining({ code: "dialog_open" }));
  });

  test("other tabs go on while a prompt waits for a later cell", async () => {
    const url = serve(`<title>Ask</title><button onclick="document.title = prompt('Name?')">Ask</button>`);
    const info = await onPage(mcp, url, () => click("button").then(pageInfo));
    expect(info).toEqual({ url, title: "Ask", dialog: expect.objectContaining({ type: "prompt", message: "Name?" }) });
    const other = await h.mcp();
    const otherUrl = serve("<title>Other</title>");
    expect(
      await inCell(
        other,
        (url) =>
          newTab(url)
            .then(() => waitForLoad())
            .then(() => js("document.title")),
        otherUrl,
      ),
    ).toBe("Other");
    const seen = await inCell(mcp, async () => {
      await handleDialog({ accept: true, promptText: "Ada" });
      return [await js("document.title"), await failure(handleDialog({ accept: true }))];
    });
    expect(seen).toEqual(["Ada", expect.stringContaining("No dialog is open")]);
  });

  test("unsaved work is not dropped unless the code accepts the page's question", async () => {
    const seen = await on(
      `<input id="draft"><script>onbeforeunload = (event) => event.preventDefault()</script>`,
      async (elsewhere) => {
        await fillInput("input", "unsaved");
        const asked = await failure(gotoUrl(elsewhere));
        const { type } = await handleDialog({ accept: false });
        const kept = await js("draft.value");
        await failure(gotoUrl(elsewhere));
        await handleDialog({ accept: true });
        return [asked, type, kept, await waitForElement("#elsewhere")];
      },
      serve(`<p id="elsewhere">Left</p>`),
    );
    expect(seen).toEqual([expect.stringContaining("dialog_open"), "beforeunload", "unsaved", true]);
  });
});

describe("files", () => {
  const bytes = randomBytes(3 * 1024 * 1024);

  test("an upload of 3 MB arrives whole, and a file outside the allowed folders does not", async () => {
    h.site.routes["POST /upload"] = "";
    const html = `<input type="file" hidden onchange="fetch('/upload', { method: 'POST', body: this.files[0] })"><p>Words`;
    const refusals = await on(
      html,
      async (path, outside) => {
        const refusals = [
          await failure(uploadFile("input", outside)),
          await failure(uploadFile("p", path, { timeoutSec: 0 })),
        ];
        await uploadFile("input", [path]);
        return refusals;
      },
      h.workspace.write("allowed/big.bin", bytes),
      h.workspace.write("private.txt", "private"),
    );
    expect(refusals).toEqual([
      expect.stringContaining("path_not_allowed"),
      expect.stringContaining("not a file input"),
    ]);
    await until(() => h.site.count("/upload"));
    expect(h.site.received("/upload").map((request) => sha256(request.bytes))).toEqual([sha256(bytes)]);
  });

  test("an attachment and a Blob are downloaded to their final paths", async () => {
    h.site.routes["/report"] = { headers: { "content-disposition": 'attachment; filename="report.bin"' }, body: bytes };
    const html = `<a id="file" href="/report">File</a> <a id="blob" download="note.txt">Blob</a>
      <script>blob.href = URL.createObjectURL(new Blob(["from a Blob"]))</script>`;
    const [attachment, blob, none] = await on(html, async () => {
      await click("#file");
      const attachment = await waitForDownload();
      const blob = waitForDownload();
      await click("#blob");
      return [attachment, await blob, await failure(waitForDownload({ timeoutSec: 0.1 }))];
    });
    expect(attachment).toEqual({
      path: expect.stringMatching(/report\.bin$/),
      url: h.site.url("/report"),
      bytes: bytes.length,
    });
    expect(sha256(readFileSync(attachment.path))).toBe(sha256(bytes));
    expect([readFileSync(blob.path, "utf8"), none]).toEqual([
      "from a Blob",
      "Waited 0.1 s for a download, but none finished.",
    ]);
  });

  test("httpGet sends its headers and no cookies, and throws on an error status", async () => {
    h.site.routes["/echo"] = ({ headers }) => `${String(headers["x-test"])} ${headers.cookie}`;
    const seen = await on(
      `<script>document.cookie = "id=1"</script>`,
      async (origin) => [
        await httpGet(`${origin}/echo`, { "x-test": "yes" }),
        await failure(httpGet(`${origin}/missing`)),
      ],
      h.site.origin(),
    );
    expect(seen).toEqual(["yes undefined", expect.stringContaining("404")]);
  });
});
