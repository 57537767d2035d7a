import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { isRecord } from "../../../shared/base/text.ts";
import { asciiJson, cutOut, type Format, lineEndOf, splice } from "./format.ts";

type Table = AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable;

/** A table or a key with its value, and its keys from the top. TOML has three ways to spell the same path. */
interface Part<Node = Table | AST.TOMLKeyValue> {
  node: Node;
  path: string[];
}

/** What the parser's own message would leave the user to guess. */
const SLIPS: [RegExp, string][] = [
  [/^```/, "it is inside a Markdown fence"],
  [/^\u00a0/, "a non-breaking space"],
];

const parse = (text: string) => parseTOML(text, { tomlVersion: "1.1" });
const startsWith = (path: string[], start: string[]) => start.every((key, index) => path[index] === key);
const escape = (character: string) => `\\U${(character.codePointAt(0) ?? 0).toString(16).padStart(8, "0")}`;

function partsOf(table: Table, path: string[]): Part[] {
  const inner = table.body.flatMap((node): Part[] => {
    if (node.type === "TOMLTable") return partsOf(node, node.resolvedKey.map(String));
    const own = [...path, ...getStaticTOMLValue(node.key)];
    return [{ node, path: own }, ...(node.value.type === "TOMLInlineTable" ? partsOf(node.value, own) : [])];
  });
  return [{ node: table, path }, ...inner];
}

const partsIn = (text: string) => partsOf(parse(text).body[0], []);

function written(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(written).join(", ")}]`;
  if (isRecord(value)) return `{ ${pairs(value).join(", ")} }`;
  return asciiJson(JSON.stringify(value), escape);
}

const pairs = (table: object) => Object.entries(table).map(([key, value]) => `${key} = ${written(value)}`);

function set(text: string, path: string[], value: unknown): string {
  const parts = partsIn(text);
  const around = parts.filter((part) => startsWith(path, part.path)).toSorted((a, b) => a.path.length - b.path.length);
  const present = around.find((part) => part.node.type === "TOMLKeyValue" && part.path.length === path.length)?.node;
  if (present?.type === "TOMLKeyValue") return splice(text, ...present.value.range, written(value));

  const table = around.findLast((part): part is Part<Table> => part.node.type !== "TOMLKeyValue");
  const pair = `${path.slice(table?.path.length).join(".")} = ${written(value)}`;
  if (table?.node.type === "TOMLInlineTable") {
    const inside = table.node.range[0] + 1;
    return splice(text, inside, inside, table.node.body.length > 0 ? ` ${pair},` : pair);
  }
  const eol = lineEndOf(text);
  if (isRecord(value)) {
    return [...(text === "" ? [] : [text]), `[${path.join(".")}]`, ...pairs(value), ""].join(eol);
  }
  const last = table?.node.body.findLast(({ type }) => type === "TOMLKeyValue") ?? table?.node;
  const end = last?.range[1] ?? 0;
  const at = end + text.slice(end).search(/\r?\n|$/);
  return splice(text, at, at, eol + pair);
}

function removeOne(text: string, node: AST.TOMLTable | AST.TOMLKeyValue): string {
  const [start, end] = node.range;
  if (node.type === "TOMLTable") {
    const cut = cutOut(text, start, text.indexOf("]", node.key.range[1]) + 1);
    const before = text.slice(0, start);
    // The blank line above goes with the table.
    return /\n\r?\n$/.test(before) ? before.replace(/\r?\n$/, "") + cut.slice(start) : cut;
  }
  if (node.parent.type !== "TOMLInlineTable") return cutOut(text, start, end);
  const commas = parse(text).tokens.filter(({ value, range }) => value === "," && range[1] < node.parent.range[1]);
  const next = commas.find(({ range }) => range[0] >= end);
  if (next) return cutOut(splice(text, ...next.range), start - Number(text[start - 1] === " "), end);
  const previous = node.parent.body.length > 1 && commas.findLast(({ range }) => range[1] <= start);
  return previous ? splice(cutOut(text, start, end), ...previous.range) : cutOut(text, start, end);
}

/** Last first, a line at a time, so that comments between them stay. */
function remove(text: string, path: string[]): string {
  const isGoing = (part: Part): part is Part<AST.TOMLTable | AST.TOMLKeyValue> =>
    startsWith(part.path, path) && (part.node.type === "TOMLTable" || part.node.type === "TOMLKeyValue");
  const last = partsIn(text).findLast(isGoing);
  return last ? remove(removeOne(text, last.node), path) : text;
}

/** The edits take every line to have an end. A file whose last has none stays so. */
function withLastLineEnded(text: string, edit: (ended: string) => string): string {
  return /[^\n]$/.test(text) ? edit(text + lineEndOf(text)).replace(/\r?\n$/, "") : edit(text);
}

export const toml: Format = {
  read(text, file) {
    try {
      return getStaticTOMLValue(parse(text));
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      const cause = SLIPS.find(([start]) => start.test(text.slice(error.index)))?.[1] ?? error.message;
      throw new Error(`${file}:${error.lineNumber}:${error.column + 1}: this is not TOML (${cause}).`);
    }
  },
  set: (text, path, value) => withLastLineEnded(text, (ended) => set(ended, path, value)),
  remove: (text, path) => withLastLineEnded(text, (ended) => remove(ended, path)),
};
