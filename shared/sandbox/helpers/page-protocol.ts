// What the helpers and their page-side halves, in shared/page/runtime, both know.

export type ElementState = "attached" | "detached" | "visible" | "hidden";

/** What an element is wanted for, which decides when it is ready. */
export type Purpose = { use: "fill" } | { use: "select"; choices: string[] };

/** Why a wait ended without its condition, as a phrase that follows "but". */
export type Problem = string;

export interface ClickPoint {
  x: number;
  y: number;
  /** In a frame: the point as fractions of the element's box number `box`, as the frame cannot know where it is. */
  inFrame?: { box: number; across: number; down: number };
}

/** What focusing a field found. `untyped`: it takes no typing, so it was left alone, to be given its value directly. */
export type FieldState = "empty" | "filled" | "untyped" | "gone";
