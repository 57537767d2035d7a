import type { Changes } from "../base/waiting.ts";
import type { Channel } from "../protocol/rpc.ts";

export interface DriverTab {
  id: number;
  windowId: number;
  url: string;
  title: string;
  active: boolean;
  status: "loading" | "complete" | "unloaded";
  /** Among the agents' tabs, which their group shows. */
  grouped: boolean;
  /** It is the user's own, and among those only on loan. */
  lent?: boolean;
  /** Discarded or frozen: reading the tab would wake it, or hang. */
  asleep: "discarded" | "frozen" | null;
}

/** `user`: they cancelled the debugging bar. `lost`: anything else, whether or not the tab lives on. */
export type DetachReason = "user" | "lost";

/** A command that Chrome answered with an error. */
export class CdpFailure extends Error {
  readonly cdpCode: number;

  constructor(message: string, cdpCode: number) {
    super(message);
    this.cdpCode = cdpCode;
  }
}

/** A debugger session of one tab. `sessionId` names one of its flat child sessions. */
export interface CdpLink {
  /** Sends at once, in call order. Rejects with `CdpFailure` if Chrome refuses, with any other error if it is cut off. */
  send(method: string, params: object, sessionId?: string): Promise<unknown>;
  /** Drops all the state that the session set up. `onDetach` is not called. */
  detach(): Promise<void>;
  onEvent?: (method: string, params: Record<string, unknown>, sessionId?: string) => void;
  onDetach?: (reason: DetachReason) => void;
}

/** Where a frame script runs, as the browser tells it, never as the script does. */
export interface FrameSender {
  tabId: number;
  top: boolean;
  url: string;
}

export interface DriverEvents {
  /** `tabs` already holds the new state. */
  tabChanged(tabId: number): void;
  tabRemoved(tabId: number): void;
  /** A page in `openerId` opened a tab, which `tabs` already holds. */
  popupOpened(tabId: number, openerId: number): void;
  /** A frame script connected. The channel must close when its document goes or enters the back/forward cache. */
  frameConnected(sender: FrameSender, channel: Channel): void;
  grantsChanged(): void;
}

export interface Store {
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown): Promise<void>;
}

export interface FinishedDownload {
  path: string;
  /** Where the bytes came from, after redirects. */
  finalUrl: string;
}

/** Where the user's keyboard is. */
export interface Screen {
  readonly changes: Changes;
  /** Whether the tab's window has the focus. */
  userIsIn(tabId: number): Promise<boolean>;
  userIsAway(): Promise<boolean>;
  /** A click on a window's front tab would raise that window, so this puts another tab in front for a while. */
  beforeClick(tabId: number): Promise<void>;
}

/** What only the user's own browser has. */
export interface UserSide {
  /** A headless browser has none. */
  readonly screen: Screen | undefined;
  /** The tab that the user is looking at, or was when they left the browser. */
  frontTab(): Promise<number | undefined>;
  lend(tabId: number): Promise<void>;
  takeBack(tabId: number): Promise<void>;
  reload(tabId: number): Promise<void>;
  /** Fails the tab's writing requests, until the function that it gives is called. */
  blockWrites(tabId: number, onBlocked: () => void): Promise<() => Promise<void>>;
}

/** All that the engine needs of a browser. */
export interface Driver {
  /** Fills `tabs` and `grants`, and starts frame scripts in the granted pages that are open. */
  start(events: DriverEvents): Promise<void>;
  readonly tabs: ReadonlyMap<number, DriverTab>;
  /** The granted sites, as Chrome match patterns. */
  readonly grants: readonly string[];
  /** Nobody sits at the browser to answer a question, and it cannot open this machine's files: an upload sends their bytes. */
  readonly remote: boolean;
  readonly user?: UserSide;
  /** What to do when pages have no `document.modelContext`. */
  readonly webmcpAdvice: string;
  /** `lasting` survives the browser's restart, `session` only the engine's. */
  readonly stores: { lasting: Store; session: Store };

  targetId(tabId: number): Promise<string>;
  /** Opens `about:blank` in the background, in the agents' group. On return `tabs` holds it. */
  openTab(): Promise<number>;
  /**
   * Takes a popup into the agents' group where it can, and gives the focus back to the user's tab.
   * Unless `duringCall`, a popup of the tab that the user was looking at is their own doing, and keeps the focus.
   */
  adoptPopup(tabId: number, duringCall: boolean): Promise<void>;
  /** Brings a tab's entry in `tabs` up to date, where the browser's events can lag. */
  refreshTab?(tabId: number): Promise<void>;
  /** Starts a navigation without the debugger. */
  navigate(tabId: number, url: string): Promise<void>;
  /** Lets the page's `beforeunload` object; `tabRemoved` tells when the tab is gone. */
  closeTab(tabId: number): Promise<void>;
  /** Brings it to the front, where that takes no key from the user. */
  showTab(tabId: number): Promise<void>;
  attach(tabId: number): Promise<CdpLink>;
  /** Waits for the download of `url` that began at about `startedAt`. */
  finishedDownload(url: string, startedAt: number, signal: AbortSignal): Promise<FinishedDownload>;
  /** The image as a PNG of at most `maxSide` pixels a side. */
  shrinkImage(base64: string, maxSide: number): Promise<string>;
}

/** Runs untrusted code, with no way out but the channel. */
export interface Sandbox {
  /** A new worker that runs `startRunner`. Closing the channel ends it, even in an endless loop; its death closes it. */
  spawn(): Promise<Channel>;
  /** Closes the channels of idle workers that died unseen, where that can happen. Await it before reusing one. */
  reap?(): Promise<void>;
}
