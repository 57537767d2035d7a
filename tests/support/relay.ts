import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { WebSocket, WebSocketServer } from "ws";
import { isIdle } from "./idle-process.ts";
import { until } from "./until.ts";

export interface RelayOptions {
  /** Added to each round trip, half in each direction. */
  delayMs?: number;
  /** Refuses, with 401, any request without `?token=` this. */
  token?: string;
}

/**
 * A loopback stand-in for the network between a client and a browser's DevTools WebSocket.
 *
 *     const relay = await startRelay(browser.chromium.url, { delayMs: 50 });
 *     const mcp = await workspace.mcp(["--cdp", relay.url]);
 *     const trips = await relay.roundTrips(() => mcp.must("browser_repl", { code }));
 */
export async function startRelay(browserUrl: string, { delayMs = 0, token }: RelayOptions = {}) {
  const sockets = new Set<WebSocket>();
  /** A command that is sent after the reply to one of depth n has arrived has depth n + 1. */
  let answeredDepth = 0;
  let sentDepth = 0;
  /** In lock step: what the browser has sent and the client has not been given, and the commands still unanswered. */
  let held: { deliveries: (() => void)[]; unanswered: Set<number> } | undefined;
  const relay = {
    delayMs,
    /** While `false`, new connections are cut at once. */
    up: true,
    /** The method of every command so far. */
    methods: [] as string[],
    /** The path and query of every HTTP request and WebSocket handshake so far. */
    requests: [] as string[],
  };

  const allowed = (path = "") => {
    relay.requests.push(path);
    return token === undefined || new URL(path, "http://relay").searchParams.get("token") === token;
  };

  /** Keeps the order of messages, also when the delay changes. */
  function delayedLane() {
    const waiting: { due: number; deliver: () => void }[] = [];
    const drain = () => {
      while (waiting[0] && waiting[0].due <= performance.now()) waiting.shift()?.deliver();
      if (waiting[0]) setTimeout(drain, waiting[0].due - performance.now());
    };
    return (deliver: () => void) => {
      if (waiting.push({ due: performance.now() + relay.delayMs / 2, deliver }) === 1) drain();
    };
  }

  function join(client: WebSocket, browser: WebSocket) {
    const depths = new Map<number, number>();
    const [toBrowser, toClient] = [delayedLane(), delayedLane()];
    client.on("message", (data: Buffer) => {
      const { id, method } = JSON.parse(data.toString());
      relay.methods.push(method);
      held?.unanswered.add(id);
      depths.set(id, answeredDepth + 1);
      sentDepth = answeredDepth + 1;
      toBrowser(() => browser.send(data, { binary: false }));
    });
    browser.on("message", (data: Buffer) => {
      const { id } = JSON.parse(data.toString());
      const deliver = () => {
        answeredDepth = Math.max(answeredDepth, depths.get(id) ?? 0);
        depths.delete(id);
        client.send(data, { binary: false });
      };
      held?.unanswered.delete(id);
      if (held) held.deliveries.push(deliver);
      else toClient(deliver);
    });
    client.on("close", () => toBrowser(() => browser.close()));
    browser.on("close", () => toClient(() => client.terminate()));
    for (const socket of [client, browser]) {
      sockets.add(socket);
      socket.on("error", () => socket.terminate()).on("close", () => sockets.delete(socket));
    }
  }

  const server = createServer((request, response) => {
    if (!allowed(request.url)) return void response.writeHead(401).end();
    // As a browser in a container does, it reports an address that means nothing outside.
    response.end(JSON.stringify({ webSocketDebuggerUrl: "ws://127.0.0.1:9/devtools/browser/relay" }));
  });
  const upgrades = new WebSocketServer({ noServer: true });
  server.on("upgrade", (request, socket, head) => {
    socket.on("error", () => socket.destroy());
    if (!relay.up) return void socket.destroy();
    if (!allowed(request.url)) return void socket.end("HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n");
    const browser = new WebSocket(browserUrl, { perMessageDeflate: false });
    browser.once("error", () => socket.destroy());
    browser.once("open", () => upgrades.handleUpgrade(request, socket, head, (client) => join(client, browser)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}/${token === undefined ? "" : `?token=${token}`}`;

  /** Cuts every connection, as a failing network does. */
  function drop() {
    for (const socket of sockets) socket.terminate();
  }

  return Object.assign(relay, {
    url: `ws://${address}`,
    httpUrl: `http://${address}`,
    drop,
    /** The longest chain of commands during `work` in which each left after the reply to the one before. Needs a delay. */
    async roundTrips(work: () => Promise<unknown>) {
      const before = (answeredDepth = sentDepth);
      await work();
      return sentDepth - before;
    },
    /** The same count at any speed: the browser's answers are held until the client, process `pid`, can do no more. */
    async lockStepTrips(pid: number, work: () => Promise<unknown>) {
      await until(() => isIdle(pid));
      const before = (answeredDepth = sentDepth);
      held = { deliveries: [], unanswered: new Set() };
      const { deliveries, unanswered } = held;
      let done = false;
      const working = work().finally(() => (done = true));
      while (!done) {
        await until(async () => done || ((await isIdle(pid)) && unanswered.size === 0 && deliveries.length > 0));
        for (const deliver of deliveries.splice(0)) deliver();
      }
      held = undefined;
      await working;
      return sentDepth - before;
    },
    async close() {
      drop();
      server.close().closeAllConnections();
      await once(server, "close");
    },
  });
}

export type Relay = Awaited<ReturnType<typeof startRelay>>;
