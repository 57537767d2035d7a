import { ignore } from "../../../shared/base/errors.ts";
import { TAB_GROUP_TITLE } from "../../../shared/base/product.ts";
import { Emitter, Sequence } from "../../../shared/base/waiting.ts";
import { throttled } from "../throttle.ts";
import { closeLeftovers, recallStandings, type Standing, saveStandings } from "./standings.ts";

const NO_GROUP = -1;
const SAVE_MS = 200;
/** Chrome may still be restoring the last session's tabs when the extension starts. */
const RESTORING_MS = 3000;
/** How the user takes a tab somewhere by the address bar or a bookmark. */
const USERS_OWN_WAYS = ["typed", "generated", "keyword", "auto_bookmark"];

/**
 * The tabs that agents may use, and the group that shows them. Chrome saves for good any group that is there when its
 * window closes, so the group exists only while agents work, and a tab's standing outlasts it.
 */
export class AgentTabs {
  readonly lending = new Emitter();
  readonly #standings = new Map<number, Standing>();
  /** By group id, its window. */
  #groups = new Map<number, number>();
  readonly #groupOf = new Map<number, number>();
  readonly #inGroup = new Set<number>();
  /** Tabs on their way in or out by our doing, not the user's. */
  readonly #moving = new Set<number>();
  /** One at a time, or two clients would each make a group. */
  readonly #grouping = new Sequence();
  readonly #onChange: (tabId: number) => void;
  readonly #save = throttled(SAVE_MS, () => saveStandings(this.#standings).catch(ignore));
  #resting = false;

