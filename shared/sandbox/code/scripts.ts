/** Runs a script in the global scope, so that stacks call it `name`. */
export type Evaluate = (source: string, name: string) => unknown;

// oxlint-disable-next-line no-eval -- Running untrusted code is this worker's job.
const indirectEval = globalThis.eval;

export const evaluateWithSourceUrl: Evaluate = (source, name) => indirectEval(`${source}\n//# sourceURL=${name}`);

interface Script {
  file: string;
  /** How much of our wrapper stands before the first line; `null` if the columns are not the author's. */
  indent: number | null;
}

const FRAME_PLACE = /([^\s(:]+):(\d+)(?::(\d+))?(\)?)$/;

/** The tool files and cells that this worker ran, by which their frames are told from ours. */
export class Scripts {
  readonly #evaluate: Evaluate;
  readonly #byName = new Map<string, Script>();

  constructor(evaluate: Evaluate) {
    this.#evaluate = evaluate;
  }

  run(source: string, script: Script): unknown {
    // A `sourceURL` cannot hold spaces or quotes.
    const name = script.file.replace(/[^\w./-]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
    this.#byName.set(name, script);
    return this.#evaluate(source, name);
  }

  /** The frames of `stack` that are in tool files and cells, innermost first. */
  ownFrames(stack: string): { text: string; line: number }[] {
    return stack.split("\n").flatMap((frame) => {
      const place = /^\s+at /.test(frame) ? FRAME_PLACE.exec(frame) : null;
      const [, name = "", line, column, closing] = place ?? [];
      const script = this.#byName.get(name);
      if (!place || !script) return [];
      const { file, indent } = script;
      const ownColumn = indent === null || !column ? "" : `:${Number(column) - (line === "1" ? indent : 0)}`;
      const text = `${frame.slice(0, place.index)}${file}:${line}${ownColumn}${closing}`;
      // V8 calls a nameless function of an evaluated script "eval", and QuickJS "<anonymous>".
      return [{ text: text.replace(/at (async )?(?:eval|<anonymous>) \((.*)\)$/, "at $1$2"), line: Number(line) }];
    });
  }
}
