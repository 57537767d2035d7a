import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { setTimeout as delay } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { codesOf } from "../fixtures/tools.ts";
import { type Harness, type Mcp, startHarness } from "../support/harness.ts";

let h: Harness;
let mcp: Mcp;

const cell = (code: string, more = {}) => mcp.call("browser_repl", { code, ...more });
/** Loads a page whose one button runs `onclick`, in a cell of its own. */
async function pageWith(onclick: string, rest = "") {
  h.site.routes["/page"] = `<title>Page</title><p id="out">Old page</p><button>Go</button>${rest}
    <script>document.querySelector("button").onclick = async () => { ${onclick} }</script>`;
  await mcp.must("browser_repl", { code: `await gotoUrl("${h.site.url("/page")}"); await waitForLoad()` });
}
/** All that a reply tells of what happened. */
const told = ({ page = "", warnings = [] }) => [page, ...warnings.map(({ message }) => message)].join("\n");
const file = (text: string) => ({ headers: { "content-disposition": "attachment; filename=a.txt" }, body: text });

beforeAll(async () => {
  h = await startHarness({ grantSites: ["a"] });
  Object.assign(h.site.routes, {
    "/next": "<title>Next</title>New page",
    "/slow": () => delay(700, { json: "Slow answer" }),
    "/never": () => {},
    "/broken": { status: 500, body: "Broken" },
    "/file": ({ query }) => file(query.text),
    "/stream": (_, response) =>
      void response.writeHead(200, { "content-type": "application/octet-stream" }).write("a first piece"),
    "/streams-in": async ({ query }, response) => {
      response.writeHead(200, { "content-type": "text/html" }).write(`<p>First half</p>${" ".repeat(2000)}`);
      if (!query.forever) response.end(await delay(700, "<p>Second half</p>"));
    },
  });
  mcp = await h.mcp();
});
afterAll(() => h?.close());

describe("a read waits for what the last action set off", () => {
  const SHOW = `out.textContent = await (await fetch("/slow")).json()`;

  test.each([
    ["a post, then a navigation", `await fetch("/slow", { method: "POST" }); location = "/next"`, "New page"],
    [
      "a post, a pause, then a navigation",
      `await fetch("/slow", { method: "POST" }); setTimeout(() => (location = "/next"), 200)`,
      "New page",
    ],
    ["two requests in a row", `await fetch("/slow"); ${SHOW}`, "Slow answer"],
    ["a debounced request", `setTimeout(async () => { ${SHOW} }, 400)`, "Slow answer"],
  ])("%s", async (_, onclick, text) => {
    for (const wait of ["", "await waitForLoad();"]) {
      await pageWith(onclick);
      const reply = await cell(
        `await click("button"); ${wait} await ${wait ? `js("document.body.innerText")` : "pageText()"}`,
      );
      expect([reply.value, reply.warnings]).toEqual([expect.stringContaining(text), undefined]);
    }
  });

  test("also when the answer comes just as the page is asked what it has pending", async () => {
    h.site.routes["/after"] = ({ query }) => delay(Number(query.ms), { json: "/next" });
    for (const ms of [0, 5, 10, 15, 20, 30]) {
      await pageWith(`const to = await (await fetch("/after?ms=${ms}")).json(); setTimeout(() => (location = to), 50)`);
      expect((await cell(`await click("button"); await pageText()`)).value).toBe("New page");
    }
  });

  test("also when the action follows hard on a navigation", async () => {
    await pageWith(`setTimeout(async () => { ${SHOW} }, 300)`);
    const reply = await cell(`await gotoUrl("${h.site.url("/page?again")}"); await click("button"); await pageText()`);
    expect([reply.value, reply.page]).toEqual([expect.stringContaining("Slow answer"), undefined]);
  });

  test("but not for what the page was doing anyway, and the action itself does not wait", async () => {
    await pageWith(`out.textContent = "Clicked"`, `<script>fetch("/never")</script>`);
    const quiet = await cell(`await click("button"); await pageText()`);
    expect([quiet.value, quiet.warnings]).toEqual([expect.stringContaining("Clicked"), undefined]);
    await pageWith(`fetch("/slow")`);
    const armed = await cell(
      `await click("button"); (await waitForEvent("Network.responseReceived", { timeoutSec: 9 })).params.response.url`,
    );
    expect(armed.value).toBe(h.site.url("/slow"));
  });

  test("and a reply's page waits only so long for a request that is never answered", async () => {
    await pageWith(`out.textContent = "Sent"; fetch("/never")`);
    const reply = await cell(`await click("button")`, { timeout_sec: 3 });
    expect([reply.page, told(reply)]).toEqual([
      expect.stringContaining("Sent"),
      expect.stringContaining("has not answered"),
    ]);
  });

  test("a page that streams in is read whole, or the reply says that it was not", async () => {
    for (const read of ["pageText()", `js("document.body.innerText")`])
      expect((await cell(`await gotoUrl("${h.site.url("/streams-in")}"); await ${read}`)).value).toContain(
        "Second half",
      );
    const cut = await cell(`await gotoUrl("${h.site.url("/streams-in?forever=1")}"); await pageText()`, {
      timeout_sec: 3,
    });
    expect([cut.value, codesOf(cut)]).toEqual(["First half", ["still_loading"]]);
  });

  test("the network is idle beside a stream that never ends, but not before a slow reply", async () => {
    await pageWith(
      `fetch("/stream").then((reply) => reply.text()); await fetch("/slow"); await fetch("/slow"); ${SHOW}`,
    );
    const reply = await cell(`await click("button"); [await waitForNetworkIdle(0.3, 20), await js("out.textContent")]`);
    expect(reply.value).toEqual([true, "Slow answer"]);
  });
});