  constructor(onChange: (tabId: number) => void) {
    this.#onChange = onChange;
    for (const event of [chrome.tabGroups.onCreated, chrome.tabGroups.onUpdated, chrome.tabGroups.onRemoved])
      event.addListener(() => void this.#grouping.run(() => this.#readGroups()));
    // Without its group an agent's tab looks like any other, and the user may well make it their own.
    chrome.tabs.onActivated.addListener(({ tabId }) => {
      if (this.#isAgents(tabId)) this.#set(tabId, this.#resting ? "lent" : "seen");
    });
    chrome.webNavigation.onCommitted.addListener(({ tabId, frameId, transitionType }) => {
      const looksLikeTheirs = this.#resting && this.#standings.get(tabId) === "lent";
      if (looksLikeTheirs && frameId === 0 && USERS_OWN_WAYS.includes(transitionType)) this.#set(tabId, undefined);
    });
    chrome.tabs.onMoved.addListener(() => this.#standings.size > 0 && this.#save());
  }

  load(): Promise<void> {
    return this.#grouping.run(async () => {
      const { living, notYetRestored } = await recallStandings();
      for (const [tabId, standing] of living) this.#standings.set(tabId, standing);
      const sweep = () => this.#grouping.run(() => closeLeftovers(notYetRestored, this.#standings)).catch(ignore);
      if (notYetRestored.length > 0) setTimeout(sweep, RESTORING_MS);
      await this.#readGroups();
      this.#resting = this.#groups.size === 0;
    });
  }

  get resting(): boolean {
    return this.#resting;
  }

  marksOf(tabId: number): { grouped: boolean; lent: boolean } {
    const standing = this.#standings.get(tabId);
    return { grouped: standing !== undefined && standing !== "popup", lent: standing === "lent" };
  }

  /** Takes in what Chrome says of a tab. */
  notice(tabId: number, { groupId, pinned }: chrome.tabs.Tab): void {
    this.#groupOf.set(tabId, groupId);
    this.#followGroup(tabId);
    const filedAway = pinned || (groupId !== NO_GROUP && !this.#groups.has(groupId));
    if (this.#resting && filedAway && this.#isAgents(tabId)) this.#set(tabId, undefined);
    if (this.#standings.size > 0) this.#save();
  }

  forget(tabId: number): void {
    for (const each of [this.#standings, this.#groupOf, this.#inGroup, this.#moving]) each.delete(tabId);
    if (this.#standings.size > 0) this.#save();
  }

  open(): Promise<number> {
    return this.#grouping.run(async () => {
      const [groupWindow] = this.#groups.values();
      const windowId =
        groupWindow ?? (await chrome.windows.getLastFocused({ windowTypes: ["normal"] }).catch(ignore))?.id;
      const url = "about:blank";
      const tab =
        windowId === undefined
          ? (await chrome.windows.create({ url, focused: false }))?.tabs?.[0]
          : await chrome.tabs.create({ url, windowId, active: false });
      if (tab?.id === undefined) throw new Error("Chrome did not open a tab.");
      await this.#take(tab.id, tab.windowId, "opened");
      return tab.id;
    });
  }

  /** A tab that a page of an agent's tab opened. */
  async adopt(tabId: number, windowId: number, agentsDoing: boolean): Promise<void> {
    // Grouping a popup would pull it out of its own window.
    if ((await chrome.windows.get(windowId)).type !== "normal")
      return this.#set(tabId, agentsDoing ? "popup" : undefined);
    if (agentsDoing) await this.#grouping.run(() => this.#take(tabId, windowId, "opened"));
  }

  /** The user has been asked to look at it, so it is no longer ours to clear away. */
  keep(tabId: number): void {
    const standing = this.#standings.get(tabId);
    if (standing === "opened" || standing === "popup") this.#set(tabId, standing === "opened" ? "seen" : undefined);
  }

  lend(tabId: number): Promise<void> {
    if (!this.marksOf(tabId).grouped) this.#set(tabId, "lent");
    this.lending.emit();
    return this.gather();
  }

  takeBack(tabId: number): Promise<void> {
    return this.#grouping.run(async () => {
      if (this.#inGroup.has(tabId)) await chrome.tabs.ungroup(tabId);
      this.#set(tabId, undefined);
    });
  }

  /** Shows the group. A tab that the user has pinned or put in a group of their own stays where it is. */
  gather(): Promise<void> {
    this.#resting = false;
    return this.#grouping.run(async () => {
      const loose = await chrome.tabs.query({ groupId: NO_GROUP, pinned: false, windowType: "normal" });
      for (const { id = -1, windowId } of loose)
        if (this.marksOf(id).grouped) await this.#group(id, windowId).catch(ignore);
    });
  }

  dissolve(): Promise<void> {
    return this.#grouping.run(async () => {
      this.#resting = true;
      const [first, ...others] = this.#inGroup;
      for (const tabId of this.#inGroup) this.#moving.add(tabId);
      if (first !== undefined) await chrome.tabs.ungroup([first, ...others]).catch(() => this.#moving.clear());
      await this.#readGroups();
    });
  }

  /** For when no agent is left to use them. One that the user is in stays. */
  async closePopups(): Promise<void> {
    for (const { focused, tabs: [tab] = [] } of await chrome.windows.getAll({ populate: true, windowTypes: ["popup"] }))
      if (!focused && tab?.id !== undefined && this.#standings.get(tab.id) === "popup")
        await chrome.tabs.remove(tab.id);
  }

  #isAgents(tabId: number): boolean {
    return ["opened", "seen"].includes(this.#standings.get(tabId) ?? "");
  }

  #set(tabId: number, standing: Standing | undefined): void {
    if (standing === this.#standings.get(tabId)) return;
    if (standing) this.#standings.set(tabId, standing);
    else this.#standings.delete(tabId);
    this.#save();
    this.#onChange(tabId);
  }

  /** Dragging a tab into the group lends it, and dragging it out takes it back. */
  #followGroup(tabId: number): void {
    const inGroup = this.#groups.has(this.#groupOf.get(tabId) ?? NO_GROUP);
    if (inGroup === this.#inGroup.has(tabId)) return;
    if (inGroup) this.#inGroup.add(tabId);
    else this.#inGroup.delete(tabId);
    if (!this.#moving.delete(tabId)) this.#set(tabId, inGroup ? (this.#standings.get(tabId) ?? "lent") : undefined);
  }

  async #take(tabId: number, windowId: number, standing: Standing): Promise<void> {
    if (!this.#inGroup.has(tabId)) this.#moving.add(tabId);
    await this.#group(tabId, windowId);
    this.#set(tabId, standing);
  }

  async #group(tabId: number, windowId: number): Promise<void> {
    const [existing] = [...this.#groups].find(([, window]) => window === windowId) ?? [];
    // The group goes with its last tab, which may have just closed.
    const joined =
      existing !== undefined && (await chrome.tabs.group({ tabIds: tabId, groupId: existing }).catch(ignore));
    const groupId = joined || (await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId } }));
    this.#groups.set(groupId, windowId);
    this.#groupOf.set(tabId, groupId);
    this.#followGroup(tabId);
    if (!joined) await chrome.tabGroups.update(groupId, { title: TAB_GROUP_TITLE, color: "purple" });
  }

  async #readGroups(): Promise<void> {
    const groups = await chrome.tabGroups.query({ title: TAB_GROUP_TITLE });
    this.#groups = new Map(groups.map(({ id, windowId }) => [id, windowId]));
    for (const tabId of this.#groupOf.keys()) this.#followGroup(tabId);
  }
}
