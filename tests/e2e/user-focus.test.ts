// A user types, with real keys, while an agent works.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { inCell } from "../support/cells.ts";
import { bannerButton, desktopOf } from "../support/desktop.ts";
import { startHarness, until } from "../support/harness.ts";

const TRIALS = 20;

const page = ({ headers }) => `<title>Shop</title>
  <a id="link" href="/opened?by=link" target="_blank">Link</a>
  <a id="foreign" href="//${headers.host.replace("a.", "b.")}/opened?by=foreign" target="_blank" onclick="event.stopPropagation()">Other site</a>
  <a id="canceled" href="/opened?by=canceled" target="_blank" onclick="event.preventDefault()">Nothing</a>
  <button id="made" onclick="Object.assign(document.createElement('a'), {href: '/opened?by=made', target: '_blank'}).click()">Made</button>
  <button id="script" onclick="window.open('/opened?by=script')">Script</button>
  <button id="late" onclick="fetch('/token').then(() => window.open('/opened?by=late'))">Late</button>
  <button id="blank" onclick="const w = window.open(); w.document.write('Wait'); fetch('/token').then(() => w.location.href = '/opened?by=blank')">Blank</button>
  <button id="written" onclick="window.open().document.write('<title>Receipt</title>')">Receipt</button>
  <button id="signin" onclick="popup = window.open('//${headers.host.replace("a.", "b.")}/opened?by=signin', 'login', 'width=400,height=400'); popup.focus()">Sign in</button>
  <form action="/opened" target="_blank"><button id="search" name="by" value="search">Search</button></form>
  <form action="/opened?by=post" method="post" target="_blank"><input name="q" value="x"><button id="post">Post</button></form>
  <button id="plain" onclick="clicks++">Plain</button>
  <script>var popup, clicks = 0, tokens = 0; onmessage = (event) => { if (event.source === popup) tokens++ }</script>`;

