import { WebSocket } from "ws";
import { type CdpAddress, CONNECT_MS } from "./address.ts";

/** A full-page screenshot is one message. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;

/** The longest session that Browserless documents. Unless it is asked for one, it ends a session after 30 s. */
const BROWSERLESS_SESSION_MS = 30 * 60_000;

/** People run it on hosts of their own, so the shape of its addresses has to tell. */
function mayBeBrowserless({ hostname, pathname, search, searchParams }: URL): boolean {
  // This names a browser that is running already.
  if (pathname.includes("/devtools/")) return false;
  if (hostname.endsWith(".browserless.io") || searchParams.has("token") || searchParams.has("launch")) return true;
  return search === "" && /^\/(chrome|chromium)?$/.test(pathname);
}

/** Resolves with the HTTP status if the server refuses. */
function handshake(address: CdpAddress, url: URL, signal: AbortSignal): Promise<WebSocket | number> {
  const socket = new WebSocket(url, {
    headers: address.headers,
    maxPayload: MAX_MESSAGE_BYTES,
    perMessageDeflate: false,
    // Otherwise an event could be handled before the code that awaits an earlier reply.
    allowSynchronousEvents: false,
  });
  signal.addEventListener("abort", () => socket.terminate());
  return new Promise((resolve, reject) => {
    socket.once("open", () => resolve(socket));
    socket.on("error", (error) => reject(address.unreachable(error)));
    socket.once("unexpected-response", (_request, response) => {
      resolve(response.statusCode ?? 0);
      socket.terminate();
    });
  });
}

/** Throws `browser_not_connected`, also when `cancelled` aborts. */
export async function openSocket(address: CdpAddress, cancelled: AbortSignal): Promise<WebSocket> {
  const attempt = new AbortController();
  const giveUp = () => attempt.abort();
  const timer = setTimeout(giveUp, CONNECT_MS);
  cancelled.addEventListener("abort", giveUp);
  try {
    const url = await address.webSocketUrl(attempt.signal);
    if (mayBeBrowserless(url) && !url.searchParams.has("timeout")) {
      const lasting = new URL(`${url.href}${url.search ? "&" : "?"}timeout=${BROWSERLESS_SESSION_MS}`);
      const socket = await handshake(address, lasting, attempt.signal);
      if (typeof socket !== "number") return socket;
      // A plan with shorter sessions refuses that length, and so may a service that signs its addresses.
      if (socket !== 400 && socket !== 403) throw address.refused(socket);
    }
    const socket = await handshake(address, url, attempt.signal);
    if (typeof socket === "number") throw address.refused(socket);
    return socket;
  } finally {
    clearTimeout(timer);
    cancelled.removeEventListener("abort", giveUp);
  }
}
