import { HELPERS } from "../helpers/table.ts";
import { type Described, signatureOf } from "../step/helper.ts";
import { MEMORY_STEPS, REPL_STEPS } from "./repl-api.ts";
import { webmcpSteps } from "./webmcp-api.ts";

/** What cells have beside the helpers. */
export const REPL_API: Described[] = [
  {
    name: "repl.write",
    parameters: "...values",
    description: "Adds to the cell's output: a string as it is, anything else inspected.",
  },
  { name: "repl.help", parameters: "name?", description: "Writes every signature, or the description of one helper." },
  ...REPL_STEPS,
  ...MEMORY_STEPS,
  ...webmcpSteps(new Map()),
];

const TARGET = "A target is a CSS selector or {backendNodeId}, such as a node of accessibilitySnapshot().";

/** Without a name, every signature. With one, the descriptions of what it names, such as `click` or `webmcp`. */
export function helpText(name: unknown): string {
  const all = [...HELPERS, ...REPL_API];
  const wanted = typeof name === "string" ? `.${name.replace(/^browser\./, "")}.` : null;
  const found = all.filter((entry) => wanted && `.${entry.name}.`.includes(wanted));
  if (found.length > 0) return found.map((each) => `${signatureOf(each)}\n  ${each.description}`).join("\n");
  const opening = name === undefined ? [] : ["Nothing has that name. There are:"];
  const closing = `Await every helper. ${TARGET} repl.help("name") describes one.`;
  return [...opening, ...all.map(signatureOf), closing].join("\n");
}
