import { ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import { Emitter } from "../../base/waiting.ts";
import { Grants, originPattern } from "../../policy/grants.ts";
import { permits, type Rights, type Site, type SiteRequest } from "../../policy/sites.ts";
import type { AccessRequest } from "../../protocol/control.ts";
import type { Allowance } from "../../protocol/library-feed.ts";
import { parseWebUrl } from "../../tools/patterns.ts";

const KEPT_REQUESTS = 50;

type SaveAllowed = (change: { namespace: string; owner?: string; domain: string; allowed: boolean }) => Promise<void>;

type RequestName = { origin: string; namespace?: string; owner?: string };

const keyOf = ({ origin, namespace = "", owner = "" }: RequestName) => `${origin} ${namespace} ${owner}`;
export const requestKey = ({ origin, allow }: SiteRequest) => keyOf({ origin, ...allow });

/** What the user has granted and allowed, and what has been asked of them. */
export class Access {
  /** The rights of a client's own code. */
  rights: Rights = { grants: new Grants([]), tool: null };
  /** As Chrome match patterns. */
  grants: string[] = [];
  readonly rightsChanged = new Emitter<{ narrowed: boolean }>();
  /** Changes the lasting record, which comes back through `setAllowed`. */
  readonly saveAllowed: SaveAllowed;
  #allowed: Allowance[] = [];
  readonly #requests = new Map<string, SiteRequest>();
  readonly #declined = new Map<string, { how: "denied" | "lapsed"; at: number }>();
  readonly #changes: Emitter;

  constructor(saveAllowed: SaveAllowed, changes: Emitter) {
    this.saveAllowed = saveAllowed;
    this.#changes = changes;
  }

  setGrants(grants: readonly string[]): void {
    const narrowed = this.grants.some((grant) => !grants.includes(grant));
    this.grants = [...grants];
    this.rights = { grants: new Grants(grants), tool: null };
    this.#settleRequests();
    this.rightsChanged.emit({ narrowed });
  }

  setAllowed(allowed: Allowance[]): void {
    const before = this.#allowed;
    this.#allowed = allowed;
    this.#settleRequests();
    this.rightsChanged.emit({ narrowed: !before.every((each) => this.#allows(each)) });
  }

  /** Without `owner`, what any owner in the namespace is allowed. */
  allowedFor(namespace: string, owner?: string): string[] {
    const own = this.#allowed.filter((each) => each.namespace === namespace && each.owner === (owner ?? each.owner));
    return [...new Set(own.map(({ domain }) => domain))];
  }

  allowedNamespaces(): string[] {
    return [...new Set(this.#allowed.map(({ namespace }) => namespace))];
  }

  granted(site: Site): boolean {
    return permits(this.rights, site);
  }

  /** Puts it before the user. Returns the function that takes it back, if it was not there already. */
  request(request: SiteRequest): () => void {
    const key = requestKey(request);
    if (this.#requests.has(key)) return ignore;
    this.#requests.set(key, { ...request });
    for (const oldest of this.#requests.keys()) if (this.#requests.size > KEPT_REQUESTS) this.#requests.delete(oldest);
    this.#changes.emit();
    return () => this.#requests.delete(key) && this.#changes.emit();
  }

  /** For once its origin is granted. */
  async accept(name: RequestName): Promise<void> {
    const allow = this.#requests.get(keyOf(name))?.allow;
    if (allow) await this.saveAllowed({ ...allow, allowed: true });
  }

  dismiss(name: RequestName): void {
    this.#requests.delete(keyOf(name));
    this.#decline(keyOf(name), "denied");
  }

  /** Nobody answered in time. The request stays, where a yes grants the site but runs nothing. */
  lapse(request: SiteRequest): void {
    this.#decline(requestKey(request), "lapsed");
  }

  /** How the user last turned it down, if that was too lately to ask again. */
  declined(request: SiteRequest): "denied" | "lapsed" | undefined {
    const last = this.#declined.get(requestKey(request));
    return last && Date.now() - last.at < TIMING.declinedMs ? last.how : undefined;
  }

  requests(): AccessRequest[] {
    const { grants } = this.rights;
    return [...this.#requests.values()].map(({ origin, allow }) => ({
      origin,
      allow,
      granted: grants.include(origin),
    }));
  }

  /** The origins that were asked for, then those of `addresses` that are not granted. */
  pendingOrigins(addresses: string[]): string[] {
    const urls = addresses.flatMap((address) => parseWebUrl(address) ?? []);
    const lacking = urls.filter((url) => !this.rights.grants.cover(url)).map(originPattern);
    return [...this.requests().map(({ origin }) => origin), ...lacking];
  }

  #allows({ namespace, owner, domain }: Allowance): boolean {
    return this.allowedFor(namespace, owner).includes(domain);
  }

  #decline(key: string, how: "denied" | "lapsed"): void {
    for (const [other, { at }] of this.#declined) if (Date.now() - at > TIMING.declinedMs) this.#declined.delete(other);
    this.#declined.set(key, { how, at: Date.now() });
    this.#changes.emit();
  }

  #settleRequests(): void {
    for (const [key, { origin, allow }] of this.#requests) {
      if (!this.rights.grants.include(origin) || (allow && !this.#allows(allow))) continue;
      this.#requests.delete(key);
      this.#declined.delete(key);
    }
    this.#changes.emit();
  }
}
