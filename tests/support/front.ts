import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestOptions, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export interface AppAddress {
  /** The site is `<name>.localhost`. */
  name?: string;
  /** Such as `/git`. */
  subPath?: string;
}

export interface SeenRequest {
  method: string;
  /** With the sub-path and the query. */
  url: string;
}

/** Runs before a request is passed on. It may wait, and may answer in the application's place. */
export type Intercept = (request: SeenRequest, response: ServerResponse) => unknown;

export function forward(incoming: IncomingMessage, response: ServerResponse, target: RequestOptions): void {
  const forwarded = request({ method: incoming.method, headers: incoming.headers, ...target }, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
  );
  incoming.pipe(forwarded.on("error", () => response.destroy()));
  response.on("close", () => response.writableFinished || forwarded.destroy());
}

/** The reverse proxy before a self-hosted application. It sees all that a browser sends, and nothing of a test's own. */
export async function startFront(name: string, subPath: string, targetOf: (url: string) => RequestOptions) {
  const requests: SeenRequest[] = [];
  let intercept: Intercept | null = null;
  const server = createServer(async (incoming, response) => {
    const { method = "GET", url = "/" } = incoming;
    requests.push({ method, url });
    await intercept?.({ method, url }, response);
    if (response.headersSent) return;
    if (url === subPath) response.writeHead(301, { location: `${subPath}/` }).end();
    else if (url.startsWith(`${subPath}/`)) forward(incoming, response, targetOf(url));
    else response.writeHead(404).end("Not found");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://${name}.localhost:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    /** With the sub-path, and no last slash. */
    baseUrl: origin + subPath,
    url: (path = "/") => origin + subPath + path,
    /** For `grants`. */
    pattern: `${origin}/*`,
    requests,
    writes: () => requests.filter(({ method }) => method !== "GET" && method !== "HEAD"),
    /** For a slow server or a 500. `null` ends it. */
    intercept: (next: Intercept | null) => void (intercept = next),
    close: () => server.close().closeAllConnections(),
  };
}
