import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { homeAt } from "../../host/system/home.ts";
import { CdpAddress } from "../../host/backends/cdp/address.ts";
import { CdpBrowser } from "../../host/backends/cdp/cdp-browser.ts";
import { Connection } from "../../host/backends/cdp/connection.ts";
import { linkOver } from "../../host/backends/cdp/link.ts";
import { OwnTabs } from "../../host/backends/cdp/own-tabs.ts";
import { openSocket } from "../../host/backends/cdp/socket.ts";

afterEach(() => vi.useRealTimers());

/** A loopback WebSocket server that sends, for each command, whatever `answer` gives. */
async function serve(answer: (command) => unknown[]) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  const seen = { methods: [], headers: {} };
  server.on("connection", (socket, request) => {
    seen.headers = request.headers;
    socket.on("message", (data: Buffer) => {
      const command = JSON.parse(data.toString());
      seen.methods.push(command.method);
      for (const message of answer(command)) socket.send(JSON.stringify(message));
    });
  });
  await once(server, "listening");
  onTestFinished(() => {
    for (const client of server.clients) client.terminate();
    server.close();
  });
  return { seen, host: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

const connect = async (url: string) =>
  new Connection(await openSocket(new CdpAddress(url), new AbortController().signal));

function temporaryHome() {
  const root = mkdtempSync(join(tmpdir(), "xw-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  return homeAt(root);
}

test.each([
  ["/?token=t", Infinity, ["/?token=t&timeout=1800000"]],
  ["/chromium", Infinity, ["/chromium?timeout=1800000"]],
  ["/?launch={}", 60_000, ["/?launch={}&timeout=1800000", "/?launch={}"]],
  ["/?token=t&timeout=5000", Infinity, ["/?token=t&timeout=5000"]],
  ["/devtools/browser/1?token=t", Infinity, ["/devtools/browser/1?token=t"]],
  ["/?signature=s", Infinity, ["/?signature=s"]],
])("the address %s, at a service with sessions of up to %d ms, is opened as %j", async (path, longest, expected) => {
  const asked = [];
  const verifyClient = ({ req }, answer) => {
    asked.push(req.url);
    answer(Number(new URL(req.url, "ws://service").searchParams.get("timeout")) <= longest, 400);
  };
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, verifyClient });
  onTestFinished(() => server.close());
  await once(server, "listening");
  const address = new CdpAddress(`ws://127.0.0.1:${(server.address() as AddressInfo).port}${path}`);
  (await openSocket(address, new AbortController().signal)).terminate();
  expect(asked).toEqual(expected);
});

test("a connection that falls silent counts as dropped, and one that only idles does not", async () => {
  let silent = false;
  const { host } = await serve(({ id }) => (silent ? [] : [{ id, result: {} }]));
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const connection = await connect(`ws://${host}`);
  connection.onDrop = vi.fn();
  for (let beat = 0; beat < 10; beat++) {
    vi.advanceTimersByTime(20_000);
    await connection.browser.send("Target.getTargets");
  }
  expect(connection.onDrop).not.toHaveBeenCalled();
  silent = true;
  const waiting = connection.browser.send("Target.getTargets");
  vi.advanceTimersByTime(40_000);
  await expect(waiting).rejects.toThrow("lost");
  expect(connection.onDrop).toHaveBeenCalledOnce();
});

test("a link reaches only its own sessions, and a detach settles what waits on it", async () => {
  const { host, seen } = await serve(({ id, method, params }) => {
    if (method === "Page.close") return [{ method: "Target.detachedFromTarget", params: { sessionId: "mine" } }];
    const sessionId = params.targetId;
    return [
      { method: "Target.attachedToTarget", params: { sessionId } },
      { id, result: { sessionId } },
    ];
  });
  const { browser } = await connect(`ws://${host}`);
  await browser.attach("other");
  const link = Object.assign(linkOver(await browser.attach("mine")), { onDetach: vi.fn() });
  await expect(link.send("Page.reload", {}, "other")).rejects.toMatchObject({ cdpCode: -32001 });
  await expect(link.send("Page.close", {})).rejects.toThrow("lost");
  expect(link.onDetach).toHaveBeenCalledExactlyOnceWith("lost");
  expect(seen.methods).not.toContain("Page.reload");
});

test("a user and password in the address go in a header, and are not shown", async () => {
  const { host, seen } = await serve(() => []);
  const url = `ws://me:p%40ss@${host}/secret?token=secret`;
  await (await connect(url)).close();
  expect(seen.headers.authorization).toBe(`Basic ${btoa("me:p@ss")}`);
  expect(new CdpAddress(url).shown).toBe(`ws://${host}`);
});

test("a WebSocket server that is no browser is refused", async () => {
  const { host } = await serve(() => ["hello"]);
  const browser = new CdpBrowser(`ws://${host}/?token=hunter2`, temporaryHome(), {});
  await expect(browser.listTabs({})).rejects.toMatchObject({
    code: "browser_not_connected",
    message: expect.stringContaining(`ws://${host} took the connection, but did not answer as a browser`),
  });
  await browser.close();
});

test("a record of tabs from a later version is reported and left as it is", async () => {
  const { remoteTabs } = temporaryHome();
  const warn = vi.fn();
  const tabs = new OwnTabs(remoteTabs, warn);
  await tabs.claimLeftovers(new Set(["A"]));
  expect(existsSync(remoteTabs)).toBe(false);
  writeFileSync(remoteTabs, '{"version": 2}');
  tabs.add("A");
  await tabs.saved();
  expect(tabs.has("A")).toBe(true);
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("version 2"));
  expect(readFileSync(remoteTabs, "utf8")).toBe('{"version": 2}');
});
