// What a worker may ask of a page's runtime. All of it is about the call's attached document and its permitted frames.
import * as z from "zod";
import type { Exactness, Located, Query, TargetNote } from "./elements.ts";

/** Says which document a snapshot was taken of, and when. */
const stamp = z.object({ frameId: z.string(), document: z.int(), newestId: z.int() });
export type Stamp = z.infer<typeof stamp>;

export interface NodeTarget {
  backendNodeId: number;
  /** The out-of-process frame whose id it is. */
  targetId?: string | undefined;
  stamp?: Stamp | undefined;
}

export interface QueryTarget {
  query: Query;
  within?: PageTarget | undefined;
  nth?: number | undefined;
  exact?: Exactness | undefined;
}

export type PageTarget = { ref: string } | NodeTarget | QueryTarget;

const text = z.string();
const query = z.union([
  z.object({ role: text, name: text.optional() }),
  z.object({ label: text }),
  z.object({ placeholder: text }),
  z.object({ text }),
  z.object({ css: text }),
]);
const target: z.ZodType<PageTarget, PageTarget> = z.union([
  z.object({ ref: text }),
  z.object({ backendNodeId: z.int(), targetId: text.optional(), stamp: stamp.optional() }),
  z.object({
    query,
    within: z.lazy(() => target).optional(),
    nth: z.int().min(0).optional(),
    exact: z.union([z.boolean(), z.literal("words")]).optional(),
  }),
]);

const scoped = <Shape extends z.ZodRawShape>(shape: Shape) => z.object({ call: z.int(), ...shape });
/** A function of the runtime. */
const called = { name: text, args: z.array(z.unknown()) };
/** How long a tab on a site that is not permitted gets to come back. */
const patienceMs = z.number().min(0).optional();
/** Also say what the target was. */
const noting = z.boolean().optional();

/**
 * Which element a target means. `visible`: the one visible match. With the others a hidden one will do, and a CSS
 * selector takes its first match, or its first visible one.
 */
const pick = z.enum(["visible", "first", "firstVisible"]);
export type Pick = z.infer<typeof pick>;

export const LOOK_CHARS = { least: 200, usual: 6000, most: 200_000 };

const format = z.enum(["text", "markdown"]);
const looking = { find: text.optional(), maxChars: z.int().min(LOOK_CHARS.least).max(LOOK_CHARS.most).optional() };

export const pageRequests = {
  onTarget: scoped({ target, pick, ...called, noting, patienceMs }),
  onElement: scoped({ ref: text, demand: z.enum(["same", "held"]), ...called }),
  onDocument: scoped({ frameId: text.optional(), ...called, patienceMs }),
  targetState: scoped({ target, patienceMs }),
  /** A sentence on what comes nearest to a target that nothing matches. */
  nearestTo: scoped({ target }),
  backendNodeId: scoped({ ref: text }),
  frameOwner: scoped({ frameId: text }),
  stamp: scoped({ frameId: text.optional() }),
  pageText: scoped({ format }),
  targetText: scoped({ target, noting, format }),
  look: scoped({ ...looking, brief: z.boolean().optional() }),
  lookWithin: scoped({ target, noting, ...looking }),
  /** Adds to the call's warnings that a reading is not whole. */
  warnOfPart: scoped({ message: text }),
};

/** Nothing was done. `missing`: for want of a visible match. */
export interface Miss {
  problem: string;
  missing?: "none" | "hidden";
}

export interface Reached<Value = unknown> {
  element: Located;
  value: Value;
  note?: Omit<TargetNote, "given">;
}

export interface PageResults {
  onTarget: Reached | Miss;
  onElement: { value?: unknown } | Miss;
  onDocument: { value?: unknown } | Miss;
  targetState: "visible" | "hidden" | "detached" | "changing";
  nearestTo: string;
  backendNodeId: number;
  frameOwner: Located | null;
  stamp: Stamp;
  pageText: string;
  targetText: Reached<string> | Miss;
  look: string;
  /** A fold is no element. */
  lookWithin: Reached<string> | { value: string } | Miss;
  warnOfPart: void;
}
