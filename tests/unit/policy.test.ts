import { runInNewContext } from "node:vm";
import browserProtocol from "devtools-protocol/json/browser_protocol.json" with { type: "json" };
import jsProtocol from "devtools-protocol/json/js_protocol.json" with { type: "json" };
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decide } from "../../shared/policy/decide.ts";
import { filterEvent } from "../../shared/policy/events.ts";
import { Grants } from "../../shared/policy/grants.ts";
import { METHODS } from "../../shared/policy/methods.ts";
import { viewRequest } from "../../shared/policy/requests.ts";
import { guardScript, siteTest } from "../../shared/policy/script-guard.ts";
import { mayFetchPrivately, permits } from "../../shared/policy/sites.ts";

const seeded = { seed: 3, numRuns: 1000 };
const domains = [...browserProtocol.domains, ...jsProtocol.domains];
const parametersOf = new Map(
  domains.flatMap(({ domain, commands }) =>
    commands.map(({ name, parameters = [] }) => [`${domain}.${name}`, parameters.map((parameter) => parameter.name)]),
  ),
);

const SITES = [
  "https://a.com",
  "https://www.a.com",
  "http://a.com",
  "https://b.com",
  "https://a.com.b.com",
  "https://x.github.io",
];
const site = fc.constantFrom(...SITES);
const rightsOf = (granted: string[], allowed: string[] | null = null) => ({
  grants: new Grants(granted.map((origin) => `${origin}/*`)),
  tool: allowed && { namespace: "n", owner: "dev", domains: allowed, patterns: [], calledByPage: false },
});
const anyRights = fc
  .tuple(
    fc.subarray([...SITES, "https://*", "https://*.a.com"]),
    fc.option(fc.subarray(["a.com", "b.com", "github.io", "com"])),
  )
  .map(([granted, allowed]) => rightsOf(granted, allowed));

/** A page whose every frame, context and request belongs to `inner`. */
const factsOf = (page: string, inner = page) => {
  const request = () => ({ hops: [`${inner}/x`], document: inner, scripted: true });
  const dialog = () => ({ site: inner, type: "confirm" });
  return {
    page: () => page,
    frames: () => [page, inner],
    frame: () => inner,
    context: () => inner,
    request,
    pausedRequest: request,
    dialog,
  };
};

/** For each check that names a site, a value that names `origin` in `factsOf(page, origin)`. */
const naming = (origin: string) => ({
  context: 1,
  object: "7.1.1",
  arguments: [{ objectId: "7.1.1" }],
  frame: "F",
  site: `${origin}/`,
  cookies: [{ name: "n", value: "v", url: origin }],
  response: "r",
  request: "r",
  paused: "r",
});

describe("the method table", () => {
  test.each(Object.entries(METHODS))("decides each parameter that Chrome defines for %s, once", (method, rule) => {
    const decided = [...(rule.plain?.match(/\w+/g) ?? []), ...Object.keys(rule.checked ?? {})];
    expect(decided.sort()).toEqual(parametersOf.get(method).toSorted());
  });

  test("refuses every other method, and any other parameter, whatever is granted", () => {
    const all = rightsOf(["https://*"]);
    const facts = factsOf(SITES[0]);
    for (const method of [...parametersOf.keys(), "constructor", "__proto__"]) {
      const params = Object.hasOwn(METHODS, method) ? { toString: 1 } : {};
      expect(decide(all, method, params, facts).code, method).toBe("command_not_allowed");
    }
  });
});

