import * as z from "zod";
import type { Allowance } from "./library-feed.ts";
import type { Diagnostics, Invocation, Profile, ToolKind, Warning } from "./shapes.ts";
import type { ApiOf } from "./validate.ts";

/** A site that a call was refused, or that an agent's tab is on. */
export interface AccessRequest {
  /** A Chrome match pattern. */
  origin: string;
  granted: boolean;
  /** Present when a tool also needs the domain allowed for its namespace. */
  allow?: Allowance;
}

export interface NamespaceSites {
  namespace: string;
  toolCount: number;
  /** The domains of its own patterns; `*` stands for the site where a call starts. */
  own: string[];
  allowed: string[];
}

export interface Approval {
  id: string;
  client: string;
  site: string;
  /** `namespace/name`, a site tool's name, or `browser_repl`. */
  tool: string;
  /** The input as indented JSON, or the cell's code. Held in memory only while the question is open. */
  arguments: string;
  canRemember: boolean;
  expiresAt: number;
}

export interface Handover {
  id: string;
  client: string;
  tabId: number;
  site: string;
  message: string;
  /** The agent waits for Done. */
  waiting: boolean;
}

/** The questions that need only a yes or a no. */
export type Matter =
  | { kind: "file"; path: string; write: boolean }
  | { kind: "tab"; tabId: number; title: string; origin: string; message: string }
  | { kind: "popup"; tabId: number; site: string }
  /** A yes reloads the page, and a no lets it go on. */
  | { kind: "runaway"; tabId: number; site: string };

export type Ask = Matter & { id: string; client: string; expiresAt: number };

export interface Activity {
  id: string;
  client: string;
  tool: string;
  /** Origins. */
  sites: string[];
  status: Invocation["status"] | "queued" | "asking" | "stopping" | "denied" | "lapsed";
  /** What it did, in plain words and without typed values. */
  steps: string[];
  startedAt: number;
  /** `null` until it has ended. */
  durationMs: number | null;
  errorText?: string;
}

export interface ControlState {
  version: string;
  /** `problem` is Chrome's own reason why the native host is not running. */
  bridge: { connected: boolean; hostVersion?: string; problem?: string };
  profile: Profile;
  webmcp: boolean | null;
  paused: boolean;
  /** The names of connected clients. */
  clients: string[];
  /** The MCP client that last connected, however long ago. */
  lastClient: string | null;
  agentTabs: { id: number; lent: boolean }[];
  /** Chrome match patterns. */
  grants: string[];
  allSitesGranted: boolean;
  /** Patterns that installed tools need and that are not granted. */
  toolOrigins: string[];
  requests: AccessRequest[];
  namespaces: NamespaceSites[];
  libraryWarnings: Warning[];
  /** Registrable domains with "ask before changes" on. */
  askSites: string[];
  remembered: { key: string; site: string; tool: string }[];
  approvals: Approval[];
  handovers: Handover[];
  asks: Ask[];
  /** Newest first. */
  activity: Activity[];
}

export interface TabOffer {
  /** `null` for a tab that is not on an http(s) page. `origin` is a Chrome match pattern. */
  site: null | { origin: string; host: string; domain: string; granted: boolean };
  /** `failedStep`: its last call or check failed at that step. */
  live: { name: string; description: string; namespace?: string; kind: ToolKind | "site"; failedStep?: number }[];
  /** Installed tools for this site that are not live in this tab. */
  notLive: { name: string; namespace: string; reason: string }[];
  warnings: Warning[];
}

const id = z.object({ id: z.string() });

/** What the extension's own pages may ask. What leads to a prompt of Chrome's is a `Yes`, or goes straight to it. */
export const controlRequests = {
  describeTab: z.object({ tabId: z.int() }),
  diagnostics: id,
  setAllowed: z.object({ namespace: z.string(), domain: z.string(), allowed: z.boolean() }),
  dismissRequest: z.object({ origin: z.string(), namespace: z.string().optional(), owner: z.string().optional() }),
  setAskBeforeChanges: z.object({ domain: z.string(), ask: z.boolean() }),
  answerApproval: id.extend({ approved: z.boolean(), remember: z.boolean() }),
  forgetApproval: z.object({ key: z.string() }),
  finishHandover: id,
  takeBackTab: z.object({ tabId: z.int() }),
  stopCall: id,
  /** Pausing also stops every running call. */
  setPaused: z.object({ paused: z.boolean() }),
  closeAgentTabs: z.object({}),
  renameProfile: z.object({ name: z.string().trim().min(1).max(60) }),
};

export type ControlResults = Record<Exclude<keyof typeof controlRequests, "describeTab" | "diagnostics">, void> & {
  describeTab: TabOffer;
  diagnostics: Diagnostics | null;
};

export type ControlApi = ApiOf<typeof controlRequests, ControlResults>;

/** What the service worker tells an open page: on connecting, and after each change (of a tab's tools too). */
export interface ControlViewApi {
  state(state: ControlState): void;
}

export const CONTROL_PORT = "control";

/**
 * A yes that may need Chrome's own prompt. That closes the popup, so the service worker asks, and hears the outcome.
 * `origin` is a Chrome match pattern.
 */
export type Yes = { origin: string } & ({ namespace?: string; owner?: string } | { lend: number; question?: string });
