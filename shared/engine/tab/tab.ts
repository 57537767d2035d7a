import { ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { Emitter, until, within } from "../../base/waiting.ts";
import { BLANK, originOf } from "../../policy/sites.ts";
import { withoutFragment } from "../../tools/patterns.ts";
import { Attachment } from "../debugger/attachment.ts";
import type { Connection } from "../debugger/connection.ts";
import type { PageModel } from "../debugger/page-model.ts";
import type { Driver, DriverTab } from "../ports.ts";
import type { Document } from "./document.ts";
import { Turn } from "./turn.ts";

/** `taken`: the user took it back from its owner. `detached`: it lives on, without the debugger. */
export type Loss = "closed" | "crashed" | "taken" | "detached";

const KEPT_SCRIPTS = 100;
const UNLISTED = { windowId: -1, url: "", title: "", active: false, grouped: false, asleep: null };

/** One tab and all that belongs to it, which ends when it closes. */
export class Tab {
  readonly id: number;
  readonly driver: Driver;
  /** Fires after any change to this tab, and to what may be done in it. */
  readonly changes = new Emitter();
  readonly lost = new Emitter<Loss>();
  /** The tabs that its pages open for an agent. */
  readonly popups = new Emitter<Tab>();
  /** The user is about to work in it. */
  readonly handedOver = new Emitter();
  readonly turn: Turn;
  readonly debugger: Attachment;
  /** The top document first. */
  documents: Document[] = [];
  /** By its client's key. A popup in a window of its own is owned without being `grouped`. */
  owner: { key: string; grouped: boolean } | undefined;
  /** Orders tabs by an agent's last use. */
  usedAt = 0;
  /** An agent opened it, and the user has never had it in front of them. */
  untouched = false;
  /** For a popup. `adopted` settles once the user has their focus back. */
  openedBy: { tab: Tab; adopted: Promise<void> } | undefined;
  /** The calls that its page has made through our stubs. */
  readonly pageCalls = { running: 0, startedAt: [] as number[] };
  /** Renewed whenever it is sent to an address, or a tool is called in it. */
  addressed: { url?: string; landed?: string } | undefined;
  /** Why no agent may touch it now, as the rest of a sentence that starts with its name. */
  heldForUser: string | undefined;
  /** What a call must wait for after a Stop here. */
  beforeCall: (() => Promise<void>) | undefined;
  /** A new tab that its page has asked for, and that is on its way. */
  opening: Promise<unknown> | undefined;
  /** The latest code that calls have sent to its document, for Stop to find. */
  sentScripts: { call: string; source: string }[] = [];
  closed = false;
  #info: DriverTab;
  readonly #onChange: () => void;

  constructor(id: number, driver: Driver, onChange: () => void) {
    this.id = id;
    this.driver = driver;
    this.turn = new Turn(id);
    this.debugger = new Attachment(() => driver.attach(id), this.changes);
    this.#info = { ...UNLISTED, id, status: "loading" };
    this.#onChange = onChange;
    this.debugger.interruptions.on((reason) => {
      if (reason !== "user") this.lost.emit(reason === "lost" ? "detached" : reason);
      onChange();
    });
  }

  /** What the browser last said of it. */
  get info(): DriverTab {
    return (this.#info = this.driver.tabs.get(this.id) ?? this.#info);
  }

  get connection(): Connection | undefined {
    return this.debugger.connection;
  }

  get page(): PageModel | undefined {
    return this.connection?.page;
  }

  get top(): Document | undefined {
    return this.documents.find(({ top }) => top);
  }

  /** The debugger's word where there is one, since it is in step with the replies that code has seen. */
  get address(): string {
    const frame = this.page?.mainFrame();
    return frame?.unreachableUrl ?? frame?.url ?? (this.info.url || BLANK);
  }

  get showsErrorPage(): boolean {
    return this.page?.mainFrame()?.unreachableUrl !== undefined;
  }

  /** Waits for `opening`, unless a dialog keeps the page from going on with it. */
  async popupOpened(): Promise<void> {
    const { opening } = this;
    if (!opening) return;
    void opening.then(() => this.changes.emit());
    const over = () => this.opening !== opening || this.closed || this.page?.dialog;
    await until(this.changes, over, { ms: TIMING.questionMs + TIMING.loadMs });
  }

  targetId(): Promise<string> {
    return this.driver.targetId(this.id);
  }

  /** For a change that the user may see too, which most debugger events are not. */
  changed(): void {
    this.changes.emit();
    this.#onChange();
  }

  noteScript(call: string, source: string): void {
    this.sentScripts = [...this.sentScripts.filter((sent) => sent.source !== source), { call, source }].slice(
      -KEPT_SCRIPTS,
    );
  }

  addDocument(document: Document): void {
    // The last top document's channel stays open: a result may still be on its way.
    this.documents = document.top
      ? [document, ...this.documents.filter(({ top }) => !top)]
      : [...this.documents, document];
    if (document.top) this.debugger.crashed = false;
    document.peer.onClose = () => {
      if (this.top === document) this.sentScripts = [];
      this.documents = this.documents.filter((other) => other !== document);
      this.changed();
    };
  }

  /** The present top document, freshly read. The last one may linger for a moment. */
  async currentDocument(signal?: AbortSignal): Promise<Document | undefined> {
    const deadline = Date.now() + TIMING.answerMs;
    const bounds = () => ({ ms: deadline - Date.now(), signal });
    const arrived = () => {
      const address = this.page?.mainFrame()?.url;
      return address
        ? this.top?.address === withoutFragment(address)
        : this.top?.url.origin === originOf(this.info.url);
    };
    for (;;) {
      await until(this.changes, () => arrived() || this.closed || this.debugger.crashed, bounds());
      if (this.debugger.crashed) return undefined;
      const { top } = this;
      if (!top || this.page?.dialog) return top;
      await within(top.refresh().catch(ignore), bounds());
      if (!top.peer.closed || Date.now() >= deadline) return this.top;
    }
  }

  end(): void {
    this.closed = true;
    this.owner = undefined;
    this.openedBy = undefined;
    this.lost.emit("closed");
    for (const { peer } of this.documents) peer.close();
    this.debugger.close();
    this.changed();
  }
}
