import type { Protocol } from "devtools-protocol";
import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import { BLANK, originOf, type Site, UNKNOWN_SITE } from "../../policy/sites.ts";

/** The tab's own session; each out-of-process frame has Chrome's id for its session. */
export const ROOT = "";
/** A navigation that a page asked for may be blocked, and then nothing more is heard of it. */
const REQUEST_EXPIRY_MS = 300;

export interface FrameState {
  id: string;
  parentId: string | undefined;
  session: string;
  url: string;
  /** On an error page, the address that failed. */
  unreachableUrl: string | undefined;
}

export interface Context {
  description: Protocol.Runtime.ExecutionContextDescription;
  frameId: string;
  isDefault: boolean;
}

export type Dialog = Protocol.Page.JavascriptDialogOpeningEvent & { site: Site };

export type EventHandlers = {
  [M in keyof ProtocolMapping.Events]?: (params: ProtocolMapping.Events[M][0], session: string) => void;
};

export function handleEvent(handlers: EventHandlers, method: string, params: object, session: string): boolean {
  const handler = handlers[method as keyof EventHandlers] as ((params: object, session: string) => void) | undefined;
  handler?.(params, session);
  return handler !== undefined;
}

const isWeb = (address: string) => /^https?:/.test(address);

/** A tab's frames, contexts, navigation and dialog, kept from its debugger events. */
export class PageModel {
  readonly frames = new Map<string, FrameState>();
  /** The site of every document that a session's own frame has held, oldest first. */
  readonly visits = new Map<string, Site[]>();
  readyState: "loading" | "interactive" | "complete" = "loading";
  /** When the top document was seen to arrive, and to finish loading. */
  committedAt = 0;
  loadedAt = 0;
  dialog: Dialog | null = null;
  readonly #mainFrames = new Map<string, string>();
  readonly #contexts = new Map<string, Map<number, Context>>();
  /** By frame: the loader of a navigation that started, or the timer of one that was only requested. */
  readonly #navigations = new Map<string, string | ReturnType<typeof setTimeout>>();
  readonly #onChange: () => void;

