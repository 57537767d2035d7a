import type { Protocol } from "devtools-protocol";
import { CodedError, hasCode } from "../../base/errors.ts";
import { viewRequest } from "../../policy/requests.ts";
import type { RequestBrief, RequestDetails } from "../../protocol/runner.ts";
import type { SentRequest } from "../debugger/request-ledger.ts";
import { type Caller, type Place, sessionIdOf } from "../gate/caller.ts";
import { passCheckpoint } from "../gate/checkpoint.ts";
import { judgeSite } from "../gate/gate.ts";

const CREDENTIALS = /cookie|authorization/i;
const TYPES: Record<string, RequestBrief["type"]> = { Fetch: "fetch", XHR: "xhr" };

function withoutCredentials(headers: Protocol.Network.Headers = {}): Record<string, string> {
  const shown = Object.entries(headers).map(([name, value]) => [
    name.toLowerCase(),
    CREDENTIALS.test(name) ? "[hidden]" : value,
  ]);
  return Object.fromEntries(shown);
}

/** Those whose first hop the caller may know of: a form on another site may be redirected to a permitted one. */
async function visibleRequests(caller: Caller): Promise<{ place: Place; requests: SentRequest[] }> {
  const call = caller.running;
  const place = await caller.place();
  await caller.gate.authorizeTab(call, place.tab);
  const visible = ({ url, facts }: SentRequest) =>
    viewRequest(caller.rights(), { ...facts, hops: [url] }) !== "hidden" &&
    caller.gate.clears(call, judgeSite(call, facts.document ?? url));
  return { place, requests: [...place.tab.debugger.recentRequests.values()].filter(visible) };
}

export async function listRequests(caller: Caller): Promise<RequestBrief[]> {
  const { place, requests } = await visibleRequests(caller);
  const { committedAt } = place.connection.page;
  if (committedAt === 0) {
    const message =
      "Requests are seen only while an agent is using the tab, so this page's earlier ones may be missing. reload() shows them.";
    caller.running.trace.warn("incomplete", message);
  }
  return requests.map(({ id, method, url, status = null, type }) => ({
    id,
    method,
    url,
    status,
    type: TYPES[type] ?? "form",
  }));
}

export async function requestDetails(caller: Caller, requestId: string): Promise<RequestDetails> {
  const { place, requests } = await visibleRequests(caller);
  const request = requests.find(({ id }) => id === requestId);
  if (!request) throw new CodedError("invalid_input", "This tab has no such request. Use an id from requests().");
  const { page } = place.connection;
  const frameId = request.session ? page.mainFrame(request.session)?.id : undefined;
  const sessionId = sessionIdOf({ tabId: place.tab.id, frameId });
  const missing = (what: string, why: string) => {
    caller.running.trace.warn("incomplete", `The ${what} is left out: ${why}.`);
    return null;
  };
  const fetchBody = <Reply>(method: string, what: string) =>
    (passCheckpoint(caller, { method, params: { requestId }, sessionId }) as Promise<Reply>).catch((error: unknown) =>
      error instanceof CodedError && !hasCode(error, "command_not_allowed")
        ? Promise.reject(error)
        : missing(what, "Chrome does not hold it, as after a navigation or an idle 30 s. Make the request again"),
    );
  const posted =
    request.body === true && (await fetchBody<{ postData: string }>("Network.getRequestPostData", "request's body"));
  const readable = ["full", "readable"].includes(viewRequest(caller.rights(), request.facts));
  const response = readable
    ? await fetchBody<Protocol.Network.GetResponseBodyResponse>("Network.getResponseBody", "response's body")
    : missing("response", "it is another site's, which the page itself may not read");
  return {
    requestHeaders: withoutCredentials(request.headers),
    requestBody: typeof request.body === "string" ? request.body : posted ? posted.postData : null,
    responseHeaders: readable ? withoutCredentials(request.responseHeaders) : {},
    responseBody:
      response && (response.base64Encoded ? `data:${request.mimeType};base64,${response.body}` : response.body),
  };
}
