import { ignore } from "../base/errors.ts";
import type { CustomTool } from "./catalog.ts";
import type { Frame } from "./frames.ts";
import type { Services } from "./services.ts";
import { within } from "../base/waiting.ts";

const BUSY_PAGE_MS = 1000;

/** The custom tools that a page may call. An embedded frame, and a tool that matches only one, get no stub. */
export function stubsFor({ access, catalog }: Services, frame: Frame): CustomTool[] {
  return frame.top && access.granted(frame.url.href) ? catalog.matching(null, frame.url) : [];
}

export async function updateStubs(services: Services, frame: Frame): Promise<void> {
  const entries = stubsFor(services, frame).map(({ entry }) => entry);
  const ids = entries.map(({ id }) => id).join();
  if (ids === frame.stubIds) return;
  frame.stubIds = ids;
  const stubs = entries.map(({ id, tool }) => ({ id, tool: { ...tool, outputSchema: undefined } }));
  const sent = frame.peer.call("setStubs", { stubs }).catch(ignore);
  if (!services.driver.tabs.get(frame.tabId)?.asleep) await within(sent, { ms: BUSY_PAGE_MS });
}

export async function updateAllStubs(services: Services): Promise<void> {
  await Promise.all(services.frames.all().map((frame) => updateStubs(services, frame)));
}
