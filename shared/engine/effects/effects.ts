import type { Protocol } from "devtools-protocol";
import { ignore } from "../../base/errors.ts";
import { cutChars } from "../../base/text.ts";
import type { CdpEvent } from "../../protocol/runner.ts";
import { TOLD } from "../../protocol/page/stand-ins.ts";
import type { Call } from "../call/call.ts";
import type { StepStart } from "../call/trace.ts";
import type { Connection } from "../debugger/connection.ts";
import type { Caller } from "../gate/caller.ts";
import { asAnswered } from "../tab/dialogs.ts";
import { Downloads } from "./downloads.ts";
import { askWatch, mayUse, settle } from "./settle.ts";

const CHOOSER = "Page.setInterceptFileChooserDialog";
const SHOWN_COPY_CHARS = 500;
const PERMISSIONS = /^(notifications|geolocation|microphone|camera)$/;

/** What one caller's steps set off in its pages: it holds a read until that is over, and notes what to tell. */
export class Effects {
  readonly downloads: Downloads;
  /** While it is set, the caller's requests wait for it. */
  hold: Promise<void> | undefined;
  /** Runs before an action that is the first since the page was read. */
  beforeActing: (() => Promise<void>) | undefined;
  readonly #caller: Caller;
  /** The call during which each connection was last watched. */
  readonly #watched = new WeakMap<Connection, Call>();
  /** The action that is under way, which may still be waiting for its document. */
  #acting: StepStart | undefined;
  #heldUntil = 0;

  constructor(caller: Caller) {
    this.#caller = caller;
    this.downloads = new Downloads(caller);
    caller.heard.on(({ tab, event }) => this.downloads.hear(tab, event));
    caller.events.on((event) => this.#hear(event));
  }

  stepStarted(step: StepStart): void {
    const caller = this.#caller;
    const { call } = caller;
    if (!call || call.ending) return;
    call.trace.startStep(step);
    const { effect, helper } = step;
    if (effect === "reads" || helper === "js") this.#holdFor(() => this.#awaitPage(call, helper === "js"));
    if (effect !== "acts" && effect !== "navigates") return;
    this.downloads.forgetEarlier(call);
    // The debugger leaves an idle tab, and the action must be watched from its start.
    if (effect === "acts" && !caller.attachedTab?.connection)
      this.#holdFor(() => caller.place().then(() => this.#watch()));
    if (effect === "acts" && !call.trace.unread && this.beforeActing) this.#holdFor(this.beforeActing);
    call.trace.unread = true;
    if (effect === "acts") this.#acting = step;
    this.#watch();
  }

  stepEnded(number: number, ok: boolean, ranOut: boolean): void {
    const { call, attachedTab } = this.#caller;
    if (this.#acting?.step === number) this.#acting = undefined;
    const step = call?.trace.endStep(number, ok, ranOut);
    const connection = attachedTab?.connection;
    if (!call || !step || !connection || !["acts", "navigates", "runs"].includes(step.effect)) return;
    const { page, wake } = connection;
    wake.acted(step.startedAt);
    if (page.navigating() || page.committedAt > Math.max(step.startedAt, this.#heldUntil)) call.trace.unread = true;
  }

  #holdFor(work: () => Promise<void>): void {
    const hold: Promise<void> = (this.hold?.then(work) ?? work()).catch(ignore).then(() => {
      if (this.hold === hold) this.hold = undefined;
      this.#heldUntil = Date.now();
    });
    this.hold = hold;
  }

  async #awaitPage(call: Call, documentOnly: boolean): Promise<void> {
    await settle(this.#caller, { documentOnly });
    const connection = this.#caller.attachedTab?.connection;
    if (!connection?.ready() || !mayUse(this.#caller, call, connection)) return;
    if (connection.page.readyState === "loading" && !connection.page.navigating())
      call.trace.warn("still_loading", "The page was still loading when it was read, so this may be only part of it.");
  }

  /** Until the call ends. A file chooser would open in front of the user, and stay there. */
  #watch(): void {
    const caller = this.#caller;
    const { call } = caller;
    const connection = caller.attachedTab?.connection;
    if (!call || call.ending || !connection || !this.#acting) return;
    const intercept = (enabled: boolean) =>
      caller.lasting.set.has(CHOOSER) || connection.send(CHOOSER, { enabled }).catch(ignore);
    void askWatch(caller, call, connection, `watch(${this.#acting.helper === "hover"})`);
    void intercept(true);
    if (this.#watched.get(connection) === call) return;
    this.#watched.set(connection, call);
    call.defer(() => {
      this.#acting = undefined;
      void askWatch(caller, call, connection, "stop()");
      void intercept(false);
    });
  }

  #hear({ method, params }: CdpEvent): void {
    const caller = this.#caller;
    const trace = caller.call?.trace;
    const connection = caller.attachedTab?.connection;
    if (method === "Runtime.executionContextCreated" && connection?.page.readyState === "loading") this.#watch();
    if (method === "Page.fileChooserOpened" && !caller.lasting.set.has(CHOOSER))
      trace?.note("file_chooser", "The page asked for a file. Give it one with uploadFile(target, path).");
    if (method === "Page.javascriptDialogClosed")
      for (const warning of trace?.warnings ?? []) warning.message = asAnswered(warning.message);
    if (method !== "Runtime.consoleAPICalled") return;
    const line: unknown = (params as Partial<Protocol.Runtime.ConsoleAPICalledEvent>).args?.[0]?.value;
    if (typeof line !== "string" || !line.startsWith(TOLD)) return;
    const kind = line.slice(TOLD.length, line.indexOf(" "));
    const text = line.slice(line.indexOf(" ") + 1);
    if (kind === "print")
      trace?.note("print", 'The page called print(), which was held back. cdp("Page.printToPDF") gives a PDF.');
    if (kind === "permission" && PERMISSIONS.test(text))
      trace?.note("permission", `The page asks for permission to use ${text}. Only the user can answer: use show_tab.`);
    if (kind !== "copy") return;
    caller.clipboard = { "text/plain": text };
    trace?.note(
      "copy",
      `The page copied ${JSON.stringify(cutChars(text, SHOWN_COPY_CHARS))}, to your clipboard and not the user's.`,
    );
  }
}
