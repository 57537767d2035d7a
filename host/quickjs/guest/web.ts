import { AbortController, AbortSignal, DOMException } from "./abort.ts";
import type { Host } from "./host.ts";
import { intlGlobal } from "./intl.ts";
import { textGlobals } from "./text.ts";

const MAX_RANDOM_BYTES = 65_536;

/** Bundling shortens the names of classes, which show when a value is printed. */
function named<Globals extends object>(globals: Globals): Globals {
  for (const [name, value] of Object.entries(globals)) {
    if (typeof value === "function") Object.defineProperty(value, "name", { value: name });
  }
  return globals;
}

/** The web's globals that tool code is promised. Coding text is Node's, so that results equal a browser's. */
export function webGlobals(host: Host) {
  const crypto = {
    randomUUID: () => host("randomUUID", null),
    getRandomValues<View extends ArrayBufferView>(view: View): View {
      if (view.byteLength > MAX_RANDOM_BYTES) {
        throw new DOMException(`At most ${MAX_RANDOM_BYTES} random bytes can be had at once.`, "QuotaExceededError");
      }
      new Uint8Array(view.buffer, view.byteOffset, view.byteLength).set(host("randomBytes", view.byteLength));
      return view;
    },
  };
  return named({
    AbortController,
    AbortSignal,
    DOMException,
    Intl: intlGlobal(host),
    crypto,
    ...textGlobals(host),
  });
}
