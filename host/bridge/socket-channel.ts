import { timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { ignore } from "../../shared/base/errors.ts";
import type { Channel } from "../../shared/protocol/rpc.ts";
import { FILE_MODE } from "../system/home.ts";
import { encodeFrame, FrameDecoder, MAX_FRAME_BYTES } from "./framing.ts";
import type { Address } from "./records.ts";

const GREETING_BYTES = 1024;
const GREETING_MS = 5000;

/** A party that stops reading is dropped, so that it cannot fill the other's memory. */
const MAX_BACKLOG_BYTES = 2 * MAX_FRAME_BYTES;

/** Something accepted the connection and then said nothing, as a suspended process does. */
export class HostSilent extends Error {}

function sameText(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** Gives `onOpen` the socket as a channel, once its first message has been `greeting`. */
function greeted(socket: Socket, greeting: object, onOpen: (channel: Channel) => void): void {
  const timer = setTimeout(() => socket.destroy(new HostSilent()), GREETING_MS);
  let open = false;
  const channel: Channel = {
    send(message) {
      if (socket.writableLength > MAX_BACKLOG_BYTES) socket.destroy();
      else socket.write(encodeFrame(JSON.stringify(message)));
    },
    close() {
      channel.onMessage = channel.onClose = undefined;
      socket.end().unref();
    },
  };
  const decoder = new FrameDecoder((text) => {
    if (open) return channel.onMessage?.(JSON.parse(text));
    if (!sameText(text, JSON.stringify(greeting))) throw new Error("Wrong greeting.");
    open = true;
    clearTimeout(timer);
    decoder.maxBytes = MAX_FRAME_BYTES;
    onOpen(channel);
  }, GREETING_BYTES);
  socket.on("error", ignore).on("data", (chunk) => {
    try {
      decoder.push(chunk);
    } catch {
      socket.destroy();
    }
  });
  socket.on("close", () => {
    clearTimeout(timer);
    channel.onClose?.();
  });
}

/** Resolves once the listener has shown that it is the one in the record. */
export function openSocketChannel({ socket: path, token, answer }: Address): Promise<Channel> {
  return new Promise((resolve, reject) => {
    const socket = connect({ path }).on("error", reject);
    socket.on("close", () => reject(new Error("The host closed the connection.")));
    greeted(socket, { answer }, resolve);
    socket.write(encodeFrame(JSON.stringify({ token })));
  });
}

/** Gives `onClient` each client that could read the record. */
export async function listenAt({ socket: path, token, answer }: Address, onClient: (channel: Channel) => void) {
  const server = createServer((socket) =>
    greeted(socket, { token }, (channel) => {
      channel.send({ answer });
      onClient(channel);
    }),
  );
  await once(server.listen({ path }), "listening");
  if (process.platform !== "win32") chmodSync(path, FILE_MODE);
}
