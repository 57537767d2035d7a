// All that runs at a document's start: listeners that come before the page's own, and do nothing until asked.

type Handler = (event: Event) => void;

const TYPES =
  `auxclick beforeinput change click contextmenu dblclick dragstart drop focusin focusout input keydown keyup
  mousedown mouseup pointerdown pointerup submit`.split(/\s+/);

/** On the world's global, since the runtime is another script, and by a key that no element's id can take. */
const KEY: unique symbol = Symbol.for("early");
const world = globalThis as { [KEY]?: { handlers: Set<Handler>; relay: Handler } };

/** Harmless to repeat, as it must be after `document.open()`. */
export function listen(): Set<Handler> {
  const handlers = world[KEY]?.handlers ?? new Set();
  world[KEY] ??= { handlers, relay: (event) => handlers.forEach((handler) => handler(event)) };
  for (const type of TYPES) addEventListener(type, world[KEY].relay, true);
  return handlers;
}

/** Returns the function that stops listening. */
export function listenFirst(handler: Handler): () => void {
  const handlers = listen().add(handler);
  return () => void handlers.delete(handler);
}
