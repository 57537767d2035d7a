import * as z from "zod";
import { browserRequests } from "./browser.ts";
import type { ErrorCode } from "../base/errors.ts";
import { type CheckMode, type TaskResults, taskRequests } from "./journal.ts";
import { type PageResults, pageRequests } from "./page/requests.ts";
import type { Definition, JsonSchema, Result, ThrownError, Tool, Verdict } from "./shapes.ts";
import type { ApiOf } from "./validate.ts";

export { REPL_CALL } from "./repl-call.ts";

export interface FrameMatch {
  frame_id: string;
  session_id: string;
  target_id: string;
  top_target_id: string;
  url: string;
}

export interface CdpEvent {
  method: string;
  params: Record<string, unknown>;
  sessionId: string;
}

export interface TimedEvent extends CdpEvent {
  time: number;
}

/** `attached` marks an event of the call's attached tab or frame. */
export type WorkerEvent = TimedEvent & { call: number; attached: boolean };

/** `json` is the output as JSON text, `"null"` for `undefined` and for a cell. */
export type RunOutcome = { json: string } | { error: ThrownError; code?: ErrorCode };

/** `value`: the cell's last expression or what it returned, unless that is `undefined` or the cell wrote. */
export type CellOutcome = RunOutcome & { value?: unknown };

export interface ToolRun {
  call: number;
  input: unknown;
  matches: FrameMatch[];
  baseUrl: string;
  /** The time left until the call's deadline. */
  budgetMs: number;
  check?: CheckMode | undefined;
}

/** What the engine asks of a worker. Cancelling a request aborts the tool's `signal` and brings the reply at once, unless the code never yields. */
export interface RunnerApi {
  /** `source` comes only the first time that this worker meets `hash`. */
  runTool(params: ToolRun & { file: string; hash: string; source?: string; name: string }): RunOutcome;
  /** Never sent while another cell runs. */
  runCell(params: { code: string; replId: string; budgetMs: number }): CellOutcome;
  /** A `cdp` tool that a cell added, run as its live closure: one at a time, during a cell or between cells. */
  runCellTool(params: ToolRun & { namespace: string; name: string }): RunOutcome;
  /** Only for a worker that runs no tool code. */
  judgeValue(params: { schema: JsonSchema; value: unknown }): Verdict;
  /** A notification: while the user is being asked, the time of the call and of its helpers stands still. */
  clock(params: { call: number; stopped: boolean }): void;
  /** A notification. */
  event(params: WorkerEvent): void;
}

const scoped = <Shape extends z.ZodRawShape>(shape: Shape) => z.object({ call: z.int(), ...shape });
const ms = z.number().min(0);
const text = z.string();
/** A target id, or a tab's number. */
const target = z.union([z.string(), z.int()]);

/** What a step does to the page. One that `runs` the caller's own code or command may do anything. */
const stepEffect = z.enum(["acts", "navigates", "reads", "waits", "runs", "none"]);
export type StepEffect = z.infer<typeof stepEffect>;

