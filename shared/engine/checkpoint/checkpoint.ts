import { CodedError, hasCode } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { isRecord } from "../../base/text.ts";
import { decide, type Params, type Permit, ruleFor } from "../../policy/decide.ts";
import type { MethodRule } from "../../policy/method-rule.ts";
import { pruneReply } from "../../policy/replies.ts";
import { decideSite, permits, type Refusal, UNKNOWN_SITE } from "../../policy/sites.ts";
import { AttachRefused } from "../debugger/debuggers.ts";
import { dialogRefusal } from "../dialogs.ts";
import { ANSWER_MS, settle } from "../navigation.ts";
import { CdpFailure } from "../ports.ts";
import { until, within } from "../../base/waiting.ts";
import { type Caller, type Place, targetOfSession } from "./caller.ts";
import { NO_FACTS } from "./facts.ts";
import { answerLocally } from "./local-commands.ts";
import { needsPin, pin, prepare } from "./parameters.ts";

/** Chrome's answers to an evaluation that never ran, because its document had just gone. */
const CONTEXT_GONE = /^(uniqueContextId not found|Cannot find context with specified id)$/;
/** A tab that closes is reported just after its debugger goes. */
const CLOSING_MS = 200;
/** These name their context, object or request, so a navigation cannot change what they are about. */
const PINNED = /^(Runtime|Network|Fetch)\./;
const NAVIGATIONS = ["Page.navigate", "Page.reload", "Page.navigateToHistoryEntry"];

export interface Command {
  method: string;
  params?: Params;
  sessionId?: string | null;
  patienceMs?: number;
  untimed?: boolean;
}

interface Sent {
  place: Place;
  params: Params;
  permit: Permit;
  /** How many documents the session had held when the command was sent. */
  visits: number;
  reply: Promise<unknown>;
}

/** A command either waits for something and is tried anew, or goes. */
type Attempt = { wait: Promise<unknown> } | Sent;

/** One command on its way from code to the browser and back. */
class Passage {
  readonly #caller: Caller;
  readonly #command: Command & { params: Params };
  readonly #rule: MethodRule;
  readonly #startedAt = Date.now();
  /** A context that Chrome has said is gone, though no event has yet. */
  #deadContext: unknown;

  constructor(caller: Caller, command: Command, rule: MethodRule) {
    this.#caller = caller;
    this.#command = { ...command, params: command.params ?? {} };
    this.#rule = rule;
  }

