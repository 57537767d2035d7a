import { setTimeout as sleep } from "node:timers/promises";
import type * as z from "zod";
import { CodedError, type ErrorCode } from "../../../shared/base/errors.ts";
import { cutChars, isRecord } from "../../../shared/base/text.ts";
import { exchange, type HttpReply, type HttpRequest, NoReply } from "./http.ts";
import { definitionsReply, invokeReply, replReply, toolsReply } from "./replies.ts";

const DEFAULT_BASE = "https://api.onkernel.com";
const CUSTOM_TOOLS = "/webmcp/custom-tools";
const REQUEST_MS = 60_000;

/** Added to a call's own timeout, so that Kernel's account of a slow call arrives before we give up. */
const MARGIN_MS = 30_000;
const BACK_OFF_MS = [200, 600, 1800];
const MAX_RETRY_AFTER_MS = 30_000;

export interface KernelSettings {
  /** An id or a name. */
  browser: string;
  key: string | undefined;
  baseUrl: string | undefined;
}

/** The request may have run, and its result was not seen. */
export class Unanswered extends Error {
  readonly invocationId: string | undefined;

  constructor(message: string, invocationId?: unknown) {
    super(message);
    this.invocationId = typeof invocationId === "string" ? invocationId : undefined;
  }
}

const REFUSALS: Record<number, [ErrorCode, string]> = {
  400: ["invalid_input", "Kernel rejected the request. Correct it and try again."],
  401: ["browser_not_connected", "Kernel rejected the key. Check KERNEL_API_KEY."],
  403: ["browser_not_connected", "The key may not use this browser. Check KERNEL_API_KEY and its project."],
  404: ["browser_not_connected", "Kernel has no such browser, or it has ended. Check --kernel."],
  409: ["custom_tool_conflict", "Kernel reports a conflict with a tool that it already has. Remove or rename one."],
  413: ["too_large", "The request is too large for Kernel. Send less at once."],
  429: ["tab_busy", "Kernel is limiting the rate of requests. Nothing ran; try again later."],
};

/** Kernel's routes for one browser. Reads are retried; nothing else is ever sent twice. */
export class KernelApi {
  readonly #browser: string;
  readonly #key: string;
  readonly #base: string;

  constructor({ browser, key = "", baseUrl }: KernelSettings) {
    this.#browser = browser;
    this.#key = key.trim();
    this.#base = (baseUrl || DEFAULT_BASE).replace(/\/+$/, "");
  }

  get address(): string {
    return `${this.#base}/browsers/${encodeURIComponent(this.#browser)}`;
  }

  /** `null` when the browser has no page. */
  async tools(excludeCustom = false, signal?: AbortSignal) {
    const reply = await this.#read(`/webmcp/tools?exclude_custom=${excludeCustom}`, signal);
    if (reply.status === 404) return this.definitions(signal).then(() => null);
    return this.#readResult(reply, toolsReply).tools;
  }

  /** `null` for a 500, which is what Kernel answers once the listing passes 256 KiB. */
  async definitions(signal?: AbortSignal) {
    const reply = await this.#read(CUSTOM_TOOLS, signal, 500);
    return reply.status === 500 ? null : this.#readResult(reply, definitionsReply).tools;
  }

  async invoke(body: { tool_ref: string; input: unknown; timeout_sec: number }, signal?: AbortSignal) {
    const reply = await this.#act("POST", "/webmcp/invoke", body, body.timeout_sec * 1000 + MARGIN_MS, signal);
    if (reply.status !== 404) return this.#result(reply, invokeReply);
    // The same status stands for a browser that has gone, which this read then reports.
    await this.definitions(signal);
    throw new CodedError(
      "tool_not_found",
      "That tool_ref is stale: its page or definition has gone. List the tools again.",
    );
  }

  async repl(body: { code: string; reset?: boolean; timeout_sec: number }, signal?: AbortSignal) {
    return this.#result(await this.#act("POST", "/repl", body, body.timeout_sec * 1000 + MARGIN_MS, signal), replReply);
  }

