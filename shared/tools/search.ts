import MiniSearch from "minisearch";
import type { ToolSpec } from "../protocol/shapes.ts";
import { cutChars } from "../base/text.ts";

export interface SearchFields {
  site: string;
  name: string;
  description: string;
}

const BOOST: Record<keyof SearchFields, number> = { name: 4, site: 3, description: 1 };
const BRIEF_CHARS = 300;

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
/** How much of a run-together word is searched from each of its letters. */
const PIECE_CHARS = 24;

const wordsOf = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** Lets "orders" find "order", "categories" find "category", and "movies" find "movie". */
function stems(word: string): string[] {
  if (word.length <= 3) return [word];
  if (word.endsWith("ies")) return [word.replace(/ies$/, "y"), word.slice(0, -1)];
  return [word.replace(/(?<=ss|x|ch|sh)es$|(?<!s)s$/, "")];
}

/** Hosts and some scripts run their words together, so a word may start at any of their letters. */
function termsOf(text: string, field?: string): string[] {
  const apart = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return wordsOf(apart === text ? text : `${text} ${apart}`).flatMap((word) =>
    field === "site" || UNSPACED.test(word)
      ? Array.from({ length: word.length }, (_, start) =>
          word.slice(start, start === 0 ? undefined : start + PIECE_CHARS),
        )
      : word,
  );
}

/** The items that match all the query's words, best first. A query without words keeps them all, in order. */
export function rank<T>(items: T[], query: string, fields: (item: T) => SearchFields): T[] {
  const queries = wordsOf(query).map((word) => ({ combineWith: "OR" as const, queries: stems(word) }));
  if (queries.length === 0) return items;
  // The index serves one query, so it need hold only the words that could match.
  const wanted = queries.flatMap((word) => word.queries);
  const processTerm = (word: string) =>
    wanted.some((stem) => word.startsWith(stem.slice(0, -1))) && [...new Set([word, ...stems(word)])];
  const index = new MiniSearch({ fields: Object.keys(BOOST), tokenize: termsOf, processTerm });
  index.addAll(items.map((item, id) => ({ id, ...fields(item) })));
  return index
    .search(
      { combineWith: "AND", queries },
      { prefix: true, boost: BOOST, tokenize: wordsOf, processTerm: (stem) => stem },
    )
    .flatMap(({ id }) => items.slice(id, id + 1));
}

function firstSentence(text: string): string {
  const start = text.trim().slice(0, BRIEF_CHARS + 1);
  const end = /(?<!\b(?:e\.g|i\.e|vs|approx|\p{Lu}\.\p{Lu}))[.!?](?=\s)|[。！？]|(?=\n\s*\n)/u.exec(start);
  return cutChars(end ? start.slice(0, end.index + end[0].length) : start, BRIEF_CHARS);
}

/** Enough to choose a tool and call it. */
export function briefSpec({ name, description, inputSchema, annotations }: ToolSpec): ToolSpec {
  return { name, description: firstSentence(description), inputSchema, ...(annotations && { annotations }) };
}