describe.runIf(process.platform === "linux")("in a headed browser", () => {
  let h;
  let mcp;
  let desktop;
  let shop;
  let places;

  beforeAll(async () => {
    const routes = {
      "/": page,
      "/token": { headers: { "set-cookie": "strict=1; SameSite=Strict" }, body: "" },
      "/opened": "<title>Opened</title><script>opener?.postMessage('token', '*')</script>",
      "/login": `<title>Sign in</title><input type="password" autofocus><script>onkeyup = () => fetch("/key")</script>`,
    };
    h = await startHarness({ headed: true, routes, grantSites: ["a", "b"] });
    desktop = desktopOf(h.browser);
    mcp = await h.mcp([], { name: "my-editor" });
    places = { "another tab": await desktop.usersTab(), "another program": await desktop.otherProgram() };
    await (await h.browser.openTab(h.site.url("/token", "b"), { background: true })).close();
    shop = await mcp.must("open_tab", { url: h.site.url("/") });
  });
  afterAll(() => h?.close());

  const cell = (code) => mcp.call("browser_repl", { code, tab_id: shop.tab_id });
  const inShop = (code) => h.browser.page(shop.target_id).evaluate(code);
  const opened = (kind) => h.site.received("/opened").filter(({ query }) => query.by === kind);
  const popups = async () =>
    (await h.browser.cdp.targets()).filter(({ type, url }) => type === "page" && url.includes("/opened"));
  const closePopups = async () => {
    for (const { targetId } of await popups()) await h.browser.page(targetId).close();
  };

  async function trials(kind) {
    for (let trial = 0; trial < TRIALS; trial++) {
      const [before, tokens] = [opened(kind).length, await inShop("tokens")];
      expect(await cell(`await click("#${kind}"); repl.write("")`)).toMatchObject({ success: true });
      await until(async () => opened(kind).length === before + 1 && (await popups()).length === 1, {
        timeoutMs: 10_000,
      });
      if (kind === "signin") await until(async () => (await inShop("tokens")) === tokens + 1, { timeoutMs: 10_000 });
      await closePopups();
    }
  }

  test.each([
    ...["link", "script", "late", "blank", "post", "signin"].map((kind) => [kind, "another tab"]),
    ...["link", "script"].map((kind) => [kind, "another program"]),
  ])(
    "twenty popups of the kind %s lose no key typed in %s",
    async (kind, place) => {
      expect(await desktop.keysLostDuring(places[place], () => trials(kind))).toBe(0);
    },
    120_000,
  );

  test.each(["another tab", "another program"])(
    "nor do the rarer kinds, in %s, and each opens what the page meant",
    async (place) => {
      const lost = await desktop.keysLostDuring(places[place], async () => {
        for (const kind of ["foreign", "made", "search", "late"]) {
          const before = opened(kind).length;
          const reply = await cell(`await click("#canceled"); await click("#${kind}")`);
          await until(() => opened(kind).length === before + 1);
          if (kind !== "late") expect(reply.opened_tabs).toMatchObject([{ owned: true, active: false }]);
        }
      });
      await closePopups();
      expect(lost).toBe(0);
      expect(opened("canceled")).toEqual([]);
      expect(opened("foreign").at(-1).headers.cookie).toBeUndefined();
      expect(opened("made").at(-1).headers.referer).toBe(h.site.url("/"));
    },
  );

  test("a page that writes into its popup at once finds it written", async () => {
    await places["another tab"].enter();
    const { opened_tabs } = await cell(`await click("#written")`);
    const receipt = h.browser.page(opened_tabs[0].target_id);
    expect(await receipt.evaluate("document.title")).toBe("Receipt");
    await receipt.close();
  });

  test("a sign-in popup waits for a user who is typing in another program, and then reaches its opener", async () => {
    const [before, tokens] = [opened("signin").length, await inShop("tokens")];
    let reply: Promise<object> | undefined;
    const lost = await desktop.keysLostDuring(places["another program"], async () => {
      reply = cell(`await click("#signin")`);
      await until(async () => (await desktop.notifications()).length === 1);
    });
    expect([lost, opened("signin").length]).toEqual([0, before]);
    await desktop.photograph("desktop-popup-question");
    await desktop.pressNotification("first");
    expect(await reply).toMatchObject({ success: true, opened_tabs: [{ owned: true }] });
    await until(async () => (await inShop("tokens")) === tokens + 1);
    await closePopups();
  });

  test("clicks in the window's front tab leave the keyboard with another program, and the tab comes back", async () => {
    await h.browser.page(shop.target_id).activate();
    const clicks = () => cell(`for (let n = 0; n < ${TRIALS}; n++) await click("#plain")`);
    expect(await desktop.keysLostDuring(places["another program"], clicks)).toBe(0);
    expect(await inShop("clicks")).toBe(TRIALS);
    await desktop.photograph("desktop-cover");
    await until(async () => (await h.browser.cdp.targets()).every(({ url }) => !url.includes("cover.html")));
    expect((await mcp.must("list_tabs")).tabs).toMatchObject([{ tab_id: shop.tab_id, active: true }]);
    expect(await desktop.focusedWindow()).toBe("Another program");
  });

  test.each(["another tab", "another program"])(
    "a hand-over takes no key from %s, explains itself, and shuts agents out",
    async (place) => {
      const { tab_id, target_id } = await mcp.must("open_tab", { url: h.site.url("/login") });
      const login = h.browser.page(target_id);
      const keys = h.site.count("/key");
      let shown: Promise<object> | undefined;
      const lost = await desktop.keysLostDuring(places[place], async () => {
        shown = mcp.call("show_tab", { tab_id, message: "Sign in as Ada, then press Done.", wait_sec: 50 });
        await until(async () => (await desktop.notifications()).length === 1);
      });
      expect([lost, h.site.count("/key")]).toEqual([0, keys]);

      await desktop.pressNotification("first");
      await until(async () => (await desktop.focusedWindow()).startsWith("Sign in"));
      await login.evaluate("document.querySelector('input').focus()");
      await desktop.xdotool("type", "hunter2");
      await until(async () => (await login.evaluate("document.querySelector('input').value")) === "hunter2");
      const wide = await h.mcp(["--all-tabs"]);
      for (const agent of [mcp, wide]) {
        const attempts = [
          await agent.call("browser_repl", { tab_id, code: `await js("document.querySelector('input').value")` }),
          await agent.call("navigate_tab", { tab_id, url: h.site.url("/") }),
          await agent.call("list_tools", { tab_id }),
          await agent.call("close_tab", { tab_id }),
        ];
        expect(attempts.map(({ code }) => code)).toEqual(Array(4).fill("tab_busy"));
      }
      await wide.close();
      await cell("1");
      expect(await inCell(mcp, (id) => failure(switchTab(id)), target_id)).not.toBe("did not fail");

      await login.goto(h.site.url("/login", "b"));
      const done = await until(() => bannerButton(login, "Done"));
      expect(done.text).toContain("my-editor says: Sign in as Ada, then press Done.");
      await desktop.photograph("desktop-handover");
      await desktop.click(done.x, done.y);
      expect(await shown).toEqual({ outcome: "done" });
      expect(await login.evaluate("document.querySelector('xwebmcp-banner')")).toBeNull();
      await mcp.must("close_tab", { tab_id });
    },
  );
});
