import type { Channel } from "../../shared/protocol/rpc.ts";

/** Carries JSON text only: the worker is untrusted, and could otherwise send ports, cycles or platform objects. */
export function textChannel(port: MessagePort): Channel {
  const { parse, stringify } = JSON;
  const channel: Channel = {
    send: (message) => port.postMessage(stringify(message)),
    close: () => port.close(),
  };
  port.onmessage = ({ data }) => {
    if (typeof data === "string") channel.onMessage?.(parse(data));
  };
  return channel;
}