/** What a worker may ask of the engine. All of it passes the checkpoint, with the rights of `call`. */
export const portRequests = {
  ...pageRequests,
  ...taskRequests,
  /**
   * `sessionId` absent: the attached tab or frame; `null`: browser level. Commands keep their order without being
   * awaited. `Runtime.evaluate` is pinned to the current document, and waits for one while a navigation commits.
   * With `patienceMs`, a tab on a site that is not permitted gets that long to come back before the refusal.
   * A command has 30 s, unless it has `awaitPromise` and `untimed` is set. If a dialog opens, a pending `Input`
   * command resolves, and any other that needs the page rejects with `dialog_open`.
   */
  cdp: scoped({
    method: text,
    params: z.record(text, z.unknown()).optional(),
    sessionId: text.nullable().optional(),
    patienceMs: ms.optional(),
    untimed: z.boolean().optional(),
  }),
  /** Answered from the engine's records, so it works while a dialog is open. */
  pageState: scoped({}),
  /** Once no navigation is under way: the tab's own session, and whether its page is the answer to a form's POST. */
  historyPlace: scoped({}),
  waitForLoad: scoped({ timeoutMs: ms }),
  waitForNetworkIdle: scoped({ idleMs: ms, timeoutMs: ms }),
  /** The oldest download of this call's tabs that was not yet returned, once it has finished; `null` in time-out. */
  waitForDownload: scoped({ timeoutMs: ms }),
  requests: scoped({}),
  requestDetails: scoped({ id: text }),
  listTabs: scoped({}),
  /** Its number, or `null` if there is none. */
  attachedTab: scoped({}),
  /** The session of a tab or out-of-process frame; with `attach` it becomes the call's attached one. */
  session: scoped({ target, attach: z.boolean() }),
  /** Reuses the attached tab if it is blank, attaches, and waits for the commit. */
  newTab: scoped({ url: text }),
  closeTab: scoped({ target: target.optional() }),
  httpGet: scoped({ url: text, headers: z.record(text, text), timeoutMs: ms }),
  readFile: scoped({ path: text }),
  writeFile: scoped({ path: text.optional(), extension: text, base64: text }),

  // Notifications. A step's number is unique within its call or cell.
  stepStarted: scoped({ step: z.int(), helper: text.max(64), effect: stepEffect, line: z.int().nullable() }),
  /** `ranOut`: it is a wait, and gave `false` or `null`. */
  stepEnded: scoped({ step: z.int(), ok: z.boolean(), ranOut: z.boolean() }),
  /** `level` is a console method's name, or `write` for `repl.write`. Between cells it is kept for the next one. */
  print: scoped({ level: text.max(16), text }),

  // Only for cells.
  /** The engine reads `path`, finds the type from the bytes, applies the limits and scales the image down. */
  emitImage: scoped({ image: z.union([z.object({ path: text }), z.object({ base64: text })]) }),
  memory: scoped({ op: z.enum(["get", "set", "delete", "keys"]), key: text.optional(), value: z.unknown().optional() }),
  listTools: scoped({ excludeCustom: z.boolean().optional() }),
  /** `tool` is a `tool_ref` or a name. */
  invokeTool: scoped({
    tool: text,
    ...browserRequests.invoke.pick({ input: true, timeout_sec: true, tab_id: true, url: true }).shape,
  }),
  /** `definitions` is what `describeDefinitions` gives. */
  addCustomTools: scoped({ namespace: text, definitions: z.unknown(), overwrite: z.boolean() }),
  listCustomTools: scoped({}),
  removeCustomTool: scoped({ id: text }),
};

export interface TabInfo {
  targetId: string;
  tabId: number;
  title: string;
  url: string;
  withheld?: true;
}

export interface RequestBrief {
  id: string;
  method: string;
  url: string;
  /** `null` while it has none, or if it failed. */
  status: number | null;
  type: "fetch" | "xhr" | "form";
}

export interface RequestDetails {
  requestHeaders: Record<string, string>;
  requestBody: string | null;
  responseHeaders: Record<string, string>;
  responseBody: string | null;
}

export interface PageState {
  tab: TabInfo;
  /** The attached session: the tab's, or that of one of its out-of-process frames. */
  sessionId: string;
  /** Set if the attached document is not permitted: its origin. */
  withheldOrigin: string | null;
  dialog: null | { type: string; message: string; url: string; defaultPrompt: string };
  /** Every frame of the tab, parents first. One that is not permitted has only its origin as `url`, and no context. */
  frames: {
    frameId: string;
    parentId: string | null;
    sessionId: string;
    /** Its `frameId` is then also a target id. */
    outOfProcess: boolean;
    url: string;
    /** For `Runtime.evaluate` in `sessionId`. */
    contextId: number | null;
  }[];
}

export interface PortResults extends PageResults, TaskResults {
  cdp: unknown;
  pageState: PageState;
  historyPlace: { sessionId: string; posted: boolean };
  waitForLoad: boolean;
  waitForNetworkIdle: boolean;
  waitForDownload: null | { path: string; url: string; bytes: number };
  requests: RequestBrief[];
  requestDetails: RequestDetails;
  listTabs: TabInfo[];
  attachedTab: number | null;
  session: { sessionId: string };
  newTab: { targetId: string };
  closeTab: void;
  httpGet: string;
  readFile: { base64: string };
  writeFile: { path: string };
  stepStarted: void;
  stepEnded: void;
  print: void;
  emitImage: void;
  /** get: the value, absent if unset; delete: whether it was set; keys: the keys. */
  memory: { value?: unknown };
  listTools: Tool[];
  invokeTool: Result;
  addCustomTools: Definition[];
  listCustomTools: Definition[];
  removeCustomTool: boolean;
}

export type PortApi = ApiOf<typeof portRequests, PortResults>;
