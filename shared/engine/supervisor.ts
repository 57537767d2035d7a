import type { Approval, Handover } from "../protocol/control.ts";
import { CodedError } from "../base/errors.ts";
import { TIMING } from "../base/limits.ts";
import type { Site } from "../policy/sites.ts";
import { registrableDomain } from "../tools/domains.ts";
import { parseWebUrl } from "../tools/patterns.ts";
import { type Call, STOPPED } from "./calls/call.ts";
import { randomId } from "../base/ids.ts";
import type { Settings, SettingsValues } from "./settings.ts";
import { Emitter, within } from "../base/waiting.ts";

/** What the user is shown if a call comes to a site with "ask before changes". A read-only tool has none. */
export interface Consent {
  tool: string;
  arguments: () => string;
  /** Names the tool's content. A cell has none, so its answer cannot be remembered. */
  contentKey?: string;
  /** By domain: `true` after a yes; else the question, open or refused. */
  answers: Map<string, true | Promise<void>>;
}

interface Answer {
  approved: boolean;
  remember: boolean;
}

/** The user's hold on what agents do: stopping, approving, and taking over a tab. */
export class Supervisor {
  readonly settings: Settings;
  readonly approvals = new Map<string, Approval & { answer: (answer: Answer) => void }>();
  readonly handovers = new Map<string, Handover & { done: boolean }>();
  readonly paused = new Emitter();
  readonly #calls = new Map<string, Call>();
  readonly #changes: Emitter;

  constructor(settings: Settings, changes: Emitter) {
    this.settings = settings;
    this.#changes = changes;
  }

  async change(changes: Partial<SettingsValues>): Promise<void> {
    const saved = this.settings.change(changes);
    if (changes.paused) {
      for (const call of this.#calls.values()) call.end(STOPPED);
      this.paused.emit();
    }
    this.#changes.emit();
    await saved;
  }

  requireRunning(): void {
    if (!this.settings.values.paused) return;
    throw new CodedError(
      "stopped_by_user",
      "The user has stopped all agents. Ask them to press Resume in the xwebmcp popup.",
    );
  }

  /** Returns the function that stops watching. */
  watch(call: Call): () => void {
    this.#calls.set(call.id, call);
    return () => this.#calls.delete(call.id);
  }

  stop(callId: string): void {
    this.#calls.get(callId)?.end(STOPPED);
  }

  /** The site's domain, if the call needs a yes there that it does not have. */
  unapprovedDomain(call: Call, site: Site): string | undefined {
    const { askSites, remembered } = this.settings.values;
    const { consent } = call;
    const url = consent && askSites.length > 0 ? parseWebUrl(site) : null;
    const domain = url && registrableDomain(url.hostname);
    if (!consent || !domain || !askSites.includes(domain) || consent.answers.get(domain) === true) return undefined;
    // The user has read the whole of a cell that they approved, with the tools that it calls.
    if (call.client && call.root.consent?.answers.get(domain) === true) return undefined;
    return remembered.some(({ key }) => key === `${domain} ${consent.contentKey}`) ? undefined : domain;
  }

  /** Nothing if the call may use the site now; else the wait for the user, which rejects with `denied_by_user`. */
  question(call: Call, site: Site): Promise<void> | undefined {
    const domain = this.unapprovedDomain(call, site);
    if (!domain || !call.consent) return undefined;
    const open = call.consent.answers.get(domain);
    const asked = open instanceof Promise ? open : this.#ask(call, call.consent, domain);
    call.consent.answers.set(domain, asked);
    return asked;
  }

  async #ask(call: Call, consent: Consent, site: string): Promise<void> {
    const { tool, contentKey } = consent;
    const id = randomId(8);
    const ms = Math.min(TIMING.approvalMs, call.deadline - Date.now() - TIMING.waitMarginMs);
    const answered = new Promise<Answer>((answer) => {
      const shown = { client: call.client?.name ?? "The page", site, tool, arguments: consent.arguments() };
      this.approvals.set(id, {
        id,
        ...shown,
        canRemember: contentKey !== undefined,
        expiresAt: Date.now() + ms,
        answer,
      });
    });
    call.onProgress(`Waiting for the user to approve this on ${site}, in the xwebmcp popup or side panel`);
    this.#changes.emit();
    const answer = await within(answered, { ms, signal: call.signal }).finally(() => {
      this.approvals.delete(id);
      this.#changes.emit();
    });
    if (!answer?.approved) {
      const what = answer ? "said no to" : "did not answer, in the xwebmcp popup or side panel, about";
      const message = `The user ${what} ${tool} on ${site}, so nothing was done there. Ask them before trying again.`;
      throw call.refuse({ code: "denied_by_user", message });
    }
    consent.answers.set(site, true);
    if (!answer.remember || contentKey === undefined) return;
    const others = this.settings.values.remembered.filter((entry) => entry.site !== site || entry.tool !== tool);
    await this.change({ remembered: [...others, { key: `${site} ${contentKey}`, site, tool }] });
  }
}
