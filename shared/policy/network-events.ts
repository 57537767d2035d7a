import type { Protocol } from "devtools-protocol";
import type { EventFilter, EventFilters } from "./facts.ts";
import { isOwnHop, type RequestFacts, type RequestView, viewRequest } from "./requests.ts";
import { originOf, type Rights } from "./sites.ts";

const ofRequest =
  (...enough: RequestView[]): EventFilter<{ requestId: string }> =>
  (params, rights, facts) =>
    enough.includes(viewRequest(rights, facts.request(params.requestId))) && params;
const ofAnyRequest = ofRequest("full", "readable", "opaque");
const ofOwnRequest = ofRequest("full");
const ofPausedRequest: EventFilter<{ requestId: string }> = (params, rights, facts) =>
  viewRequest(rights, facts.pausedRequest(params.requestId)) === "full" && params;

function withoutCookies(headers: Protocol.Network.Headers): Protocol.Network.Headers {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !/cookie/i.test(name)));
}

/** Where another site redirected a request is that site's to know. */
function hopAddress(rights: Rights, { hops, document }: RequestFacts, address: string): string {
  const chosenByOwn = hops.slice(0, -1).every((hop) => isOwnHop(rights, document, hop));
  return chosenByOwn || isOwnHop(rights, document, address) ? address : originOf(address);
}

const requestWillBeSent: EventFilter<Protocol.Network.RequestWillBeSentEvent> = (params, rights, facts) => {
  const request = facts.request(params.requestId);
  const view = viewRequest(rights, request);
  if (!request || view === "hidden") return false;
  // Another site's script may have started a navigation, and its stack would name that site's pages.
  const initiator = request.document === null ? { type: params.initiator.type } : params.initiator;
  if (view === "full") return { ...params, initiator };
  const url = hopAddress(rights, request, params.request.url);
  const shown = { ...params.request, url, urlFragment: undefined, headers: withoutCookies(params.request.headers) };
  return { ...params, initiator, request: shown, redirectResponse: undefined };
};

const responseReceived: EventFilter<Protocol.Network.ResponseReceivedEvent> = (params, rights, facts) => {
  const request = facts.request(params.requestId);
  const view = viewRequest(rights, request);
  if (!request || view === "hidden") return false;
  if (view === "full") return params;
  const { url, status, mimeType, statusText, headers } = params.response;
  const response =
    view === "readable"
      ? { url, status, mimeType, statusText, headers: withoutCookies(headers) }
      : { url: hopAddress(rights, request, url), status, mimeType, statusText: "", headers: {} };
  return { ...params, response, hasExtraInfo: false };
};

export const NETWORK_EVENTS: EventFilters = {
  "Fetch.authRequired": ofPausedRequest,
  "Fetch.requestPaused": ofPausedRequest,

  "Network.dataReceived": ({ data: _data, ...params }, rights, facts) => ofAnyRequest(params, rights, facts),
  "Network.eventSourceMessageReceived": ofRequest("full", "readable"),
  "Network.loadingFailed": ({ corsErrorStatus: cors, ...params }, rights, facts) =>
    ofAnyRequest(params, rights, facts) && { ...params, corsErrorStatus: cors && { corsError: cors.corsError } },
  "Network.loadingFinished": ofAnyRequest,
  "Network.requestServedFromCache": ofAnyRequest,
  "Network.requestWillBeSent": requestWillBeSent,
  "Network.requestWillBeSentExtraInfo": ofOwnRequest,
  "Network.responseReceived": responseReceived,
  "Network.responseReceivedExtraInfo": ofOwnRequest,
  "Network.webSocketClosed": ofAnyRequest,
  "Network.webSocketCreated": ofAnyRequest,
  // The page itself can read every message of a socket that it opened.
  "Network.webSocketFrameReceived": ofAnyRequest,
  "Network.webSocketFrameSent": ofAnyRequest,
  "Network.webSocketHandshakeResponseReceived": ofOwnRequest,
  "Network.webSocketWillSendHandshakeRequest": ofOwnRequest,
};
