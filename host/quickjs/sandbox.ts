import type { Channel } from "../../shared/protocol/rpc.ts";
import { tryParseJson } from "../../shared/base/text.ts";
import type { Sandbox } from "../../shared/engine/ports.ts";
import runnerBundle from "./guest/run-tools.ts?bundle";
import { startThread } from "./start-thread.ts";

/** Each worker is a thread with one QuickJS realm, so ending it ends even an endless loop. */
export const quickJsSandbox: Sandbox = {
  async spawn() {
    const thread = await startThread({ kind: "run", main: `${runnerBundle}.runTools` });
    const died = () => channel.onClose?.();
    const channel: Channel = {
      send: (message) => thread.postMessage(JSON.stringify(message)),
      close() {
        thread.off("exit", died);
        void thread.terminate();
      },
    };
    thread.on("exit", died).on("message", (json: string) => {
      const message = tryParseJson(json);
      if (message === undefined) void thread.terminate();
      else channel.onMessage?.(message);
    });
    // Whatever waits on a worker has a connection or a deadline that keeps the process alive.
    thread.unref();
    return channel;
  },
};
