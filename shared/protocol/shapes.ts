import type { ErrorCode } from "../base/errors.ts";

export type JsonSchema = Record<string, unknown>;
export type ToolKind = "page" | "cdp";

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: JsonSchema;
  title?: string;
  outputSchema?: JsonSchema;
  annotations?: Record<string, boolean>;
}

export interface Tool {
  tool_ref: string;
  tool: ToolSpec;
  source: {
    window_id: number;
    tab_id: number;
    page_title: string;
    page_url: string;
    frame: null | { frame_id: number; url: string };
    target_id?: string;
    custom?: { id: string; namespace: string };
  };
}

export interface Definition {
  id: string;
  namespace: string;
  kind: ToolKind;
  match: { url_patterns: string[] };
  tool: ToolSpec;
  /** Inputs that a check runs it with. */
  examples?: { input: Record<string, unknown> }[];
  /** From `add --at`: where the user's own copy of the application is. */
  base_url?: string;
  /** From the registry, where known. */
  status?: string;
  notes?: string;
  /** With `include_source`: the whole tool file, and its name as stacks give it. */
  source?: string;
  file?: string;
}

export interface Warning {
  code: string;
  message: string;
  tab_id?: number;
}

export interface ThrownError {
  name: string;
  message: string;
  stack: string;
}

export interface ConsoleEntry {
  level: string;
  at: string;
  text: string;
}

export interface Step {
  helper: string;
  line: number | null;
  ms: number;
  outcome: "ok" | "error" | "unfinished";
}

/** Times are ISO 8601. */
export interface Diagnostics {
  error: ThrownError | null;
  console: ConsoleEntry[];
  steps: Step[];
  timing: { started_at: string; finished_at: string; duration_ms: number };
  tab_id: number;
  tab_url: string;
}

export type ResultStatus = "completed" | "canceled" | "error" | "awaiting_submission";

export interface Result {
  invocation_id: string;
  status: ResultStatus;
  output?: unknown;
  error_text?: string;
  code?: ErrorCode;
  /** With `step_failed`: the number of that step. */
  step?: number;
  /** With `invalid_input`: the schema that the input must fit. */
  input_schema?: JsonSchema;
  /** Absent only where a remote service does not say. */
  tab_id?: number;
  tab_url?: string;
  opened_tabs?: Tab[];
  warnings?: Warning[];
  diagnostics?: Diagnostics;
}

export interface Invocation {
  invocation_id: string;
  definition_id?: string;
  tool: string;
  origin: "bridge" | "page";
  status: ResultStatus | "running" | "outcome_unknown";
  started_at: string;
  finished_at: string | null;
  duration_ms: number | null;
  tab_id: number;
  error_text?: string;
  delivered: boolean;
  output?: unknown;
  diagnostics: Diagnostics | null;
}

export type InvocationBrief = Omit<Invocation, "output" | "diagnostics">;

export interface Tab {
  tab_id: number;
  target_id: string;
  window_id: number;
  url: string;
  title: string;
  active: boolean;
  status: "loading" | "complete" | "unloaded";
  owned: boolean;
  /** The site is not permitted: `url` is only its origin, and `title` is empty. */
  withheld?: true;
}

export interface ToolListing {
  tools: Tool[];
  pending_origins: string[];
  warnings?: Warning[];
}

export interface DefinitionListing {
  tools: Definition[];
  pending_origins: string[];
  /** The names past the limit, by namespace. */
  more?: Record<string, string[]>;
  warnings?: Warning[];
}

export type LoadedTab = Tab & ToolListing & { page?: string };

export type TextChannel = "write" | "stdout" | "stderr";

export type ReplItem =
  | { index: number; type: "text"; channel: TextChannel; text: string }
  | { index: number; type: "image"; mime_type: string; data_b64: string };

export interface ReplResult {
  success: boolean;
  repl_id: string;
  content: ReplItem[];
  content_truncated: boolean;
  /** Of a cell that wrote nothing: its last expression, or what it returned. */
  value?: unknown;
  /** Of a cell that acted or navigated and has not read the page since: what it shows now, or what changed. */
  page?: string;
  duration_ms: number;
  tab_id?: number;
  error?: string;
  code?: ErrorCode;
  stack?: string;
  repl_terminated?: boolean;
  opened_tabs?: Tab[];
  warnings?: Warning[];
}

export type HandoverOutcome = "shown" | "done" | "closed" | "timeout";

export interface Profile {
  id: string;
  name: string;
}

export interface BrowserStatus {
  version: string;
  profile: Profile;
  /** Chrome match patterns. */
  granted_origins: string[];
  pending_origins: string[];
  tool_count: number;
  paused: boolean;
  /** Of every client, running or waiting. */
  open_calls?: number;
  /** Whether `document.modelContext` exists in this browser; `null` until a page has shown it. */
  webmcp: boolean | null;
}

/**
 * `pattern_miss`: the value would fit but for a `pattern`. `unchecked`: the schema cannot be used, or its references
 * do not end. `problem` names a property and never its value.
 */
export type Verdict = { outcome: "fits" } | { outcome: "misfit" | "pattern_miss" | "unchecked"; problem: string };
