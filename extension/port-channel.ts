import type { Channel } from "../shared/protocol/rpc.ts";

/** `onProblem` gets Chrome's reason for closing, where it gives one. */
export function portChannel(port: chrome.runtime.Port, onProblem?: (problem: string | undefined) => void): Channel {
  const channel: Channel = {
    send(message) {
      try {
        port.postMessage(message);
      } catch (error) {
        // A port that has just closed throws before `onDisconnect` tells.
        if (!/disconnected port|context invalidated/i.test(String(error))) throw error;
        queueMicrotask(() => channel.onClose?.());
      }
    },
    close: () => port.disconnect(),
  };
  port.onMessage.addListener((message) => channel.onMessage?.(message));
  port.onDisconnect.addListener(() => {
    // Read even when unused: Chrome logs an unread `lastError`.
    const problem = chrome.runtime?.lastError?.message;
    onProblem?.(problem);
    channel.onClose?.();
  });
  return channel;
}
