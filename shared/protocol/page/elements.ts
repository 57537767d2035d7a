// What the page runtime, the engine and the helpers all know.
import type { ErrorCode } from "../../base/errors.ts";

/** An element's number within its document. The engine gives those that an agent gets to see a ref. */
export type ElementId = number;

/** A target by what a person sees. */
export type Named = { role: string; name?: string } | { label: string } | { placeholder: string } | { text: string };
export type Query = Named | { css: string };

/** `true`: only a whole name matches. `"words"`: so does a part that splits no word or number. */
export type Exactness = boolean | "words";

/** A target that can be written down, and means the same in another visit to the page. */
export type DurableTarget = string | (Query & { within?: DurableTarget; nth?: number; exact?: Exactness });

/** The ways to name one element in another visit to its page. The file writer picks one, once it knows the inputs. */
export interface ElementNames {
  role: string;
  name: string;
  /** That of its document, which may be a frame's. */
  origin?: string;
  /** A field in which a line break presses Enter. */
  oneLine?: boolean;
  /** Proven to mean this element alone. */
  durable: DurableTarget | null;
  /** The caller's own target, unless that held a ref or a node. */
  given?: DurableTarget;
  /** One that does not depend on what the element says, for reading it. */
  steady?: DurableTarget;
  /** Its row: the texts that no other row has, and the element within it (`null` for the row itself). */
  row?: { role: string; texts: string[]; inner: DurableTarget | null };
}

/** What a page shows that tells of success or trouble. */
export interface Signs {
  asksPassword: boolean;
  /** The names of the text fields that show. */
  fields: string[];
  /** A complaint is an alert, an error box or an invalid field. The others are status lines. */
  messages: { text: string; complaint: boolean }[];
}

/** What was so at the moment when a step had found its target. */
export interface Moment {
  at: number;
  signs?: Signs;
}

/** What a step's target was, just before the step. */
export interface TargetNote {
  given: unknown;
  names: ElementNames;
  password: boolean;
  moment: Moment;
}

/** An element that was found. Input for its process goes to `sessionId`. */
export interface Located {
  ref: string;
  frameId: string;
  sessionId: string;
  /** The frame that it holds, if it is an `<iframe>`. */
  innerFrameId?: string;
}

/** How an element travels in a function's result, until the engine makes a `Located` of it. */
export interface HandedOver {
  handedOver: ElementId;
  innerFrameId?: string;
}

/** An element's id in a message, where the engine puts its ref. Text from a page has no control characters. */
export const MENTION_MARK = "\u0001";

/** How a function of the runtime ended. `problem`: it did nothing, and may succeed once the page has changed. */
export type Outcome = { value?: unknown } | { problem: string } | { error: string; code?: ErrorCode | undefined };

/** What an element must still be when a function is given it: the same thing and visible, the same thing, or anything. */
export type Demand = "visible" | "same" | "held";

/** The best matches of a query in one document. */
export interface Matches {
  /** Lower is better. From `HIDDEN_RANK` on they are not visible. */
  rank: number;
  count: number;
  /** The first of them, among the frames that may hold more, in the order of the page. `standing` adds to their rank. */
  found: ({ id: ElementId } | { frameId: string; standing: number })[];
}

export const HIDDEN_RANK = 100;

/** One line of a `look`, with those that it holds. */
export interface Thing {
  id?: ElementId;
  /** None for plain text. */
  role?: string;
  name: string;
  value?: string;
  states?: string[];
  /** Text that follows on the same line, such as the other cells of a row. */
  tail?: string;
  children?: Thing[];
  /** A control is acted on, a field is a control that holds a value, and a group only holds other things. */
  kind?: "control" | "field" | "group";
  /** It leads a row or an item of a list, whose other things are its children. */
  leads?: true;
  focused?: true;
  /** For an `<iframe>`, whose children the engine adds. */
  frameId?: string;
}

export interface Outline {
  title: string;
  url: string;
  root: Thing;
}

export interface Table {
  columns: string[];
  rows: string[][];
}

export type TextFormat = "text" | "markdown";

/** In the text, a frame's id between two `MENTION_MARK`s stands for the text of that frame. */
export type Reading = { text: string } | { needs: "markdown" | "pdf" };
