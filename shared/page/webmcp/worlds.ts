import type { PageOutcome } from "../../protocol/page/frame.ts";
import { failure } from "./outcome.ts";

/** What the page has declared through the API, and some versions of it do not pass on. */
export interface Declarations {
  /** By name and description. `outputSchema` is JSON text. */
  tools: Record<string, { outputSchema?: string; debugging: boolean }>;
  /** Present while a promise given to `waitForToolsUntil` is pending: how much longer it is worth waiting for. */
  waitMs?: number;
  /** The page has put an API of its own over the one that was there. */
  replaced?: boolean;
}

/** What the isolated script may ask of the main-world script. Each is answered by `ran`. */
interface Requests {
  run: { call: string; id: string; input: unknown; baseUrl: string; code?: string };
  listSiteTools: { call: string };
  runSiteTool: { call: string; name: string; input: unknown };
}

/** What the two tell each other. The page can hear and say all of it. */
interface WorldMessages extends Requests {
  abort: { call: string };
  ran: { call: string; outcome: PageOutcome };
  print: { call: string; level: string; text: string };
  /** One of the site's own tools was called, by anyone. `input` is JSON text. */
  siteToolStarted: { run: number; name: string; input: string };
  siteToolRan: { run: number; outcome: PageOutcome };
  siteToolCanceled: { run: number };
  toolsChanged: null;
  /** Answered at once by `declared`. */
  recall: null;
  declared: Declarations;
  /** A newer main-world script takes over. */
  retire: null;
}

// Taken before the page can replace them. `performance` keeps its listeners through `document.open()`.
const { stringify, parse } = JSON;
const Message = CustomEvent;
const dispatch = performance.dispatchEvent.bind(performance);
export const listen = performance.addEventListener.bind(performance);

/** Returns whether anything listened. */
export function tell<Type extends keyof WorldMessages>(type: Type, message: WorldMessages[Type]): boolean {
  return !dispatch(new Message(`xwebmcp:${type}`, { detail: stringify(message), cancelable: true }));
}

export function hear<Type extends keyof WorldMessages>(
  type: Type,
  listener: (message: WorldMessages[Type]) => void,
  signal?: AbortSignal,
): void {
  const receive = (event: Event) => {
    event.preventDefault();
    listener(parse((event as CustomEvent<string>).detail));
  };
  listen(`xwebmcp:${type}`, receive, { signal });
}

export function ask<Type extends keyof Requests>(
  type: Type,
  request: WorldMessages[Type],
  signal?: AbortSignal,
): Promise<PageOutcome> {
  const listening = new AbortController();
  return new Promise<PageOutcome>((resolve) => {
    hear("ran", ({ call, outcome }) => call === request.call && resolve(outcome), listening.signal);
    signal?.addEventListener("abort", () => {
      tell("abort", { call: request.call });
      resolve({ state: "canceled" });
    });
    if (!tell(type, request)) resolve(failure("This page has not loaded our script, so nothing ran. Reload the tab."));
  }).finally(() => listening.abort());
}

export function serve<Type extends keyof Requests>(
  type: Type,
  answer: (request: WorldMessages[Type], signal: AbortSignal) => Promise<PageOutcome>,
  life?: AbortSignal,
): void {
  const start = async (request: WorldMessages[Type]) => {
    const [canceled, ended] = [new AbortController(), new AbortController()];
    hear("abort", ({ call }) => call === request.call && canceled.abort(), ended.signal);
    tell("ran", { call: request.call, outcome: await answer(request, canceled.signal).catch(failure) });
    ended.abort();
  };
  hear(type, (request) => void start(request), life);
}
