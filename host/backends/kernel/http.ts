import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { messageOf } from "../../../shared/base/errors.ts";
import { tryParseJson } from "../../../shared/base/text.ts";

const MAX_REPLY_BYTES = 64 * 1024 * 1024;

export interface HttpRequest {
  method: "GET" | "POST" | "DELETE";
  url: URL;
  key: string;
  body?: string;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface HttpReply {
  status: number;
  retryAfterMs: number | undefined;
  /** `undefined` when the body is not JSON. */
  json: unknown;
}

/** No whole reply came. Without `sent` there never was a connection, so nothing can have run. */
export class NoReply extends Error {
  readonly sent: boolean;

  constructor(message: string, sent: boolean) {
    super(message);
    this.sent = sent;
  }
}

/** `Retry-After` is either seconds or a date. */
function retryAfterMs(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

async function readReply(response: IncomingMessage): Promise<HttpReply> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw new Error("the reply is over 64 MiB");
    chunks.push(chunk);
  }
  return {
    status: response.statusCode ?? 0,
    retryAfterMs: retryAfterMs(response.headers["retry-after"]),
    json: tryParseJson(Buffer.concat(chunks).toString()),
  };
}

/** Not `fetch`, which gives up on a reply after 300 s and does not tell whether the request left. */
export async function exchange({ method, url, key, body, timeoutMs, signal }: HttpRequest): Promise<HttpReply> {
  const secure = url.protocol === "https:";
  const headers = {
    authorization: `Bearer ${key}`,
    accept: "application/json",
    ...(body !== undefined && { "content-type": "application/json", "content-length": Buffer.byteLength(body) }),
  };
  const request = (secure ? https : http).request(url, { method, headers, signal });
  let sent = false;
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    request.destroy();
  }, timeoutMs);
  request.on("socket", (socket) => {
    if (request.reusedSocket) sent = true;
    else socket.once(secure ? "secureConnect" : "connect", () => (sent = true));
  });
  try {
    return await readReply(
      await new Promise((resolve, reject) => request.on("response", resolve).on("error", reject).end(body)),
    );
  } catch (error) {
    const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    if (signal?.aborted) throw new NoReply("The call was cancelled, but Kernel has no way to stop one.", sent);
    if (timedOut) throw new NoReply(`Kernel did not answer within ${timeoutMs / 1000} s.`, sent);
    throw new NoReply(
      sent ? `The connection to Kernel dropped (${cause}).` : `Cannot reach Kernel at ${url.origin} (${cause}).`,
      sent,
    );
  } finally {
    clearTimeout(timer);
  }
}