describe("the decision", () => {
  const checked = Object.entries(METHODS).flatMap(([method, rule]) =>
    Object.entries(rule.checked ?? {})
      .filter(([, check]) => check in naming(""))
      .map(([name, check]) => ({ method, name, check })),
  );

  test("on a permitted page follows the site that any parameter names", () => {
    fc.assert(
      fc.property(anyRights, site, fc.constantFrom(...checked), (rights, inner, { method, name, check }) => {
        const verdict = decide(rights, method, { [name]: naming(inner)[check] }, factsOf("about:blank", inner));
        expect(!("code" in verdict)).toBe(permits(rights, inner));
      }),
      seeded,
    );
  });

  test("with no such parameter follows the page, unless the method only leaves it", () => {
    const needing = Object.keys(METHODS).filter((method) => METHODS[method].needs !== "nothing");
    fc.assert(
      fc.property(anyRights, site, fc.constantFrom(...needing), (rights, page, method) => {
        expect(!("code" in decide(rights, method, {}, factsOf(page)))).toBe(permits(rights, page));
      }),
      seeded,
    );
  });

  test.each([
    [["https://a.com"], null, "https://b.com", "site_not_granted"],
    [["https://a.com"], null, "http://a.com", "site_not_granted"],
    [["https://*"], null, "chrome://settings", "site_not_granted"],
    [["https://*"], ["a.com"], "https://a.com.b.com", "site_not_allowed"],
    [["https://*"], ["github.io"], "https://x.github.io", "site_not_allowed"],
    [["https://*"], ["a.com"], "https://www.a.com", undefined],
    [[], ["a.com"], "https://a.com", "site_not_granted"],
    [[], [], "about:blank", undefined],
  ])("with grants %j and domains %j, on %s is %s", (granted, allowed, page, code) => {
    expect(decide(rightsOf(granted, allowed), "DOM.getDocument", {}, factsOf(page)).code).toBe(code);
  });
});

test("a new-document script runs on exactly the permitted sites", () => {
  fc.assert(
    fc.property(anyRights, site, (rights, origin) => {
      const realm = { location: new URL(origin), ran: false };
      runInNewContext(guardScript(siteTest(rights, []), "ran = true; function hoisted() {} // comment"), realm);
      expect([realm.ran, "hoisted" in realm]).toEqual([permits(rights, origin), false]);
    }),
    { ...seeded, numRuns: 300 },
  );
});

test("no event repeats the text or the address of a site that is not permitted", () => {
  const secret = "https://b.com/SECRET";
  const node = { nodeId: 1, nodeValue: secret };
  const params = {
    url: secret,
    documentURL: secret,
    message: secret,
    value: secret,
    userInput: secret,
    payload: secret,
    frameId: "F",
    parentFrameId: "F",
    requestId: "r",
    executionContextId: 1,
    node,
    nodes: [node],
    frame: { id: "F", url: secret, name: secret },
    context: { id: 1, name: secret },
    entry: { text: secret },
    exceptionDetails: { executionContextId: 1, text: secret },
    request: { url: secret, headers: {} },
    response: { url: secret, headers: {} },
    initiator: { type: "script", url: secret },
  };
  const heardWith = (granted: string[]) =>
    domains.flatMap(({ domain, events = [] }) =>
      events.flatMap(({ name, parameters = [] }) => {
        const own = Object.fromEntries(parameters.map((parameter) => [parameter.name, params[parameter.name]]));
        const heard = filterEvent(rightsOf(granted), factsOf("https://b.com"), `${domain}.${name}`, own);
        return JSON.stringify(heard).includes("SECRET") ? [`${domain}.${name}`] : [];
      }),
    );
  expect(heardWith(["https://a.com"])).toEqual([]);
  expect(heardWith(["https://b.com"]).length).toBeGreaterThan(15);
});

test.each([
  [["https://api.a.com/"], {}, "full"],
  [["https://b.com/"], {}, "opaque"],
  [["https://a.com/", "https://b.com/"], {}, "opaque"],
  [["https://b.com/", "https://a.com/"], {}, "readable"],
  [["https://b.com/"], { cors: { origin: "https://a.com", credentials: true }, sentCookies: true }, "readable"],
  [["https://b.com/"], { cors: { origin: "https://a.com", credentials: true }, scripted: false }, "opaque"],
  [["https://b.com/"], { cors: { origin: "*", credentials: false }, sentCookies: false }, "readable"],
  [["https://b.com/"], { cors: { origin: "*", credentials: true }, sentCookies: true }, "opaque"],
  [["https://b.com/"], { cors: { origin: "*", credentials: false } }, "opaque"],
  [["https://a.com/"], { document: "https://b.com" }, "hidden"],
  [["https://api.a.com/"], { document: null }, "hidden"],
  [["chrome-extension://id/"], {}, "hidden"],
])("a request to %j with %j is %s", (hops, more, view) => {
  expect(viewRequest(rightsOf(["https://a.com"]), { hops, document: "https://a.com", scripted: true, ...more })).toBe(
    view,
  );
});

test("only a host that was named may be fetched at a private address", () => {
  const url = new URL("http://intranet.localhost/");
  const answers = [["http://*"], ["http://intranet.localhost"]].map((granted) =>
    mayFetchPrivately(rightsOf(granted), url),
  );
  expect(answers).toEqual([false, true]);
});
