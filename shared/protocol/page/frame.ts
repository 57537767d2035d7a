import * as z from "zod";
import type { ToolSpec } from "../shapes.ts";
import type { ApiOf } from "../validate.ts";

export const thrownErrorSchema = z.object({ name: z.string(), message: z.string(), stack: z.string() });

/** How a tool ended in a page. `json` is its output as JSON text. */
export const pageOutcomeSchema = z.union([
  z.object({
    json: z.string(),
    /** The tool began a navigation, or left a timer that fires this soon and may begin one. */
    lingerMs: z.number().optional(),
  }),
  z.object({ error: thrownErrorSchema, code: z.enum(["invalid_output", "too_large"]).optional() }),
  z.object({ state: z.enum(["awaiting_submission", "canceled", "missing", "needs_code", "eval_refused"]) }),
]);

const siteToolSchema = z.object({
  name: z.string(),
  description: z.string(),
  title: z.string().optional(),
  inputSchema: z.record(z.string(), z.unknown()).optional(),
  outputSchema: z.record(z.string(), z.unknown()).optional(),
  annotations: z.record(z.string(), z.boolean()).optional(),
});

export const frameReportSchema = z.object({
  url: z.string(),
  webmcp: z.enum(["on", "off", "insecure", "forbidden", "not_origin_keyed"]),
  /** Whether the browser has the API itself. Without it, `on` means that a polyfill serves: the site's, or ours. */
  native: z.boolean(),
  /** Why the API's list could not be read. */
  unreadable: z.string().optional(),
  /** Present while the page says that more tools are coming: how much longer they are worth waiting for. */
  waitMs: z.number().optional(),
  /** The site's own tools; absent if they have not changed since the last report. */
  tools: z.array(siteToolSchema).optional(),
  /** They changed again while they were being read. */
  changed: z.boolean().optional(),
});

export type PageOutcome = z.infer<typeof pageOutcomeSchema>;
export type SiteTool = z.infer<typeof siteToolSchema>;
export type FrameReport = z.infer<typeof frameReportSchema>;

export interface Stub {
  id: string;
  tool: Omit<ToolSpec, "outputSchema">;
}

/** What the engine asks of a frame script. Cancelling a run aborts the tool's signal. */
export interface FrameApi {
  report(params: Record<string, never>): FrameReport;
  setStubs(params: { stubs: Stub[] }): void;
  runSiteTool(params: { call: string; name: string; input: unknown }): PageOutcome;
  /** Asked of the document that a site's tool led to. Gives its JSON-LD once it has been parsed. */
  answer(params: Record<string, never>): PageOutcome;
  /** `code` comes with a document's first run of the tool, and after `needs_code`. */
  runPageTool(params: { call: string; id: string; input: unknown; baseUrl: string; code?: string }): PageOutcome;
}

/** What a frame script may say. It shares a process with its page, so none of this decides a permission. */
export const frameRequests = {
  moved: z.object({ url: z.string() }),
  toolsChanged: z.object({}),
  print: z.object({ call: z.string(), level: z.string().max(16), text: z.string() }),
  /** A form that was awaiting submission has been sent, reset or filled anew. */
  formSettled: z.object({ call: z.string(), outcome: pageOutcomeSchema }),
  callStub: z.object({ id: z.string(), input: z.unknown().optional() }),
};

export interface FrameResults {
  moved: void;
  toolsChanged: void;
  print: void;
  formSettled: void;
  callStub: { output: unknown };
}

export type FrameHostApi = ApiOf<typeof frameRequests, FrameResults>;

/** The event by which a `page` tool that the debugger compiled reaches the main-world script. */
export type CompiledEvent = "xwebmcp:compiled";