  async run(): Promise<unknown> {
    const { method, params } = this.#command;
    const call = this.#caller.running;
    for (;;) {
      const attempt = await this.#caller.order.run(() => {
        // A REPL's next cell must not send what its last one left waiting.
        call.signal.throwIfAborted();
        return this.#attempt();
      });
      if ("wait" in attempt) await attempt.wait;
      else {
        try {
          return this.#handOver(attempt, await this.#reply(attempt));
        } catch (error) {
          const neverRan = error instanceof CdpFailure && CONTEXT_GONE.test(error.message);
          if (!neverRan || !needsPin(method, params)) throw error;
          this.#deadContext = attempt.params.uniqueContextId;
        }
      }
    }
  }

  async #attempt(): Promise<Attempt> {
    const caller = this.#caller;
    const { method, sessionId } = this.#command;
    const place = await caller.place(sessionId ? targetOfSession(sessionId) : undefined);
    const held = this.#hold(place);
    if (held) return { wait: held };
    const params = pin(caller, place, method, this.#command.params);
    const verdict = decide(caller.rights(), method, params, caller.facts(place));
    if ("code" in verdict) return { wait: this.#waitForReturn(place, verdict) };
    const destination = method === "Page.navigate" ? [String(params.url)] : [];
    for (const site of [...verdict.sites, ...destination]) {
      const question = caller.services.supervisor.question(caller.running, site);
      if (question) return { wait: question };
    }
    const send = await prepare(caller, place, method, this.#rule, params);
    // The checks above may have taken a while: decide again, and send in the same tick.
    caller.join(place.tab.tabId);
    const permit = decide(caller.rights(), method, params, caller.facts(place));
    if ("code" in permit || place.connection.closed || this.#obstacle(place)) return { wait: Promise.resolve() };
    if (this.#rule.lasting) place.tab.stateOwners.add(caller);
    if (method === "Fetch.enable") caller.intercepting.add(place.connection);
    if (NAVIGATIONS.includes(method)) {
      const { page } = place.connection;
      page.expectNavigation(typeof params.frameId === "string" ? params.frameId : page.mainFrame(place.session)?.id);
    }
    const visits = place.connection.page.visits.get(place.session)?.length ?? 0;
    return { place, params, permit, visits, reply: send() };
  }

  /** What the command must wait for, in words. */
  #obstacle({ connection, session }: Place): string | undefined {
    const { needs, pageless } = this.#rule;
    const { page } = connection;
    if (pageless && (needs === "nothing" || needs === "dialog")) return undefined;
    if (!connection.ready(session)) return "the page is not answering";
    const evaluates = needsPin(this.#command.method, this.#command.params);
    // Chrome would hand it to whichever document comes next.
    const unpinned = evaluates || (!pageless && needs !== "nothing" && !PINNED.test(this.#command.method));
    if (unpinned && (page.navigating() || page.navigating(session))) {
      return "a navigation is still under way";
    }
    const frame = page.mainFrame(session);
    const context = page.defaultContext(frame)?.description.uniqueId;
    const unplaced = !pageless && needs !== "nothing" && page.siteOf(frame?.id ?? "") === UNKNOWN_SITE;
    return (evaluates || unplaced) && (!context || context === this.#deadContext)
      ? "the page has no document yet"
      : undefined;
  }

  #hold(place: Place): Promise<void> | undefined {
    const { tab, connection } = place;
    const { method, patienceMs } = this.#command;
    const blocked = () => (this.#rule.pageless ? null : connection.page.dialog);
    const dialog = blocked();
    if (dialog) throw this.#caller.running.refuse(dialogRefusal(this.#caller.rights(), dialog));
    const obstacle = this.#obstacle(place);
    if (!obstacle) return undefined;
    const ms = this.#startedAt + (patienceMs ? Math.max(patienceMs, ANSWER_MS) : TIMING.commandMs) - Date.now();
    const clear = () => connection.closed || blocked() || !this.#obstacle(place);
    return until(tab.changes, clear, { ms, signal: this.#caller.running.signal }).then((cleared) => {
      if (!cleared) throw new Error(`CDP ${method} failed: it was not sent, because ${obstacle} (code -32000)`);
    });
  }

  /** A patient command waits for the tab to come back to a permitted site; any other is refused. */
  #waitForReturn(place: Place, refusal: Refusal): Promise<unknown> {
    const caller = this.#caller;
    const ms = this.#startedAt + (this.#command.patienceMs ?? 0) - Date.now();
    const back = () => place.connection.closed || permits(caller.rights(), caller.facts(place).page());
    if (ms <= 0 || back()) throw caller.running.refuse(refusal);
    // Asked now, so that the user can answer while it waits.
    caller.running.refuse(refusal);
    return until(place.tab.changes, back, { ms, signal: caller.running.signal });
  }

  async #reply({ place: { tab, connection }, params, reply }: Sent): Promise<unknown> {
    const { method, untimed } = this.#command;
    const { needs, pageless } = this.#rule;
    const { changes, driver } = this.#caller.services;
    let stopWatching = () => {};
    const interrupted = new Promise((resolve, reject) => {
      stopWatching = tab.changes.on(() => {
        const { dialog } = connection.page;
        if (!dialog || (pageless && !(dialog.type === "beforeunload" && NAVIGATIONS.includes(method)))) return;
        if (needs === "input") return resolve({});
        const { code, message } = dialogRefusal(this.#caller.rights(), dialog);
        reject(new CodedError(code, message));
      });
    });
    try {
      const ms = untimed && params.awaitPromise ? undefined : TIMING.commandMs;
      const answer = await within(
        Promise.race([reply, interrupted]).then((value) => ({ value })),
        { ms },
      );
      if (answer) return answer.value;
      throw new CodedError("outcome_unknown", `CDP ${method} failed: no answer in 30 s; it may have run (code -32000)`);
    } catch (error) {
      if (!hasCode(error, "debugger_unavailable")) throw error;
      if (!(await until(changes, () => !driver.tabs.has(tab.tabId), { ms: CLOSING_MS }))) throw error;
      if (needs === "input") return {};
      throw new CdpFailure("Inspected target navigated or closed", -32000);
    } finally {
      stopWatching();
    }
  }

  /** The second check. An empty reply needs none, so input that was sent is never reported as refused. */
  #handOver({ place, params, permit, visits }: Sent, reply: unknown): unknown {
    const caller = this.#caller;
    const { method } = this.#command;
    if (!isRecord(reply) || Object.keys(reply).length === 0) return {};
    const [rights, facts] = [caller.rights(), caller.facts(place)];
    if (this.#rule.needs !== "nothing") {
      const since = PINNED.test(method) ? [] : (place.connection.page.visits.get(place.session)?.slice(visits) ?? []);
      const again = decide(rights, method, params, facts);
      const refusals = [...permit.sites, ...since].flatMap((site) => decideSite(rights, site) ?? []);
      // That its context has gone since is no reason to withhold what a permitted one said.
      const refusal = refusals[0] ?? ("code" in again && again.code !== "command_not_allowed" ? again : undefined);
      if (refusal) throw caller.running.refuse({ ...refusal, message: `The reply was withheld. ${refusal.message}` });
    }
    return pruneReply(rights, facts, method, reply);
  }
}

/** The one way from tool and REPL code to the debugger. */
export async function passCheckpoint(caller: Caller, command: Command): Promise<unknown> {
  const { method, params = {} } = command;
  const rule = ruleFor(method);
  if (!rule || rule.local) {
    const verdict = decide(caller.rights(), method, params, NO_FACTS);
    if ("code" in verdict) throw caller.running.refuse(verdict);
    return answerLocally(caller, command);
  }
  try {
    return await new Passage(caller, command, rule).run();
  } catch (error) {
    if (error instanceof CdpFailure) throw new Error(`CDP ${method} failed: ${error.message} (code ${error.cdpCode})`);
    if (method === "Page.navigate" && error instanceof AttachRefused) return navigateWithoutDebugger(caller, command);
    throw error;
  }
}

/** A tab may always be navigated away, also from a page that the debugger cannot enter. */
async function navigateWithoutDebugger(caller: Caller, { params = {}, sessionId }: Command): Promise<unknown> {
  const { driver, supervisor } = caller.services;
  const verdict = decide(
    caller.rights(),
    "Page.navigate",
    { url: params.url ?? "", frameId: params.frameId },
    NO_FACTS,
  );
  if ("code" in verdict) throw caller.running.refuse(verdict);
  await supervisor.question(caller.running, String(params.url));
  const { tabId } = sessionId ? targetOfSession(sessionId) : await caller.home();
  caller.join(tabId);
  await driver.navigate(tabId, String(params.url));
  await settle(caller.services, caller.running, tabId, "committed");
  return { frameId: await driver.targetId(tabId) };
}
