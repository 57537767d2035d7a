import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { LIMITS } from "../../shared/base/limits.ts";
import { cdpTool, inCell, onPage, textsOf } from "../support/cells.ts";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";

let h: Harness;
let mcp: Mcp;

const BLOG = `<title>Blog</title><h1>Blog</h1><script>document.modelContext.registerTool({
  name: "get_latest_articles",
  description: "The newest articles.",
  inputSchema: { type: "object", properties: { limit: { type: "integer" } } },
  execute: async ({ limit }) => ({ articles: [5, 4, 3, 2, 1].slice(0, limit).map((n) => ({ url: location.origin + "/article?n=" + n })) }),
})</script>`;

const routes = {
  "/": BLOG,
  "/article": ({ query }) => `<nav>Menu</nav><article><h1>Article ${query.n}</h1><p>Text ${query.n}.</p></article>`,
  "/form": `<form toolname="subscribe" tooldescription="Subscribes." method="post" action="/subscribe">
    <input name="email"><button>Send</button></form>`,
  "POST /subscribe": ({ body }) => `<p id="result">Welcome, ${new URLSearchParams(body).get("email")}</p>`,
  "/started": "",
};

const cell = (code: string, more = {}, client = mcp) => client.call("browser_repl", { code, ...more });
const written = async (code: string, more = {}, client = mcp) =>
  textsOf(await client.must("browser_repl", { code, ...more }));

beforeAll(async () => {
  h = await startHarness({ routes, grantSites: ["a"] });
  mcp = await h.mcp();
});
afterAll(() => h?.close());

describe("whole steps in one cell", () => {
  test("finds the site's tool, calls it, and reads the pages that it names", async () => {
    const texts = await written(`
      await gotoUrl("${h.site.url("/")}");
      await waitForLoad();
      const entry = (await webmcp.listTools()).find((each) => each.name === "get_latest_articles" && each.tool.name === each.name);
      const { output } = await webmcp.invokeTool(entry.tool_ref, { limit: 3 });
      for (const { url } of output.articles) {
        await gotoUrl(url);
        await waitForLoad();
        repl.write(await pageText("article"));
      }`);
    expect(texts).toEqual([5, 4, 3].map((n) => `Article ${n}\nText ${n}.`));
  });

  test("calls a form tool, submits the form with the helpers and reads the result", async () => {
    const seen = await onPage(mcp, h.site.url("/form"), async () => {
      const [entry] = await webmcp.listTools({ excludeCustom: true });
      const { status } = await webmcp.invokeTool(entry.tool_ref, { email: "ada@a.test" });
      await click("button");
      await waitForElement("#result");
      return [status, await pageText(), await webmcp.invokeTool(entry.tool_ref).catch((error) => error.code)];
    });
    expect(seen).toEqual(["awaiting_submission", "Welcome, ada@a.test", "tool_not_found"]);
    expect(h.site.count("POST /subscribe")).toBe(1);
  });
});

