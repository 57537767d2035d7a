import type { PopupWish } from "../../protocol/page/popups.ts";
import { StandIn } from "./stand-in.ts";

/** A new tab that the page asked for, and that has been put off. */
export interface Opening {
  wish(): PopupWish;
  /** Does what the page would have done. */
  open(): void;
  giveUp?(): void;
}

const isWeb = (url: string) => /^https?:/.test(url);
const canWait = (url: string) => isWeb(url) || /^(blob:|about:blank)/.test(url);

function hasFrame(parent: Window, name: string): boolean {
  try {
    if (parent.name === name) return true;
  } catch {
    // Another site's frame keeps its name to itself, but not its children.
  }
  const children = Array.from({ length: parent.length }, (_, index) => parent[index] as Window);
  return children.some((child) => hasFrame(child, name));
}

function opensTab(target: string): boolean {
  if (/^(_self|_parent|_top|)$/i.test(target) || !navigator.userActivation.isActive) return false;
  return !document.querySelector(`iframe[name="${CSS.escape(target)}"]`) && !hasFrame(top ?? window, target);
}

const baseTarget = () => document.querySelector<HTMLBaseElement>("base[target]")?.target ?? "";

function wishFor(url: string, target: string, relations: string, keepsOpener: boolean): PopupWish {
  const noReferrer = /\bnoreferrer\b/i.test(relations);
  const linked = keepsOpener && !noReferrer && !/\bnoopener\b/i.test(relations);
  // A size or a name marks a window that will report back, as a sign-in does.
  const reportsBack = linked && (target.toLowerCase() !== "_blank" || relations !== "");
  const need = !isWeb(url) || origin === "null" || reportsBack ? "opener" : linked ? "perhaps" : "address";
  return { url, noReferrer, need };
}

export function linkOpening(link: HTMLAnchorElement | HTMLAreaElement): Opening | undefined {
  const { href, rel, referrerPolicy } = link;
  const target = link.target || baseTarget();
  if (link.hasAttribute("download") || !canWait(href) || !opensTab(target)) return undefined;
  const asksForOpener = /\bopener\b/i.test(rel);
  const keepsOpener = asksForOpener || target.toLowerCase() !== "_blank";
  return {
    wish: () =>
      wishFor(
        href,
        asksForOpener ? target : "_blank",
        /no(opener|referrer)/.test(rel) || asksForOpener ? rel : "",
        keepsOpener,
      ),
    open: () => Object.assign(document.createElement("a"), { href, target, rel, referrerPolicy }).click(),
  };
}

function fieldFor([name, value]: [string, FormDataEntryValue]): HTMLInputElement {
  const input = Object.assign(document.createElement("input"), { name });
  if (typeof value === "string") return Object.assign(input, { type: "hidden", value });
  const chosen = new DataTransfer();
  if (value.name) chosen.items.add(value);
  return Object.assign(input, { type: "file", files: chosen.files });
}

/** Copies the form now, since pages often empty or remove one as soon as it is sent. */
export function formOpening(form: HTMLFormElement, submitter: HTMLElement | null): Opening | undefined {
  const read = (name: string) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name);
  const target = read("target") || baseTarget();
  const method = read("method")?.toLowerCase();
  const url = new URL(read("action") || location.href, document.baseURI);
  if (method === "dialog" || !isWeb(url.href) || !opensTab(target)) return undefined;
  const fields = [...new FormData(form, submitter)];
  const copy = Object.assign(document.createElement("form"), { hidden: true, target, action: url.href });
  for (const name of ["method", "enctype", "rel", "accept-charset"]) copy.setAttribute(name, read(name) ?? "");
  url.search = String(
    new URLSearchParams(fields.map(([name, value]) => [name, typeof value === "string" ? value : value.name])),
  );
  return {
    wish: () => ({ url: url.href, noReferrer: false, need: method === "post" ? "opener" : "address" }),
    open() {
      document.documentElement.append(copy);
      copy.append(...fields.map(fieldFor));
      HTMLFormElement.prototype.submit.call(copy);
      Element.prototype.remove.call(copy);
    },
  };
}

/** With what `window.open` is to return meanwhile. */
export function windowOpening(...[given, name, features = ""]: Parameters<Window["open"]>) {
  const url = given ? URL.parse(given, document.baseURI)?.href : "about:blank";
  const target = name || "_blank";
  if (!url || !canWait(url) || !opensTab(target)) return undefined;
  const standIn = new StandIn(url);
  const opening: Opening = {
    wish: () => wishFor(standIn.url, target, features ?? "", !standIn.disowned),
    open: () => standIn.become(window.open(standIn.url, target, features)),
    giveUp: () => standIn.become(null),
  };
  return { opening, result: /\bno(opener|referrer)\b/i.test(features) ? null : standIn.window };
}
