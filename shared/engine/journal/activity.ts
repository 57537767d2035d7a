import type { Protocol } from "devtools-protocol";
import { isRecord, tryParseJson } from "../../base/text.ts";
import { within } from "../../base/waiting.ts";
import { originOf, permits, type Rights } from "../../policy/sites.ts";
import type { Effects, SentRequest } from "../../protocol/journal.ts";
import { leadsToSignIn } from "../../saving/patterns.ts";
import { isWrite } from "../../saving/steps.ts";
import { registrableDomain } from "../../tools/domains.ts";
import { parseWebUrl } from "../../tools/patterns.ts";
import { type EventHandlers, handleEvent } from "../debugger/page-model.ts";
import type { Tab } from "../tab/tab.ts";

const KEPT = 2000;
const ANSWER_BYTES = 64 * 1024;
/** A page's wish to navigate and the request that follows it are never further apart. */
const NAVIGATION_MS = 1000;
const FENCE_MS = 50;

export interface Watched extends SentRequest {
  at: number;
  /** Where its redirects have led. */
  lastUrl: string;
  answeredAt?: number;
  doneAt?: number;
  isJson?: boolean;
  /** When the document that sent it was asked for. */
  documentAt: number;
}

export interface Happenings {
  requests: Watched[];
  moves: { at: number; url: string }[];
  popups: { at: number; tab: Tab }[];
}

const domainOf = (address: string) => registrableDomain(parseWebUrl(address)?.hostname ?? "");

/** Many APIs answer a write that they refuse with status 200. */
function tellsOfRefusal(answer: unknown): boolean {
  if (!isRecord(answer)) return false;
  const holdsSomething = (value: unknown) =>
    typeof value === "object" ? Object.keys(value ?? {}).length > 0 : !!value;
  const { ok, success, status, error, errors } = answer;
  return ok === false || success === false || status === "error" || holdsSomething(error) || holdsSomething(errors);
}

function keep<Item>(list: Item[], item: Item): void {
  if (list.push(item) > KEPT) list.shift();
}

/** What a tab sends its own site, where it goes and what it opens, each with its time. */
export class TabActivity {
  readonly tab: Tab;
  /** Later fetches are the page's own routine, and are not noted. */
  notingUntil = Number.POSITIVE_INFINITY;
  readonly #rights: () => Rights;
  readonly #all: Happenings;
  readonly #open = new Map<string, Watched>();
  /** When each navigation under way was asked for, by its loader. */
  readonly #loads = new Map<string, number>();
  readonly #stops: (() => void)[];
  #navigationAskedAt = 0;
  #documentAt = 0;
  #fence = 0;

