import { CodedError } from "../../base/errors.ts";
import { type Execute, executeOf } from "./execute.ts";
import { loadParser } from "./lazy-bundles.ts";
import type { Scripts } from "./scripts.ts";

type FileFunction = (...globals: unknown[]) => unknown;

/** Compiles each file once, as a function of a call's globals. */
export class ToolFiles {
  readonly #scripts: Scripts;
  readonly #compiled = new Map<string, FileFunction>();

  constructor(scripts: Scripts) {
    this.#scripts = scripts;
  }

  /** Evaluates the file afresh, so that nothing of it lasts from one call to the next. */
  async load(
    { file, hash, source, name }: { file: string; hash: string; source?: string; name: string },
    globals: Record<string, unknown>,
  ): Promise<Execute> {
    if (source !== undefined) this.#compiled.set(hash, this.#compile(source, file, Object.keys(globals)));
    const execute = executeOf(await this.#compiled.get(hash)?.(...Object.values(globals)), name);
    if (execute) return execute;
    throw new CodedError(
      "invalid_tool",
      `${file} did not define ${name} this time. It must always give the same tools.`,
    );
  }

  #compile(source: string, file: string, globals: string[]): FileFunction {
    const opening = `(function(${globals.join()}){return(`;
    const compile = (expression: string) =>
      this.#scripts.run(`${opening}${expression}\n)})`, { file, indent: opening.length }) as FileFunction;
    try {
      return compile(source.trimEnd().replace(/;$/, ""));
    } catch {
      return compile(loadParser().toolExpression(source, file));
    }
  }
}
