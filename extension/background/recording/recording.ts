import { ignore } from "../../../shared/base/errors.ts";
import { TIMING } from "../../../shared/base/limits.ts";
import { Sequence, within } from "../../../shared/base/waiting.ts";
import type { Journal } from "../../../shared/engine/journal/journal.ts";
import type { Controls } from "../../../shared/engine/serve/control-state.ts";
import type { Tab } from "../../../shared/engine/tab/tab.ts";
import { originPattern } from "../../../shared/policy/grants.ts";
import type { Deed } from "../../../shared/protocol/journal.ts";
import type { Signs } from "../../../shared/protocol/page/elements.ts";
import { type RecorderResults, recorderRequests } from "../../../shared/protocol/page/recording.ts";
import { validating } from "../../../shared/protocol/validate.ts";
import { isByAddress, wrote } from "../../../shared/saving/steps.ts";
import { parseWebUrl } from "../../../shared/tools/patterns.ts";
import { watchBrowserDeeds } from "./browser-deeds.ts";
import { framesOf, inFrame, listen, type Recorder, Recorders } from "./recorders.ts";

const HELD = "is being recorded, and cannot be read or driven until the user has finished.";
const UNWATCHED =
  "For a while Chrome kept us from seeing what the site was sent, so the tool cannot verify those steps. " +
  "A password manager’s menu is the usual cause.";

/** What a person does in a tab and its popups, from now until `stop`, as steps of a journal. */
export class Recording {
  readonly journal: Journal;
  readonly tabs = new Set<Tab>();
  /** Steps that may yet turn out to have done nothing. */
  readonly unsure = new Set<Deed>();
  /** Why steps may be missing. */
  readonly warnings = new Set<string>();
  /** The sites in view that are not granted, as match patterns. */
  unseen: string[] = [];
  readonly #controls: Controls;
  readonly #onChange: () => void;
  readonly #life = new AbortController();
  readonly #recorders: Recorders;
  /** A frame's step has to wait for its frame's name, and must keep its place in the order. */
  readonly #inOrder = new Sequence();
  /** What each tab's page last showed. The journal has no step to tie it to before the first. */
  readonly #signs = new Map<Tab, Signs>();
  #lastGestureAt = 0;