  readonly #handlers: EventHandlers = {
    "Page.frameRequestedNavigation": ({ frameId }) => {
      if (this.#isTop(frameId)) this.#navigationAskedAt = this.#now();
    },
    "Network.requestWillBeSent": (event) => this.#sent(event),
    "Network.responseReceived": ({ requestId, response: { status, mimeType } }) => {
      const sent = this.#open.get(requestId);
      if (!sent) return;
      Object.assign(sent, {
        status: sent.status ?? status,
        answeredAt: this.#now(),
        isJson: mimeType.endsWith("json"),
      });
      if (status >= 400) sent.refused = `was answered with status ${status}`;
      else if (leadsToSignIn(sent.url, sent.lastUrl)) sent.refused = "was sent on to a sign-in page";
    },
    "Network.loadingFinished": ({ requestId, encodedDataLength }, session) => {
      const sent = this.#open.get(requestId);
      if (sent?.isJson && isWrite(sent) && encodedDataLength < ANSWER_BYTES)
        void this.#readAnswer(sent, requestId, session);
      else this.#finish(requestId);
    },
    "Network.loadingFailed": ({ requestId, canceled, errorText }) => {
      const sent = this.#open.get(requestId);
      if (sent && !canceled) sent.refused ??= `failed with ${errorText}`;
      this.#finish(requestId);
    },
    "Network.webSocketFrameSent": () => {
      const { address: url } = this.tab;
      const sent = { method: "WS", url, lastUrl: url, at: this.#now(), doneAt: this.#now() };
      if (sent.at <= this.notingUntil) keep(this.#all.requests, { ...sent, documentAt: this.#documentAt });
    },
    "Page.frameNavigated": ({ frame }) => {
      if (frame.parentId) return;
      this.#documentAt = this.#loads.get(frame.loaderId) ?? this.#now();
      this.#loads.clear();
      keep(this.#all.moves, { at: this.#documentAt, url: this.tab.address });
      // Chrome reports no end for the requests of a document that has gone.
      for (const [id, sent] of this.#open) if (!sent.navigates || id === frame.loaderId) this.#finish(id);
    },
    "Page.navigatedWithinDocument": ({ frameId, url }) => {
      if (this.#isTop(frameId) && url !== this.#all.moves.at(-1)?.url) keep(this.#all.moves, { at: this.#now(), url });
    },
  };

  constructor(tab: Tab, rights: () => Rights) {
    this.tab = tab;
    this.#rights = rights;
    this.#all = { requests: [], moves: [{ at: 0, url: tab.address }], popups: [] };
    this.#stops = [
      tab.debugger.events.on(({ method, params, session }) => {
        if (handleEvent(this.#handlers, method, params, session)) tab.changes.emit();
      }),
      tab.popups.on((popup) => keep(this.#all.popups, { at: this.#now(), tab: popup })),
    ];
  }

  between(from: number, until = Number.POSITIVE_INFINITY): Happenings {
    const isIn = ({ at }: { at: number }) => at >= from && at < until;
    const { requests, moves, popups } = this.#all;
    return { requests: requests.filter(isIn), moves: moves.filter(isIn), popups: popups.filter(isIn) };
  }

  addressAt(time: number): string {
    const { moves } = this.#all;
    // A popup may have loaded before the debugger came.
    const known = moves.length > 1 ? moves.findLast(({ at }) => at < time)?.url : undefined;
    return this.shown(known ?? this.tab.address);
  }

  /** Only its origin, if the site is not permitted. */
  shown(address: string): string {
    return permits(this.#rights(), address) ? address : originOf(address);
  }

  /** Without queries, which hold what was typed. */
  effectsOf({ requests, moves, popups }: Happenings, from: number): Effects {
    const bare = (address: string) => this.shown(address).replace(/\?[^#]*/, "");
    const url = moves.at(-1)?.url;
    const post = requests.find((sent) => sent.navigates && isWrite(sent));
    return {
      requests: requests.map(({ method, url, status, refused, navigates, documentAt, answeredAt = Infinity }) => ({
        method,
        url: bare(url),
        status,
        refused,
        navigates,
        afterLanding: documentAt >= from || undefined,
        overtaken: (!navigates && post && post.at < answeredAt) || undefined,
      })),
      url: url && bare(url),
      opened: popups[0]?.tab.id,
    };
  }

  /** Gives a time after all that the page has done so far, and no later than what it does next. */
  async fence(): Promise<number> {
    const { connection } = this.tab;
    const isStuck = () => connection?.page.dialog || connection?.page.navigating();
    if (connection && !isStuck()) {
      const sessions = new Set([...connection.page.frames.values()].map(({ session }) => session));
      // A process answers only after it has told of the requests that it has begun.
      const answers = [...sessions].map((session) => connection.send("Runtime.getIsolateId", {}, session));
      await within(Promise.allSettled(answers), { ms: FENCE_MS });
    }
    return (this.#fence = this.#now() + 0.01);
  }

  stop(): void {
    for (const stop of this.#stops) stop();
  }

  #now(): number {
    return Math.max(Date.now(), this.#fence);
  }

  #isTop(frameId: string | undefined): boolean {
    return frameId === this.tab.page?.mainFrame()?.id;
  }

  #sent({
    requestId,
    request: { method, url },
    redirectResponse,
    type,
    frameId,
  }: Protocol.Network.RequestWillBeSentEvent) {
    const known = this.#open.get(requestId);
    if (known) return void Object.assign(known, { status: known.status ?? redirectResponse?.status, lastUrl: url });
    const now = this.#now();
    const navigates = (type === "Document" && this.#isTop(frameId)) || undefined;
    if (!navigates) {
      const frameSite = this.tab.page?.siteOf(frameId ?? "") ?? "";
      const homes = [this.tab.address, frameSite].filter((site) => permits(this.#rights(), site));
      const isOwn = parseWebUrl(url) && homes.some((site) => domainOf(site) === domainOf(url));
      if (!isOwn || now > this.notingUntil || !["Document", "Fetch", "XHR"].includes(type ?? "")) return;
    }
    // A form's request starts a moment after the click that sent it has returned.
    const at = navigates && now - this.#navigationAskedAt < NAVIGATION_MS ? this.#navigationAskedAt : now;
    if (navigates) {
      this.#navigationAskedAt = 0;
      this.#loads.set(requestId, at);
    }
    const sent = { method, url, lastUrl: url, at, navigates, documentAt: this.#documentAt };
    keep(this.#all.requests, sent);
    this.#open.set(requestId, sent);
  }

  async #readAnswer(sent: Watched, requestId: string, session: string): Promise<void> {
    const reply = this.tab.connection?.send<Protocol.Network.GetResponseBodyResponse>(
      "Network.getResponseBody",
      { requestId },
      session,
    );
    const answer = await reply?.catch(() => undefined);
    if (tellsOfRefusal(tryParseJson(answer?.body ?? ""))) sent.refused ??= "was answered with an error";
    this.#finish(requestId);
    this.tab.changes.emit();
  }

  #finish(requestId: string): void {
    const sent = this.#open.get(requestId);
    if (sent) sent.doneAt = this.#now();
    this.#open.delete(requestId);
  }
}
