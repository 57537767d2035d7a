// A target as code writes it, checked. It may be a tool's input, so no message here shows it.
import { isRecord } from "../../../base/text.ts";
import type { Query } from "../../../protocol/page/elements.ts";
import type { PageTarget } from "../../../protocol/page/requests.ts";
import { flagArg, optional, textArg } from "../../step/arguments.ts";
import type { HelperContext } from "../../step/context.ts";
import { stampOf } from "./stamps.ts";

const FORMS =
  'a ref from look() such as "@e14", {role: "button", name: "Save"}, {label: "Email"}, {placeholder: "Search"}, {text: "Save"} or a CSS selector';
const KINDS = ["role", "label", "placeholder", "text", "css"] as const;
const MAX_DEPTH = 10;
/** Playwright's, Puppeteer's, jQuery's, XPath, and other snapshots' refs. */
const DIALECT =
  /^(\(*\.{0,2}\/|[\w:-]+ ?=|(aria|text|xpath|pierce)\/|(page\.)?getBy|\[?(ref=)?e\d+\]?$|@|\d+_\d+$)|>>|:(has-text|text(-is|-matches)?|contains|nth-match|eq)\(|:visible\b|::-p-/;

const withoutQuoted = (selector: string) => selector.replace(/"[^"]*"|'[^']*'|\\./g, "");

function wordsArg(value: unknown, name: string): string {
  const words = textArg(typeof value === "number" ? `${value}` : value, `A target's ${name}`);
  if (words.trim() === "" && name !== "name") throw new TypeError(`A target's ${name} must not be empty.`);
  return words;
}

function parseText(text: string, exact: boolean): PageTarget {
  if (/^@e\d+$/.test(text)) return { ref: text };
  if (text.startsWith("text=") && !text.includes(" >> ")) {
    const quoted = /^text=(["'])(.*)\1$/s.exec(text)?.[2];
    return { query: { text: wordsArg(quoted ?? text.slice("text=".length), "text") }, exact };
  }
  if (DIALECT.test(withoutQuoted(text).trim())) {
    throw new TypeError(
      `The target is in another tool's selector dialect. Write ${FORMS}; each object may add within and nth.`,
    );
  }
  return { query: { css: text } };
}

function parseQuery(given: Record<string, unknown>): Query {
  const [kind, ...others] = KINDS.filter((each) => given[each] !== undefined);
  if (!kind || others.length > 0) throw new TypeError(`The target must be one of: ${FORMS}.`);
  const known = [kind, ...(kind === "role" ? ["name"] : []), "within", "nth", "exact"];
  const unknown = Object.keys(given).find((key) => !known.includes(key) && given[key] !== undefined);
  if (unknown)
    throw new TypeError(`A target with ${kind} has no "${unknown}". It may have ${known.slice(1).join(", ")}.`);
  const words = wordsArg(given[kind], kind);
  if (kind === "role") return { role: words.trim().toLowerCase(), name: optional(given.name, wordsArg, "name") };
  return { [kind]: words } as Query;
}

export function parseTarget(context: HelperContext, value: unknown, depth = 0): PageTarget {
  const exact = context.exactTargets ?? false;
  if (typeof value === "string") return parseText(value, exact);
  if (!isRecord(value) || depth > MAX_DEPTH) throw new TypeError(`The target must be ${FORMS}.`);
  if (typeof value.backendNodeId === "number") {
    const node = { backendNodeId: value.backendNodeId, targetId: optional(value.targetId, textArg, "targetId") };
    return { ...node, stamp: stampOf(context, value) };
  }
  const nth = value.nth ?? undefined;
  if (nth !== undefined && !(typeof nth === "number" && Number.isInteger(nth) && nth >= 0)) {
    throw new TypeError("A target's nth must be a whole number, from 0.");
  }
  return {
    query: parseQuery(value),
    within: optional(value.within, (outer) => parseTarget(context, outer, depth + 1), "within"),
    nth,
    exact: value.exact === "words" ? "words" : flagArg(value.exact, "A target's exact", exact),
  };
}
