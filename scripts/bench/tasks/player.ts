import { encode } from "gpt-tokenizer";
import type { Reply } from "../peers.ts";
import type { Control, Step } from "./task.ts";

export interface Call {
  tool: string;
  input: Record<string, unknown>;
}

/** One way to see a page. `say` is in the contestant's own dialect. */
export interface View {
  name: string;
  say: string;
  /** It waits for a text, so its success says that the text is there. */
  waits?: true;
}

/** How one contestant says steps and views. Which to say, and when, is the same for all: see play.ts. */
export interface Player {
  name: string;
  /** What a model must be given before its first call. */
  toolList: string;
  savesTools?: boolean;
  /** Writes a file where this contestant may read it. */
  file: (name: string, content: string) => string;
  /** Its views of a whole page, or of its main part. */
  views: View[];
  /** Its views of only what holds one of these words. */
  searches(words: string[]): View[];
  /** Its ways to learn that a text has appeared. */
  confirmations(text: string): View[];
  /** How a call names a control that these lines of a reply show. */
  handle(lines: string[], control: Control): string | undefined;
  /** As few calls as take the steps and then the view. */
  calls(steps: Step[], handleOf: (control: Control) => string, view?: View): Call[];
  send(call: Call): Promise<Reply>;
  /** Leaves it ready on a blank page, with no long refs left from earlier runs. */
  reset(): Promise<unknown>;
}

export const tokens = (text: string) => encode(text).length;
export const spoken = ({ tool, input }: Call) => `${tool} ${JSON.stringify(input)}`;

/** A reply as a model reads it, through the escapes of the JSON strings in it. */
export const unescaped = (text: string) =>
  text.replaceAll(/\\(["\\nt])/g, (_, letter: string) => ({ n: "\n", t: "\t" })[letter] ?? letter);

/** A string in JavaScript that needs no escapes inside JSON. */
export const quoted = (text: string) => `'${text.replaceAll(/['\\]/g, "\\$&").replaceAll("\n", "\\n")}'`;

/** The last line of a snapshot that gives this role and quoted name, or that ends in this text. */
export function lineOf(lines: string[], { role, name }: Control): string | undefined {
  const shows = (line: string) =>
    role ? line.includes(`${role} "${name}"`) : line.endsWith(`: ${name}`) || line.includes(`="${name}"`);
  return lines.findLast(shows);
}

/** JavaScript that keeps the lines of a text that hold one of the words. */
export const keeping = (words: string[]) => `.match(/.*(${words.join("|")}).*/gi)?.join('\\n')`;
