import * as z from "zod";

/** It comes from the page's own world, so it is checked. */
export const popupWish = z.object({
  url: z.string(),
  noReferrer: z.boolean(),
  /** Whether a tab that merely loads the `address` would do, or only one that the page itself opens. */
  need: z.enum(["address", "perhaps", "opener"]),
});

export type PopupWish = z.infer<typeof popupWish>;

/** What the engine holds of a page whose new tabs are being put off. */
export interface PopupCatcher {
  /** The first that waits, or `null` once the catcher has let go. */
  next(): Promise<PopupWish | null>;
  /** Chrome opens a tab in the background if it is asked for during Ctrl+Enter. */
  openAtNextKey(): void;
  skip(opened: boolean): void;
  catchFor(ms?: number): void;
  release(): void;
}
