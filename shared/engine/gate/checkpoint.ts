import type { Protocol } from "devtools-protocol";
import { hasCode } from "../../base/errors.ts";
import { isRecord } from "../../base/text.ts";
import { maySeeCookie } from "../../policy/cookies.ts";
import { decide, type Params, type Permit, ruleFor } from "../../policy/decide.ts";
import type { MethodRule } from "../../policy/method-rule.ts";
import { pruneReply } from "../../policy/replies.ts";
import { decideSite, type Refusal, type Site, UNKNOWN_SITE } from "../../policy/sites.ts";
import { registrableDomain } from "../../tools/domains.ts";
import { navigateUnseen, stuckOnWarning, warnNotLoaded } from "../call/navigation.ts";
import { AttachRefused } from "../debugger/attachment.ts";
import type { Dialog } from "../debugger/page-model.ts";
import { CdpFailure } from "../ports.ts";
import { type Caller, type Place, type Target, targetOfSession } from "./caller.ts";
import { NO_FACTS } from "./facts.ts";
import { aimInput } from "./guards/input.ts";
import { refreshScripts } from "./guards/scripts.ts";
import { answerLocally } from "./local-commands.ts";
import { needsPin, pin, prepare } from "./parameters.ts";
import { type Errand, pass, requireStillPermitted } from "./passage.ts";
import { beforeInput } from "./quiet-popups.ts";

/** Chrome's answers to an evaluation that never ran, because its document had just gone. */
const CONTEXT_GONE = /^(uniqueContextId not found|Cannot find context with specified id)$/;
/** These name their context, object or request, so a navigation cannot change what they are about. */
const PINNED = /^(Runtime|Network|Fetch)\./;
const NAVIGATIONS = ["Page.navigate", "Page.reload", "Page.navigateToHistoryEntry"];
const RELEASES = ["keyUp", "mouseReleased"];

export interface Command {
  method: string;
  params?: Params;
  sessionId?: string | null;
  patienceMs?: number;
  untimed?: boolean;
}

/** One debugger command of a caller's own. */
class CommandErrand implements Errand<unknown> {
  readonly name: string;
  readonly target: Target | undefined;
  readonly patienceMs: number | undefined;
  readonly untimed: boolean;
  readonly pageless: boolean;
  readonly taken: object | undefined;
  readonly #caller: Caller;
  readonly #method: string;
  readonly #given: Params;
  readonly #rule: MethodRule;
  /** The parameters as they were sent, and how many documents the session had held by then. */
  #sent = { params: {} as Params, visits: 0 };
  /** A context that Chrome has said is gone, though no event has yet. */
  #deadContext: unknown;
  /** The sites of the frames that an input event would reach. */
  #reached: Site[] = [];

  constructor(caller: Caller, { method, params = {}, sessionId, patienceMs, untimed }: Command, rule: MethodRule) {
    this.name = `CDP ${method}`;
    this.target = sessionId ? targetOfSession(sessionId) : undefined;
    this.patienceMs = patienceMs;
    this.untimed = Boolean(untimed && params.awaitPromise);
    this.pageless = rule.pageless ?? false;
    this.taken = rule.needs === "input" ? {} : undefined;
    this.#caller = caller;
    this.#method = method;
    this.#given = params;
    this.#rule = rule;
  }

