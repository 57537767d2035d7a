import { type CodedError, ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { type Changes, until } from "../../base/waiting.ts";
import type { Permit } from "../../policy/decide.ts";
import { decideSite, type Refusal, type Site, type SiteRequest } from "../../policy/sites.ts";
import { registrableDomain } from "../../tools/domains.ts";
import { parseWebUrl } from "../../tools/patterns.ts";
import type { Call, Consent } from "../call/call.ts";
import type { Tab } from "../tab/tab.ts";
import { type Access, requestKey } from "../user/access.ts";
import type { Questions } from "../user/questions.ts";
import type { Settings } from "../user/settings.ts";

/** Time for a redirect to pass through a site that the user will not be asked about again. */
const PASSING_MS = 2000;

const DECLINED = {
  denied: "The user said no to it. Ask them before trying again.",
  lapsed: "The user did not answer. Ask them to accept the request in the xwebmcp popup, then try again.",
};

/** The policy's word on something, as things stand now. */
export type Judge = () => Permit | Refusal;

export interface Patience {
  /** Tells when the judge may have changed its mind. */
  changes?: Changes;
  /** Where nobody is asked, how long the tab gets to come back from a site that is not permitted. */
  patienceMs?: number;
}

export function judgeSite(call: Call, site: Site): Permit | Refusal {
  return decideSite(call.rights(), site) ?? { sites: [site] };
}

/** The one place where a call gets leave to touch a site: from the policy, and from the user where that needs them. */
export class Gate {
  readonly #access: Access;
  readonly #settings: Settings;
  readonly questions: Questions;
  readonly #pageDeclinedAt = new Map<string, number>();
  /** When each call first asked about a site, so that a page that keeps coming back to it cannot ask for ever. */
  readonly #firstAsked = new WeakMap<Call, Map<string, number>>();

  constructor(access: Access, settings: Settings, questions: Questions) {
    this.#access = access;
    this.#settings = settings;
    this.questions = questions;
  }

  /** Resolves once `clears` holds for the judge's word, and rejects with the refusal if it never will. */
  async authorize(call: Call, judge: Judge, { changes, patienceMs = 0 }: Patience = {}): Promise<void> {
    const patientUntil = call.clock.now() + patienceMs;
    for (let verdict = judge(); !this.clears(call, verdict); verdict = judge()) {
      if ("code" in verdict) await this.#lift(call, verdict, judge, changes, patientUntil - call.clock.now());
      else for (const site of verdict.sites) await this.#approval(call, site);
    }
  }

  authorizeSite(call: Call, site: Site): Promise<void> {
    return this.authorize(call, () => judgeSite(call, site));
  }

  /** For whichever site the tab is on by then. */
  authorizeTab(call: Call, tab: Tab): Promise<void> {
    const judge = () => (tab.closed || tab.showsErrorPage ? { sites: [] } : judgeSite(call, tab.address));
    return this.authorize(call, judge, { changes: tab.changes });
  }

  /** For going to a site or leaving it, which needs no grant. */
  approve(call: Call, site: Site): Promise<void> {
    return this.authorize(call, () => ({ sites: [site] }));
  }

  /** Whether it may go now, with nobody asked. */
  clears(call: Call, verdict: Permit | Refusal): boolean {
    return !("code" in verdict) && verdict.sites.every((site) => !this.#unapprovedDomain(call, site));
  }

  /** The domains on which the call would first need a yes. */
  unapprovedDomains(call: Call): string[] {
    return this.#settings.values.askSites.filter((domain) => this.#needsYes(call, domain));
  }

  /** For what cannot wait for an answer. The user still finds the request. */
  refuse(call: Call, refusal: Refusal): CodedError {
    const { request } = refusal;
    const declined = request && this.#asks(call) ? this.#access.declined(request) : undefined;
    call.declined = declined ?? call.declined;
    if (request && declined !== "denied") this.#access.request(request);
    return call.refuse(request ? { ...refusal, message: `${refusal.message} ${this.#advice(declined)}` } : refusal);
  }

  #advice(declined: keyof typeof DECLINED | undefined): string {
    if (!this.questions.attended) return "Add the site to the tool's url_patterns.";
    return declined ? DECLINED[declined] : "Ask the user to accept the request in the xwebmcp popup, then try again.";
  }

  #asks({ client }: Call): boolean {
    return this.questions.attended && client !== null && client.siteWaitMs > 0;
  }

  /** Resolves once this refusal no longer stands: the user lifted it, or the page went elsewhere. */
  async #lift(call: Call, refusal: Refusal, judge: Judge, changes: Changes | undefined, patienceMs: number) {
    const { request } = refusal;
    const lifted = () => {
      const verdict = judge();
      return !("code" in verdict) || verdict.message !== refusal.message;
    };
    const declined = request && this.#asks(call) && this.#access.declined(request);
    const withdraw = request && !declined ? this.#access.request(request) : ignore;
    if (request && this.#asks(call) && !declined) await this.#askForSite(call, request, lifted, changes);
    else if (changes && patienceMs > 0 && refusal.code.startsWith("site_"))
      await until(changes, lifted, call.bounds(declined ? Math.min(patienceMs, PASSING_MS) : patienceMs));
    if (!lifted()) throw this.refuse(call, refusal);
    withdraw();
  }

  async #askForSite(call: Call, request: SiteRequest, lifted: () => boolean, changes: Changes | undefined) {
    const asked = this.#firstAsked.get(call) ?? new Map<string, number>();
    const since = asked.get(requestKey(request)) ?? Date.now();
    this.#firstAsked.set(call, asked.set(requestKey(request), since));
    const { name = "", siteWaitMs = 0 } = call.client ?? {};
    const moot = () => lifted() || this.#access.declined(request);
    const asking = { client: name, ms: since + siteWaitMs - Date.now(), signal: call.signal, moot, changes };
    call.onProgress(`Waiting for the user to accept the request for ${request.origin}`);
    const answer = await call.untimed(() => this.questions.ask({ kind: "site", request }, asking));
    if (answer === "lapsed") this.#access.lapse(request);
  }

  #needsYes({ consent, client, root }: Call, domain: string): boolean {
    if (!consent || consent.answers.get(domain) === true) return false;
    // The user has read the whole of a cell that they approved, with the tools that it calls.
    if (client && root.consent?.answers.get(domain) === true) return false;
    return !this.#settings.values.remembered.some(({ key }) => key === `${domain} ${consent.contentKey}`);
  }

  #unapprovedDomain(call: Call, site: Site): string | undefined {
    const { askSites } = this.#settings.values;
    const everywhere = call.consent?.everywhere;
    const url = everywhere || askSites.length > 0 ? parseWebUrl(site) : null;
    const domain = url ? registrableDomain(url.hostname) : "";
    return domain && (everywhere || askSites.includes(domain)) && this.#needsYes(call, domain) ? domain : undefined;
  }

  /** One question for each domain, however many commands wait for it. */
  async #approval(call: Call, site: Site): Promise<void> {
    const { consent } = call;
    const domain = this.#unapprovedDomain(call, site);
    if (!domain || !consent) return;
    const asked = consent.answers.get(domain) ?? this.#askForYes(call, consent, domain);
    consent.answers.set(domain, asked);
    await asked;
  }

  async #askForYes(call: Call, consent: Consent, site: string): Promise<void> {
    const { tool } = call;
    const { contentKey } = consent;
    if (!this.questions.attended) {
      const message = `${tool} needs the user's yes, and nobody can be asked in a remote browser. Call it from a client.`;
      throw call.refuse({ code: "unsupported", message });
    }
    // A page can ask in a loop, and would keep the clock of the cell that it is inside standing.
    const pageKey = call.client ? undefined : `${site} ${contentKey}`;
    if (pageKey && Date.now() - (this.#pageDeclinedAt.get(pageKey) ?? 0) < TIMING.declinedMs)
      throw call.refuse({ code: "denied_by_user", message: `The user has lately not let this page call ${tool}.` });
    const subject = { site, tool, arguments: consent.arguments(), canRemember: contentKey !== undefined };
    const asking = { client: call.client?.name ?? "The page", ms: TIMING.questionMs, signal: call.signal };
    call.onProgress(`Waiting for the user to approve this on ${site}`);
    const answer = await call.untimed(() => this.questions.ask({ kind: "approval", ...subject }, asking));
    if (typeof answer === "string" || !answer.approved) {
      if (pageKey) this.#pageDeclinedAt.set(pageKey, Date.now());
      call.declined = answer === "lapsed" ? answer : "denied";
      const what = typeof answer === "string" ? "did not answer in 45 s about" : "said no to";
      const message = `The user ${what} ${tool} on ${site}, so nothing was done there. Ask them before trying again.`;
      throw call.refuse({ code: "denied_by_user", message });
    }
    consent.answers.set(site, true);
    if (!answer.remember || contentKey === undefined) return;
    const others = this.#settings.values.remembered.filter((entry) => entry.site !== site || entry.tool !== tool);
    await this.#settings.change({ remembered: [...others, { key: `${site} ${contentKey}`, site, tool }] });
  }
}
