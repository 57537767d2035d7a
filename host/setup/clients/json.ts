import { type Node, type ParseError, parse, parseTree, visit } from "jsonc-parser";
import { notJson } from "../../system/json-text.ts";
import { asciiJson, cutOut, type Format, lineEndOf, splice } from "./format.ts";

// jsonc-parser's own `modify` reformats the lines that it touches, and deletes the comment before what it removes.

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

const endOf = (node: Node) => node.offset + node.length;
const escape = (character: string) =>
  character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** The last of that name, which is the one that a client reads. */
const propertyOf = (object: Node | undefined, key: string) =>
  object?.children?.findLast(({ children }) => children?.[0]?.value === key);

/** The blanks that start the line of `offset`. */
const indentAt = (text: string, offset: number) =>
  /^[ \t]*/.exec(
    text
      .slice(0, offset)
      .split(/[\r\n]/)
      .at(-1) ?? "",
  )?.[0] ?? "";

const stepOf = (text: string) => /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";

function written(text: string, value: unknown, indent: string): string {
  return asciiJson(JSON.stringify(value, null, stepOf(text)), escape).replaceAll("\n", lineEndOf(text) + indent);
}

/** First in the object, where no other property needs a comma or is parted from its comment. */
function insert(text: string, object: Node, key: string, value: unknown): string {
  const [first] = object.children ?? [];
  const inside = object.offset + 1;
  const restOfLine = /^[ \t]*(\/\/[^\r\n]*)?(?=[\r\n])/.exec(text.slice(inside))?.[0];
  if (first && restOfLine === undefined) {
    return splice(text, inside, inside, `"${key}":${asciiJson(JSON.stringify(value), escape)},`);
  }
  const outer = indentAt(text, object.offset);
  const indent = first ? indentAt(text, first.offset) : outer + stepOf(text);
  const eol = lineEndOf(text);
  const closing = first ? "," : restOfLine === undefined ? eol + outer : "";
  const at = inside + (restOfLine?.length ?? 0);
  return splice(text, at, at, `${eol}${indent}"${key}": ${written(text, value, indent)}${closing}`);
}

function setIn(text: string, node: Node, [key, ...rest]: string[], value: unknown): string {
  const nested = (keys: string[]) => keys.reduceRight((inner, name) => ({ [name]: inner }), value);
  if (key === undefined || node.type !== "object") {
    const whole = nested(key === undefined ? [] : [key, ...rest]);
    return splice(text, node.offset, endOf(node), written(text, whole, indentAt(text, node.offset)));
  }
  const present = propertyOf(node, key)?.children?.[1];
  return present ? setIn(text, present, rest, value) : insert(text, node, key, nested(rest));
}

function remove(text: string, path: string[]): string {
  let property: Node | undefined;
  let node = parseTree(text, [], LENIENT);
  for (const key of path) node = (property = propertyOf(node, key))?.children?.[1];
  if (!property?.parent) return text;
  const { offset, parent } = property;
  const end = endOf(property);
  const commas: number[] = [];
  visit(text, { onSeparator: (mark, at) => mark === "," && commas.push(at) }, LENIENT);
  const next = commas.find((at) => at >= end && at < endOf(parent));
  if (next !== undefined) return cutOut(splice(text, next, next + 1), offset, end);
  const cut = cutOut(text, offset, end);
  const previous = commas.findLast((at) => at < offset && at > parent.offset);
  if (previous !== undefined) return splice(cut, previous, previous + 1);
  const inside = parent.offset + 1;
  return cut.slice(0, inside) + cut.slice(inside).replace(/^\s+\}/, "}");
}

export const json: Format = {
  read(text, file) {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, LENIENT);
    if (errors.length > 0) throw notJson(text, file, errors);
    return value ?? {};
  },
  set(text, path, value) {
    const root = parseTree(text, [], LENIENT);
    if (root) return setIn(text, root, path, value);
    const eol = lineEndOf(text);
    return json.set(`${text}${/[^\r\n]$/.test(text) ? eol : ""}{}${eol}`, path, value);
  },
  remove,
};
