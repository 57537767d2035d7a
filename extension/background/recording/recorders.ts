// Keeps a recorder running in every granted document of some tabs.
import { ignore } from "../../../shared/base/errors.ts";
import type { Access } from "../../../shared/engine/user/access.ts";
import type { DurableTarget, ElementNames } from "../../../shared/protocol/page/elements.ts";
import { namesSchema, type RecorderApi } from "../../../shared/protocol/page/recording.ts";
import { type Dispatch, Peer } from "../../../shared/protocol/rpc.ts";
import { parseWebUrl } from "../../../shared/tools/patterns.ts";
import { RECORDER_PORT } from "../../content/port-name.ts";
import recorder from "../../content/recorder.ts?iife";
import { portChannel } from "../../port-channel.ts";

export interface Recorder {
  readonly tabId: number;
  readonly frameId: number;
  readonly origin: string;
  readonly peer: Peer<RecorderApi>;
}

interface ChromeEvent<Listener> {
  addListener(listener: Listener): void;
  removeListener(listener: Listener): void;
}

export function listen<Listener>(event: ChromeEvent<Listener>, signal: AbortSignal, listener: NoInfer<Listener>): void {
  event.addListener(listener);
  signal.addEventListener("abort", () => event.removeListener(listener));
}

function inside(frame: DurableTarget, target: DurableTarget): DurableTarget {
  const own = typeof target === "string" ? { css: target } : target;
  return { ...own, within: own.within ? inside(frame, own.within) : frame };
}

/** A name that is unique in a frame need not be so in its tab. */
export function inFrame(frame: DurableTarget | undefined, names: ElementNames): ElementNames {
  const { durable, steady } = names;
  return frame
    ? { ...names, durable: durable && inside(frame, durable), steady: steady && inside(frame, steady) }
    : names;
}

export class Recorders {
  readonly tabIds = new Set<number>();
  readonly all = new Set<Recorder>();
  readonly #access: Access;

  /** `serve` is given each new recorder, and answers what it says. All of them end with `signal`. */
  constructor(access: Access, signal: AbortSignal, serve: (recorder: Recorder) => Dispatch) {
    this.#access = access;
    listen(chrome.runtime.onConnect, signal, (port) => {
      const { tab, frameId = 0, origin = "" } = port.sender ?? {};
      if (port.name !== RECORDER_PORT) return;
      if (tab?.id === undefined || !this.tabIds.has(tab.id) || !access.granted(origin)) return port.disconnect();
      const peer = new Peer<RecorderApi>(portChannel(port), (...request) => dispatch(...request));
      const connected = { tabId: tab.id, frameId, origin, peer };
      this.all.add(connected);
      peer.onClose = () => this.all.delete(connected);
      const dispatch = serve(connected);
    });
    const { onCommitted, onDOMContentLoaded } = chrome.webNavigation;
    // The second finds a frame whose page has written it anew.
    for (const event of [onCommitted, onDOMContentLoaded])
      listen(event, signal, (frame) => this.#start(frame.tabId, frame));
    const stopWatching = access.rightsChanged.on(() => {
      for (const { origin, peer } of this.all) if (!access.granted(origin)) peer.close();
      for (const tabId of this.tabIds) void this.follow(tabId);
    });
    signal.addEventListener("abort", () => {
      stopWatching();
      for (const { peer } of this.all) peer.close();
    });
  }

  async follow(tabId: number): Promise<void> {
    this.tabIds.add(tabId);
    for (const frame of await framesOf(tabId)) this.#start(tabId, frame);
  }

  /** The `<iframe>` that holds the recorder's document, as far as the documents round it can be asked. */
  async frameOf({ tabId, frameId, peer }: Recorder): Promise<DurableTarget | undefined> {
    if (frameId === 0) return undefined;
    const [frame, place] = await Promise.all([
      chrome.webNavigation.getFrame({ tabId, frameId }),
      peer.call("place", {}),
    ]);
    const parent = [...this.all].find((each) => each.tabId === tabId && each.frameId === frame?.parentFrameId);
    const names = namesSchema.safeParse(await parent?.peer.call("nameFrame", { place })).data;
    return (parent && names && inFrame(await this.frameOf(parent), names).durable) ?? undefined;
  }

  #start(tabId: number, { documentId, url }: { documentId?: string; url: string }): void {
    // A blank or `srcdoc` frame has its maker's origin, which Chrome checks.
    if (!documentId || !this.tabIds.has(tabId) || (parseWebUrl(url) && !this.#access.granted(url))) return;
    const target = { tabId, documentIds: [documentId] };
    chrome.scripting.executeScript({ target, files: [recorder], injectImmediately: true }).catch(ignore);
  }
}

export async function framesOf(tabId: number) {
  const frames = await chrome.webNavigation.getAllFrames({ tabId }).catch(ignore);
  return frames?.filter(({ documentLifecycle }) => documentLifecycle === "active") ?? [];
}
