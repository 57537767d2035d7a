import * as z from "zod";

/**
 * What a frame script says through its CDP binding. A document opens a new line, with a higher number, each time it
 * connects, as it does on its return from the back/forward cache.
 */
export const bindingMessageSchema = z.union([
  z.object({ line: z.int(), message: z.record(z.string(), z.unknown()) }),
  z.object({ line: z.int(), state: z.enum(["open", "closed"]) }),
  z.object({ title: z.string() }),
]);

export type BindingMessage = z.infer<typeof bindingMessageSchema>;

/** What the driver may call in a frame script's world, on `xwebmcp.get(bindingName)`. */
export interface BindingScript {
  /** `json` is a message, or `null` to close the line. */
  deliver(line: number, json: string | null): void;
  /** The connection is ending: takes its stubs and listeners out of the page. */
  leave(): void;
}
