import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export interface SiteRequest {
  method: string;
  /** Without the port. */
  host: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: string;
  bytes: Buffer;
}

/** A string is HTML, or what the path's ending says. */
export type Reply =
  string | { status?: number; headers?: Record<string, string>; body?: string | Buffer; json?: unknown };

/** A function that returns nothing answers through `response` itself, or never. */
export type Route = Reply | ((request: SiteRequest, response: ServerResponse) => Reply | void | Promise<Reply | void>);

const TYPES: Record<string, string> = {
  js: "text/javascript",
  css: "text/css",
  json: "application/json",
  txt: "text/plain",
};

function answer(response: ServerResponse, path: string, reply: Reply) {
  const { status = 200, headers = {}, body = "", json } = typeof reply === "string" ? { body: reply } : reply;
  const type = json === undefined ? (TYPES[path.split(".").at(-1) ?? ""] ?? "text/html") : TYPES.json;
  response.setHeader("content-type", `${type}; charset=utf-8`);
  response.writeHead(status, headers).end(json === undefined ? body : JSON.stringify(json));
}

/**
 * One loopback server for any number of sites: each `<name>.localhost` is a separate, secure site.
 * A route's key is `/path`, `POST /path`, `b.localhost/path`, `POST b.localhost/path` or `*`.
 */
export async function startSite(routes: Record<string, Route> = {}) {
  const requests: SiteRequest[] = [];
  const keysOf = ({ method, host, path }: SiteRequest) => [
    `${method} ${host}${path}`,
    `${host}${path}`,
    `${method} ${path}`,
    path,
    "*",
  ];
  const server = createServer(async (incoming, response) => {
    try {
      const url = new URL(incoming.url ?? "/", `http://${incoming.headers.host}`);
      const bytes = Buffer.concat(await incoming.toArray());
      const request = {
        method: incoming.method ?? "GET",
        host: url.hostname,
        path: url.pathname,
        query: Object.fromEntries(url.searchParams),
        headers: incoming.headers,
        body: bytes.toString(),
        bytes,
      };
      requests.push(request);
      const key = keysOf(request).find((each) => each in routes);
      const route = key ? routes[key] : { status: 404, body: "Not found" };
      const reply = typeof route === "function" ? await route(request, response) : route;
      if (reply !== undefined) answer(response, request.path, reply);
    } catch (error) {
      if (response.headersSent) response.destroy();
      else response.writeHead(500).end(String(error));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const origin = (name = "a") => `http://${name}.localhost:${port}`;
  const received = (key: string) => requests.filter((request) => keysOf(request).includes(key));
  return {
    port,
    /** May be added to while the server runs. */
    routes,
    requests,
    received,
    count: (key: string) => received(key).length,
    origin,
    url: (path = "/", name = "a") => origin(name) + path,
    /** For a tool's `url_patterns`, and for `grant`. */
    pattern: (name = "a") => `${origin(name)}/*`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

export type Site = Awaited<ReturnType<typeof startSite>>;
