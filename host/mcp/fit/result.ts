import type { Diagnostics, Warning } from "../../../shared/protocol/shapes.ts";
import type { Home } from "../../system/home.ts";
import {
  bareStack,
  FAILURE_CHARS,
  keepWhole,
  REPLY_CHARS,
  sizeOf,
  textThatFits,
  thatFit,
  withWarnings,
} from "./room.ts";

/** What a `Result` and an `Invocation` share. */
interface Outcome {
  output?: unknown;
  error_text?: string;
  diagnostics?: Diagnostics | null;
  warnings?: Warning[];
}

/** The error's message stays in `error_text` alone. */
export function withMessageOnce<Value extends Outcome>(value: Value) {
  const { error_text: text, diagnostics } = value;
  if (text === undefined || !diagnostics?.error) return value;
  const { name, message, stack } = diagnostics.error;
  const error = { name, message: text.includes(message) ? undefined : message, stack: bareStack(stack, message) };
  return { ...value, diagnostics: { ...diagnostics, error } };
}

const latest = <Item>(items: Item[], room: number) => thatFit(items.toReversed(), room).toReversed();

/** An output is never cut. A long one is also saved, and its path comes first, where no client's cut reaches. */
export async function fitResult(whole: Outcome, home: Home, maxChars?: number): Promise<object> {
  const value = withMessageOnce(whole);
  const room = maxChars ?? (whole.error_text === undefined ? REPLY_CHARS : FAILURE_CHARS);
  if (sizeOf(value) < room) return value;
  const warnings: Warning[] = [];
  const { output, error_text, diagnostics } = value;
  const output_file =
    output === undefined ? undefined : await keepWhole(home, "json", JSON.stringify(output), warnings);
  if (sizeOf([error_text, diagnostics]) < room / 2) return withWarnings({ output_file, ...value }, warnings);

  const shorter = {
    output_file,
    diagnostics_file: await keepWhole(home, "json", JSON.stringify({ error_text, ...diagnostics }, null, 1), warnings),
    ...value,
    error_text: error_text && textThatFits(error_text, room / 4),
    diagnostics: diagnostics && {
      ...diagnostics,
      error: diagnostics.error && {
        name: diagnostics.error.name,
        stack: textThatFits(diagnostics.error.stack, room / 10),
      },
      console: latest(diagnostics.console, room / 5),
      steps: latest(diagnostics.steps, room / 5),
    },
  };
  warnings.push({
    code: "shortened",
    message: "The error and diagnostics are shortened. diagnostics_file has them whole.",
  });
  return withWarnings(shorter, warnings);
}
