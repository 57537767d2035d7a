import { HELPERS, REPL_API } from "../helpers/table.ts";

const TARGET = "A target is a CSS selector or {backendNodeId}, such as a node of accessibilitySnapshot().";

/** Without a name, every signature. With one, the descriptions of what it names, such as `click` or `webmcp`. */
export function helpText(name: unknown): string {
  const all = [...HELPERS, ...REPL_API];
  const wanted = typeof name === "string" ? `.${name.replace(/^browser\./, "")}.` : null;
  const found = all.filter((entry) => wanted && `.${entry.name}.`.includes(wanted));
  if (found.length > 0) return found.map(({ signature, description }) => `${signature}\n  ${description}`).join("\n");
  const opening = name === undefined ? [] : ["Nothing has that name. There are:"];
  const closing = `Await every helper. ${TARGET} repl.help("name") describes one.`;
  return [...opening, ...all.map(({ signature }) => signature), closing].join("\n");
}
