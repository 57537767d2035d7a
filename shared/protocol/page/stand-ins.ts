/** Begins the console line by which a stand-in tells what a page tried: then comes the kind, a space and any text. */
export const TOLD = "xwebmcp:";

export type Attempt = "print" | "permission" | "copy";

/** A timer that the page set while it was watched. Its times count back from now. */
export interface TimerSeen {
  setAgoMs: number;
  delayMs: number;
  /** It was set by a handler of the input that we sent. */
  byInput: boolean;
}

export type ClipboardAction = "copy" | "cut" | "paste";

/** A clipboard's text, by type. */
export type Clipped = Record<string, string>;

export interface Point {
  x: number;
  y: number;
}
