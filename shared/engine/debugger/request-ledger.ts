import type { Protocol } from "devtools-protocol";
import type { RequestFacts } from "../../policy/requests.ts";
import { originOf, type Site, UNKNOWN_SITE } from "../../policy/sites.ts";
import type { EventHandlers, PageModel } from "./page-model.ts";

const KEPT_REQUESTS = 2000;
const KEPT_RECENT = 200;
const KEPT_BODY_CHARS = 64 * 1024;
/** A response of unknown length that goes on this long, after its headers or its first bytes, is taken for a stream. */
const STREAM_MS = { silent: 2500, talking: 1000 };
const STREAM_TYPES = /event-stream|ndjson|json-?(l|seq)|stream\+json|mixed-replace/;
const SCRIPTED_TYPES = ["Fetch", "XHR", "EventSource"];

export interface RawEvent {
  method: string;
  params: Record<string, unknown>;
  session: string;
}

/** A request as the page made it, and how it went. */
export interface SentRequest {
  id: string;
  method: string;
  url: string;
  type: string;
  session: string;
  frameId: string | undefined;
  loaderId: string;
  facts: RequestFacts;
  headers: Protocol.Network.Headers;
  /** `true` if it is one that only Chrome holds. */
  body: string | boolean;
  startedAt: number;
  answeredAt?: number;
  /** For a stream, when it was seen to be one. */
  endedAt?: number;
  /** Before any redirect, and after the last. */
  status?: number;
  finalStatus?: number;
  responseHeaders?: Protocol.Network.Headers;
  mimeType?: string;
  failure?: string;
}

export interface LedgerEvents {
  sent(request: SentRequest): void;
  changed(): void;
}

interface Entry {
  sent?: SentRequest;
  /** Its length is unknown, and none of its body has come. */
  silent?: boolean;
  facts?: RequestFacts;
  /** No further redirect can come. */
  answered?: boolean;
  sentCookies?: boolean;
  held?: RawEvent[];
}

function header(headers: Protocol.Network.Headers, wanted: string): string | undefined {
  return Object.entries(headers).find(([name]) => name.toLowerCase() === wanted)?.[1];
}

function keep<Value>(map: Map<string, Value>, id: string, value: Value, most = KEPT_REQUESTS): Value {
  map.set(id, value);
  if (map.size > most) map.delete(map.keys().next().value ?? id);
  return value;
}

/** Keeps the fetches, XHRs and form posts, for `requests()`. */
export function keepRecent(recent: Map<string, SentRequest>, request: SentRequest): void {
  const { id, type, method } = request;
  if (type === "Fetch" || type === "XHR" || (type === "Document" && method !== "GET"))
    keep(recent, id, request, KEPT_RECENT);
}

/** What is known of the requests that one connection has seen. */
export class RequestLedger {
  readonly #inFlight = new Map<string, SentRequest>();
  readonly #entries = new Map<string, Entry>();
  readonly #paused = new Map<string, RequestFacts>();
  readonly #page: PageModel;
  readonly #events: LedgerEvents;
  lastActivityAt = Date.now();

