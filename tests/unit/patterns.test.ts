import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Grants } from "../../shared/policy/grants.ts";
import { registrableDomain, siteOfPattern } from "../../shared/tools/domains.ts";
import { matchesUrl, originsOf, parsePattern, startUrl } from "../../shared/tools/patterns.ts";

const seeded = { seed: 20_26, numRuns: 500 };
const matches = (pattern: string, url: string) => matchesUrl(parsePattern(pattern), new URL(url));
const label = fc.stringMatching(/^[a-w][a-z0-9]{0,6}$/);
const host = fc.tuple(label, fc.constantFrom("com", "co.uk", "github.io")).map((parts) => parts.join("."));

test.each([
  ["https://shop.example/*", "https://SHOP.example/a?b#c", true],
  ["https://SHOP.example/*", "https://shop.example:443/", true],
  ["https://shop.example/*", "https://shop.example:8443/", false],
  ["https://shop.example:8443/*", "https://shop.example:8443/", true],
  ["https://shop.example/*", "http://shop.example/", false],
  ["*://shop.example/*", "http://shop.example/", true],
  ["https://*.shop.example/*", "https://shop.example/", true],
  ["https://bücher.example/*", "https://xn--bcher-kva.example/", true],
  ["https://apple.com/*", "https://аpple.com/", false],
  ["http://*/*", "http://[::1]:3000/", true],
  ["https://shop.example/a", "https://shop.example/a?b", false],
  ["https://shop.example/a?b=*", "https://shop.example/a?b=1#c", true],
  ["https://shop.example/a.c", "https://shop.example/abc", false],
  ["https://shop.example/A*", "https://shop.example/a", false],
  ["https://shop.example/ab*bc", "https://shop.example/abc", false],
])("%s against %s is %s", (pattern, url, expected) => expect(matches(pattern, url)).toBe(expected));

test.each([
  "shop.example/*",
  "https://shop.example",
  "ftp://shop.example/*",
  "https://shop.*/*",
  "https://*shop.example/*",
  "https://*.*/*",
  "https://user@shop.example/*",
  "https://shop.example:99999/*",
  "https:///*",
])("%s is refused", (pattern) => expect(() => parsePattern(pattern)).toThrow(/is not a URL pattern/));

describe("for any host", () => {
  const lookAlikes = (real: string, other: string) => [
    `https://${other}${real}/`,
    `https://${real}.${other}.com/`,
    `https://${real}@${other}.net/`,
    `https://${real}:pass@${other}.net/`,
    `https://${other}.net/${real}/`,
    `https://${other}.net/?.${real}/`,
    `https://${other}.net#.${real}/`,
    `https://${other}.net\\.${real}/`,
    `https://${real}./`,
    `https://é${real}/`,
  ];

  test("no look-alike matches its patterns, is covered by its grant, or shares its domain", () => {
    fc.assert(
      fc.property(host, label, (real, other) => {
        const grants = new Grants([`https://*.${real}/*`]);
        expect([
          matches(`https://*.${real}/*`, `https://${other}.${real}/`),
          grants.cover(new URL(`https://${real}:1/`)),
        ]).toEqual([true, true]);
        for (const url of lookAlikes(real, other)) {
          expect([matches(`https://*.${real}/*`, url), grants.cover(new URL(url))], url).toEqual([false, false]);
          expect(registrableDomain(new URL(url).hostname), url).not.toBe(real);
        }
      }),
      seeded,
    );
  });

  test("a port matches only itself, and a pattern's origins grant the page that it starts on", () => {
    const port = fc.integer({ min: 1024, max: 1030 });
    fc.assert(
      fc.property(host, port, port, fc.constantFrom("*", "http", "https"), (name, one, two, scheme) => {
        const pattern = parsePattern(`${scheme}://*.${name}:${one}/app/*`);
        const start = new URL(startUrl(pattern));
        const grants = new Grants(originsOf(pattern));
        expect(originsOf(pattern).every((origin) => grants.include(origin))).toBe(true);
        start.port = String(two);
        expect([matchesUrl(pattern, start), grants.cover(start)]).toEqual([one === two, one === two]);
      }),
      seeded,
    );
  });
});

test("a path matches as the plain reading of its stars does", () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[ab*]{0,6}$/), fc.stringMatching(/^[ab]{0,7}$/), (glob, path) => {
      const expected = new RegExp(`^${glob.replaceAll("*", ".*")}$`).test(path);
      expect(matches(`https://a.example/${glob}`, `https://a.example/${path}`)).toBe(expected);
    }),
    seeded,
  );
});

test.each([
  ["https://*.en.wikipedia.org/*", "wikipedia.org"],
  ["https://ada.github.io/*", "ada.github.io"],
  ["http://127.0.0.1:8080/*", "127.0.0.1"],
  ["https://*.github.io/*", "*"],
  ["https://*.com/*", "*"],
  ["https://*/*", "*"],
])("%s entitles its tool to %s", (pattern, site) => expect(siteOfPattern(parsePattern(pattern))).toBe(site));
