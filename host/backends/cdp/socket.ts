import { WebSocket } from "ws";
import { ignore } from "../../../shared/base/errors.ts";
import { type CdpAddress, CONNECT_MS } from "./address.ts";

/** A full-page screenshot is one message. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;

/** Throws `browser_not_connected`, also when `cancelled` aborts. */
export async function openSocket(address: CdpAddress, cancelled: AbortSignal): Promise<WebSocket> {
  const attempt = new AbortController();
  const giveUp = () => attempt.abort();
  const timer = setTimeout(giveUp, CONNECT_MS);
  cancelled.addEventListener("abort", giveUp);
  try {
    const socket = new WebSocket(await address.webSocketUrl(attempt.signal), {
      headers: address.headers,
      maxPayload: MAX_MESSAGE_BYTES,
      perMessageDeflate: false,
      // Otherwise an event could be handled before the code that awaits an earlier reply.
      allowSynchronousEvents: false,
    });
    socket.on("error", ignore);
    attempt.signal.addEventListener("abort", () => socket.terminate());
    return await new Promise((resolve, reject) => {
      socket.once("open", () => resolve(socket));
      socket.once("error", (error) => reject(address.unreachable(error)));
      socket.once("unexpected-response", (_request, response) => {
        reject(address.refused(response.statusCode ?? 0));
        socket.terminate();
      });
    });
  } finally {
    clearTimeout(timer);
    cancelled.removeEventListener("abort", giveUp);
  }
}
