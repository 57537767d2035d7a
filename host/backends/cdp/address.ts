import querystring from "node:querystring";
import { CodedError } from "../../../shared/base/errors.ts";
import { isRecord } from "../../../shared/base/text.ts";

export const CONNECT_MS = 30_000;

const EXAMPLES = "such as http://127.0.0.1:9222 or wss://host/?token=…";
const START_IT = "Start Chrome with --remote-debugging-port, or check the address.";

const STATUS_ADVICE: Record<number, string> = {
  400: "It could not read the address. Check its query, such as the launch parameter.",
  401: "Check the token in the address.",
  403: "Check the token in the address, and that the browser allows remote debugging.",
  404: "For a plain Chrome give http://<host>:<port>: the path of its WebSocket changes at every start.",
  429: "It has no free browser now. Try again shortly.",
  500: "Chrome itself answers only to localhost or an IP address, not to another host name.",
};

/** Where a browser listens. A token may be in any part of it, so only scheme, host and port are ever shown. */
export class CdpAddress {
  readonly shown: string;
  readonly host: string;
  /** The address's user and password, which `fetch` refuses to take from a URL. */
  readonly headers: Record<string, string> = {};
  readonly #url: URL;

  constructor(text: string) {
    const url = URL.canParse(text) ? new URL(text) : null;
    if (!url || !/^(ws|http)s?:$/.test(url.protocol)) {
      throw new CodedError("invalid_input", `--cdp takes a ws://, wss://, http:// or https:// address, ${EXAMPLES}.`);
    }
    if (url.pathname.includes("/devtools/page/")) {
      throw new CodedError("invalid_input", `--cdp takes the address of a browser, not of one page, ${EXAMPLES}.`);
    }
    if (url.username || url.password) {
      const credentials = querystring.unescape(`${url.username}:${url.password}`);
      this.headers.authorization = `Basic ${Buffer.from(credentials).toString("base64")}`;
    }
    this.#url = Object.assign(url, { username: "", password: "", hash: "" });
    this.host = url.host;
    this.shown = `${url.protocol}//${url.host}`;
  }

  /** An error's own message may hold the whole address, so only its code is passed on. */
  unreachable(error: unknown): CodedError {
    const cause = isRecord(error) && isRecord(error.cause) ? error.cause : error;
    const code = isRecord(cause) && typeof cause.code === "string" ? cause.code : "no answer";
    return new CodedError(
      "browser_not_connected",
      `No browser could be reached at ${this.shown} (${code}). ${START_IT}`,
    );
  }

  refused(status: number): CodedError {
    const advice = STATUS_ADVICE[status] ?? "Check that this is a browser's debugging address.";
    return new CodedError(
      "browser_not_connected",
      `${this.shown} refused the connection with HTTP ${status}. ${advice}`,
    );
  }

  /** Asks an http(s) address anew each time, since a restarted Chrome listens on another path. */
  async webSocketUrl(signal: AbortSignal): Promise<URL> {
    if (this.#url.protocol.startsWith("ws")) return this.#url;
    const prefix = this.#url.pathname.replace(/(\/json\/version)?\/*$/, "");
    const reported = await this.#discover(
      Object.assign(new URL(this.#url), { pathname: `${prefix}/json/version` }),
      signal,
    );
    // A browser in a container reports a host of its own. The given one is known to work, and alone gets the token.
    const url = new URL(this.#url.href.replace(/^http/, "ws"));
    const behindPrefix = reported.host !== url.host && !reported.pathname.startsWith(prefix);
    url.pathname = behindPrefix ? prefix + reported.pathname : reported.pathname;
    const further = new URLSearchParams([...reported.searchParams].filter(([name]) => !url.searchParams.has(name)));
    url.search = [url.search.slice(1), further.toString()].filter(Boolean).join("&");
    return url;
  }

  async #discover(url: URL, signal: AbortSignal): Promise<URL> {
    const response = await fetch(url, { headers: this.headers, redirect: "manual", signal }).catch((error: unknown) => {
      throw this.unreachable(error);
    });
    const version: unknown = await response.json().catch(() => null);
    if (!response.ok) throw this.refused(response.status);
    const reported = isRecord(version) ? version.webSocketDebuggerUrl : null;
    if (typeof reported === "string" && URL.canParse(reported)) return new URL(reported);
    throw new CodedError("browser_not_connected", `${this.shown} answers, but not as a browser does. ${START_IT}`);
  }
}
