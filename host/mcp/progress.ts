import type { ProgressToken, ServerNotification } from "@modelcontextprotocol/sdk/types.js";
import { ignore } from "../../shared/base/errors.ts";

const HEARTBEAT_MS = 3000;

/** Passes on what the engine reports, and speaks up in between: clients give up on a call that stays silent. */
export function startProgress(progressToken: ProgressToken, send: (notification: ServerNotification) => Promise<void>) {
  const startedAt = Date.now();
  let progress = 0;
  let latest = "Working";
  const notify = (message: string) => {
    const params = { progressToken, progress: ++progress, message: message.toWellFormed() };
    send({ method: "notifications/progress", params }).catch(ignore);
  };
  const timer = setInterval(() => notify(`${latest} (${Math.round((Date.now() - startedAt) / 1000)} s)`), HEARTBEAT_MS);
  return {
    report: (message: string) => {
      latest = message;
      notify(message);
    },
    stop: () => clearInterval(timer),
  };
}
