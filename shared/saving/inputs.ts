// Finds the values that were shown as inputs in a task's texts, and puts code in their place.
import { CodedError } from "../base/errors.ts";
import { isRecord } from "../base/text.ts";
import { placesOf } from "../base/words.ts";
import { Code, joined, memberOf } from "./code.ts";

export type InputValue = string | number | boolean | string[];

export interface Input {
  name: string;
  /** Absent for a password that was typed and not given. */
  value?: InputValue;
  /** As a text would hold it; empty for what no text can hold. */
  text: string;
  /** Some step typed or chose exactly this. */
  typed: boolean;
  /** The fingerprint of the password that it is. */
  secret?: string;
  /** Where it went, in words. */
  uses: Set<string>;
  /** It names an element or a page, so it cannot be empty. */
  names?: true;
  /** A step so far has searched for it. */
  searched?: true;
}

export interface Found {
  start: number;
  end: number;
  input: Input;
}

/** So short a value turns up by chance: a quantity of 2 is not the 2 of "Item 2". */
const SHORT = 2;

export const refusal = (message: string) => new CodedError("invalid_input", message);

/** Where the spellings stand in a text as whole words. A longer one goes before one that it holds. */
export function findAll<Spelling extends { text: string; input: Input }>(text: string, spellings: Spelling[]) {
  const found: (Spelling & Found)[] = [];
  for (const spelling of spellings.toSorted((a, b) => b.text.length - a.text.length)) {
    for (const start of placesOf(spelling.text, text)) {
      const end = start + spelling.text.length;
      const taken = found.some((other) => start < other.end && other.start < end);
      if (!taken) found.push({ ...spelling, start, end });
    }
  }
  return found.sort((a, b) => a.start - b.start);
}

export function replaced<Each extends Found>(text: string, found: Each[], codeOf: (each: Each) => string) {
  const pieces = found.flatMap((each, index) => [
    text.slice(found[index - 1]?.end ?? 0, each.start),
    new Code(codeOf(each)),
  ]);
  return joined([...pieces, text.slice(found.at(-1)?.end ?? 0)]);
}

export const codeOf = ({ name }: Input) => memberOf("input", name);
export const asText = (input: Input) => (typeof input.value === "number" ? `String(${codeOf(input)})` : codeOf(input));

const isWhole = (text: string, [first]: Found[]) => first?.start === 0 && first.end === text.length;
const tidy = (text: string) => text.replace(/\s+/g, " ").trim();
/** Lower case, with every character in its place. */
const lower = (text: string) =>
  text.replace(/\p{Lu}/gu, (big) => (big.toLowerCase().length === big.length ? big.toLowerCase() : big));

function inputOf(name: string, given: unknown, typed: string[]): Input {
  // The line break that pressed Enter is no part of the value.
  const value = typed.find((text) => given === `${text}\n` && !typed.includes(given)) ?? given;
  const isList = Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === "string");
  if (!/^[\p{L}_][\p{L}\d_.-]{0,63}$/u.test(name) || name in {}) {
    throw refusal(`An input cannot be called ${JSON.stringify(name.slice(0, 80))}. Use a name such as issue_title.`);
  }
  if (!isList && typeof value !== "string" && typeof value !== "number" && typeof value !== "boolean") {
    throw refusal(
      `The input ${name} must be the value that was used: a text, a number, true, false or a list of texts.`,
    );
  }
  if (value === "") throw refusal(`The input ${name} is empty, so its uses cannot be found. Do the task with a value.`);
  const text = isList || typeof value === "boolean" ? "" : String(value);
  return { name, value: value as InputValue, text, typed: typed.includes(text), uses: new Set() };
}

export class Inputs {
  readonly all: Input[];

  /** `typed`: each text that a step typed or chose. */
  constructor(values: Record<string, unknown>, typed: string[]) {
    this.all = Object.entries(values).map(([name, value]) => inputOf(name, value, typed));
    for (const input of this.all) {
      const twin = this.all.find(({ text }) => text === input.text);
      if (!input.text || !twin || twin === input) continue;
      throw refusal(
        `The inputs ${twin.name} and ${input.name} have the same value, so their uses cannot be told apart. Keep one, or do the task with different values.`,
      );
    }
  }

  /** Those that may stand in a text other than the one that was typed for them. */
  get telling(): Input[] {
    return this.all.filter(({ text, typed, secret }) => text && !secret && !(typed && text.length <= SHORT));
  }

  use(input: Input, where: string): Code {
    input.uses.add(where);
    return new Code(codeOf(input));
  }

  /** A text that was typed, chosen or handed over. */
  inText(text: string, where: string): string | Code {
    const whole = this.all.find((input) => input.text !== "" && input.text === text);
    if (whole) return this.use(whole, where) && new Code(asText(whole));
    const found = findAll(
      text,
      this.telling.map((input) => ({ input, text: input.text })),
    );
    return replaced(text, found, ({ input }) => this.use(input, where).text);
  }

  /** Any JSON value. */
  inValue(value: unknown, where: string): unknown {
    const same = this.all.find(
      (input) => typeof value !== "boolean" && JSON.stringify(input.value) === JSON.stringify(value),
    );
    if (same && value !== undefined) return this.use(same, where);
    if (typeof value === "string") return this.inText(value, where);
    if (Array.isArray(value)) return value.map((item) => this.inValue(item, where));
    if (isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.inValue(item, where)]));
    const spelled = typeof value === "number" && this.all.find(({ text }) => text === String(value));
    return spelled ? new Code(`Number(${this.use(spelled, where).text})`) : value;
  }

  /** The inputs in what a page calls an element. Space and case are ignored, as they are when it is looked for. */
  inName(name: string, among = this.telling): { found: Found[]; whole: boolean; value: string | Code } {
    const found = findAll(
      lower(name),
      among.map((input) => ({ input, text: lower(tidy(input.text)) })),
    );
    const whole = isWhole(name, found);
    const value =
      whole && found[0] ? new Code(asText(found[0].input)) : replaced(name, found, ({ input }) => codeOf(input));
    return { found, whole, value };
  }
}
