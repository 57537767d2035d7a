import {
  type FrameApi,
  type FrameReport,
  type FrameResults,
  frameReportSchema,
  frameRequests,
  type PageOutcome,
  type SiteTool,
} from "../../protocol/page/frame.ts";
import { type Channel, Peer } from "../../protocol/rpc.ts";
import type { ToolSpec } from "../../protocol/shapes.ts";
import { validating } from "../../protocol/validate.ts";
import { parseWebUrl, withoutFragment } from "../../tools/patterns.ts";
import { contentId, randomId } from "../../base/ids.ts";

export interface DocumentEvents {
  changed(): void;
  moved(): void;
  callStub(id: string, input: unknown, signal: AbortSignal): Promise<{ output: unknown }>;
}

/** What a call hears from the document that it runs in. */
export interface DocumentListener {
  print?(level: string, text: string): void;
  formSettled?(outcome: PageOutcome): void;
}

/** A tool with no usable schema is listed as one that takes anything. */
const specOf = ({ inputSchema = { type: "object" }, ...rest }: SiteTool): ToolSpec => ({ ...rest, inputSchema });

let lastId = 0;

/** One document of a tab and its tools, for as long as its frame script is connected. */
export class Document {
  /** Part of every ref into this document, so that they die with it. */
  readonly key = randomId(8);
  readonly id = ++lastId;
  readonly top: boolean;
  readonly peer: Peer<FrameApi>;
  /** By call id. */
  readonly listeners = new Map<string, DocumentListener>();
  url: URL;
  /** What it last said of its WebMCP API. */
  api: Omit<FrameReport, "url" | "tools" | "changed"> | undefined;
  /** The site's own tools as last reported, by an id of their content. */
  siteTools = new Map<string, ToolSpec>();
  toolsChanged = true;
  /** The `page` tools whose code it has been sent. */
  readonly compiled = new Set<string>();
  /** The ids of the stubs that it was last given. */
  stubIds = "";
  /** When the oldest unanswered report was asked for. */
  silentSince: number | undefined;
  readonly #events: DocumentEvents;

  constructor(top: boolean, url: URL, channel: Channel, events: DocumentEvents) {
    this.top = top;
    this.url = url;
    this.#events = events;
    const dispatch = validating<typeof frameRequests, FrameResults>(frameRequests, {
      moved: (params) => {
        this.#moveTo(params.url);
        events.moved();
      },
      toolsChanged: () => {
        this.toolsChanged = true;
        events.changed();
      },
      print: ({ call, level, text }) => this.listeners.get(call)?.print?.(level, text),
      formSettled: ({ call, outcome }) => this.listeners.get(call)?.formSettled?.(outcome),
      callStub: (params, { signal }) => events.callStub(params.id, params.input, signal),
    });
    this.peer = new Peer(channel, dispatch);
  }

  get address(): string {
    return withoutFragment(this.url.href);
  }

  /** It said that more tools are coming, and they are still worth waiting for. */
  get registering(): boolean {
    return !this.peer.closed && (this.api?.waitMs ?? 0) > 0;
  }

  async refresh(): Promise<void> {
    this.silentSince ??= Date.now();
    const reply = await this.peer.call("report", {}).finally(() => (this.silentSince = undefined));
    const { url, tools, changed = false, ...api } = frameReportSchema.parse(reply);
    this.#moveTo(url);
    this.api = api;
    this.toolsChanged = changed;
    if (!tools) return;
    this.siteTools = new Map(tools.map((tool) => [contentId(JSON.stringify(tool)), specOf(tool)]));
    // Whoever asked may have given up on a busy page by now.
    this.#events.changed();
  }

  /** A document cannot leave its origin, so a script that says otherwise is not believed. */
  #moveTo(address: string): void {
    const url = parseWebUrl(address);
    if (url?.origin === this.url.origin) this.url = url;
  }
}
