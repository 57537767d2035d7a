// Inputs in an address, where they stand encoded.
import type { Code } from "./code.ts";
import { codeOf, findAll, type Input, type Inputs, replaced } from "./inputs.ts";

/** How sites spell a title in an address, each with the code that does the same. */
const SPELLINGS: [spell: (text: string) => string, code: string][] = [
  [(text) => text, ""],
  [(text) => text.replaceAll(" ", "_"), '.replaceAll(" ", "_")'],
  [(text) => text.replaceAll(" ", "-"), '.replaceAll(" ", "-")'],
  [(text) => text.toLowerCase().replaceAll(" ", "-"), '.toLowerCase().replaceAll(" ", "-")'],
];

export function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The path, the query's values and the fragment as a person would read them, and where each character came from. */
function readable(address: string): { text: string; offsets: number[] } {
  const from = /^[^/]*\/\/[^/?#]*/.exec(address)?.[0].length ?? 0;
  const query = address.indexOf("?");
  const units = /[?&][^=&#]*=|%[c-f][\da-f](?:%[89ab][\da-f])+|%[\da-f]{2}|[^]/gi;
  let text = "";
  const offsets: number[] = [];
  for (const { 0: unit, index } of address.slice(from).matchAll(units)) {
    const inQuery = query >= 0 && from + index >= query;
    const shown = /^[?&]./.test(unit) ? "\0" : unit === "+" && inQuery ? " " : decoded(unit);
    text += shown;
    offsets.push(...Array.from({ length: shown.length }, () => from + index));
  }
  return { text, offsets: [...offsets, address.length] };
}

function spellingsOf(input: Input) {
  const all = SPELLINGS.map(([spell, code]) => ({ input, text: spell(input.text), code }));
  // What was typed into a search box is too often a word of the address by chance, once its case is ignored.
  return input.typed && !input.text.includes(" ") ? all.slice(0, 1) : all;
}

export function inAddress(address: string, inputs: Inputs): string | Code {
  const { text, offsets } = readable(address);
  const found = findAll(text, inputs.telling.flatMap(spellingsOf)).map((each) => ({
    ...each,
    start: offsets[each.start] ?? 0,
    end: offsets[each.end] ?? 0,
  }));
  return replaced(address, found, ({ input, code, start, end }) => {
    inputs.use(input, "part of the address");
    input.names = true;
    if (/[?&](q|query|search)=$/.test(address.slice(0, start))) input.searched = true;
    const spelled = codeOf(input) + code;
    const spansFolders = address.slice(start, end).includes("/");
    return spansFolders ? `encodeURIComponent(${spelled}).replaceAll("%2F", "/")` : `encodeURIComponent(${spelled})`;
  });
}
