import { ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { within } from "../../base/waiting.ts";
import type { Rights } from "../../policy/sites.ts";
import type { ToolSpec } from "../../protocol/shapes.ts";
import type { Client } from "../client.ts";
import type { Document } from "../tab/document.ts";
import type { Tab } from "../tab/tab.ts";
import type { Tabs } from "../tab/tabs.ts";
import type { Access } from "../user/access.ts";
import type { Catalog } from "./catalog.ts";
import type { CustomTool } from "./custom-tool.ts";

/** A tool that can be called in one document. */
export interface LiveTool {
  tab: Tab;
  document: Document;
  /** A custom tool's id, or the id of a site tool's content. */
  id: string;
  spec: ToolSpec;
  custom?: CustomTool;
}

/** A tool that is ready to start. One that `navigates` has no document yet, only the address of its site. */
export type Startable = Omit<LiveTool, "document"> & { document: Pick<Document, "url"> };

export const isLive = (tool: Startable): tool is LiveTool => "peer" in tool.document;

const REF = /^tr_([0-9a-f]{16})_(\w+)$/;

export function refOf({ document, id }: LiveTool): string {
  return `tr_${document.key}_${id}`;
}

export function parseRef(ref: string): { documentKey: string; id: string } | undefined {
  const [, documentKey, id] = REF.exec(ref) ?? [];
  return documentKey && id ? { documentKey, id } : undefined;
}

export function nameOf({ custom, spec }: Startable): string {
  return custom?.fullName ?? spec.name;
}

function liveIn(tab: Tab, document: Document, custom: CustomTool): LiveTool {
  return { tab, document, id: custom.entry.id, spec: custom.entry.tool, custom };
}

/** Which tools each document offers: to clients, and through stubs to its own page. */
export class LiveTools {
  readonly catalog: Catalog;
  readonly #access: Access;
  readonly #tabs: Tabs;

  constructor(catalog: Catalog, access: Access, tabs: Tabs) {
    this.catalog = catalog;
    this.#access = access;
    this.#tabs = tabs;
  }

  /** The tab's documents on granted sites. There are none unless its top document is one. */
  grantedDocuments(tab: Tab): Document[] {
    const granted = tab.documents.filter(({ url }) => this.#access.granted(url.href));
    return granted[0]?.top ? granted : [];
  }

  /** As last reported. A `cdp` tool that matches several frames is live in the first. */
  in(tab: Tab, client: Client | null): LiveTool[] {
    const listed = new Set<CustomTool>();
    return this.grantedDocuments(tab).flatMap((document) => {
      const own = [...document.siteTools].map(([id, spec]) => ({ tab, document, id, spec }));
      const matching = this.catalog.matching(client, document.url);
      const custom = matching.filter((tool) => (document.top || tool.entry.kind === "cdp") && !listed.has(tool));
      for (const tool of custom) listed.add(tool);
      return [...own, ...custom.map((tool) => liveIn(tab, document, tool))];
    });
  }

  /** What the page itself may call. An embedded frame gets no stub, and neither does a cell's trial tool. */
  stubsIn(tab: Tab): LiveTool[] {
    const [top] = this.grantedDocuments(tab);
    return top ? this.catalog.lastingFor(top.url).map((tool) => liveIn(tab, top, tool)) : [];
  }

  /** A function, because a grant or an allowance can change in the middle of a call. */
  rightsOf({ custom, document }: Startable, calledByPage: boolean): () => Rights {
    return custom?.rights(this.#access, document.url, calledByPage) ?? (() => this.#access.rights);
  }

  async updateStubs(tabs = this.#tabs.all()): Promise<void> {
    await Promise.all(tabs.map((tab) => this.#sendStubs(tab)));
  }

  async #sendStubs(tab: Tab): Promise<void> {
    const { top } = tab;
    const stubs = this.stubsIn(tab).map(({ id, spec }) => ({ id, tool: { ...spec, outputSchema: undefined } }));
    const ids = stubs.map(({ id }) => id).join();
    if (!top || ids === top.stubIds) return;
    top.stubIds = ids;
    const sent = top.peer.call("setStubs", { stubs }).catch(ignore);
    if (!tab.info.asleep) await within(sent, { ms: TIMING.answerMs });
  }
}
