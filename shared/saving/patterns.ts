// Addresses and messages with what varies from run to run left open: how they are made, and how they are matched.
import { tellsOfTrouble } from "../base/words.ts";
import { matchesPieces, parseWebUrl } from "../tools/patterns.ts";
import { decoded } from "./addresses.ts";

const ID = ":id";

/** Letters and digits alone, which is what survives in a slug. */
export const folded = (text: string) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** The path, with a fragment that is a route. */
function partsOf(url: URL): string[] {
  const route = /^#!?\/[^?]*/.exec(url.hash)?.[0] ?? "";
  return (url.pathname + route).split("/").map(decoded);
}

/** The address as a pattern, with its origin only if that is not `home`'s. `varying` are the inputs' values. */
export function addressPattern(address: string, home: string, varying: string[] = []): string {
  const url = parseWebUrl(address);
  if (!url) return "*";
  const words = varying
    .flatMap((text) => [text, ...text.split("/")])
    .map(folded)
    .filter(Boolean);
  const varies = (part: string) =>
    words.some((word) => (word.length > 3 ? folded(part).includes(word) : folded(part) === word));
  const parts = partsOf(url).map((part) => {
    if (/^\d+$/.test(part)) return ID;
    return varies(part) || (/\d/.test(part) && !/^v\d$/.test(part)) ? "*" : part;
  });
  const path = parts.filter((part, index) => part !== "*" || parts[index - 1] !== "*").join("/");
  return url.origin === parseWebUrl(home)?.origin ? path : url.origin + path;
}

function fitsParts(wanted: string[], parts: string[], spare: number): boolean {
  const [first, ...rest] = wanted;
  const [part] = parts;
  if (first === undefined || part === undefined) return first === part;
  if (first === "*") return part !== "" && parts.some((_, index) => fitsParts(rest, parts.slice(index + 1), spare));
  const same = first === ID ? /\d/.test(part) : first === part;
  return (same || spare > 0) && fitsParts(rest, parts.slice(1), same ? spare : spare - 1);
}

/** `spare`: how many parts of the path may differ. */
export function fitsAddress(pattern: string, address: string, home: string, spare = 0): boolean {
  const url = parseWebUrl(address);
  if (pattern === "*" || !url) return pattern === "*";
  const [, origin = parseWebUrl(home)?.origin, path = ""] = /^(https?:\/\/[^/]+)?(.*)$/s.exec(pattern) ?? [];
  return url.origin === origin && fitsParts(path.split("/"), partsOf(url), spare);
}

export function messagePattern(text: string, varying: string[]): string {
  const values = varying.map((value) => value.replace(/\s+/g, " ").trim()).filter((value) => value.length > 2);
  const open = values.sort((a, b) => b.length - a.length).reduce((rest, value) => rest.replaceAll(value, "*"), text);
  return open.replace(/[\d*]+([.,:/-][\d*]+)*( ?[ap]m\b)?/gi, "*").replace(/^(.{80}).+/su, "$1*");
}

const withoutNames = (text: string) => text.replace(/(?<=\S )\p{Lu}[\p{L}'-]*( \p{Lu}[\p{L}'-]*)*/gu, "*");

/** A message may name people and things that follow from an input without being one. */
export function fitsMessage(pattern: string, text: string): boolean {
  const fits = (open: string, told: string) => matchesPieces(open.split("*"), told);
  return fits(pattern, text) || (!tellsOfTrouble(text) && fits(withoutNames(pattern), withoutNames(text)));
}

/** A whole part of a path, since a new page may well be called "Login fails". */
const SIGN_IN = /^(log[-_]?[io]n|sign[-_]?in|sso|saml|o?auth2?|authorize)(\.\w+)?$/i;

/** Whether a redirect took a request for something else to a page where people sign in. */
export function leadsToSignIn(from: string, to: string): boolean {
  const isSignIn = (url: URL | null) => url !== null && partsOf(url).some((part) => SIGN_IN.test(part));
  return isSignIn(parseWebUrl(to)) && !isSignIn(parseWebUrl(from));
}
