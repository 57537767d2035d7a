import { ignore, messageOf } from "../../shared/base/errors.ts";
import { isRecord } from "../../shared/base/text.ts";
import { CdpFailure, type CdpLink } from "../../shared/engine/ports.ts";

/** Chrome gives a command's own failure as JSON in the message. */
function failureOf(error: unknown): unknown {
  try {
    const { message, code } = JSON.parse(messageOf(error)) as { message: string; code: number };
    return new CdpFailure(message, code);
  } catch {
    return error;
  }
}

/** `chrome.debugger`, as links for the engine. */
export class ChromeDebugger {
  readonly #links = new Map<number | undefined, CdpLink>();
  readonly #targetIds = new Map<number, string>();
  #listing: Promise<unknown> | undefined;

  constructor() {
    chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, params) =>
      this.#links.get(tabId)?.onEvent?.(method, isRecord(params) ? params : {}, sessionId),
    );
    chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
      const link = this.#links.get(tabId);
      this.#links.delete(tabId);
      link?.onDetach?.(reason === "canceled_by_user" ? "user" : "lost");
    });
  }

  /** Sessions outlive the service worker that attached them, along with their state. */
  async dropEarlierSessions(): Promise<void> {
    const attached = (await this.#listTargets()).filter((target) => target.attached && target.tabId !== undefined);
    await Promise.all(attached.map(({ tabId }) => chrome.debugger.detach({ tabId }).catch(ignore)));
  }

  async attach(tabId: number): Promise<CdpLink> {
    await chrome.debugger.attach({ tabId }, "1.3");
    const link: CdpLink = {
      send: (method, params, sessionId) =>
        chrome.debugger
          .sendCommand({ tabId, sessionId }, method, params as Record<string, unknown>)
          .catch((error: unknown) => Promise.reject(failureOf(error))),
      detach: async () => {
        if (this.#links.get(tabId) !== link) return;
        this.#links.delete(tabId);
        await chrome.debugger.detach({ tabId });
      },
    };
    this.#links.set(tabId, link);
    return link;
  }

  async targetId(tabId: number): Promise<string> {
    // The second listing is for a tab that is newer than one already under way.
    for (let tries = 0; tries < 2 && !this.#targetIds.has(tabId); tries++) {
      await (this.#listing ??= this.#listTargets().finally(() => (this.#listing = undefined)));
    }
    return this.#targetIds.get(tabId) ?? "";
  }

  forget(tabId: number): void {
    this.#targetIds.delete(tabId);
  }

  async #listTargets(): Promise<chrome.debugger.TargetInfo[]> {
    const targets = await chrome.debugger.getTargets();
    for (const { tabId, id, type } of targets)
      if (tabId !== undefined && type === "page") this.#targetIds.set(tabId, id);
    return targets;
  }
}
