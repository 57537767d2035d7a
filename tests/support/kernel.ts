import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import * as z from "zod";
import { type Fleet, HttpError } from "./kernel-fleet.ts";

export { browserFleet, memoryFleet } from "./kernel-fleet.ts";

/** Answers in place of the route. `run` lets the route do its work first, as when only the reply is lost. */
export interface Fault {
  status?: number;
  headers?: Record<string, string>;
  body?: string | object;
  drop?: boolean;
  run?: boolean;
}

const bodies = {
  invoke: z.strictObject({
    tool_ref: z.string().max(128),
    input: z.record(z.string(), z.unknown()),
    timeout_sec: z.int().min(1).max(120).optional(),
  }),
  add: z.strictObject({
    namespace: z.string().regex(/^[A-Za-z0-9_.-]{1,128}$/),
    source: z.string(),
    force_overwrite_namespace: z.boolean().optional(),
  }),
  repl: z.strictObject({
    code: z.string(),
    reset: z.boolean().optional(),
    timeout_sec: z.int().min(1).max(300).optional(),
  }),
};

function parse(schema: z.ZodType, text: string) {
  const parsed = schema.safeParse(JSON.parse(text));
  if (!parsed.success) throw new HttpError(400, z.prettifyError(parsed.error));
  return parsed.data;
}

async function route(fleet: Fleet, key: string, query: URLSearchParams, text: string): Promise<[number, unknown?]> {
  if (key === "GET /webmcp/tools") {
    if (!/^(exclude_custom=(true|false))?$/.test(query.toString())) throw new HttpError(400, "bad query");
    return [200, { tools: await fleet.tools(query.get("exclude_custom") === "true") }];
  }
  if (key === "POST /webmcp/invoke") return [200, await fleet.invoke(parse(bodies.invoke, text))];
  if (key === "GET /webmcp/custom-tools") {
    const listing = { tools: await fleet.definitions() };
    if (Buffer.byteLength(JSON.stringify(listing)) > 256 * 1024) throw new HttpError(500, "failed to list tools");
    return [200, listing];
  }
  if (key === "POST /repl") return [200, await fleet.repl(parse(bodies.repl, text))];
  if (key === "POST /webmcp/custom-tools") {
    const body = parse(bodies.add, text);
    if (Buffer.byteLength(body.source) > 8_000_000) throw new HttpError(413, "source is too large");
    return [201, { tools: await fleet.add(body) }];
  }
  const id = /^DELETE \/webmcp\/custom-tools\/(\w+)$/.exec(key)?.[1];
  if (id && (await fleet.remove(id))) return [204];
  throw new HttpError(404, "not found");
}

function answer(response: ServerResponse, { status = 500, headers = {}, body }: Fault) {
  const type = typeof body === "string" ? "text/html" : "application/json";
  response.writeHead(status, { "content-type": type, ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

/**
 * A strict loopback stand-in for Kernel's API, with one browser called `fleet-1`: `memoryFleet()` needs no Chrome,
 * and `browserFleet(browser)` drives a real one. Pass `env` and `args` to the CLI.
 */
export async function startKernel(fleet: Fleet) {
  const key = `sk_${randomUUID()}`;
  const name = "fleet-1";
  const requests: { route: string; body: string; at: number }[] = [];
  const faults = new Map<string, Fault[]>();
  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "/", "http://stand-in");
    const [, browser, path] = /^\/browsers\/([^/]+)(\/.*)$/.exec(url.pathname) ?? [];
    const called = `${request.method} ${path}`;
    const text = Buffer.concat(await request.toArray()).toString();
    requests.push({ route: called, body: text, at: Date.now() });
    try {
      const { authorization } = request.headers;
      if (authorization !== `Bearer ${key}`) throw new HttpError(401, `invalid credentials: ${authorization}`);
      if (browser !== name) throw new HttpError(404, "browser not found");
      if (text && request.headers["content-type"] !== "application/json") throw new HttpError(400, "not JSON");
      const fault = faults.get(called)?.shift();
      const [status, body] = !fault || fault.run ? await route(fleet, called, url.searchParams, text) : [];
      if (fault?.drop) response.destroy();
      else answer(response, fault ?? { status, body });
    } catch (error) {
      answer(response, { status: error.status ?? 500, body: { code: error.code, message: error.message } });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    settings: { browser: name, key, baseUrl },
    env: { KERNEL_API_KEY: key, KERNEL_BASE_URL: baseUrl },
    args: ["--kernel", name],
    requests,
    received: (called: string) => requests.filter((request) => request.route === called),
    /** The next requests to a route, such as `POST /repl`, get these in turn. */
    fail: (called: string, ...next: Fault[]) => void faults.set(called, next),
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

export type KernelStandIn = Awaited<ReturnType<typeof startKernel>>;
