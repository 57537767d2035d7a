// One step as the call of a helper, with the inputs in its arguments.
import { tokenizer, tokTypes } from "acorn";
import { isRecord } from "../base/text.ts";
import type { JournalStep } from "../protocol/journal.ts";
import { SYNTAX } from "../tools/source.ts";
import { inAddress } from "./addresses.ts";
import { Code, inOneLine, joined } from "./code.ts";
import { findAll, type Input, type Inputs, refusal } from "./inputs.ts";
import { folded } from "./patterns.ts";
import { fingerprintOf, isByAddress, isRead } from "./steps.ts";
import { writeTarget } from "./targets.ts";

/** A script as it was run: the text of an expression, or of a function. */
export interface Script {
  source: string;
  isFunction: boolean;
}

/** The texts that a step typed or chose. */
export function typedBy({ action, args: [first] }: JournalStep): string[] {
  if (!["fillInput", "typeText", "selectOption"].includes(action)) return [];
  return [first].flat().flatMap((text) => (typeof text === "string" ? text : []));
}

function searchesFor(step: JournalStep, { text }: Input): boolean {
  const [field] = step.elements;
  return typedBy(step).includes(text) && /search|filter|find/i.test(`${field?.role} ${field?.name}`);
}

function passwordInput(secret: string, inputs: Inputs): Input {
  const fits = (input: Input) =>
    input.secret === secret || (!input.typed && input.text && fingerprintOf(input.text) === secret);
  const known = inputs.all.find(fits);
  if (known) return Object.assign(known, { secret });
  let name = "password";
  for (let number = 2; inputs.all.some((input) => input.name === name); number++) name = `password_${number}`;
  const input = { name, text: "", typed: true, secret, uses: new Set<string>() };
  inputs.all.push(input);
  return input;
}

/** True and false are no one's own value, so where there is a choice the input's name must be in the box's. */
function flagInput(step: JournalStep, steps: JournalStep[], inputs: Inputs): Input | undefined {
  const stateOf = ({ args: [checked] }: JournalStep) => String(checked !== false);
  const fitting = inputs.all.filter((input) => !input.typed && String(input.value) === stateOf(step));
  const rivals = steps.filter((other) => other.action === "setChecked" && stateOf(other) === stateOf(step));
  const label = folded(step.elements[0]?.name ?? "");
  const named = fitting.find(({ name }) => name.split(/[_.-]/).every((word) => label.includes(folded(word))));
  const input = named ?? (fitting.length === 1 && rivals.length === 1 ? fitting[0] : undefined);
  return input && Object.assign(input, { value: stateOf(step) === "true", text: "" });
}

/** A script cannot close over the input, so one that spells a value out becomes a text that is made for each call. */
function scriptArguments(step: JournalStep, inputs: Inputs): unknown[] {
  const [{ source, isFunction }, options] = step.args as [Script, { arg?: unknown } | undefined];
  const where = "used by a script";
  const arg = inputs.inValue(options?.arg, where);
  const pieces: (string | Code)[] = [];
  let copied = 0;
  for (const token of tokenizer(source, SYNTAX)) {
    const { value } = token as { value?: unknown };
    const isLiteral = token.type === tokTypes.string || (token.type === tokTypes.num && String(value).length > 2);
    const written = isLiteral ? inputs.inValue(value, where) : undefined;
    if (written instanceof Code) {
      pieces.push(source.slice(copied, token.start), new Code(`JSON.stringify(${written.text})`));
      copied = token.end;
    } else if (token.type === tokTypes.template || token.type === tokTypes.regexp) {
      const spellings = inputs.telling
        .filter(({ text }) => text.length > 2)
        .map((input) => ({ input, text: input.text }));
      const [held] = findAll(source.slice(token.start, token.end), spellings);
      if (held)
        throw refusal(
          `Step ${step.n}'s script holds the value of ${held.input.name} where it cannot be replaced. Pass it as js(fn, {arg}).`,
        );
    }
  }
  if (pieces.length === 0) return [isFunction ? new Code(source) : source, ...(arg === undefined ? [] : [{ arg }])];
  pieces.push(source.slice(copied));
  const passed = arg === undefined ? [] : [new Code(`JSON.stringify(${inOneLine(arg)})`)];
  return [joined(isFunction ? ["(", ...pieces, ")(", ...passed, ")"] : pieces)];
}

function valuesOf(step: JournalStep, steps: JournalStep[], inputs: Inputs): unknown[] {
  const { action, args, secret, elements } = step;
  const [first, ...rest] = args;
  const place = elements[0]?.name ? ` ${elements[0].name.replace(/[ :*]+$/, "")}` : " a field";
  if (secret) {
    const password = inputs.use(passwordInput(secret, inputs), `typed into${place}`);
    return [first === "\n" ? joined([password, first]) : password, ...rest];
  }
  if (isByAddress(step) || action === "httpGet") return [inAddress(String(first), inputs), ...rest];
  switch (action) {
    case "fillInput":
    case "typeText":
      return [inputs.inText(String(first), `typed into${place}`), ...rest];
    case "selectOption":
      return [inputs.inValue(first, `chosen in${place}`), ...rest];
    case "uploadFile":
      return [inputs.inValue(first, "the path of the file to attach"), ...rest];
    case "handleDialog":
      return [inputs.inValue(first, "typed into a dialog")];
    case "setChecked": {
      const input = flagInput(step, steps, inputs);
      return input ? [inputs.use(input, `whether to tick${place}`), ...rest] : args;
    }
    case "look":
      return [isRecord(first) ? { ...first, find: inputs.inValue(first.find, "looked for") } : {}];
    case "js":
      return scriptArguments(step, inputs);
    default:
      return args;
  }
}

/** The helper's arguments, and whether an input chooses its target. */
export function argumentsOf(step: JournalStep, steps: JournalStep[], inputs: Inputs) {
  const targets = step.elements.map((names) => {
    const target = writeTarget(names, inputs, isRead(step) ? "read" : "act");
    if (target) return target;
    throw refusal(
      `Nothing tells the element of step ${step.n} from the others. Do that step with a target by name or a selector.`,
    );
  });
  const values = valuesOf(step, steps, inputs);
  for (const input of inputs.all) if (searchesFor(step, input)) input.searched = true;
  const elements = targets.map(({ value }) => value);
  const all = step.action === "look" ? [{ within: elements[0], ...(values[0] as object) }] : [...elements, ...values];
  return { args: all.filter((arg) => inOneLine(arg) !== "{}"), targetVaries: targets.some(({ varies }) => varies) };
}
