import type { Request } from "../../protocol/browser.ts";
import { CodedError } from "../../base/errors.ts";
import { LIMITS, TIMING } from "../../base/limits.ts";
import type { CallOptions } from "../../protocol/rpc.ts";
import type { Result } from "../../protocol/shapes.ts";
import type { Client } from "../client.ts";
import type { Frame } from "../frames.ts";
import type { Services } from "../services.ts";
import { stubsFor } from "../stubs.ts";
import { Call, withCall } from "./call.ts";
import { perform } from "./perform.ts";
import { resolveName, resolveRef } from "./resolve.ts";
import { staleRef } from "./endings.ts";
import { requireFittingInput } from "./values.ts";

/** A client's call, or with `cell`, one made from inside a cell. */
export function invoke(
  services: Services,
  client: Client,
  request: Request<"invoke">,
  options: CallOptions,
  cell?: Call,
): Promise<Result> {
  const { tool_ref: ref, tool, input = {}, timeout_sec: timeoutSec = TIMING.callSec } = request;
  if (Boolean(ref) === Boolean(tool)) {
    throw new CodedError("invalid_input", "Give exactly one of tool_ref (from list_tools) and tool (namespace/name).");
  }
  if (ref && request.url) {
    throw new CodedError(
      "invalid_input",
      "A tool_ref dies when its page is left, so it cannot go with url. Call the tool by name.",
    );
  }
  requireFittingInput(input);
  return withCall(new Call(services, client, options, cell), async (call) => {
    const live = tool
      ? await resolveName(services, call, client, { ...request, tool })
      : await resolveRef(services, call, client, ref ?? "");
    if (live.custom) client.tabForNamespace.set(live.custom.file.namespace, live.frame.tabId);
    return perform(services, call, { live, input, timeoutSec, listening: () => !options.signal?.aborted });
  });
}

/** Calls that pages make through our stubs, bounded for each tab so that no page can crowd out the user or a client. */
export class PageCalls {
  readonly #tabs = new Map<number, { running: number; startedAt: number[] }>();

  async call(
    services: Services,
    frame: Frame,
    id: string,
    input: unknown = {},
    signal?: AbortSignal,
  ): Promise<{ output: unknown }> {
    const { turns } = services;
    const { tabId } = frame;
    const custom =
      services.frames.top(tabId) === frame && stubsFor(services, frame).find(({ entry }) => entry.id === id);
    if (!custom) throw staleRef();
    requireFittingInput(input);
    const usage = this.#admit(tabId);
    // Only the page's own abort cancels the call: if its document goes, the call still finishes.
    const cancel = new AbortController();
    signal?.addEventListener("abort", () => frame.peer.closed || cancel.abort());
    // It may come from inside the running call. But page calls alone must not keep a waiting client out.
    const inside = turns.holders(tabId).find(({ client }) => client !== null || !turns.hasQueue(tabId));
    usage.running++;
    try {
      const result = await withCall(new Call(services, null, { signal: cancel.signal }, inside), async (call) => {
        await call.queueFor(tabId);
        const live = { frame, id, spec: custom.entry.tool, custom };
        return perform(services, call, {
          live,
          input,
          timeoutSec: TIMING.callSec,
          listening: () => !frame.peer.closed,
        });
      });
      if (result.status === "completed") return { output: result.output };
      throw new Error(result.error_text);
    } finally {
      usage.running--;
    }
  }

  forget(tabId: number): void {
    this.#tabs.delete(tabId);
  }

  #admit(tabId: number): { running: number } {
    const usage = this.#tabs.get(tabId) ?? { running: 0, startedAt: [] };
    this.#tabs.set(tabId, usage);
    usage.startedAt = usage.startedAt.filter((time) => Date.now() - time < 60_000);
    if (usage.running >= LIMITS.pageCallsAtOnce || usage.startedAt.length >= LIMITS.pageCallsPerMinute) {
      throw new CodedError("tab_busy", "This page has made too many calls. Wait, then try again.");
    }
    usage.startedAt.push(Date.now());
    return usage;
  }
}