  readonly handlers: EventHandlers = {
    "Network.requestWillBeSent": (event, session) => {
      const { requestId, request, type = "Other", frameId, loaderId, documentURL, redirectResponse } = event;
      const entry = this.#entry(requestId);
      const document = /^https?:/.test(documentURL) ? originOf(documentURL) : this.#siteOf(frameId);
      entry.facts ??= {
        hops: [],
        document: type === "Document" ? null : document,
        scripted: SCRIPTED_TYPES.includes(type),
      };
      entry.facts.hops.push(request.url);
      this.lastActivityAt = Date.now();
      if (entry.sent) entry.sent.status ??= redirectResponse?.status;
      // A stream never ends, and a worker's script ends in a session that we do not watch.
      if (entry.sent || type === "EventSource" || !loaderId) return;
      const { method, url, headers, postData, hasPostData = false } = request;
      const body = postData !== undefined && postData.length <= KEPT_BODY_CHARS ? postData : hasPostData;
      const where = { session, frameId, loaderId, facts: entry.facts };
      entry.sent = { id: requestId, method, url, type, headers, body, startedAt: Date.now(), ...where };
      this.#inFlight.set(requestId, entry.sent);
      this.#events.sent(entry.sent);
    },
    "Network.requestWillBeSentExtraInfo": ({ requestId, headers }) => {
      const entry = this.#entry(requestId);
      entry.sentCookies ||= header(headers, "cookie") !== undefined;
      if (entry.facts) entry.facts.sentCookies = entry.sentCookies;
    },
    "Network.responseReceived": ({ requestId, response: { headers, url, status, mimeType } }) => {
      const entry = this.#entry(requestId);
      entry.answered = true;
      if (!entry.facts) return;
      entry.facts.sentCookies = entry.sentCookies;
      if (entry.sent) {
        Object.assign(entry.sent, {
          status: entry.sent.status ?? status,
          finalStatus: status,
          answeredAt: Date.now(),
          responseHeaders: headers,
          mimeType,
        });
        entry.silent = entry.facts.scripted && header(headers, "content-length") === undefined;
        if (entry.silent) this.#takeForStream(requestId, STREAM_TYPES.test(mimeType) ? 0 : STREAM_MS.silent);
      }
      // A service worker may answer with another address's response.
      if (originOf(url) !== originOf(entry.facts.hops.at(-1) ?? "")) entry.facts.hops.push(url);
      const credentials = header(headers, "access-control-allow-credentials") === "true";
      entry.facts.cors = { origin: header(headers, "access-control-allow-origin"), credentials };
    },
    "Network.loadingFinished": ({ requestId }) => this.#finish(requestId),
    "Network.loadingFailed": ({ requestId, errorText, canceled }) => {
      const request = this.#inFlight.get(requestId);
      if (request && !canceled) request.failure = errorText;
      this.#finish(requestId);
    },
    "Network.dataReceived": ({ requestId }) => {
      const entry = this.#entry(requestId);
      if (entry.silent) this.#takeForStream(requestId, STREAM_MS.talking);
      entry.silent = false;
    },
    "Network.webSocketCreated": ({ requestId, url }, session) => {
      // The event names no frame, so it has an owner only in a process that holds one site.
      const [site = UNKNOWN_SITE, other] = new Set(this.#page.framesIn(session).map(({ id }) => this.#siteOf(id)));
      this.#entry(requestId).facts = { hops: [url], document: other ? UNKNOWN_SITE : site, scripted: false };
    },
    "Page.frameNavigated": ({ frame }) => {
      // Chrome reports no end for the requests of a document that has gone.
      for (const [requestId, { frameId, loaderId }] of this.#inFlight) {
        if (loaderId !== frame.loaderId && (!frame.parentId || frameId === frame.id)) this.#finish(requestId);
      }
    },
    "Page.frameDetached": (detached) => {
      for (const [requestId, { frameId }] of this.#inFlight) if (frameId === detached.frameId) this.#finish(requestId);
    },
    "Fetch.requestPaused": (event) => this.#pause(event),
    "Fetch.authRequired": (event) => this.#pause(event),
  };

  constructor(page: PageModel, events: LedgerEvents) {
    this.#events = events;
    this.#page = page;
  }

  get busy(): boolean {
    return this.#inFlight.size > 0;
  }

  request(requestId: string): RequestFacts | undefined {
    const entry = this.#entries.get(requestId);
    return entry?.facts && { ...entry.facts, sentCookies: entry.sentCookies };
  }

  pausedRequest(requestId: string): RequestFacts | undefined {
    return this.#paused.get(requestId);
  }

  /**
   * The events to pass on now. Those with cookies name no address and can overtake the redirect that they belong to,
   * so they wait for the response, when every hop is known.
   */
  release(event: RawEvent): RawEvent[] {
    const { requestId } = event.params;
    if (typeof requestId !== "string" || !event.method.startsWith("Network.")) return [event];
    const entry = this.#entry(requestId);
    if (entry.answered) return [...(entry.held?.splice(0) ?? []), event];
    if (!event.method.endsWith("ExtraInfo")) return [event];
    (entry.held ??= []).push(event);
    return [];
  }

  #entry(requestId: string): Entry {
    return this.#entries.get(requestId) ?? keep(this.#entries, requestId, {});
  }

  #siteOf(frameId: string | undefined): Site {
    return this.#page.siteOf(frameId ?? "") ?? UNKNOWN_SITE;
  }

  #pause({ requestId, request, frameId, resourceType }: Omit<Protocol.Fetch.AuthRequiredEvent, "authChallenge">): void {
    const document = resourceType === "Document" ? null : this.#siteOf(frameId);
    keep(this.#paused, requestId, { hops: [request.url], document, scripted: false });
  }

  #takeForStream(requestId: string, afterMs: number): void {
    setTimeout(() => this.#finish(requestId) && this.#events.changed(), afterMs);
  }

  #finish(requestId: string): boolean {
    const request = this.#inFlight.get(requestId);
    if (request) request.endedAt = this.lastActivityAt = Date.now();
    return this.#inFlight.delete(requestId);
  }
}
