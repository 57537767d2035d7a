import {
  type FrameApi,
  type FrameReport,
  type FrameResults,
  frameReportSchema,
  frameRequests,
  type PageOutcome,
  type SiteTool,
} from "../protocol/frame.ts";
import { type Channel, Peer } from "../protocol/rpc.ts";
import type { ToolSpec } from "../protocol/shapes.ts";
import { isRecord } from "../base/text.ts";
import { validating } from "../protocol/validate.ts";
import { parseWebUrl, withoutFragment } from "../tools/patterns.ts";
import { contentId, randomId } from "../base/ids.ts";
import type { FrameSender } from "./ports.ts";
import type { Emitter } from "../base/waiting.ts";

export interface FrameEvents {
  moved(frame: Frame): void;
  callStub(frame: Frame, id: string, input: unknown, signal: AbortSignal): Promise<{ output: unknown }>;
}

/** What a call hears from the frame that it runs in. */
export interface FrameListener {
  print?(level: string, text: string): void;
  formSettled?(outcome: PageOutcome): void;
}

function specOf({ inputSchema, ...rest }: SiteTool): ToolSpec {
  let schema = inputSchema;
  try {
    if (typeof schema === "string") schema = JSON.parse(schema);
  } catch {
    // An unusable schema is listed as one that takes anything.
  }
  return { ...rest, inputSchema: isRecord(schema) ? schema : { type: "object" } };
}

/** One document, for as long as its frame script is connected. */
export class Frame {
  /** Part of every ref into this document, so that they die with it. */
  readonly key = randomId(8);
  readonly id: number;
  readonly tabId: number;
  readonly top: boolean;
  readonly peer: Peer<FrameApi>;
  /** By call id. */
  readonly listeners = new Map<string, FrameListener>();
  url: URL;
  webmcp: FrameReport["webmcp"] | undefined;
  /** The site's own tools as last reported, by an id of their content. */
  siteTools = new Map<string, ToolSpec>();
  toolsChanged = true;
  /** The `page` tools whose code it has been sent. */
  readonly compiled = new Set<string>();
  /** The ids of the stubs that it was last given. */
  stubIds = "";
  /** When the oldest unanswered report was asked for. */
  silentSince: number | undefined;
  readonly #changes: Emitter;

  constructor(
    id: number,
    { tabId, top }: FrameSender,
    url: URL,
    channel: Channel,
    events: FrameEvents,
    changes: Emitter,
  ) {
    this.id = id;
    this.tabId = tabId;
    this.top = top;
    this.url = url;
    this.#changes = changes;
    const dispatch = validating<typeof frameRequests, FrameResults>(frameRequests, {
      moved: (params) => {
        this.#moveTo(params.url);
        events.moved(this);
      },
      toolsChanged: () => {
        this.toolsChanged = true;
        changes.emit();
      },
      print: ({ call, level, text }) => this.listeners.get(call)?.print?.(level, text),
      formSettled: ({ call, outcome }) => this.listeners.get(call)?.formSettled?.(outcome),
      callStub: (params, { signal }) => events.callStub(this, params.id, params.input, signal),
    });
    this.peer = new Peer(channel, dispatch);
  }

  get address(): string {
    return withoutFragment(this.url.href);
  }

  async refresh(): Promise<void> {
    this.silentSince ??= Date.now();
    const reply = await this.peer.call("report", {}).finally(() => (this.silentSince = undefined));
    const report = frameReportSchema.parse(reply);
    this.#moveTo(report.url);
    this.webmcp = report.webmcp;
    this.toolsChanged = report.changed ?? false;
    if (!report.tools) return;
    this.siteTools = new Map(report.tools.map((tool) => [contentId(JSON.stringify(tool)), specOf(tool)]));
    // Whoever asked may have given up on a busy page by now.
    this.#changes.emit();
  }

  /** A document cannot leave its origin, so a script that says otherwise is not believed. */
  #moveTo(address: string): void {
    const url = parseWebUrl(address);
    if (url?.origin === this.url.origin) this.url = url;
  }
}

export class Frames {
  readonly #byTab = new Map<number, Frame[]>();
  readonly #byKey = new Map<string, Frame>();
  readonly #changes: Emitter;
  #nextId = 1;

  constructor(changes: Emitter) {
    this.#changes = changes;
  }

  connect(sender: FrameSender, channel: Channel, events: FrameEvents): void {
    const url = parseWebUrl(sender.url);
    if (!url) return channel.close();
    const frame = new Frame(this.#nextId++, sender, url, channel, events, this.#changes);
    const previous = sender.top && this.top(sender.tabId);
    // Its channel stays open: a result may still be on its way.
    if (previous) this.#remove(previous);
    const others = this.of(sender.tabId);
    this.#byTab.set(sender.tabId, sender.top ? [frame, ...others] : [...others, frame]);
    this.#byKey.set(frame.key, frame);
    frame.peer.onClose = () => this.#remove(frame);
    events.moved(frame);
  }

  /** The top document first. */
  of(tabId: number): Frame[] {
    return this.#byTab.get(tabId) ?? [];
  }

  top(tabId: number): Frame | undefined {
    const [first] = this.of(tabId);
    return first?.top ? first : undefined;
  }

  all(): Frame[] {
    return [...this.#byKey.values()];
  }

  byKey(key: string): Frame | undefined {
    return this.#byKey.get(key);
  }

  /** Whether this browser has `document.modelContext`, as far as any page has shown. */
  webmcp(): boolean | null {
    const state = this.all().find(({ webmcp }) => webmcp && webmcp !== "insecure")?.webmcp;
    return state ? state !== "off" : null;
  }

  #remove(frame: Frame): void {
    if (!this.#byKey.delete(frame.key)) return;
    const rest = this.of(frame.tabId).filter((other) => other !== frame);
    if (rest.length > 0) this.#byTab.set(frame.tabId, rest);
    else this.#byTab.delete(frame.tabId);
    this.#changes.emit();
  }
}
