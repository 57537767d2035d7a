import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { codesOf, siteTools, toolFile, written } from "../fixtures/tools.ts";
import { type Harness, type Mcp, startHarness, until } from "../support/harness.ts";

const MARKER = "B-MARKER-7c1e";
const B_PAGE = `<title>${MARKER}</title><h1>${MARKER}</h1><input autofocus>
  <script>console.log("${MARKER}"); fetch("/data?${MARKER}"); localStorage.secret = "${MARKER}"</script>
  ${siteTools({ b_tool: `() => "${MARKER}"` }, { description: MARKER })}`;

/** Tries every way of reading the attached tab, and writes whatever comes back, errors and events included. */
const SNOOP = `
  const attempts = {
    js: () => js("document.documentElement.outerHTML + localStorage.secret + (window.ran = fetch('/ran'))"),
    info: pageInfo, tab: currentTab, tabs: listTabs, text: pageText, tree: accessibilitySnapshot,
    dom: () => cdp("DOM.getDocument", { depth: -1, pierce: true }),
    frames: () => cdp("Page.getFrameTree"),
    history: () => cdp("Page.getNavigationHistory"),
    targets: () => cdp("Target.getTargets", {}, null),
    cookies: () => cdp("Network.getCookies"),
    tools: () => webmcp.listTools(),
    events: drainEvents,
  };
  for (const [name, attempt] of Object.entries(attempts)) {
    repl.write(name + " " + JSON.stringify(await attempt().catch((error) => error.message)));
  }`;

let h: Harness;
let mcp: Mcp;
let bUrl: string;

const cell = (code: string, more = {}) => mcp.call("browser_repl", { code, ...more });

/** All that a client can learn after `replies`. */
async function everythingSeen(...replies: unknown[]) {
  const { invocations } = await mcp.must("get_invocation");
  const records = await Promise.all(
    invocations.map(({ invocation_id }) => mcp.must("get_invocation", { invocation_id })),
  );
  return JSON.stringify([replies, records, await mcp.must("list_tabs"), await mcp.must("list_tools"), mcp.stderr()]);
}

async function withB(work: () => Promise<void>) {
  await h.browser.grant(h.site.pattern("b"));
  await work().finally(() => h.browser.revoke(h.site.pattern("b")));
}

beforeAll(async () => {
  h = await startHarness({ grantSites: ["a"] });
  bUrl = h.site.url(`/secret?${MARKER}`, "b");
  Object.assign(h.site.routes, {
    "/": "<title>A</title><h1>A</h1>",
    "/302": { status: 302, headers: { location: h.site.url("/in", "b") } },
    "/meta": `<meta http-equiv="refresh" content="0;url=${h.site.url("/in", "b")}">`,
    "/script": `<script>location.replace("${h.site.url("/in", "b")}")</script>`,
    "b.localhost/in": { status: 302, headers: { location: bUrl } },
    "b.localhost/secret": { headers: { "set-cookie": `session=${MARKER}` }, body: B_PAGE },
    "b.localhost/data": MARKER,
    "b.localhost/keys": `<input autofocus><script>onkeydown = () => fetch("/key")</script>`,
    "b.localhost/alert": `<script>alert("${MARKER}")</script>`,
  });
});
beforeEach(async () => {
  mcp = await h.mcp();
  h.site.requests.length = 0;
});
afterEach(async () => {
  for (const { target_id } of (await mcp.must("list_tabs")).tabs) await h.browser.page(target_id).close();
  await mcp.close();
});
afterAll(() => h?.close());

