import type { ToolSpec } from "../protocol/shapes.ts";
import { cutChars } from "../base/text.ts";

export interface SearchFields {
  site: string;
  name: string;
  description: string;
}

const WEIGHTS: [field: keyof SearchFields, weight: number][] = [
  ["name", 4],
  ["site", 3],
  ["description", 1],
];
const BRIEF_CHARS = 300;

const fold = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text: string) => fold(text).match(/[\p{L}\p{N}]+/gu) ?? [];

/** Lets "orders" find "order", "categories" find "category", and "movies" find "movie". */
function stems(word: string): string[] {
  if (word.length <= 3) return [word];
  if (word.endsWith("ies")) return [word.replace(/ies$/, "y"), word.slice(0, -1)];
  return [word.replace(/(?<=ss|x|ch|sh)es$|(?<!s)s$/, "")];
}

/** 3 for a whole word, 2 for the start of one, 1 for anywhere: hosts and some scripts run their words together. */
function closeness(term: string, text: string): number {
  const folded = fold(text);
  const roots = stems(term).filter((root) => folded.includes(root.replace(/(?<=..)y$/, "")));
  if (roots.length === 0) return 0;
  const words = wordsOf(`${text} ${text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")}`);
  const found = (fits: (word: string, root: string) => boolean) =>
    roots.some((root) => words.some((word) => fits(word, root)));
  if (found((word, root) => stems(word).includes(root))) return 3;
  if (found((word, root) => word.startsWith(root))) return 2;
  return found((word, root) => word.includes(root) || word.includes(term)) ? 1 : 0;
}

/** `null` unless every term is found. */
function score(terms: string[], fields: SearchFields): number | null {
  let total = 0;
  for (const term of terms) {
    const points = WEIGHTS.map(([field, weight]) => weight * closeness(term, fields[field]));
    const best = Math.max(...points);
    if (best === 0) return null;
    total += best + points.reduce((sum, each) => sum + each) / 10;
  }
  // Between equals, the name with less besides the query wins.
  return total - wordsOf(fields.name).length / 100;
}

/** The items that match all the query's words, best first. A query without words keeps them all, in order. */
export function rank<T>(items: T[], query: string, fields: (item: T) => SearchFields): T[] {
  const terms = [...new Set(wordsOf(query))];
  if (terms.length === 0) return items;
  return items
    .flatMap((item) => {
      const points = score(terms, fields(item));
      return points === null ? [] : [{ item, points }];
    })
    .sort((a, b) => b.points - a.points)
    .map(({ item }) => item);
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
