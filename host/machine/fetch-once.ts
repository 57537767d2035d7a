import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import type { LookupFunction } from "node:net";
import { unescape } from "node:querystring";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import sniffEncoding from "html-encoding-sniffer";
import { Agent, fetch, type Response } from "undici";
import { CodedError, messageOf } from "../../shared/base/errors.ts";
import { LIMITS, TIMING } from "../../shared/base/limits.ts";
import { VERSION } from "../../shared/base/product.ts";
import type { MachineApi, MachineResults } from "../../shared/protocol/machine.ts";
import type { ParamsOf } from "../../shared/protocol/rpc.ts";
import { parseWebUrl } from "../../shared/tools/patterns.ts";
import { isPrivateAddress } from "./addresses.ts";

type FetchRequest = ParamsOf<MachineApi, "fetchOnce">;

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const USER_AGENT = `Mozilla/5.0 (compatible; xwebmcp/${VERSION})`;
const LOOPBACK = [
  { address: "127.0.0.1", family: 4 },
  { address: "::1", family: 6 },
];

/** These would reach another site on the same address, or change how the exchange is framed. */
const RESERVED_HEADER =
  /^(host|connection|keep-alive|upgrade|content-length|transfer-encoding|te|expect|accept-encoding)$/i;

async function checkedAddresses({ host, hostname }: URL, allowPrivate: boolean): Promise<LookupAddress[]> {
  // As in Chrome; not every system resolver knows these names.
  const isLocal = /(^|\.)localhost\.?$/.test(hostname);
  const addresses = isLocal ? LOOPBACK : await lookup(hostname.replace(/^\[|\]$/g, ""), { all: true });
  if (allowPrivate || !addresses.some(({ address }) => isPrivateAddress(address))) return addresses;
  throw new CodedError(
    "site_not_granted",
    `${host} is a private address. Ask the user to grant that very host in the extension's popup, or fetch it in its page with js().`,
  );
}

async function readText({ body, headers }: Response, maxBytes: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw new CodedError("too_large", `The response is over ${maxBytes} bytes. Ask for less.`);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  const type = headers.get("content-type") ?? "";
  // The sniffer reads HTML's declaration but not XML's, on which feeds rely.
  const inXml = /^<\?xml[^>]+encoding=["'](?!utf-16)([\w:.-]+)/i.exec(bytes.toString("latin1", 0, 100))?.[1];
  const transportLayerEncodingLabel = /charset\s*=\s*"?([\w:.-]+)/i.exec(type)?.[1] ?? inXml;
  const options = { transportLayerEncodingLabel, xml: !/html/i.test(type), defaultEncoding: "UTF-8" };
  return legacyHookDecode(bytes, sniffEncoding(bytes, options));
}

async function exchange(url: URL, { headers, allowPrivate }: FetchRequest, signal: AbortSignal, maxBytes: number) {
  const addresses = await checkedAddresses(url, allowPrivate);
  // The connection gets the addresses that were checked: a second look-up could answer differently.
  const checked: LookupFunction = (_hostname, _options, done) => process.nextTick(done, null, addresses);
  const dispatcher = new Agent({ connect: { lookup: checked }, autoSelectFamily: true });
  const sent = new Map([["user-agent", USER_AGENT]]);
  if (url.username || url.password) {
    sent.set("authorization", `Basic ${Buffer.from(unescape(`${url.username}:${url.password}`)).toString("base64")}`);
  }
  for (const [name, value] of Object.entries(headers))
    if (!RESERVED_HEADER.test(name)) sent.set(name.toLowerCase(), value);
  try {
    const address = url.origin + url.pathname + url.search;
    const response = await fetch(address, { headers: [...sent], redirect: "manual", dispatcher, signal });
    const { status, statusText } = response;
    const location = REDIRECTS.has(status) ? response.headers.get("location") : null;
    if (location === null) return { status, statusText, location, body: await readText(response, maxBytes) };
    // Headers are read as Latin-1; browsers read this one as UTF-8.
    return { status, statusText, location: Buffer.from(location, "latin1").toString(), body: "" };
  } finally {
    void dispatcher.destroy();
  }
}

export async function fetchOnce(
  request: FetchRequest,
  cancelled: AbortSignal,
  maxBytes: number = LIMITS.transferBytes,
): Promise<MachineResults["fetchOnce"]> {
  const url = parseWebUrl(request.url);
  if (!url) throw new CodedError("invalid_input", "httpGet needs a whole http:// or https:// address.");
  const timeoutMs = Math.min(Math.max(0, Math.ceil(request.timeoutMs)), TIMING.maxSec * 1000);
  const late = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any([cancelled, late]);
  try {
    signal.throwIfAborted();
    // A name look-up cannot be aborted, so the wait for it is.
    const stopped = new Promise<never>((_, reject) => signal.addEventListener("abort", reject));
    return await Promise.race([stopped, exchange(url, request, signal, maxBytes)]);
  } catch (error) {
    if (error instanceof CodedError) throw error;
    const cause = (error instanceof Error && error.cause) || error;
    const why = late.aborted ? `timed out after ${timeoutMs} ms` : signal.aborted && "it was cancelled";
    throw new Error(
      `GET from ${url.origin} failed: ${why || messageOf(cause instanceof AggregateError ? cause.errors[0] : cause)}`,
    );
  }
}
