// Chooses among the ways to name an element, and puts the inputs into the one that is chosen.
import type { DurableTarget, ElementNames } from "../protocol/page/elements.ts";
import type { Code } from "./code.ts";
import { asText, codeOf, findAll, type Input, type Inputs, replaced } from "./inputs.ts";

interface Written {
  value: unknown;
  inputs: Input[];
  /** How many names are an input and nothing else. */
  whole: number;
}

/** What was typed into a form does not choose that form's own fields and buttons, however alike they read. */
const OF_THE_FORM = /^(button|textbox|searchbox|combobox|spinbutton)$/;
const NAMES = ["name", "label", "placeholder", "text"] as const;

function inSelector(css: string, inputs: Inputs): Written {
  const spellings = inputs.telling.map((input) => ({ input, text: input.text }));
  const found = findAll(css, spellings).flatMap((each) => {
    const quoted = /^(["'])\1$/.test(`${css[each.start - 1]}${css[each.end]}`);
    if (quoted)
      return { ...each, start: each.start - 1, end: each.end + 1, code: `JSON.stringify(${asText(each.input)})` };
    return /^\d+$/.test(each.text) && css[each.start - 1] !== "("
      ? { ...each, code: `Number(${codeOf(each.input)})` }
      : [];
  });
  return { value: replaced(css, found, ({ code }) => code), inputs: found.map(({ input }) => input), whole: 0 };
}

/** With `fullName`, these are the caller's words, which may have been only a part of that. */
function write(target: DurableTarget, inputs: Inputs, fullName?: string): Written {
  if (typeof target === "string") return inSelector(target, inputs);
  const value: Record<string, unknown> = { ...target };
  const { role, css } = value;
  const own = typeof css === "string" ? inSelector(css, inputs) : { value: css, inputs: [], whole: 0 };
  value.css = own.value;
  const key = NAMES.find((each) => typeof value[each] === "string");
  if (key) {
    const name = String(value[key]);
    const isField = key === "label" || key === "placeholder" || (OF_THE_FORM.test(String(role)) && role !== "button");
    const chooses = (input: Input) =>
      !input.typed || !(isField || (role === "button" && name.toLowerCase() === input.text.toLowerCase()));
    const among = inputs.telling.filter(chooses);
    const [first, second] = inputs.inName(name, among).found;
    // The rest of a search result's title belongs to that one result.
    const isResult = (role === "link" || role === "option") && first?.input.searched && !second;
    const kept = isResult ? name.slice(first.start, first.end) : name;
    const { found, whole, value: written } = inputs.inName(kept, among);
    const isPart = (fullName ?? name).toLowerCase() !== kept.toLowerCase();
    Object.assign(value, { [key]: written }, isPart && { exact: value.exact ?? "words" });
    Object.assign(own, { inputs: found.map(({ input }) => input), whole: Number(whole) });
  }
  const outer =
    target.within === undefined ? undefined : write(target.within, inputs, fullName === undefined ? undefined : "");
  return {
    value: { ...value, within: outer?.value },
    inputs: [...own.inputs, ...(outer?.inputs ?? [])],
    whole: own.whole + (outer?.whole ?? 0),
  };
}

/** The element by each text of its row that holds an input. The rest of such a text belongs to that one row. */
function byRow({ row }: ElementNames, inputs: Inputs): DurableTarget[] {
  if (!row) return [];
  const { role, texts, inner } = row;
  return texts.flatMap((text) => {
    const [first] = inputs.inName(text).found;
    if (!first) return [];
    const isPart = /[\p{L}\p{N}]/u.test(text.slice(0, first.start) + text.slice(first.end));
    const within = isPart
      ? { role, name: text.slice(first.start, first.end), exact: "words" as const }
      : { role, name: text };
    return inner === null ? within : { ...(typeof inner === "string" ? { css: inner } : inner), within };
  });
}

const variety = ({ inputs }: Written) => new Set(inputs).size;

/** The way that follows the most inputs, and among equals the proven one. `undefined` if there is none. */
export function writeTarget(names: ElementNames, inputs: Inputs, use: "act" | "read") {
  const { durable, given, steady } = names;
  const way = (target: DurableTarget | null | undefined, fullName?: string) =>
    target ? [write(target, inputs, fullName)] : [];
  const rows = byRow(names, inputs).flatMap((target) => way(target));
  const own = way(given, names.name);
  // What is read changes from run to run, so the element is not found by it, unless that is all an input.
  const named = way(durable).filter(({ whole }) => use === "act" || !steady || whole > 0);
  const isGenerated = typeof given === "string" && /[#.][\w-]*\d/.test(given);
  const ways =
    use === "act"
      ? [...named, ...rows, ...own]
      : isGenerated
        ? [...way(steady), ...rows, ...own, ...named]
        : [...rows, ...own, ...way(steady), ...named];
  const [best] = ways.toSorted((a, b) => variety(b) - variety(a) || b.whole - a.whole);
  if (!best) return undefined;
  for (const input of best.inputs) {
    inputs.use(input, `picks the ${names.role || "element"}`);
    input.names = true;
  }
  return { value: best.value as string | Code | object, varies: best.inputs.length > 0 };
}
