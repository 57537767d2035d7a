import { CodedError } from "../../base/errors.ts";
import { decideSite, mayFetchPrivately } from "../../policy/sites.ts";
import { parseWebUrl } from "../../tools/patterns.ts";
import type { Caller } from "./caller.ts";

const MOST_REDIRECTS = 10;
const CREDENTIAL_HEADERS = /^(authorization|cookie|proxy-authorization)$/i;

function webUrl(address: string, base?: URL): URL {
  const url = URL.canParse(address, base?.href) ? parseWebUrl(new URL(address, base).href) : null;
  if (url) return url;
  throw new CodedError("command_not_allowed", "httpGet can only fetch a full http:// or https:// address.");
}

/** Each hop is checked before it is fetched, and the last one again before its body is handed over. */
export async function httpGet(
  caller: Caller,
  address: string,
  given: Record<string, string>,
  timeoutMs: number,
): Promise<string> {
  const { machine } = caller.requireClient("command_not_allowed", "httpGet");
  const call = caller.running;
  const deadline = call.clock.now() + timeoutMs;
  // It sends no cookies, so it changes nothing of the user's and needs no yes.
  const requirePermitted = (url: URL) =>
    caller.gate.authorize(call, () => decideSite(caller.rights(), url.href) ?? { sites: [] });
  let url = webUrl(address);
  let headers = given;
  for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
    await requirePermitted(url);
    const allowPrivate = mayFetchPrivately(caller.rights(), url);
    const request = { url: url.href, headers, allowPrivate, timeoutMs: Math.max(1, deadline - call.clock.now()) };
    const { status, statusText, location, body } = await machine.call("fetchOnce", request, { signal: call.signal });
    await requirePermitted(url);
    if (status >= 200 && status < 300) return body;
    if (location === null || status < 300 || status >= 400) {
      throw new Error(`httpGet failed: HTTP ${status} ${statusText} from ${url.origin}`);
    }
    const next = webUrl(location, url);
    if (next.origin !== url.origin) {
      headers = Object.fromEntries(Object.entries(headers).filter(([name]) => !CREDENTIAL_HEADERS.test(name)));
    }
    url = next;
  }
  throw new Error(`httpGet failed: more than ${MOST_REDIRECTS} redirects.`);
}