  async run(): Promise<unknown> {
    for (;;) {
      try {
        const { place, permit, reply } = await pass(this.#caller, this);
        if (this.taken) await place.tab.popupOpened();
        return this.#handOver(place, permit, reply);
      } catch (error) {
        const neverRan = error instanceof CdpFailure && CONTEXT_GONE.test(error.message);
        if (!neverRan || !needsPin(this.#method, this.#given)) throw error;
        this.#deadContext = this.#sent.params.uniqueContextId;
      }
    }
  }

  blockedBy({ type }: Dialog): boolean {
    return !this.pageless || (type === "beforeunload" && NAVIGATIONS.includes(this.#method));
  }

  obstacle({ connection, session }: Place): string | undefined {
    const { needs, pageless } = this.#rule;
    const { page } = connection;
    if (pageless && (needs === "nothing" || needs === "dialog")) return undefined;
    if (!connection.ready(session)) return "the page is not answering";
    const evaluates = needsPin(this.#method, this.#given);
    const ofPage = !pageless && needs !== "nothing";
    // Chrome would hand it to whichever document comes next.
    const unpinned = evaluates || (ofPage && !PINNED.test(this.#method));
    if (unpinned && (page.navigating() || page.navigating(session))) return "a navigation is still under way";
    const frame = page.mainFrame(session);
    const context = page.defaultContext(frame)?.description.uniqueId;
    const needsContext = evaluates || (ofPage && page.siteOf(frame?.id ?? "") === UNKNOWN_SITE);
    return needsContext && (!context || context === this.#deadContext) ? "the page has no document yet" : undefined;
  }

  judge(place: Place): Permit | Refusal {
    const caller = this.#caller;
    const verdict = decide(caller.rights(), this.#method, this.#pinned(place), caller.facts(place));
    if ("code" in verdict) return verdict;
    const [refusal] = this.#reached.flatMap((site) => decideSite(caller.rights(), site) ?? []);
    if (refusal) return { ...refusal, message: `This input would go to an embedded frame. ${refusal.message}` };
    const destination = this.#method === "Page.navigate" ? [String(this.#given.url)] : [];
    return { sites: [...verdict.sites, ...this.#reached, ...destination] };
  }

  async prepare(place: Place): Promise<() => Promise<unknown>> {
    const [caller, method, params] = [this.#caller, this.#method, this.#pinned(place)];
    const { tab, connection, session } = place;
    const { page } = connection;
    await refreshScripts(caller, place);
    const ready = await prepare(caller, place, method, this.#rule, params);
    await beforeInput(caller, place, method, params);
    const aimed = this.#rule.needs === "input" ? await aimInput(caller, place, method, ready.params) : undefined;
    this.#reached = aimed?.sites ?? [];
    const { send } = aimed ?? ready;
    return () => {
      const source = params.expression ?? params.functionDeclaration;
      if (typeof source === "string") tab.noteScript(caller.running.root.id, source);
      if (this.#rule.lasting) tab.debugger.stateOwners.add(caller);
      if (method.endsWith(".disable")) caller.sentSetting(method.replace("disable", "enable"), false);
      else if (this.#rule.lasting) caller.sentSetting(method, params.enabled !== false);
      if (method === "Fetch.enable") caller.intercepting.add(connection);
      if (NAVIGATIONS.includes(method))
        page.expectNavigation(typeof params.frameId === "string" ? params.frameId : page.mainFrame(session)?.id);
      this.#sent = { params, visits: page.visits.get(session)?.length ?? 0 };
      return send();
    };
  }

  #pinned(place: Place): Params {
    return pin(this.#caller, place, this.#method, this.#given);
  }

  /** An empty reply needs no second check, so input that was sent is never reported as refused. */
  #handOver(place: Place, permit: Permit, reply: unknown): unknown {
    const [caller, method] = [this.#caller, this.#method];
    if (!isRecord(reply) || Object.keys(reply).length === 0) return {};
    const [rights, facts] = [caller.rights(), caller.facts(place)];
    if (this.#rule.needs !== "nothing") {
      const visits = PINNED.test(method) ? [] : (place.connection.page.visits.get(place.session) ?? []);
      const again = decide(rights, method, this.#sent.params, facts);
      // That its context has gone since is no reason to withhold what a permitted one said.
      const refusal = "code" in again && again.code !== "command_not_allowed" ? again : undefined;
      requireStillPermitted(caller, [...permit.sites, ...visits.slice(this.#sent.visits)], refusal);
    }
    if (method === "Page.navigate" && typeof reply.errorText === "string" && !reply.isDownload)
      warnNotLoaded(caller.running, String(this.#given.url), reply.errorText);
    if (method === "Storage.getCookies") {
      const unapproved = caller.gate.unapprovedDomains(caller.running);
      const shown = (cookie: Protocol.Network.Cookie) =>
        maySeeCookie(rights, cookie) && !unapproved.includes(registrableDomain(cookie.domain.replace(/^\./, "")));
      return { cookies: (reply.cookies as Protocol.Network.Cookie[]).filter(shown) };
    }
    return pruneReply(rights, facts, method, reply);
  }
}

/** The one way from tool and REPL code to the debugger. */
export async function passCheckpoint(caller: Caller, command: Command): Promise<unknown> {
  const { method, params = {} } = command;
  const rule = ruleFor(method);
  if (!rule || rule.local) {
    await caller.gate.authorize(caller.running, () => decide(caller.rights(), method, params, NO_FACTS));
    return answerLocally(caller, method, params, command.sessionId);
  }
  try {
    if (method === "Page.navigate" && !command.sessionId && !caller.attached) await caller.home(true);
    return await new CommandErrand(caller, command, rule).run();
  } catch (error) {
    // The press opened the dialog, which the caller is told of.
    if (hasCode(error, "dialog_open") && RELEASES.includes(String(params.type))) return {};
    if (error instanceof CdpFailure) throw new Error(`CDP ${method} failed: ${error.message} (code ${error.cdpCode})`);
    if (
      method === "Page.navigate" &&
      (error instanceof AttachRefused || (await stuckOnWarning(caller.attachedTab, error)))
    )
      return navigateWithoutDebugger(caller, command);
    throw error;
  }
}

/** A tab may always be navigated away, also from a page that the debugger cannot enter. */
async function navigateWithoutDebugger(caller: Caller, { params = {}, sessionId }: Command): Promise<unknown> {
  const call = caller.running;
  const { url = "", frameId } = params;
  await caller.gate.authorize(call, () => decide(caller.rights(), "Page.navigate", { url, frameId }, NO_FACTS));
  await caller.gate.approve(call, String(url));
  const tab = caller.join((sessionId ? targetOfSession(sessionId) : await caller.home()).tabId);
  const errorText = await navigateUnseen(call, tab, String(url));
  if (errorText) warnNotLoaded(call, String(url), errorText);
  return { frameId: await tab.targetId(), errorText };
}
