// A task's steps as they were done, and what a saved tool expects of them when it replays them.
import * as z from "zod";
import type { DurableTarget, ElementNames, Signs } from "./page/elements.ts";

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
  /** A form was sent before this had its answer, so the form did not depend on it. */
  overtaken?: true;
}

export interface Effects {
  requests: SentRequest[];
  /** Where the tab ended up, if it navigated. */
  url?: string;
  /** The tab that it opened. */
  opened?: number;
  /** The messages that appeared. */
  says?: Signs["messages"];
  /** The fields that went. */
  closed?: string[];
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

const anyOf = <Shape>() => z.custom<Shape>((value) => typeof value === "object" || typeof value === "string");
const scoped = <Shape extends z.ZodRawShape>(shape: Shape) => z.object({ call: z.int(), ...shape });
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
  /** A field that is gone once the form has been accepted. */
  closes: z.string().optional(),
  opens: z.enum(["tab", "dialog"]).optional(),
  asksPassword: z.boolean().optional(),
});
export type Expectation = z.infer<typeof expectationSchema>;

/** What a worker may ask about its task. */
export const taskRequests = {
  /** From a cell: a helper has succeeded. */
  noteStep: scoped({
    deed: z.object({
      action: z.string().max(64),
      elements: z.array(anyOf<ElementNames>()).max(2),
      args: z.array(z.unknown()),
      secret: z.string().optional(),
      unsavable: z.string().optional(),
    }),
    moment: z.object({ at: z.number(), signs: anyOf<Signs>().optional() }),
  }),
  /** From a cell: it has waited for this to show. */
  noteWait: scoped({ target: anyOf<DurableTarget>() }),
  listSteps: scoped({}),
  /** Whether keys would go into a password field. */
  typingPassword: scoped({}),
  beginStep: scoped({ n: z.int() }),
  /** Waits for the step's effects, and judges them. `address` is where it was told to go. */
  endStep: scoped({ expected: expectationSchema, address: z.string().optional(), types: z.boolean() }),
  /** Ends a check that has gone as far as it may. */
  endCheck: scoped({ status: z.enum(["passed_to_write", "unchecked"]), message: z.string().optional() }),
};

export interface TaskResults {
  noteStep: void;
  noteWait: void;
  listSteps: object[];
  typingPassword: boolean;
  beginStep: void;
  /** `again`: it did nothing, and is to be done in the new tab that is now attached. */
  endStep: { problem?: string; again?: true; wrote: boolean; opened?: number };
  endCheck: void;
}

/** A check runs a read-only tool whole, and any other up to its first write. */
export type CheckMode = "whole" | "to_write";

export interface CheckOutcome {
  status: "passed" | "passed_to_write" | "failed" | "unchecked";
  step?: number;
  message?: string;
}
