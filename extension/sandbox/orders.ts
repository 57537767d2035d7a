export const OFFSCREEN_PAGE = "sandbox/offscreen.html";

/** Names the offscreen document's runtime port, and the message that hands its control port to the service worker. */
export const SANDBOX_LINK = "sandbox";

/** What the service worker sends on the control port. `spawn` comes with the worker's own port. */
export type Order = { type: "spawn" | "terminate"; worker: number } | { type: "check" };

/** The answer to `check`. */
export interface Health {
  crashed: boolean;
}