test("a reply has the page after an action or a navigation, unless the cell has read it since", async () => {
  await pageWith(`out.textContent = await (await fetch("/slow")).json()`);
  expect((await cell(`await click("button")`)).page).toMatch(/appeared:\n Slow answer\nwent:\n Old page/);
  expect((await cell(`await hover("p")`)).page).toBe("Nothing visible changed.");
  const next = h.site.url("/next");
  expect(await cell(`await gotoUrl("${next}?quietly")`)).not.toHaveProperty("value");
  expect((await cell(`(await gotoUrl("${next}?asked")).frameId`)).value).toEqual(expect.any(String));
  for (const code of [`await gotoUrl("${next}")`, `await js("location = '${next}?by-script'")`])
    expect((await cell(code)).page).toMatch(/^Next — .*\nNew page$/);
  for (const code of [
    "1",
    `await js("1")`,
    `await gotoUrl("${next}"); await js("document.title")`,
    `await reload(); await look()`,
  ])
    expect((await cell(code)).page, code).toBeUndefined();
  const { tab_id, page } = await mcp.must("open_tab", { url: next });
  expect(page).toContain("New page");
  expect((await mcp.must("navigate_tab", { tab_id, url: next, look: false })).page).toBeUndefined();
});

describe("a reply tells what the cell ignored", () => {
  test("a site that did not load, and a wait that ran out", async () => {
    const reply = await cell(`await gotoUrl("http://a.localhost:2/"); repl.write("went")`);
    expect([reply.success, told(reply)]).toEqual([true, expect.stringContaining("ERR_CONNECTION_REFUSED")]);
    await pageWith("");
    expect(told(await cell(`await waitForElement("#absent", { timeoutSec: 0.1 }); repl.write("waited")`))).toContain(
      "waitForElement on line 1 ran out",
    );
  });

  test.each([
    ["a failed request", `fetch("/broken", { method: "POST" })`, "POST /broken answered 500"],
    ["an error page", `location = "/broken"`, "GET /broken answered 500"],
    ["a download", `location = "/file?text=told"`, "A download began"],
    ["print()", "print()", "print()"],
    [
      "print() in a new frame",
      `document.body.appendChild(document.createElement("iframe")).contentWindow.print()`,
      "print()",
    ],
    ["a permission prompt", "navigator.geolocation.getCurrentPosition(() => {})", "permission to use geolocation"],
    ["a file chooser", `Object.assign(document.createElement("input"), { type: "file" }).click()`, "uploadFile"],
    ["a dialog", `alert("Sure?")`, "Sure?"],
  ])("%s", async (_, onclick, words) => {
    await pageWith(onclick);
    expect(told(await cell(`await click("button")`))).toContain(words);
    await cell("await handleDialog({ accept: true }).catch(() => {})");
  });
});

