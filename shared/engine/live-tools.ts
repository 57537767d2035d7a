import type { ToolSpec } from "../protocol/shapes.ts";
import type { CustomTool } from "./catalog.ts";
import type { Client } from "./client.ts";
import type { Frame } from "./frames.ts";
import type { Services } from "./services.ts";

/** A tool that can be called in one document. */
export interface LiveTool {
  frame: Frame;
  /** A custom tool's id, or the id of a site tool's content. */
  id: string;
  spec: ToolSpec;
  custom?: CustomTool;
}

const REF = /^tr_([0-9a-f]{16})_(\w+)$/;

export function refOf({ frame, id }: LiveTool): string {
  return `tr_${frame.key}_${id}`;
}

export function parseRef(ref: string): { frameKey: string; id: string } | undefined {
  const [, frameKey, id] = REF.exec(ref) ?? [];
  return frameKey && id ? { frameKey, id } : undefined;
}

export function nameOf({ custom, spec }: LiveTool): string {
  return custom?.fullName ?? spec.name;
}

/** The tab's frames on granted sites. There are none unless its top document is one. */
export function grantedFrames({ access, frames }: Services, tabId: number): Frame[] {
  const granted = frames.of(tabId).filter(({ url }) => access.granted(url.href));
  return granted[0]?.top ? granted : [];
}

/** As last reported. A `cdp` tool that matches several frames is live in the first. */
export function liveTools(services: Services, client: Client | null, tabId: number): LiveTool[] {
  const listed = new Set<CustomTool>();
  return grantedFrames(services, tabId).flatMap((frame) => {
    const own = [...frame.siteTools].map(([id, spec]) => ({ frame, id, spec }));
    const matching = services.catalog.matching(client, frame.url);
    const custom = matching.filter((tool) => (frame.top || tool.entry.kind === "cdp") && !listed.has(tool));
    for (const tool of custom) listed.add(tool);
    return [...own, ...custom.map((tool) => ({ frame, id: tool.entry.id, spec: tool.entry.tool, custom: tool }))];
  });
}
