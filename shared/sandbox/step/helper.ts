import type { StepEffect } from "../../protocol/runner.ts";
import type { HelperContext } from "./context.ts";

/** What the reference and `repl.help` say of a function. */
export interface Described {
  name: string;
  /** As a reader should see them, with their defaults. The journal takes `target…`, `from` and `to` for targets. */
  parameters: string;
  description: string;
  /** Only xwebmcp has it, so a tool that uses it does not run on Kernel. */
  oursOnly?: true;
}

/** A function whose every call is a step of the running tool or cell. */
export interface StepFunction extends Described {
  /** One that `acts` or `navigates` goes in the journal, and one that `reads` first waits for what those set off. */
  effect: StepEffect;
  /** The arguments are the caller's, unchecked. */
  run(context: HelperContext, ...args: unknown[]): unknown;
}

/** All that there is to know of a helper. */
export interface Helper extends StepFunction {
  /** For editors. `$` stands for the namespace in types/tool-file.d.ts. */
  types: [parameters: string, result: string];
}

export const signatureOf = ({ name, parameters }: Described) => `${name}(${parameters})`;

/** How many of its first arguments are targets. */
export const targetsOf = ({ parameters }: Described) =>
  parameters.split(", ").filter((parameter) => /^(target\w*\??|from|to)$/.test(parameter)).length;
