// A task's steps as they were done, and what a saved tool expects of them when it replays them.
import * as z from "zod";
import type { DurableTarget } from "./page.ts";

/** The ways to name one element in another visit to its page. The file writer picks one, once it knows the inputs. */
export interface ElementNames {
  role: string;
  name: string;
  /** Proven to mean this element alone. */
  durable: DurableTarget | null;
  /** The caller's own target, unless that held a ref or a node. */
  given?: DurableTarget;
  /** One that does not depend on what the element says, for reading it. */
  steady?: DurableTarget;
  /** Its row: the texts that no other row has, and the element within it (`null` for the row itself). */
  row?: { role: string; texts: string[]; inner: DurableTarget | null };
}

/** A page load, a form post, a fetch, or with the method `WS` a WebSocket message, sent to the page's own site. */
export interface SentRequest {
  method: string;
  url: string;
  /** Of the first answer, so a redirect has its own. Absent until then. */
  status?: number;
  /** Why it did not succeed. */
  refused?: string;
  /** It loads the tab's top document. */
  navigates?: true;
  /** A document that the step led to sent it. */
  afterLanding?: true;
}

/** What a page shows that tells of success or trouble. */
export interface Signs {
  asksPassword: boolean;
  /** A complaint is an alert, an error box or an invalid field. The others are status lines. */
  messages: { text: string; complaint: boolean }[];
}

export interface Effects {
  requests: SentRequest[];
  /** Where the tab ended up, if it navigated. */
  url?: string;
  /** The tab that it opened. */
  opened?: number;
  /** The messages that appeared. */
  says?: string[];
  /** The page then showed a password field. */
  asksPassword?: boolean;
}

/** One call of a helper: `action(...elements, ...args)`. */
export interface Deed {
  action: string;
  /** For `look`, the element is its `within`. */
  elements: ElementNames[];
  args: unknown[];
  /** It typed a password, so its text is `""`. This is the password's `fingerprintOf`. */
  secret?: string;
  /** Why a tool could not do it again. */
  unsavable?: string;
}

export interface JournalStep extends Deed {
  n: number;
  tab: number;
  /** The tab's address when it began. */
  url: string;
  effects: Effects;
  /** What the caller then waited to see. */
  awaited?: DurableTarget;
}

const oneOrMore = z.union([z.string(), z.array(z.string())]);

/** The third argument of `step`. In a path, `:id` stands for a part with a digit, and `*` for anything. */
export const expectationSchema = z.strictObject({
  /** Such as `POST /issues/:id 303`; `true` if it may write in a way that cannot be seen. A check stops here. */
  writes: z.union([z.literal(true), oneOrMore]).optional(),
  goesTo: z.string().optional(),
  /** Fetches that fill the page, if they are made. */
  loads: oneOrMore.optional(),
  /** Messages that are no trouble. */
  says: oneOrMore.optional(),
  /** Requests whose failure is no trouble. */
  ignores: oneOrMore.optional(),
  opens: z.enum(["tab", "dialog"]).optional(),
  asksPassword: z.boolean().optional(),
});
export type Expectation = z.infer<typeof expectationSchema>;

export interface CheckOutcome {
  status: "passed" | "passed_to_write" | "failed" | "unchecked";
  step?: number;
  message?: string;
}
