import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import type { LookupFunction } from "node:net";
import { CodedError, messageOf } from "../../shared/base/errors.ts";
import { LIMITS, TIMING } from "../../shared/base/limits.ts";
import type { MachineApi, MachineResults } from "../../shared/protocol/machine.ts";
import { VERSION } from "../../shared/base/product.ts";
import type { ParamsOf } from "../../shared/protocol/rpc.ts";
import { isPrivateAddress } from "./addresses.ts";
import { bodyTooLarge, decodeBody, decompress } from "./body-text.ts";

type FetchRequest = ParamsOf<MachineApi, "fetchOnce">;

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const DEFAULT_HEADERS = { accept: "*/*", "user-agent": `Mozilla/5.0 (compatible; xwebmcp/${VERSION})` };

/** These would reach another site on the same address, or change how the exchange is framed. */
const RESERVED_HEADER = /^(host|connection|upgrade|content-length|transfer-encoding|te|expect|accept-encoding)$/i;

async function resolveHost(hostname: string): Promise<LookupAddress[]> {
  // As in Chrome; not every system resolver knows these names.
  if (/(^|\.)localhost\.?$/.test(hostname)) {
    return [
      { address: "127.0.0.1", family: 4 },
      { address: "::1", family: 6 },
    ];
  }
  return lookup(hostname.replace(/^\[|\]$/g, ""), { all: true });
}

async function send(url: URL, { headers, allowPrivate }: FetchRequest, signal: AbortSignal): Promise<IncomingMessage> {
  const addresses = await resolveHost(url.hostname);
  if (!allowPrivate && addresses.some(({ address }) => isPrivateAddress(address))) {
    throw new CodedError(
      "site_not_granted",
      `${url.host} is a private address. Ask the user to grant that very host in the extension's popup, or fetch it in its page with js().`,
    );
  }
  // The connection gets the addresses that were checked: a second look-up could answer differently.
  const checked: LookupFunction = (_hostname, _options, done) => process.nextTick(done, null, addresses);
  const given = Object.entries(headers).filter(([name]) => !RESERVED_HEADER.test(name));
  const options = {
    headers: { ...DEFAULT_HEADERS, ...Object.fromEntries(given), "accept-encoding": "gzip, deflate, br" },
    lookup: checked,
    autoSelectFamily: true,
    agent: false,
    signal,
  };
  return new Promise((resolve, reject) => {
    (url.protocol === "https:" ? https : http).get(url, options, resolve).on("error", reject);
  });
}

async function readBody(response: IncomingMessage, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes) throw bodyTooLarge(maxBytes);
    chunks.push(chunk);
  }
  const bytes = await decompress(Buffer.concat(chunks), response.headers["content-encoding"] ?? "", maxBytes);
  return decodeBody(bytes, response.headers["content-type"] ?? "");
}

async function exchange(url: URL, request: FetchRequest, signal: AbortSignal, maxBytes: number) {
  const response = await send(url, request, signal);
  const { statusCode: status = 0, statusMessage: statusText = "" } = response;
  const header = REDIRECTS.has(status) ? response.headers.location : undefined;
  if (header === undefined) return { status, statusText, location: null, body: await readBody(response, maxBytes) };
  response.destroy();
  // Node reads headers as Latin-1; browsers read this one as UTF-8.
  return { status, statusText, location: Buffer.from(header, "latin1").toString(), body: "" };
}

export async function fetchOnce(
  request: FetchRequest,
  cancelled: AbortSignal,
  maxBytes: number = LIMITS.transferBytes,
): Promise<MachineResults["fetchOnce"]> {
  const url = URL.canParse(request.url) ? new URL(request.url) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new CodedError("invalid_input", "httpGet needs a whole http:// or https:// address.");
  }
  const timeoutMs = Math.min(Math.max(0, Math.ceil(request.timeoutMs)), TIMING.maxSec * 1000);
  const stop = new AbortController();
  const cancel = () => stop.abort(new Error("it was cancelled"));
  const timer = setTimeout(() => stop.abort(new Error(`timed out after ${timeoutMs} ms`)), timeoutMs);
  // A name look-up cannot be aborted, so the wait for it is.
  const stopped = new Promise<never>((_, reject) =>
    stop.signal.addEventListener("abort", () => reject(stop.signal.reason)),
  );
  cancelled.addEventListener("abort", cancel);
  if (cancelled.aborted) cancel();
  try {
    return await Promise.race([stopped, exchange(url, request, stop.signal, maxBytes)]);
  } catch (error) {
    if (error instanceof CodedError) throw error;
    const cause = error instanceof AggregateError ? error.errors[0] : error;
    throw new Error(`GET from ${url.origin} failed: ${messageOf(cause)}`);
  } finally {
    clearTimeout(timer);
    cancelled.removeEventListener("abort", cancel);
  }
}
