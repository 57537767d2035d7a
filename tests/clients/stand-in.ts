import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Call, Dialect, Seen } from "./dialects.ts";

/**
 * A model on loopback that makes the calls of `script` in order, each by the end of its tool's name. It is also the
 * client's proxy, and refuses to be one, so that nothing leaves this machine.
 */
export async function startStandIn(dialect: Dialect, script: Call[]) {
  const heard = { tools: [] as string[], results: [] as Seen[], firstRequest: "" };
  const server = createServer(async (request, response) => {
    if (request.method !== "POST" || !dialect.path.test(request.url)) return response.writeHead(404).end("{}");
    const body = await json(request);
    const [tools, results] = [dialect.tools(body), dialect.results(body)];
    const next = script[results.length];
    const name = next && tools.find((each) => each.endsWith(next.name));
    // Clients also ask for titles and summaries, without tools.
    if (tools.length > 0)
      Object.assign(heard, { tools, results, firstRequest: heard.firstRequest || JSON.stringify(body) });
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of dialect.answer(name ? { ...next, name } : undefined, results.length)) {
      response.write(`${"type" in event ? `event: ${String(event.type)}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  server.on("connect", (_request, socket) => socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const proxies = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: "127.0.0.1" };
  const proxyEnv = {
    ...proxies,
    ...Object.fromEntries(Object.entries(proxies).map(([key, value]) => [key.toLowerCase(), value])),
  };
  return { url, proxyEnv, heard, close: () => server.close().closeAllConnections() };
}
