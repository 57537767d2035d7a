import * as z from "zod";
import { TIMING } from "../base/limits.ts";
import type { CheckOutcome, JournalStep } from "./journal.ts";
import type { CallOptions } from "./rpc.ts";
import type {
  BrowserStatus,
  DefinitionListing,
  HandoverOutcome,
  Invocation,
  InvocationBrief,
  LoadedTab,
  Profile,
  ReplResult,
  Result,
  Tab,
  ToolListing,
  Warning,
} from "./shapes.ts";
import { toolFileSchema } from "./tool-files.ts";
import type { ApiOf } from "./validate.ts";

const tabId = z.int().positive();
const timeoutSec = z.number().min(1).max(TIMING.maxSec);
const flag = z.boolean().optional();
const text = z.string().optional();

export const browserRequests = {
  listTools: z.object({ exclude_custom: flag, tab_id: tabId.optional(), query: text, brief: flag }),
  invoke: z.object({
    tool_ref: text,
    tool: text,
    input: z.unknown().optional(),
    timeout_sec: timeoutSec.optional(),
    tab_id: tabId.optional(),
    url: text,
  }),
  getInvocation: z.object({ invocation_id: z.string() }),
  listInvocations: z.object({}),
  listCustomTools: z.object({
    namespace: text,
    query: text,
    brief: flag,
    include_source: flag,
    limit: z.int().min(0).optional(),
  }),
  /** Applies the library on disk now. Its tools are live in open tabs on return; the reply lists `namespace`, or all. */
  syncLibrary: z.object({ namespace: text }),
  /** Replaces this client's `dev` layer, which ends with its connection. Files carry their `source`. */
  setDevTools: z.object({ files: z.array(toolFileSchema) }),
  openTab: z.object({ url: z.string(), look: flag }),
  navigateTab: z.object({ tab_id: tabId, url: z.string(), look: flag }),
  showTab: z.object({
    tab_id: tabId,
    message: text,
    wait_sec: z.number().min(0).max(TIMING.maxSec).optional(),
    record: flag,
    session_id: text,
  }),
  requestTab: z.object({ message: text }),
  closeTab: z.object({ tab_id: tabId }),
  listTabs: z.object({}),
  /** The steps of that session's REPL. */
  journal: z.object({ session_id: text }),
  /** Runs `namespace/name` in a fresh tab that cannot write. */
  checkTool: z.object({ tool: z.string(), input: z.record(z.string(), z.unknown()) }),
  repl: z.object({
    code: z.string(),
    reset: flag,
    timeout_sec: timeoutSec.optional(),
    session_id: text,
    tab_id: tabId.optional(),
    screenshot_on_error: flag,
  }),
};

export interface BrowserResults {
  listTools: ToolListing;
  invoke: Result;
  getInvocation: Invocation;
  listInvocations: { invocations: InvocationBrief[] };
  listCustomTools: DefinitionListing;
  syncLibrary: DefinitionListing;
  setDevTools: { pending_origins: string[] };
  openTab: LoadedTab;
  navigateTab: LoadedTab;
  /** `steps`: those of a recording that the call waited for. */
  showTab: { outcome: HandoverOutcome; steps?: object[]; warnings?: Warning[] };
  requestTab: LoadedTab;
  closeTab: { closed: number };
  listTabs: { tabs: Tab[] };
  journal: { steps: JournalStep[] };
  checkTool: CheckOutcome;
  repl: ReplResult;
}

export type BrowserMethod = keyof BrowserResults;
export type Request<M extends BrowserMethod> = z.output<(typeof browserRequests)[M]>;

/** All that the MCP server and the CLI know of a browser. A refusal is a thrown `CodedError`. */
export type Browser = {
  [M in BrowserMethod]: (request: Request<M>, options?: CallOptions) => Promise<BrowserResults[M]>;
} & { close(): Promise<void> };

/** What a client may send to the engine: `hello` first, then anything else. */
export const engineRequests = {
  ...browserRequests,
  /** The new layer is the files at the positions `keep` of the one before, followed by `files`. */
  setDevTools: browserRequests.setDevTools.extend({ keep: z.array(z.int().min(0)).optional() }),
  hello: z.object({
    protocol: z.int(),
    /** Random for each client process. Sent again after a reconnect, it keeps the client's tabs. */
    key: z.string().min(16).max(128),
    /** Shown to the user, such as `claude-code`. */
    name: z.string().max(200),
    all_tabs: z.boolean(),
    /** How long its calls wait for the user to grant or allow a site. */
    site_wait_sec: z.number().min(0).optional(),
  }),
  status: z.object({}),
  /** Restarts the extension from its folder, after the reply. */
  reload: z.object({}),
};

export interface EngineResults extends BrowserResults {
  hello: { version: string; profile: Profile };
  status: BrowserStatus;
  reload: null;
}

export type EngineApi = ApiOf<typeof engineRequests, EngineResults>;