  async replaceNamespace(namespace: string, source: string) {
    const body = { namespace, source, force_overwrite_namespace: true };
    const reply = await this.#act("POST", CUSTOM_TOOLS, body, REQUEST_MS);
    if (reply.status === 400) throw new CodedError("invalid_tool", this.#say("Kernel rejected a tool file.", reply));
    // The contract does not say whether the added tools come bare or wrapped.
    const json = Array.isArray(reply.json) ? { tools: reply.json } : reply.json;
    return this.#result({ ...reply, json }, definitionsReply).tools;
  }

  async removeDefinition(id: string): Promise<void> {
    const reply = await this.#act("DELETE", `${CUSTOM_TOOLS}/${encodeURIComponent(id)}`, undefined, REQUEST_MS);
    if (reply.status !== 204 && reply.status !== 404) throw this.#failure(reply);
  }

  #request(path: string): Pick<HttpRequest, "url" | "key"> {
    const refuse = (message: string) => new CodedError("browser_not_connected", message);
    if (!this.#key) throw refuse("--kernel needs an API key. Set KERNEL_API_KEY in this program's environment.");
    if (!/^[!-~]+$/.test(this.#key))
      throw refuse("KERNEL_API_KEY holds spaces or other stray characters. Copy it again.");
    if (!/^https?:\/\//.test(this.#base) || !URL.canParse(this.#base))
      throw refuse("KERNEL_BASE_URL is not an http(s) address.");
    return { url: new URL(this.address + path), key: this.#key };
  }

  async #read(path: string, signal?: AbortSignal, finalStatus?: number): Promise<HttpReply> {
    const request = { ...this.#request(path), method: "GET" as const, timeoutMs: REQUEST_MS, signal };
    for (let attempt = 0; ; attempt++) {
      const backOff = BACK_OFF_MS[attempt];
      const reply = await exchange(request).catch((error: NoReply) => {
        if (backOff !== undefined && !signal?.aborted) return undefined;
        throw new CodedError("browser_not_connected", `${error.message} Check the network and try again.`);
      });
      const waitMs = Math.max(backOff ?? Infinity, reply?.retryAfterMs ?? 0);
      const isFinal = reply && (reply.status === finalStatus || (reply.status !== 429 && reply.status < 500));
      if (reply && (isFinal || waitMs > MAX_RETRY_AFTER_MS)) return reply;
      await sleep(waitMs, undefined, { signal });
    }
  }

  async #act(method: "POST" | "DELETE", path: string, body: unknown, timeoutMs: number, signal?: AbortSignal) {
    const request = { ...this.#request(path), method, body: JSON.stringify(body), timeoutMs, signal };
    return exchange(request).catch((error: NoReply) => {
      if (error.sent) throw new Unanswered(error.message);
      throw new CodedError(
        "browser_not_connected",
        `${error.message} Nothing was sent; check the network and try again.`,
      );
    });
  }

  #result<Schema extends z.ZodType>(reply: HttpReply, schema: Schema): z.output<Schema> {
    const parsed = reply.status >= 200 && reply.status < 300 ? schema.safeParse(reply.json) : undefined;
    if (parsed?.success) return parsed.data;
    throw this.#failure(reply);
  }

  /** A read changes nothing, so its failure is always a plain refusal. */
  #readResult<Schema extends z.ZodType>(reply: HttpReply, schema: Schema): z.output<Schema> {
    try {
      return this.#result(reply, schema);
    } catch (error) {
      throw error instanceof Unanswered
        ? new CodedError("browser_not_connected", `${error.message} Try again later.`)
        : error;
    }
  }

  #failure(reply: HttpReply): Error {
    const { status, json } = reply;
    const known = REFUSALS[status];
    if (known) return new CodedError(known[0], this.#say(known[1], reply));
    let what = "Kernel failed.";
    if (json === undefined)
      what = "The answer is not JSON: an error page of Kernel or a proxy, or a wrong KERNEL_BASE_URL.";
    else if (status === 504) what = "Kernel timed out waiting for the browser.";
    else if (status < 300) what = "Kernel's answer has a shape that this version does not know.";
    if (status >= 300 && status < 500) return new CodedError("browser_not_connected", this.#say(what, reply));
    return new Unanswered(this.#say(what, reply), isRecord(json) ? json.invocation_id : undefined);
  }

  #say(what: string, { status, json, retryAfterMs }: HttpReply): string {
    const said = isRecord(json) && typeof json.message === "string" ? json.message.replaceAll(this.#key, "[key]") : "";
    const wait = retryAfterMs ? `, retry after ${Math.ceil(retryAfterMs / 1000)} s` : "";
    return `${what} (HTTP ${status}${wait}${said && `: ${cutChars(said, 1000)}`})`;
  }
}