  constructor(controls: Controls, tab: Tab, journal: Journal, onChange: () => void) {
    const { signal } = this.#life;
    const { access, ownership } = controls;
    this.journal = journal;
    this.#controls = controls;
    this.#onChange = onChange;
    this.#recorders = new Recorders(access, signal, (recorder) => this.#serve(recorder));
    journal.watch(tab);
    this.#follow(tab);
    listen(chrome.webNavigation.onCreatedNavigationTarget, signal, ({ tabId, sourceTabId }) => {
      const opener = [...this.tabs].find(({ id }) => id === sourceTabId);
      if (!opener) return;
      const popup = ownership.tabs.expected(tabId);
      // The engine tells only of the popups of agents' tabs.
      if (!ownership.ownerOf(opener)) opener.popups.emit(popup);
      this.#follow(popup);
    });
    listen(chrome.webNavigation.onCommitted, signal, ({ tabId }) => {
      for (const each of this.tabs) if (each.id === tabId) this.#keepUp(each);
    });
    const stopWatching = access.rightsChanged.on(() => void this.#findUnseen());
    signal.addEventListener("abort", stopWatching);
  }

  /** Once the pages have said all that they held back, and the site has answered the last step. */
  async stop(): Promise<void> {
    const finishing = [...this.#recorders.all].map(({ peer }) => peer.call("finish", {}).catch(ignore));
    await within(Promise.all(finishing), { ms: TIMING.answerMs });
    await this.#inOrder.run(async () => {});
    await this.journal.answered(undefined);
    this.journal.rest();
    this.#life.abort();
  }

  #follow(tab: Tab): void {
    const { signal } = this.#life;
    this.tabs.add(tab);
    const did = (deed: Deed, at: number) => {
      const site = isByAddress(deed) ? String(deed.args[0]) : tab.address;
      if (this.#controls.access.granted(site)) this.#note(async () => this.journal.add(tab, deed, { at }));
    };
    watchBrowserDeeds(tab, { did, lastGestureAt: () => this.#lastGestureAt }, signal);
    const held = tab.heldForUser;
    tab.heldForUser ??= HELD;
    tab.debugger.confidential = true;
    const stops = [
      tab.debugger.use(null),
      tab.changes.on(this.#onChange),
      // The connection knows what the user sent, which is not for an agent that comes to this tab later.
      () => tab.debugger.letGo(),
      () => void (tab.debugger.confidential = false),
      () => void (tab.heldForUser = held),
      () => void chrome.action.setBadgeText({ tabId: tab.id }).catch(ignore),
    ];
    signal.addEventListener("abort", () => stops.forEach((stop) => stop()));
    void this.#recorders.follow(tab.id);
    this.#keepUp(tab);
  }

  /** A navigation clears a tab's badge, and may be what lets the debugger back in. */
  #keepUp(tab: Tab): void {
    chrome.action.setBadgeText({ tabId: tab.id, text: "REC" }).catch(ignore);
    tab.debugger.attach().catch(ignore);
    void this.#findUnseen();
  }

  async #findUnseen(): Promise<void> {
    const frames = (await Promise.all([...this.tabs].map(({ id }) => framesOf(id)))).flat();
    const unseen = frames.flatMap(({ url, frameId }) => {
      const site = parseWebUrl(url);
      if (!site || this.#controls.access.granted(url)) return [];
      if (frameId === 0) this.warnings.add(`Nothing was recorded on ${site.host} while it was not granted.`);
      return originPattern(site);
    });
    this.unseen = [...new Set(unseen)];
    this.#onChange();
  }

  #note(change: () => Promise<unknown>): void {
    void this.#inOrder.run(async () => {
      await change();
      this.#onChange();
    });
  }

  #serve(recorder: Recorder) {
    const tab = this.#controls.ownership.tabs.expected(recorder.tabId);
    const deeds = new Map<number, Deed>();
    const frameOf = () => within(this.#recorders.frameOf(recorder).catch(ignore), { ms: TIMING.answerMs });
    let frame: ReturnType<typeof frameOf> | undefined;
    if (recorder.frameId === 0) this.#signs.delete(tab);
    recorder.peer.notify("record", {});
    return validating<typeof recorderRequests, RecorderResults>(recorderRequests, {
      did: ({ id, at, deed: said, unsure }) => {
        this.#lastGestureAt = Date.now();
        if (!tab.connection) {
          this.warnings.add(UNWATCHED);
          this.#keepUp(tab);
        }
        // Asked at once, since this very step may close the frame.
        frame ??= frameOf();
        this.#note(async () => {
          const holder = (await frame) ?? undefined;
          const known = deeds.get(id);
          const elements = said.elements.map((names) => inFrame(holder, { ...names, origin: recorder.origin }));
          const deed: Deed = Object.assign(known ?? {}, { unsavable: undefined }, said, { elements });
          deeds.set(id, deed);
          if (unsure) this.unsure.add(deed);
          else this.unsure.delete(deed);
          if (!known) this.journal.add(tab, deed, { at: Math.min(at, Date.now()), signs: this.#signs.get(tab) });
        });
      },
      drop: ({ id, ifIdle }) =>
        this.#note(async () => {
          const deed = deeds.get(id);
          if (!deed) return;
          this.unsure.delete(deed);
          const step = this.journal.steps().find(({ args }) => args === deed.args);
          const { url, opened } = step?.effects ?? {};
          if (!ifIdle || !step || !(wrote(step) || url || opened)) this.journal.remove(deed);
        }),
      saw: (signs) => {
        if (recorder.frameId !== 0) return;
        this.#note(async () => {
          this.#signs.set(tab, signs);
          this.journal.see(tab, signs);
        });
      },
    });
  }
}