  readonly handlers: EventHandlers = {
    "Page.frameAttached": ({ frameId: id, parentFrameId: parentId }, session) => {
      if (!this.frames.has(id)) this.frames.set(id, { id, parentId, session, url: BLANK, unreachableUrl: undefined });
    },
    "Page.frameDetached": ({ frameId }, session) => {
      if (this.frames.get(frameId)?.session === session) this.#removeFrame(frameId, session);
    },
    "Page.frameNavigated": ({ frame, type }, session) => {
      for (const child of this.#childrenOf(frame.id, session)) this.#removeFrame(child.id, session);
      this.#setFrame(frame, session);
      const restored = type === "BackForwardCacheRestore";
      const pending = this.#navigations.get(frame.id);
      if (restored || typeof pending !== "string" || pending === frame.loaderId) this.#endNavigation(frame.id);
      if (this.#mainFrames.get(session) === frame.id && isWeb(frame.url))
        this.visits.get(session)?.push(originOf(frame.url));
      if (frame.parentId) return;
      this.readyState = restored ? "complete" : "loading";
      this.committedAt = this.loadedAt = Date.now();
    },
    "Page.navigatedWithinDocument": ({ frameId, url }) => {
      const frame = this.frames.get(frameId);
      if (frame) frame.url = url;
      if (typeof this.#navigations.get(frameId) !== "string") this.#endNavigation(frameId);
    },
    "Page.frameRequestedNavigation": ({ frameId, disposition }) => {
      if (disposition === "currentTab") this.expectNavigation(frameId);
    },
    "Page.frameStartedNavigating": ({ frameId, loaderId, navigationType }) => {
      if (/samedocument/i.test(navigationType)) return;
      this.#endNavigation(frameId);
      this.#navigations.set(frameId, loaderId);
    },
    "Page.frameStoppedLoading": ({ frameId }) => {
      if (typeof this.#navigations.get(frameId) === "string") this.#endNavigation(frameId);
      if (frameId === this.#mainFrames.get(ROOT)) this.readyState = "complete";
    },
    "Page.downloadWillBegin": ({ frameId }) => this.#endNavigation(frameId),
    "Network.loadingFailed": ({ requestId, canceled }) => {
      if (!canceled) return;
      for (const [frameId, loader] of this.#navigations) if (loader === requestId) this.#endNavigation(frameId);
    },
    "Page.domContentEventFired": (_, session) => {
      if (session === ROOT && this.readyState === "loading") this.readyState = "interactive";
    },
    "Page.loadEventFired": (_, session) => {
      if (session !== ROOT) return;
      this.readyState = "complete";
      this.loadedAt = Date.now();
    },
    "Page.javascriptDialogOpening": (dialog) => {
      this.dialog = { ...dialog, site: isWeb(dialog.url) ? dialog.url : (this.siteOf(dialog.frameId) ?? UNKNOWN_SITE) };
    },
    "Page.javascriptDialogClosed": ({ result }) => {
      if (this.dialog?.type === "beforeunload" && !result) this.#endNavigation(this.dialog.frameId);
      this.dialog = null;
    },
    "Runtime.executionContextCreated": ({ context: description }, session) => {
      const { frameId = "", isDefault = false } = (description.auxData ?? {}) as Partial<Context>;
      this.#contexts.get(session)?.set(description.id, { description, frameId, isDefault });
    },
    "Runtime.executionContextDestroyed": ({ executionContextUniqueId }, session) => {
      const context = this.context(session, executionContextUniqueId);
      if (context) this.#contexts.get(session)?.delete(context.description.id);
    },
    "Runtime.executionContextsCleared": (_, session) => this.#contexts.get(session)?.clear(),
  };

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  addSession(session: string): void {
    this.#contexts.set(session, new Map());
    this.visits.set(session, []);
  }

  removeSession(session: string): void {
    for (const frame of this.framesIn(session)) this.#removeFrame(frame.id, session);
    for (const map of [this.#contexts, this.#mainFrames, this.visits]) map.delete(session);
  }

  setFrameTree({ frame, childFrames = [] }: Protocol.Page.FrameTree, session: string, own = true): void {
    if (!this.#contexts.has(session)) return;
    if (own) this.#mainFrames.set(session, frame.id);
    this.#setFrame(frame, session);
    for (const child of childFrames) this.setFrameTree(child, session, false);
  }

  mainFrame(session = ROOT): FrameState | undefined {
    return this.frames.get(this.#mainFrames.get(session) ?? "");
  }

  /** The session whose own frame this is. */
  sessionOfTarget(frameId: string): string | undefined {
    const session = this.frames.get(frameId)?.session;
    return session !== undefined && this.#mainFrames.get(session) === frameId ? session : undefined;
  }

  framesIn(session: string): FrameState[] {
    return [...this.frames.values()].filter((frame) => frame.session === session);
  }

  contextsIn(session: string): Context[] {
    return [...(this.#contexts.get(session)?.values() ?? [])];
  }

  context(session: string, id: number | string): Context | undefined {
    if (typeof id === "number") return this.#contexts.get(session)?.get(id);
    return this.contextsIn(session).find(({ description }) => description.uniqueId === id);
  }

  defaultContext(frame: FrameState | undefined): Context | undefined {
    return (
      frame && this.contextsIn(frame.session).findLast(({ frameId, isDefault }) => isDefault && frameId === frame.id)
    );
  }

  /** A navigation has been asked for, and Chrome has yet to report its start. */
  expectNavigation(frameId = ""): void {
    if (this.#navigations.has(frameId)) return;
    const expire = () => {
      this.#endNavigation(frameId);
      this.#onChange();
    };
    this.#navigations.set(frameId, setTimeout(expire, REQUEST_EXPIRY_MS));
  }

  navigating(session = ROOT): boolean {
    return this.#navigations.has(this.#mainFrames.get(session) ?? "");
  }

  /** A blank, `srcdoc` or `blob:` document belongs to the site that made it, which only its context tells. */
  siteOf(frameId: string): Site | undefined {
    const frame = this.frames.get(frameId);
    if (!frame) return undefined;
    if (isWeb(frame.url)) return originOf(frame.url);
    if (frame.url.startsWith("chrome-error:")) return BLANK;
    if (!/^(about:|blob:|data:|$)/.test(frame.url)) return UNKNOWN_SITE;
    const origin = this.defaultContext(frame)?.description.origin;
    if (origin !== undefined && isWeb(origin)) return origin;
    if (frame.parentId) return this.siteOf(frame.parentId) ?? UNKNOWN_SITE;
    return origin !== undefined && /^(:\/\/|null|)$/.test(origin) && frame.url.startsWith(BLANK) ? BLANK : UNKNOWN_SITE;
  }

  siteOfContext({ description, frameId, isDefault }: Context): Site {
    return isDefault && isWeb(description.origin) ? description.origin : (this.siteOf(frameId) ?? UNKNOWN_SITE);
  }

  #setFrame({ id, parentId, url, urlFragment = "", unreachableUrl }: Protocol.Page.Frame, session: string): void {
    this.frames.set(id, { id, parentId, session, url: (url || BLANK) + urlFragment, unreachableUrl });
  }

  /** A child in another process goes when its own session does. */
  #childrenOf(frameId: string, session: string): FrameState[] {
    return this.framesIn(session).filter(({ parentId }) => parentId === frameId);
  }

  #removeFrame(frameId: string, session: string): void {
    for (const child of this.#childrenOf(frameId, session)) this.#removeFrame(child.id, session);
    this.#endNavigation(frameId);
    this.frames.delete(frameId);
  }

  #endNavigation(frameId: string): void {
    const pending = this.#navigations.get(frameId);
    if (typeof pending !== "string") clearTimeout(pending);
    this.#navigations.delete(frameId);
  }
}
