import type { AccessRequest } from "../protocol/control.ts";
import { CodedError, ignore } from "../base/errors.ts";
import { Grants, originPattern } from "../policy/grants.ts";
import { decideSite, type Refusal, type Rights, type Site } from "../policy/sites.ts";
import { registrableDomain, STARTING_SITE } from "../tools/domains.ts";
import { parseWebUrl } from "../tools/patterns.ts";
import type { Catalog, CustomTool } from "./catalog.ts";
import type { DriverTab } from "./ports.ts";
import type { Emitter } from "../base/waiting.ts";

const KEPT_REQUESTS = 50;
/** How long a click on a request waits for the user's answer to Chrome's own prompt. */
const ACCEPTANCE_MS = 120_000;

type Request = NonNullable<Refusal["request"]> & { acceptedAt?: number };

const keyOf = (origin: string, namespace = "") => `${origin} ${namespace}`;

/** What the user has granted and allowed, and what has been asked of them. */
export class Access {
  /** The rights of a client's own code. */
  rights: Rights = { grants: new Grants([]), tool: null };
  #grants: string[] = [];
  #allowed = new Map<string, string[]>();
  #missing: { origins: readonly string[]; grants: Grants; missing: string[] } | undefined;
  readonly #requests = new Map<string, Request>();
  /** An agent's tab that stays on one of these origins does not ask again; a new refusal does. */
  readonly #dismissed = new Set<string>();
  readonly #catalog: Catalog;
  readonly #changes: Emitter;

  constructor(catalog: Catalog, changes: Emitter) {
    this.#catalog = catalog;
    this.#changes = changes;
  }

  /** Returns whether any was taken away. */
  setGrants(grants: readonly string[]): boolean {
    const narrowed = this.#grants.some((grant) => !grants.includes(grant));
    this.#grants = [...grants];
    this.rights = { grants: new Grants(grants), tool: null };
    this.#settleRequests();
    return narrowed;
  }

  /** Returns whether any was taken away. */
  setAllowed(allowed: Record<string, string[]>): boolean {
    const before = this.#allowed;
    this.#allowed = new Map(Object.entries(allowed));
    this.#settleRequests();
    return [...before].some(([namespace, domains]) =>
      domains.some((domain) => !this.allowedFor(namespace).includes(domain)),
    );
  }

  allowedFor(namespace: string): string[] {
    return this.#allowed.get(namespace) ?? [];
  }

  allowedNamespaces(): string[] {
    return [...this.#allowed.keys()];
  }

  granted(site: Site): boolean {
    return decideSite(this.rights, site) === null;
  }

  requireGrant(site: Site): void {
    const refusal = decideSite(this.rights, site);
    if (refusal) throw this.refuse(refusal);
  }

  /** A function, because a grant or an allowance can change in the middle of a call. */
  toolRights(tool: CustomTool, startedOn: URL, calledByPage: boolean): () => Rights {
    const { namespace } = tool.file;
    const start = registrableDomain(startedOn.hostname);
    const own = tool.sites.map((site) => (site === STARTING_SITE ? start : site));
    return () => {
      const domains = calledByPage ? [start] : [...own, ...this.allowedFor(namespace)];
      return { grants: this.rights.grants, tool: { namespace, domains, patterns: tool.patterns, calledByPage } };
    };
  }

  /** Puts a refusal's request before the user, and gives the error for the caller. */
  refuse({ code, message, request }: Refusal): CodedError {
    if (request && !this.#requests.has(keyOf(request.origin, request.allow?.namespace))) {
      this.#requests.set(keyOf(request.origin, request.allow?.namespace), { ...request });
      for (const key of this.#requests.keys()) if (this.#requests.size > KEPT_REQUESTS) this.#requests.delete(key);
      this.#changes.emit();
    }
    return new CodedError(code, message);
  }

  /** Changes the lasting record, which comes back through `setAllowed`. */
  async saveAllowed(change: { namespace: string; domain: string; allowed: boolean }): Promise<void> {
    const { feed } = this.#catalog;
    if (!feed) throw new CodedError("browser_not_connected", "The native host is not running. Run `xwebmcp status`.");
    await feed.setAllowed(change);
  }

  /** Allows the request's domain now if its origin is granted, else when it is. */
  async accept(origin: string, namespace?: string): Promise<void> {
    const request = this.#requests.get(keyOf(origin, namespace));
    if (!request?.allow) return;
    if (this.rights.grants.include(origin)) await this.saveAllowed({ ...request.allow, allowed: true });
    else request.acceptedAt = Date.now();
  }

  dismiss(origin: string, namespace?: string): void {
    this.#requests.delete(keyOf(origin, namespace));
    this.#dismissed.add(origin);
    this.#changes.emit();
  }

  /** The installed tools' origins that are not granted. */
  toolOrigins(): string[] {
    const { origins } = this.#catalog;
    const { grants } = this.rights;
    if (this.#missing?.origins !== origins || this.#missing.grants !== grants) {
      this.#missing = { origins, grants, missing: origins.filter((origin) => !grants.include(origin)) };
    }
    return this.#missing.missing;
  }

  /** The refusals that stand, and the sites of `tabs` that are not granted. */
  requests(tabs: DriverTab[], dismissed = this.#dismissed): AccessRequest[] {
    const { grants } = this.rights;
    const requests = new Map<string, AccessRequest>();
    for (const [key, { origin, allow }] of this.#requests) {
      requests.set(key, { origin, allow, granted: grants.include(origin) });
    }
    const asked = new Set([...dismissed, ...[...requests.values()].map(({ origin }) => origin)]);
    for (const url of tabs.flatMap((tab) => parseWebUrl(tab.url) ?? [])) {
      const origin = originPattern(url);
      if (!grants.cover(url) && !asked.has(origin)) requests.set(keyOf(origin), { origin, granted: false });
    }
    return [...requests.values()];
  }

  pendingOrigins(tabs: DriverTab[]): string[] {
    return [...new Set([...this.requests(tabs, new Set()).map(({ origin }) => origin), ...this.toolOrigins()])];
  }

  #settleRequests(): void {
    for (const [key, request] of this.#requests) {
      const { origin, allow, acceptedAt = 0 } = request;
      if (!this.rights.grants.include(origin)) continue;
      if (!allow || this.allowedFor(allow.namespace).includes(allow.domain)) this.#requests.delete(key);
      else if (Date.now() - acceptedAt < ACCEPTANCE_MS) {
        request.acceptedAt = undefined;
        // If the write fails, the request stays in the popup, where Allow then says why.
        this.saveAllowed({ ...allow, allowed: true }).catch(ignore);
      }
    }
    this.#changes.emit();
  }
}