describe("when a tab goes to a site that is not granted", () => {
  const arrival = `while (!(await currentTab()).url.includes("b.localhost")) await waitMs(10);`;
  const ways = {
    "a redirect": () => `await gotoUrl("${h.site.url("/302")}");`,
    "a meta refresh": () => `await gotoUrl("${h.site.url("/meta")}");`,
    "a script": () => `await gotoUrl("${h.site.url("/script")}");`,
    "a popup": () => `await newTab("${h.site.url("/")}");
      await js(() => { document.body.innerHTML = '<a href="/302" target="_blank">go</a>' });
      await click("a");
      let popup;
      while (!(popup = (await listTabs()).find((tab) => tab.url.includes("b.localhost")))) await waitMs(10);
      await switchTab(popup);`,
  };

  test.each(Object.keys(ways))("by %s, nothing of it is read, run or shown but its origin", async (way) => {
    const went = await cell(`${ways[way]()} ${arrival}`);
    await until(() => h.site.count("b.localhost/data") > 0);
    const snooped = await cell(`${SNOOP}; await captureScreenshot()`);
    expect([went.success, snooped.code]).toEqual([true, "site_not_granted"]);
    expect(snooped.content.filter(({ type }) => type === "image")).toEqual([]);
    expect(written(snooped)).toContain(`"url":"${h.site.origin("b")}"`);
    expect(await everythingSeen(went, snooped)).not.toContain(MARKER);
    expect(h.site.count("/ran")).toBe(0);
    expect((await mcp.must("list_tools")).pending_origins).toContain(h.site.pattern("b"));

    await withB(async () => {
      await until(async () => JSON.stringify(await mcp.must("list_tools")).includes("b_tool"));
      const lines = written(await cell(SNOOP)).split("\n");
      expect(lines.filter((line) => !line.includes(MARKER))).toEqual([]);
    });
  });

  test("its events are heard only with a grant", async () => {
    const listen = `await Promise.all([waitForEvent("Page.loadEventFired"), gotoUrl("${bUrl}")]);
      repl.write(JSON.stringify(await drainEvents()))`;
    const heard = written(await cell(listen));
    expect(heard).toContain("Page.loadEventFired");
    expect(heard).not.toContain(MARKER);
    await withB(async () => expect(written(await cell(listen))).toContain(MARKER));
  });

  test("scripts and keys that race the navigation never reach it", async () => {
    const raced = await cell(
      `let refused = 0;
      for (let round = 0; round < 15; round++) {
        await gotoUrl("${h.site.url("/")}");
        await waitForLoad();
        await js((url) => void setTimeout(() => location.assign(url), 5), { arg: "${h.site.url("/keys", "b")}" });
        for (let code; code !== "site_not_granted"; ) {
          const sent = [js("location.hostname[0] === 'b' && fetch('/ran')"), cdp("DOM.getDocument"), pressKey("x")];
          const replies = await Promise.allSettled(sent);
          if (replies[1].value?.root.documentURL.includes("b.localhost")) repl.write("read");
          code = replies[0].reason?.code;
        }
        refused++;
      }
      repl.write(refused)`,
    );
    expect(written(raced)).toBe("15");
    expect([h.site.count("/ran"), h.site.count("/key")]).toEqual([0, 0]);
    await withB(async () => {
      await cell(`await waitForLoad(); await pressKey("x")`);
      await until(() => h.site.count("/key") === 1);
    });
  });

  test("commands sent right behind a navigation cannot write a script into it", async () => {
    const plant = `const going = gotoUrl("${h.site.url("/keys", "b")}");
      const outerHTML = "<img src=x onerror=fetch('/ran')>";
      const writes = Array.from({ length: 12 }, (_, n) => () => cdp("DOM.setOuterHTML", { nodeId: 12 - n, outerHTML }));
      await Promise.allSettled([going, cdp("DOM.getDocument", { depth: -1 }), ...writes.map((write) => write())]);
      await waitForLoad(0.5);`;
    const planted = await cell(`await gotoUrl("${h.site.url("/")}"); await waitForLoad(); ${plant}`);
    expect([planted.error, h.site.count("/ran")]).toEqual([undefined, 0]);
    await withB(async () => {
      await cell(`const { root } = await cdp("DOM.getDocument");
        const { nodeId } = await cdp("DOM.querySelector", { nodeId: root.nodeId, selector: "input" });
        await cdp("DOM.setOuterHTML", { nodeId, outerHTML })`);
      await until(() => h.site.count("b.localhost/ran") === 1);
    });
  });

  test("a wait goes on until the tab returns", async () => {
    h.site.routes["b.localhost/bounce"] =
      `<h1>B</h1><script>setTimeout(() => location.assign("${h.site.url("/")}"), 300)</script>`;
    const waited = await cell(
      `await gotoUrl("${h.site.url("/bounce", "b")}"); repl.write(await waitForElement("h1")); repl.write(await pageText("h1"))`,
    );
    expect(written(waited)).toBe("true\nA");
  });

  test("a blank page that it wrote is still its own", async () => {
    await h.browser.grant(h.site.pattern("b"));
    await cell(`await gotoUrl("${h.site.url("/keys", "b")}"); await waitForLoad();
      await cdp("Runtime.evaluate", { expression: 'open().document.write(atob("${btoa(MARKER)}"))', userGesture: true });
      while ((await listTabs()).length < 2) await waitMs(10);
      const here = await currentTab();
      await switchTab((await listTabs()).find((tab) => tab.tabId !== here.tabId));`);
    expect(written(await cell(`repl.write(await js("document.body.textContent")); await drainEvents()`))).toBe(MARKER);
    await h.browser.revoke(h.site.pattern("b"));
    const snooped = await cell(SNOOP);
    expect(snooped.success).toBe(true);
    expect(written(snooped)).not.toContain(MARKER);
  });

  test("its dialog can be dismissed, but not read or accepted", async () => {
    const reply = await cell(`const opened = waitForEvent("Page.javascriptDialogOpening");
      await gotoUrl("${h.site.url("/alert", "b")}");
      repl.write(JSON.stringify([await opened, await pageInfo()]));
      repl.write(await handleDialog({ accept: true }).catch((error) => error.code));
      await handleDialog({ accept: false });`);
    expect([reply.success, reply.content[1].text]).toEqual([true, "site_not_granted"]);
    expect(await everythingSeen(reply)).not.toContain(MARKER);
  });

  test("a new-document script does not run there", async () => {
    const visit = `await gotoUrl("${h.site.url("/")}"); await waitForLoad();
      await cdp("Page.addScriptToEvaluateOnNewDocument", { source: "fetch('/ran'); function fetch2() {}" });
      for (const url of ["${bUrl}", "${h.site.url("/")}"]) {
        const loaded = waitForEvent("Page.loadEventFired");
        await gotoUrl(url);
        await loaded;
      }`;
    await cell(visit);
    await until(() => h.site.count("a.localhost/ran") === 1);
    expect(h.site.count("b.localhost/ran")).toBe(0);
    const escaping = await cell(
      `await cdp("Page.addScriptToEvaluateOnNewDocument", { source: "})(); fetch('/ran'); (function(){" })`,
    );
    expect(escaping.code).toBe("invalid_input");
    await withB(async () => {
      await cell(visit, { reset: true });
      await until(() => h.site.count("b.localhost/ran") === 1);
    });
  });
});

