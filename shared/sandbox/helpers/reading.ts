import { count, isRecord } from "../../base/text.ts";
import type { Table } from "../../protocol/page/elements.ts";
import { LOOK_CHARS } from "../../protocol/page/requests.ts";
import { choiceArg, numberArg, optional, optionsArg, textArg } from "../step/arguments.ts";
import type { Helper } from "../step/helper.ts";
import { accessibilitySnapshot } from "./snapshot.ts";
import { readPage, Target } from "./targets/target.ts";

const isGiven = (value: unknown) => value !== undefined && value !== null;

function budgetArg(value: unknown, name: string): number {
  const chars = numberArg(value, name);
  if (chars < LOOK_CHARS.least) throw new TypeError(`${name} must be ${LOOK_CHARS.least} or more.`);
  return Math.min(Math.floor(chars), LOOK_CHARS.most);
}

export const readingHelpers: Helper[] = [
  {
    name: "look",
    parameters: "{within?, find?, maxChars = 6000}",
    types: ["options?: { within?: $Target; find?: string; maxChars?: number }", "string"],
    description:
      "The page as text, one line for a thing. A control's line starts with its ref, such as `@e14`, which is a target. What does not fit is folded: pass the fold's ref as `within`. `find` gives only the lines that hold all its words; `|` parts alternatives.",
    effect: "reads",
    oursOnly: true,
    async run(context, options?: unknown): Promise<string> {
      const given = optionsArg(options, ["within", "find", "maxChars"]);
      const asked = {
        find: optional(given.find, textArg, "find"),
        maxChars: optional(given.maxChars, budgetArg, "maxChars"),
      };
      if (isGiven(given.within)) {
        return new Target(context, given.within).read((wanted) => context.ask("lookWithin", { ...asked, ...wanted }));
      }
      return readPage(context, () => context.ask("look", asked));
    },
  },
  {
    name: "pageText",
    parameters: 'target?, {format = "text"}',
    types: ['target?: $Target | null, options?: { format?: "text" | "markdown" }', "string"],
    description:
      "The text that a reader sees, in the whole page or in a target; a CSS selector takes its first visible match. It covers shadow roots, permitted frames and PDFs. Tabs part a table's cells. `markdown` keeps headings, links, lists, code and tables.",
    effect: "reads",
    oursOnly: true,
    async run(context, what?: unknown, options?: unknown): Promise<string> {
      // The options may come alone.
      const [target, settings] =
        isRecord(what) && "format" in what && !isGiven(options) ? [null, what] : [what, options];
      const format = choiceArg(optionsArg(settings, ["format"]).format, "format", ["text", "markdown"]);
      if (!isGiven(target)) return readPage(context, () => context.ask("pageText", { format }));
      return new Target(context, target).read((wanted) => context.ask("targetText", { ...wanted, format }));
    },
  },
  {
    name: "readTable",
    parameters: "target?",
    types: ["target?: $Target", "{ columns: string[]; rows: string[][] }"],
    description:
      "Gives `{columns, rows}` of the table or ARIA grid that the target is, holds or is in; by default the page's only one. Empty cells keep their place, and a cell that spans several gives its text in each.",
    effect: "reads",
    oursOnly: true,
    async run(context, what?: unknown): Promise<Table> {
      const target = new Target(context, what ?? { role: "table" });
      const { allRows, ...table } = (await target.pick<Table & { allRows: number }>("visible", "readTable")).value;
      if (allRows > table.rows.length) {
        const message = `The table says that it has ${count(allRows, "row")}, but the page holds only ${table.rows.length}. Scroll it or turn its pages for the rest.`;
        await context.ask("warnOfPart", { message });
      }
      return table;
    },
  },
  {
    name: "accessibilitySnapshot",
    parameters: "",
    types: ["", "{ url: string; title: string; nodes: $AccessibilityNode[] }"],
    description:
      "Gives `{url, title, nodes}`: a flat list of the page's nodes, then its permitted frames'. Each has `backendNodeId`, `role` and `name`, may have `value`, `checked`, `pressed`, `selected`, `expanded` and `disabled`, and is a target. Passwords are masked. `look` is far shorter, and also takes very large pages.",
    effect: "reads",
    run: (context) => readPage(context, () => accessibilitySnapshot(context)),
  },
];