describe("output", () => {
  test("text keeps its order and channels, and the last value is not printed", async () => {
    const reply = await cell(`const loop = {}; loop.self = loop;
      repl.write("a"); console.log("b", 1n); console.warn("c"); repl.write(loop); "not printed"`);
    expect(reply).toMatchObject({ success: true, content_truncated: false });
    expect(reply.content).toEqual(
      [
        ["write", "a"],
        ["stdout", "b 1n"],
        ["stderr", "c"],
        ["write", "{ self: [Circular] }"],
      ].map(([channel, text], index) => ({ index, type: "text", channel, text })),
    );
  });

  test("images from a path, a data URL and bytes arrive as MCP image content", async () => {
    const reply = await cell(`
      await repl.emitImage({ path: await captureScreenshot() });
      const dataUrl = await js(() => document.createElement("canvas").toDataURL("image/jpeg"));
      await repl.emitImage(dataUrl);
      await repl.emitImage({ bytes: Uint8Array.from(atob(dataUrl.split(",")[1]), (c) => c.charCodeAt(0)) });
      repl.write(await repl.emitImage(new Uint8Array(9 * 2 ** 20)).catch((error) => error.code));`);
    const images = reply.raw.content.filter(({ type }) => type === "image");
    expect(images.map(({ mimeType }) => mimeType)).toEqual(["image/png", "image/jpeg", "image/jpeg"]);
    expect(Buffer.from(images[0].data, "base64").toString("latin1", 1, 4)).toBe("PNG");
    expect([images[2].data, textsOf(reply)]).toEqual([images[1].data, ["too_large"]]);
  });

  test.each(["'x'.repeat(999)", "''"])("endless output of %s is cut, and says so", async (text) => {
    const reply = await cell(`for (let i = 0; i < 1e6; i++) repl.write(${text})`);
    expect(reply).toMatchObject({ success: true, content_truncated: true });
    expect(textsOf(reply).join("").length).toBeLessThanOrEqual(256 * 1024);
    expect(reply.content.length).toBeLessThanOrEqual(LIMITS.replItems + 1);
  });

  test("an unhandled rejection or a timer's error is printed, and the REPL goes on", async () => {
    const reply = await cell(`var alive = 1; Promise.reject(new Error("lost"));
      setTimeout(() => { throw new Error("late") }); await waitMs(50)`);
    expect(reply.success).toBe(true);
    expect(textsOf(reply).sort()).toEqual(
      [/^Uncaught Error: late\n.*cell-\d+:2/, /^Uncaught Error: lost\n.*cell-\d+:1/].map((text) =>
        expect.stringMatching(text),
      ),
    );
    expect(await written("repl.write(alive)")).toEqual(["1"]);
  });
});

describe("state", () => {
  test("a throw gives the output so far, the cell's line and a screenshot, and keeps the state", async () => {
    const reply = await cell("let kept = 1; repl.write('before');\nawait click('#none', { timeoutSec: 0 })");
    expect(reply).toMatchObject({ success: false, error: expect.stringContaining("nothing matches") });
    expect(reply.stack).toMatch(/\n {4}at cell-\d+:2$/);
    expect([textsOf(reply), reply.raw.content.filter(({ type }) => type === "image").length]).toEqual([["before"], 1]);
    expect((await cell("kept = 2;\nlet = ;")).error).toContain("line 2");
    expect(await written("repl.write(kept)")).toEqual(["1"]);
  });

  test("a helper left over from a failed cell sends no input during the next", async () => {
    await onPage(mcp, h.site.url("/article"), () => {});
    const failed = await cell(
      `var left = click("#later", { timeoutSec: 50 }); await Promise.all([left, js("throw 1")])`,
    );
    expect(failed.success).toBe(false);
    const seen = await inCell(mcp, async () => {
      await js(`document.body.innerHTML = '<button id="later" onclick="this.textContent = 1">Untouched</button>'`);
      return [await failure(left), await pageText()];
    });
    expect(seen).toEqual([expect.stringContaining("The cell that started this helper has ended"), "Untouched"]);
  });

  test("named REPLs are apart, a reset empties one, and memory outlasts both and the server", async () => {
    await written("const mine = 1; await repl.memory.set('order', { id: 7 })", { session_id: "one" });
    expect(await written("repl.write(typeof mine)", { session_id: "two" })).toEqual(["undefined"]);
    expect(await written("repl.write(typeof mine)", { session_id: "one", reset: true })).toEqual(["undefined"]);
    const program = `const { get, keys, delete: forget } = repl.memory;
      repl.write([await get("order"), await keys(), await forget("order"), await get("order")])`;
    const run = await h.cli(["run", "-"], { input: program });
    expect([run.code, run.stdout.trim()]).toEqual([0, '[ { id: 7 }, [ "order" ], true, undefined ]']);
  });

  test("an endless loop costs only its own REPL, and the last step is named", async () => {
    await written("var other = 1");
    const { repl_id } = await cell("var gone = 1", { session_id: "loop" });
    const reply = await cell("await waitMs(1);\nfor (;;);", { session_id: "loop", timeout_sec: 1 });
    expect(reply).toMatchObject({
      success: false,
      repl_terminated: true,
      repl_id,
      error: expect.stringContaining("waitMs on line 1"),
    });
    expect(await written("repl.write(typeof gone)", { session_id: "loop" })).toEqual(["undefined"]);
    expect(await written("repl.write(other)")).toEqual(["1"]);
  });

  test("a sleep past the deadline is named as the stuck step, and what follows it never runs", async () => {
    const reply = await cell("await waitMs(9000); repl.write('after')", { session_id: "loop", timeout_sec: 1 });
    expect(reply).toMatchObject({ content: [], error: expect.stringContaining("waiting for waitMs") });
    expect(reply.repl_terminated).toBeUndefined();
  });

  test("code has the documented globals, and no way out", async () => {
    const seen = await inCell(mcp, async () => ({
      extra:
        "fetch XMLHttpRequest WebSocket Worker BroadcastChannel MessageChannel importScripts postMessage close Blob indexedDB navigator chrome"
          .split(" ")
          .filter((name) => name in globalThis),
      uuid: crypto.randomUUID(),
      works: [
        structuredClone(atob(btoa("a"))),
        new TextDecoder().decode(new TextEncoder().encode("é")),
        new URL("a:b?c=d").searchParams.get("c"),
      ],
      timer: await new Promise((resolve) => globalThis.setTimeout(resolve, 1, "fired")),
    }));
    expect(seen).toEqual({
      extra: [],
      uuid: expect.stringMatching(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/),
      works: ["a", "é", "d"],
      timer: "fired",
    });
    expect((await cell("const load = () => import('node:fs'); await load()")).error).toContain("There are no modules");
  });
});

