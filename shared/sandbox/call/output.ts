import { LIMITS } from "../../base/limits.ts";
import { byteLength } from "../../base/text.ts";
import { type Console, createConsole, type Print } from "./console.ts";
import { describeFailure } from "../code/failure.ts";
import { inspect } from "../code/inspect.ts";
import type { Scripts } from "../code/scripts.ts";

export interface OutputLimits {
  entries: number;
  entryChars: number;
  bytes: number;
}

export const TOOL_OUTPUT: OutputLimits = {
  entries: LIMITS.consoleEntries,
  entryChars: LIMITS.consoleEntryChars,
  bytes: Number.POSITIVE_INFINITY,
};

export const CELL_OUTPUT: OutputLimits = {
  entries: LIMITS.replItems,
  entryChars: LIMITS.replTextBytes,
  bytes: LIMITS.replTextBytes,
};

/** Sends what code prints, up to just past the limits: the engine makes the cut, and says so. */
export class Output {
  readonly #send: (level: string, text: string) => void;
  readonly #limits: OutputLimits;
  #entries = 0;
  #bytes = 0;
  #closed = false;

  constructor(limits: OutputLimits, send: (level: string, text: string) => void) {
    this.#limits = limits;
    this.#send = send;
  }

  readonly print: Print = (level, makeText) => {
    if (this.#closed || this.#entries > this.#limits.entries || this.#bytes > this.#limits.bytes) return;
    const text = makeText().slice(0, this.#limits.entryChars + 1);
    this.#entries++;
    this.#bytes += byteLength(text);
    this.#send(level, text);
  };

  /** Starts the count again, for the next cell. */
  reset(): void {
    this.#entries = 0;
    this.#bytes = 0;
  }

  close(): void {
    this.#closed = true;
  }
}

export interface Printer {
  console: Console;
  show: (value: unknown) => string;
  reportUncaught: (thrown: unknown) => void;
}

export function createPrinter(print: Print, scripts: Scripts): Printer {
  const stackOf = (thrown: unknown) => describeFailure(thrown, scripts).error.stack;
  const show = (value: unknown) => {
    if (typeof value === "string") return value;
    return value instanceof Error ? stackOf(value) : inspect(value);
  };
  return {
    console: createConsole(print, show),
    show,
    reportUncaught: (thrown) => print("error", () => `Uncaught ${stackOf(thrown)}`),
  };
}
