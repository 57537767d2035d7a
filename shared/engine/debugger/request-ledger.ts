import type { Protocol } from "devtools-protocol";
import type { RequestFacts } from "../../policy/requests.ts";
import { originOf, type Site, UNKNOWN_SITE } from "../../policy/sites.ts";
import type { EventHandlers, PageModel } from "./page-model.ts";

const KEPT_REQUESTS = 2000;
const SCRIPTED_TYPES = ["Fetch", "XHR", "EventSource"];

export interface RawEvent {
  method: string;
  params: Record<string, unknown>;
  session: string;
}

interface Entry {
  facts?: RequestFacts;
  /** No further redirect can come. */
  answered?: boolean;
  sentCookies?: boolean;
  held?: RawEvent[];
}

function header(headers: Protocol.Network.Headers, wanted: string): string | undefined {
  return Object.entries(headers).find(([name]) => name.toLowerCase() === wanted)?.[1];
}

function keep<Value>(map: Map<string, Value>, id: string, value: Value): Value {
  map.set(id, value);
  if (map.size > KEPT_REQUESTS) map.delete(map.keys().next().value ?? id);
  return value;
}

/** What the checkpoint needs to know of a tab's recent requests. */
export class RequestLedger {
  /** By request id: its frame and loader. */
  readonly #inFlight = new Map<string, { frameId: string | undefined; loaderId: string }>();
  readonly #entries = new Map<string, Entry>();
  readonly #paused = new Map<string, RequestFacts>();
  readonly #page: PageModel;
  lastActivityAt = Date.now();

  readonly handlers: EventHandlers = {
    "Network.requestWillBeSent": ({ requestId, request, type = "Other", frameId, loaderId, documentURL }) => {
      const entry = this.#entry(requestId);
      const document = /^https?:/.test(documentURL) ? originOf(documentURL) : this.#siteOf(frameId);
      entry.facts ??= {
        hops: [],
        document: type === "Document" ? null : document,
        scripted: SCRIPTED_TYPES.includes(type),
      };
      entry.facts.hops.push(request.url);
      // A stream never ends, and a worker's script ends in a session that we do not watch.
      if (type !== "EventSource" && loaderId) this.#inFlight.set(requestId, { frameId, loaderId });
      this.lastActivityAt = Date.now();
    },
    "Network.requestWillBeSentExtraInfo": ({ requestId, headers }) => {
      const entry = this.#entry(requestId);
      entry.sentCookies ||= header(headers, "cookie") !== undefined;
    },
    "Network.responseReceived": ({ requestId, response: { headers, url } }) => {
      const entry = this.#entry(requestId);
      entry.answered = true;
      if (!entry.facts) return;
      // A service worker may answer with another address's response.
      if (originOf(url) !== originOf(entry.facts.hops.at(-1) ?? "")) entry.facts.hops.push(url);
      const credentials = header(headers, "access-control-allow-credentials") === "true";
      entry.facts.cors = { origin: header(headers, "access-control-allow-origin"), credentials };
    },
    "Network.loadingFinished": ({ requestId }) => this.#finish(requestId),
    "Network.loadingFailed": ({ requestId }) => this.#finish(requestId),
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

  constructor(page: PageModel) {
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

  #finish(requestId: string): void {
    if (this.#inFlight.delete(requestId)) this.lastActivityAt = Date.now();
  }
}