describe("the sandbox's death", () => {
  async function crashSandbox() {
    const { cdp } = h.browser;
    const { targetId } = (await cdp.targets()).find(({ url }) => url.endsWith("/sandbox/sandbox.html"));
    const sessionId = await cdp.attach(targetId);
    const crashed = new Promise((resolve) => cdp.once("Inspector.targetCrashed", resolve));
    cdp.send("Page.crash", {}, sessionId).catch(() => {});
    await crashed;
  }

  test("every caller is told, and the next call works, also after a crash while idle", async () => {
    const body = `if (input.hang) await js("fetch('/started').then(() => {})").then(() => waitMs(50_000)); return "ok"`;
    await mcp.must("install_tool", { namespace: "crash", source: cdpTool("wait", h.site.pattern(), body) });
    const other = await h.mcp();
    const { tab_id } = await other.must("open_tab", { url: h.site.url("/") });
    const invoke = (input) => other.call("invoke_tool", { tool: "crash/wait", tab_id, input });
    await onPage(mcp, h.site.url("/"), () => {});
    const calls = [invoke({ hang: true }), cell(`await js("fetch('/started').then(() => {})"); await waitMs(50_000)`)];
    await until(() => h.site.count("/started") === 2);
    await crashSandbox();
    expect(await Promise.all(calls)).toMatchObject([
      { status: "error", code: "outcome_unknown" },
      { success: false, repl_terminated: true },
    ]);
    expect([(await invoke({})).output, await written("repl.write(1)")]).toEqual(["ok", ["1"]]);

    await crashSandbox();
    expect([await written("repl.write(2)"), (await invoke({})).output]).toEqual([["2"], "ok"]);
  });

  test("a restarted service worker drops the old workers", async () => {
    const workers = async () =>
      (await h.browser.cdp.targets())
        .filter(({ url }) => url.endsWith("/sandbox.html"))
        .map(({ targetId }) => targetId);
    await written("setInterval(() => {}, 10)");
    const [old] = await workers();
    const not = h.browser.nativeHostPid();
    await h.browser.stopServiceWorker();
    await h.browser.connected({ not });
    await until(async () => !(await workers()).includes(old));
    expect([typeof old, await written("repl.write(3)")]).toEqual(["string", ["3"]]);
  });
});