test("a download is this action's, also from a new tab, and not one that an earlier cell left", async () => {
  const links = ["first", "second", "third"].map(
    (text, n) => `<a id="${text}" href="/file?text=${text}" ${n === 2 ? 'target="_blank"' : ""}>${text}</a>`,
  );
  await pageWith(`open("/file?text=opened")`, links.join(" "));
  const taken = async (code: string) =>
    readFileSync(
      (await mcp.must("browser_repl", { code: `${code}; await waitForDownload({ timeoutSec: 20 })` })).value.path,
      "utf8",
    );
  await cell(`await click("#first")`);
  expect(await taken(`await click("#second")`)).toBe("second");
  expect(await taken(`await click("#third")`)).toBe("third");
  expect(await taken(`await click("button")`)).toBe("opened");
  await cell(`await click("#first")`);
  expect(await taken("")).toBe("first");
});

test("a bad certificate is named, and the tab can leave", async () => {
  const key = h.workspace.write("key.pem", "");
  const cert = execFileSync(
    "openssl",
    `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=wrong -keyout ${key}`.split(" "),
    { stdio: "pipe" },
  );
  const server = createServer({ key: readFileSync(key), cert }, (_, response) => response.end("Unsafe"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  h.workspace.onClose(() => server.close().closeAllConnections());
  const url = `https://a.localhost:${server.address().port}/`;

  const opened = await mcp.must("open_tab", { url });
  expect(told(opened)).toMatch(/ERR_CERT|certificate/);
  expect(told(await mcp.must("navigate_tab", { tab_id: opened.tab_id, url }))).toMatch(/ERR_CERT|certificate/);
  const left = await mcp.must("navigate_tab", { tab_id: opened.tab_id, url: h.site.url("/next") });
  expect([left.title, left.warnings]).toEqual(["Next", undefined]);

  expect(told(await cell(`await gotoUrl("${url}"); repl.write("went")`))).toMatch(/ERR_CERT|certificate/);
  expect((await cell(`await gotoUrl("${h.site.url("/next")}"); await pageText()`)).value).toBe("New page");
});

test("requests() lists a page's calls and posts, and requestDetails() keeps credentials and other sites out", async () => {
  h.site.routes["/api"] = { json: { saved: true }, headers: { "set-cookie": "session=cookie-value" } };
  h.site.routes["b.localhost/private"] = "private words";
  h.site.routes["POST /form"] = { status: 303, headers: { location: "/next" } };
  await pageWith(
    `await fetch("/api", { method: "POST", body: "a=1", headers: { authorization: "Bearer token-value", "x-plain": "kept" } });
     await fetch("${h.site.url("/private", "b")}", { mode: "no-cors" })`,
    `<form method="post" action="/form"><input name="q" value="posted"><input type="submit"></form>`,
  );
  const reply = await cell(`await click("button"); const [api, other] = (await requests()).slice(-2);
    ({ api, details: await requestDetails(api.id), other: await requestDetails(other.id), posts: await requests({ urlPart: "/api", method: "post" }) })`);
  expect(reply.value).toMatchObject({
    api: { method: "POST", url: h.site.url("/api"), status: 200, type: "fetch" },
    details: {
      requestHeaders: { authorization: "[hidden]", "x-plain": "kept" },
      requestBody: "a=1",
      responseBody: '{"saved":true}',
    },
    other: { responseBody: null },
    posts: [reply.value.api],
  });
  expect(JSON.stringify(reply)).not.toMatch(/token-value|cookie-value|private words/);
  const posted = await cell(
    `await click("[type=submit]"); const form = (await requests()).at(-1); [form, (await requestDetails(form.id)).requestBody]`,
  );
  expect(posted.value).toMatchObject([
    { method: "POST", url: h.site.url("/form"), status: 303, type: "form" },
    "q=posted",
  ]);
});

test("a failure brings a picture only when the page is its cause, and says its message once", async () => {
  await pageWith("");
  const pictures = (reply) => (reply.content ?? []).filter(({ type }) => type === "image").length;
  for (const code of ["misspelt()", "await click(7)", `await readFile("/etc/hosts")`, `await click("button"); null.x`])
    expect(pictures(await cell(code)), code).toBe(0);
  const missing = await cell(`await click("#absent", { timeoutSec: 0.1 })`);
  expect(pictures(missing)).toBe(1);
  const own = await cell(`throw new Error("Said once")`);
  expect(JSON.stringify(own).match(/Said once/g)).toHaveLength(1);
  expect(own.stack).toContain("cell-");
});