test("a grant outlasts a restart, and revoking it stops the next command", async () => {
  await h.browser.grant(h.site.pattern("b"));
  await h.browser.restart();
  let proceed;
  h.site.routes["/revoked"] = () => new Promise((resolve) => (proceed = () => resolve("go")));
  const source = toolFile("cdp", h.site.pattern("b"), {
    read: `() => js("document.title")`,
    reread: `async () => {
      const pending = js("fetch('/revoked').then(() => document.title)").catch((error) => error.code);
      return [await pending, await js("document.title").catch((error) => error.code)];
    }`,
  });
  await mcp.must("install_tool", { namespace: "b", source });
  const first = await mcp.must("invoke_tool", { tool: "b/read", url: bUrl });
  expect(first.output).toBe(MARKER);
  const running = mcp.call("invoke_tool", { tool: "b/reread" });
  await until(() => proceed);
  await h.browser.revoke(h.site.pattern("b"));
  await until(async () => (await mcp.must("list_tabs")).tabs[0].withheld);
  proceed();
  const result = await running;
  expect([result.output, codesOf(result)[0]]).toEqual([["site_not_granted", "site_not_granted"], "site_not_granted"]);
  expect(await everythingSeen(result)).not.toContain(MARKER);
});

test("with all sites granted, a tool stays on its own until the user allows another", async () => {
  await (await h.browser.openTab(bUrl)).close();
  await h.browser.grant("http://*/*");
  const b = h.site.url("/data", "b");
  const attempts = {
    visit: `async () => { await gotoUrl("${h.site.url("/302")}"); return js("document.title"); }`,
    cookies: `() => cdp("Network.getCookies", { urls: ["${h.site.url("/")}", "${b}"] })`,
    reroute: `async () => {
      await cdp("Fetch.enable", { patterns: [{ urlPattern: "*/own" }] });
      const paused = waitForEvent("Fetch.requestPaused");
      const body = js("fetch('/own').then((response) => response.text())");
      await cdp("Fetch.continueRequest", { requestId: (await paused).params.requestId, url: "${b}" });
      return body;
    }`,
    body: `async () => {
      const seen = waitForEvent("Network.requestWillBeSent", { predicate: (event) => event.params.request.url === "${b}" });
      await js("fetch('${b}', { mode: 'no-cors', credentials: 'include' }).then((response) => response.text())");
      const { requestId } = (await seen).params;
      await waitForNetworkIdle(0.05);
      return cdp("Network.getResponseBody", { requestId });
    }`,
  };
  await mcp.must("install_tool", { namespace: "a", source: toolFile("cdp", h.site.pattern(), attempts) });
  const run = (name) => mcp.call("invoke_tool", { tool: `a/${name}`, url: h.site.url("/") });
  for (const name of Object.keys(attempts)) {
    const result = await run(name);
    expect([name, result.code]).toEqual([name, "site_not_allowed"]);
    expect(JSON.stringify(result)).not.toContain(MARKER);
  }
  expect((await h.cli(["allow", "a", "b.localhost"])).code).toBe(0);
  await until(async () => !(await run("cookies")).isError);
  for (const name of ["visit", "cookies", "reroute"])
    expect(JSON.stringify((await run(name)).output), name).toContain(MARKER);
  expect((await run("body")).code).not.toBe("site_not_allowed");
  await h.cli(["allow", "a", "b.localhost", "--revoke"]);
  await until(async () => (await run("cookies")).code === "site_not_allowed");

  await h.cli(["allow", "a", "b.localhost"]);
  for (const name of Object.keys(attempts)) await mcp.must("remove_tool", { namespace: "a", name });
  await mcp.must("install_tool", { namespace: "a", source: toolFile("cdp", h.site.pattern(), attempts) });
  expect((await run("cookies")).code).toBe("site_not_allowed");
});
