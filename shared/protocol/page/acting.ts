// What the acting helpers and their halves in the page runtime both know.

export interface Point {
  x: number;
  y: number;
}

export interface AimOptions {
  /** A disabled element will do, as for hovering. */
  anyState?: boolean;
  /** Scroll to it even if it seems to be in view, which a frame cannot tell. */
  scroll?: boolean;
}

/** Where a press went, as one document saw it: to the element, to something else that was kept from it, or not here. */
export type Press = "hit" | "unseen" | { stoppedAt: string };

export interface FillOptions {
  clearFirst: boolean;
  keys: boolean;
  verify: boolean;
}

/** Real input, which only the debugger can make. */
export interface Keys {
  press?: string;
  type?: string;
  insert?: string;
  /** The whole text is in after this, so the page is free to leave or to open a dialog. */
  completes?: { value: string };
}

/** A fill asks for keys until it has the field's value. */
export type FillStep = Keys | { value: string };

/** A line of a message that starts with this quotes a field, and so may hold part of a call's input. */
export const QUOTE_MARK = "\nIt holds ";
