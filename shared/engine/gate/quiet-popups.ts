import type { Protocol } from "devtools-protocol";
import { ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { Emitter, until, within } from "../../base/waiting.ts";
import catcherModule from "../../page/popups/catcher.ts?bundle";
import type { Params } from "../../policy/decide.ts";
import { BLANK, originOf } from "../../policy/sites.ts";
import { type PopupCatcher, type PopupWish, popupWish } from "../../protocol/page/popups.ts";
import { registrableDomain } from "../../tools/domains.ts";
import { parseWebUrl } from "../../tools/patterns.ts";
import type { Call } from "../call/call.ts";
import type { Connection } from "../debugger/connection.ts";
import type { Context, FrameState } from "../debugger/page-model.ts";
import type { Screen } from "../ports.ts";
import type { Tab } from "../tab/tab.ts";
import type { Caller, Place } from "./caller.ts";
import { judgeSite } from "./gate.ts";

const RENEW_MS = 1000;
const ARMING_MS = 500;
/** Chrome's own blocker allows one. */
const POPUPS_PER_INPUT = 3;
/** Control and Meta, for every system. A release does nothing to the page, where a press could send its form. */
const CTRL_ENTER_UP = { type: "keyUp", key: "Enter", code: "Enter", windowsVirtualKeyCode: 13, modifiers: 6 };

const NO_OPENER =
  "The new tab has no link to the page that opened it, since that would have taken the keyboard from the user. If it must report back, as a sign-in does, hand the page over with show_tab.";
const NOT_OPENED =
  "The page's popup was not opened: it would take the keyboard from the user, who is busy elsewhere and did not agree. Try again later, or hand the page over with show_tab.";

const catchers = new WeakMap<Context, Catcher>();

/** One document's new tabs, from an agent's input until Chrome would block them anyway. */
class Catcher {
  #caller: Caller;
  #call: Call;
  #renewedAt = Date.now();
  #allowance = POPUPS_PER_INPUT;
  readonly #tab: Tab;
  readonly #connection: Connection;
  readonly #frame: FrameState;
  readonly #context: Context;
  readonly #screen: Screen;
  readonly #object: Promise<Protocol.Runtime.EvaluateResponse>;

  constructor(caller: Caller, { tab, connection }: Place, frame: FrameState, context: Context, screen: Screen) {
    [this.#caller, this.#call] = [caller, caller.running];
    [this.#tab, this.#connection, this.#frame, this.#context, this.#screen] = [tab, connection, frame, context, screen];
    const install = { expression: `${catcherModule}.catchPopups()`, uniqueContextId: context.description.uniqueId };
    this.#object = connection.send("Runtime.evaluate", install, frame.session);
    const endUse = tab.debugger.use(null);
    const stopListening = tab.handedOver.on(() => void this.#ask("release").catch(ignore));
    void this.#serve()
      .catch(ignore)
      .finally(() => (catchers.delete(context), stopListening(), endUse()));
  }

  async renew(caller: Caller): Promise<void> {
    [this.#caller, this.#call, this.#allowance] = [caller, caller.running, POPUPS_PER_INPUT];
    await this.#object;
    if (Date.now() - this.#renewedAt < RENEW_MS) return;
    this.#renewedAt = Date.now();
    await this.#ask("catchFor");
  }

  async #ask<Name extends keyof PopupCatcher>(name: Name, ...args: Parameters<PopupCatcher[Name]>): Promise<unknown> {
    const params = {
      objectId: (await this.#object).result.objectId,
      functionDeclaration: `function(){return this.${name}(...${JSON.stringify(args)})}`,
      awaitPromise: true,
      returnByValue: true,
      userGesture: name === "openAtNextKey",
    };
    const { session } = this.#frame;
    return (await this.#connection.send<Protocol.Runtime.EvaluateResponse>("Runtime.callFunctionOn", params, session))
      .result.value;
  }

  async #serve(): Promise<unknown> {
    for (;;) {
      const wish = popupWish.parse(await this.#ask("next"));
      if (this.#allowance-- <= 0) return this.#ask("release");
      const opening = this.#fulfil(wish);
      this.#tab.opening = opening.catch(ignore).finally(() => (this.#tab.opening = undefined));
      await this.#tab.opening;
    }
  }

  async #fulfil(wish: PopupWish): Promise<unknown> {
    const screen = this.#screen;
    if (await screen.userIsIn(this.#tab.id)) return this.#openFromPage();
    if (wish.need !== "address" && (await screen.userIsAway())) return this.#openFromPage();
    if (wish.need !== "opener" && parseWebUrl(wish.url)) {
      if (wish.need === "perhaps") this.#call.trace.warn("no_opener", NO_OPENER);
      return Promise.all([this.#ask("skip", true), this.#openAddress(wish)]);
    }
    await this.#ask("catchFor", 2 * TIMING.questionMs);
    const agreed = await this.#call.untimed(() => this.#userAgrees());
    await this.#ask("catchFor");
    if (agreed) return this.#openFromPage();
    this.#call.trace.warn("denied_by_user", NOT_OPENED);
    return this.#ask("skip", false);
  }

  /** Chrome raises its window for any tab that a page opens, and cannot give the focus back to another program. */
  async #userAgrees(): Promise<boolean> {
    const [tab, screen, call] = [this.#tab, this.#screen, this.#call];
    const changes = new Emitter();
    let harmless = false;
    const look = async () => {
      harmless = (await screen.userIsIn(tab.id)) || (await screen.userIsAway());
      changes.emit();
    };
    const stopLooking = screen.changes.on(() => void look().catch(ignore));
    const gone = () => catchers.get(this.#context) !== this || tab.closed || call.ending?.status === "canceled";
    call.onProgress("Waiting for the user to let a popup open");
    const asking = { client: call.client?.name ?? "", ms: TIMING.questionMs, moot: () => harmless || gone(), changes };
    const subject = { kind: "popup", tabId: tab.id, site: originOf(tab.address) } as const;
    const answer = await this.#caller.gate.questions.ask(subject, asking).finally(stopLooking);
    return !gone() && (typeof answer === "string" ? harmless : answer.approved);
  }

  async #openFromPage(): Promise<void> {
    const arrived = new Emitter();
    let popup: Tab | undefined;
    const stopListening = this.#tab.popups.on((opened) => ((popup = opened), arrived.emit()));
    try {
      await this.#ask("openAtNextKey");
      await this.#connection.send("Input.dispatchKeyEvent", CTRL_ENTER_UP);
      await until(arrived, () => popup, { ms: ARMING_MS });
    } finally {
      stopListening();
    }
  }

  async #openAddress({ url, noReferrer }: PopupWish): Promise<void> {
    const { ownership } = this.#caller;
    const popup = await ownership.tabs.open();
    ownership.popupOpened(popup, this.#tab);
    const endUse = popup.debugger.use(this.#call.client);
    try {
      const connection = await popup.debugger.attach();
      const from = parseWebUrl(this.#frame.url);
      const sameSite = from && registrableDomain(from.hostname) === registrableDomain(new URL(url).hostname);
      const link = { url, transitionType: "link", referrerPolicy: "strictOriginWhenCrossOrigin" };
      // The browser's own navigation would carry cookies that a link from another site must not.
      const sent = sameSite
        ? connection.send("Page.navigate", { ...link, referrer: noReferrer ? undefined : from.href })
        : connection.send("Runtime.evaluate", { expression: `location.replace(${JSON.stringify(url)})` });
      sent.catch(ignore);
      await until(popup.changes, () => popup.address !== BLANK || popup.closed, { ms: TIMING.answerMs });
    } finally {
      endUse();
    }
  }
}

/** Keeps a command that counts as the user's own input from taking their focus, by itself or through a new tab. */
export async function beforeInput(caller: Caller, place: Place, method: string, params: Params): Promise<void> {
  const screen = place.tab.driver.user?.screen;
  const clicks = ["mousePressed", "touchStart"].includes(String(params.type)) || method.startsWith("Input.synthesize");
  const activates = clicks || ["keyDown", "rawKeyDown"].includes(String(params.type)) || params.userGesture === true;
  if (!screen || !activates) return;
  const { page } = place.connection;
  const armed = [...page.frames.values()].flatMap((frame) => {
    const context = page.defaultContext(frame);
    if (!context || !caller.gate.clears(caller.running, judgeSite(caller.running, page.siteOfContext(context))))
      return [];
    const catcher = catchers.get(context) ?? new Catcher(caller, place, frame, context, screen);
    catchers.set(context, catcher);
    return catcher.renew(caller);
  });
  await within(Promise.allSettled(armed), { ms: ARMING_MS });
  if (clicks) await screen.beforeClick(place.tab.id).catch(ignore);
}
