import { connect } from "node:net";
import type { Channel } from "../../shared/protocol/rpc.ts";
import { encodeFrame, FrameDecoder } from "./framing.ts";
import type { Address } from "./records.ts";

const ANSWER_MS = 5000;

/** Something accepted the connection and then said nothing, as a suspended process does. */
export class HostSilent extends Error {}

/** Resolves once the host has shown that it is the one in the record. */
export function openSocketChannel({ socket: path, token, answer }: Address): Promise<Channel> {
  return new Promise((resolve, reject) => {
    const socket = connect({ path });
    const timer = setTimeout(() => socket.destroy(new HostSilent()), ANSWER_MS);
    let state: "greeting" | "open" | "closed" = "greeting";
    const channel: Channel = {
      send(message) {
        socket.write(encodeFrame(JSON.stringify(message)));
      },
      close() {
        state = "closed";
        socket.destroy();
      },
    };
    const decoder = new FrameDecoder((text) => {
      if (state !== "greeting") return channel.onMessage?.(JSON.parse(text));
      if (text !== JSON.stringify({ answer })) throw new Error("Another program is listening there.");
      state = "open";
      clearTimeout(timer);
      resolve(channel);
    });
    socket.on("data", (chunk) => {
      try {
        decoder.push(chunk);
      } catch {
        socket.destroy();
      }
    });
    socket.on("error", reject);
    socket.on("close", () => {
      clearTimeout(timer);
      if (state === "open") channel.onClose?.();
      else reject(new Error("The host closed the connection."));
    });
    channel.send({ token });
  });
}
