import { isRecord } from "../base/text.ts";
import type { Facts } from "./facts.ts";
import type { Check, MethodRule } from "./method-rule.ts";
import { METHODS } from "./methods.ts";
import { type RequestFacts, type RequestView, viewRequest } from "./requests.ts";
import { decideDestination, decideSite, notAllowed, permits, type Refusal, type Rights, type Site } from "./sites.ts";

export type Params = Record<string, unknown>;

/** A command that may go, with the sites that it touches. */
export interface Permit {
  sites: Site[];
}

/** Gives the sites that a value names, or refuses it outright. */
type Checker = (value: unknown, facts: Facts, rights: Rights) => Site[] | Refusal;

const RULES = new Map(
  Object.entries(METHODS).map(([method, rule]) => [method, { rule, plain: new Set(rule.plain?.match(/\w+/g)) }]),
);

const NO_CONTEXT = notAllowed("Cannot find context with specified id: it has gone, or is not this call's own.");
const NO_FRAME = notAllowed("No frame for given id found.");
const UNSEEN_REQUEST = notAllowed("This call has not seen such a request. Use a requestId from one of its events.");
const MALFORMED = notAllowed("This parameter has the wrong type.");
const REFUSED = notAllowed("This parameter is not allowed. Leave it out.");

function each(values: unknown, check: (value: unknown) => Site[] | Refusal): Site[] | Refusal {
  const sites: Site[] = [];
  for (const value of Array.isArray(values) ? values : [values]) {
    const found = check(value);
    if (!Array.isArray(found)) return found;
    sites.push(...found);
  }
  return sites;
}

function known(site: Site | undefined, otherwise: Refusal): Site[] | Refusal {
  return site === undefined ? otherwise : [site];
}

const requestChecker =
  (lookUp: "request" | "pausedRequest", ...enough: RequestView[]): Checker =>
  (value, facts, rights) => {
    const request: RequestFacts | undefined = typeof value === "string" ? facts[lookUp](value) : undefined;
    if (!request) return UNSEEN_REQUEST;
    const maker = request.document ?? request.hops.at(-1) ?? "";
    // Changing a request to a site, or reading its answer, is a use of that site too.
    if (enough.includes(viewRequest(rights, request)))
      return [maker, ...request.hops.filter((hop) => permits(rights, hop))];
    const refusals = [maker, ...request.hops.toReversed()].map((site) => decideSite(rights, site));
    return refusals.find((refusal) => refusal !== null) ?? UNSEEN_REQUEST;
  };

/** V8 writes an object id as `<isolate>.<context>.<number>`. Any other form is refused. */
function checkObject(value: unknown, facts: Facts): Site[] | Refusal {
  const context = typeof value === "string" ? /^-?\d+\.(\d+)\.\d+$/.exec(value)?.[1] : undefined;
  return known(context === undefined ? undefined : facts.context(Number(context)), NO_CONTEXT);
}

function checkCookieDomain(value: unknown, _facts: Facts, rights: Rights): Site[] | Refusal {
  if (typeof value !== "string" || !/^[a-z0-9._-]+$/i.test(value)) return MALFORMED;
  const host = value.replace(/^\./, "");
  return [decideSite(rights, `http://${host}`) === null ? `http://${host}` : `https://${host}`];
}

const CHECKERS: Record<Check, Checker> = {
  context: (value, facts) =>
    known(typeof value === "number" || typeof value === "string" ? facts.context(value) : undefined, NO_CONTEXT),
  object: checkObject,
  arguments: (value, facts) =>
    each(value, (argument) =>
      isRecord(argument) && argument.objectId !== undefined ? checkObject(argument.objectId, facts) : [],
    ),
  frame: (value, facts) => known(typeof value === "string" ? facts.frame(value) : undefined, NO_FRAME),
  site: (value) => each(value, (address) => (typeof address === "string" ? [address] : MALFORMED)),
  cookieDomain: checkCookieDomain,
  cookies: (value, facts, rights) =>
    each(value, (cookie) => {
      const verdict = isRecord(cookie) ? decide(rights, "Network.setCookie", cookie, facts) : MALFORMED;
      return "code" in verdict ? verdict : verdict.sites;
    }),
  destination: (value) => decideDestination(value) ?? [],
  response: requestChecker("request", "full", "readable"),
  request: requestChecker("request", "full", "readable", "opaque"),
  paused: requestChecker("pausedRequest", "full"),
  dragData: (value) =>
    isRecord(value) && value.files === undefined && !/file:|downloadurl/i.test(JSON.stringify(value))
      ? []
      : { code: "path_not_allowed", message: "A drag cannot carry files. Use uploadFile." },
  refused: (value) => (value === false ? [] : REFUSED),

  // The engine finishes these: they need the browser or the disk, or are rewritten.
  node: (value) => (Number.isInteger(value) ? [] : MALFORMED),
  backendNode: (value) => each(value, (id) => (Number.isInteger(id) ? [] : MALFORMED)),
  files: (value) => (Array.isArray(value) && value.every((path) => typeof path === "string") ? [] : MALFORMED),
  world: (value) => (typeof value === "string" ? [] : MALFORMED),
  newDocumentScript: (value) => (typeof value === "string" ? [] : MALFORMED),
  dropped: () => [],
};

function sitesNeeded({ needs }: MethodRule, params: Params, facts: Facts, named: boolean): Site[] {
  switch (needs) {
    case "nothing":
      return [];
    case "subject":
      return named ? [] : [facts.page()];
    case "page":
    case "input":
      return [facts.page()];
    case "process":
    case "tab":
      return [facts.page(), ...facts.frames(needs)];
    case "dialog": {
      const dialog = facts.dialog();
      return dialog && params.accept !== false && dialog.type !== "beforeunload" ? [dialog.site] : [];
    }
  }
}

export function ruleFor(method: string): MethodRule | undefined {
  return RULES.get(method)?.rule;
}

/** The checkpoint's decision on one command. It is pure: the same rights and facts give the same answer. */
export function decide(rights: Rights, method: string, params: Params, facts: Facts): Permit | Refusal {
  const entry = RULES.get(method);
  if (!entry) return notAllowed(`${method.slice(0, 80)} is not on the list of allowed methods. Use a helper, or js().`);
  const { rule, plain } = entry;
  const sites: Site[] = [];
  for (const [name, value] of Object.entries(params)) {
    if (value === undefined || plain.has(name)) continue;
    const check = rule.checked && Object.hasOwn(rule.checked, name) ? rule.checked[name] : undefined;
    const found = check ? CHECKERS[check](value, facts, rights) : REFUSED;
    if (Array.isArray(found)) sites.push(...found);
    else return found.request ? found : { ...found, message: `${method} (${name.slice(0, 80)}): ${found.message}` };
  }
  sites.push(...sitesNeeded(rule, params, facts, sites.length > 0));
  for (const site of sites) {
    const refusal = decideSite(rights, site);
    if (refusal) return refusal;
  }
  return { sites };
}