describe("from program to tool", () => {
  test("a cell's tools run as live closures or in the page, and end with the REPL", async () => {
    const seen = await onPage(
      mcp,
      h.site.url("/"),
      async (pattern) => {
        let calls = 0;
        const define = (kind, name, execute) => ({
          kind,
          match: { url_patterns: [pattern] },
          tool: { name, inputSchema: {} },
          execute,
        });
        const tools = [
          define("cdp", "count", async () => [++calls, await js("document.title")]),
          define("cdp", "stray", () => httpGet("http://b.localhost/")),
          define("page", "heading", () => document.querySelector("h1").textContent),
        ];
        const added = await webmcp.addCustomTools({ namespace: "draft", tools });
        const results = [];
        for (const { name } of added) results.push(await webmcp.invokeTool(`draft/${name}`));
        const conflict = await webmcp.addCustomTools({ namespace: "draft", tools }).catch((error) => error.code);
        const removed = await webmcp.removeCustomTool(added.find(({ name }) => name === "stray").id);
        const left = (await webmcp.listCustomTools())
          .filter(({ namespace }) => namespace === "draft")
          .map(({ name }) => name);
        return { results: results.map(({ output, code }) => output ?? code), conflict, removed, left: left.sort() };
      },
      h.site.pattern(),
    );
    expect(seen).toEqual({
      results: [[1, "Blog"], expect.stringMatching(/^site_not_/), "Blog"],
      conflict: "custom_tool_conflict",
      removed: true,
      left: ["count", "heading"],
    });
    expect((await mcp.must("invoke_tool", { tool: "draft/count" })).output).toEqual([2, "Blog"]);
    await cell("", { reset: true });
    expect(await mcp.call("invoke_tool", { tool: "draft/count" })).toMatchObject({ code: "tool_not_found" });
  });

  describe("a cell's own cdp tool", () => {
    const withTool = (body: string, code: string) =>
      cell(
        `await gotoUrl("${h.site.url("/")}"); await waitForLoad();
        var started = Promise.withResolvers(), finish = Promise.withResolvers();
        const tools = ${cdpTool("own", h.site.pattern(), body)}
        await webmcp.addCustomTools({ namespace: "overlap", tools, forceOverwriteNamespace: true });
        ${code}`,
        { session_id: "overlap", timeout_sec: 30, screenshot_on_error: false },
      );

    test("does not take the output of a cell that goes on, nor leave it hanging", async () => {
      const reply = await withTool(
        "started.resolve(); await finish.promise",
        `const call = webmcp.invokeTool("overlap/own");
        await started.promise;
        repl.write("a");
        finish.resolve();
        await waitMs(100_000).catch(() => repl.write("b"));
        await waitMs(0)`,
      );
      expect(reply).toMatchObject({ success: false, error: expect.stringContaining("Await webmcp.invokeTool") });
      expect([textsOf(reply), reply.repl_terminated]).toEqual([["a", "b"], undefined]);
      expect((await cell("await js('1')", { session_id: "overlap" })).repl_id).toBe(reply.repl_id);
    });

    test("leaves code behind that sends nothing, however it retries", async () => {
      const reply = await withTool(
        `waitForEvent("Page.never");
        const pauses = [() => {}, () => new Promise((done) => setTimeout(done)), () => repl.memory.keys()];
        for (const pause of pauses) (async () => {
          await waitMs(100_000).catch(() => {});
          await pause();
          for (;;) try { return await js("document.title = 'Touched'"); } catch {}
        })().catch(() => {});`,
        `repl.write((await webmcp.invokeTool("overlap/own")).status);
        await repl.memory.keys();
        repl.write(await js("document.title"))`,
      );
      expect(textsOf(reply), reply.error).toEqual(["completed", "Blog"]);
    });
  });

  test("a definition is tried in a cell, installed, and called by name after Chrome has restarted", async () => {
    const body = `await gotoUrl("${h.site.url("/article")}?n=" + input.n); await waitForLoad(); return { heading: await pageText("h1") };`;
    const source = cdpTool("read_article", h.site.pattern(), body);
    const tried = await written(`await gotoUrl("${h.site.url("/")}"); await waitForLoad(); const tools = ${source}
      await webmcp.addCustomTools({ namespace: "blog", tools });
      repl.write((await webmcp.invokeTool("blog/read_article", { n: 1 })).output)`);
    expect(tried).toEqual(['{ heading: "Article 1" }']);
    await mcp.must("install_tool", { namespace: "blog", source });
    await mcp.close();
    await h.browser.restart();
    const result = await (await h.mcp()).must("invoke_tool", { tool: "blog/read_article", input: { n: 2 } });
    expect(result).toMatchObject({ status: "completed", output: { heading: "Article 2" } });
  });
});
