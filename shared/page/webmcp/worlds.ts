import type { PageOutcome } from "../../protocol/frame.ts";

/** What the isolated script and the main-world script tell each other. The page can hear and say all of it. */
interface WorldMessages {
  run: { call: string; id: string; input: unknown; code?: string };
  abort: { call: string };
  ran: { call: string; outcome: PageOutcome };
  print: { call: string; level: string; text: string };
  /** One of the site's own tools was called, by anyone. `input` is JSON text. */
  siteToolStarted: { run: number; name: string; input: string };
  siteToolRan: { run: number; outcome: PageOutcome };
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
