import { resolve } from "node:path";
import type { Command } from "commander";
import { count } from "../../../shared/base/text.ts";
import { print, printJson } from "../output.ts";
import { startProgress } from "../progress.ts";

async function validate(path: string, { fix, json }: { fix?: boolean; json?: boolean }): Promise<void> {
  const { validateRepository } = await import("../../library/authoring/validate.ts");
  const progress = startProgress();
  const onProgress = (done: number, total: number) => progress.show(`Checking tool files: ${done} of ${total}`);
  const result = await validateRepository(resolve(path), { fix, onProgress }).finally(progress.stop);
  const { ok, tools, errors, warnings, fixed } = result;
  if (!ok) process.exitCode = 1;
  if (json) return printJson(result);
  for (const file of fixed) print(`fixed ${file}`);
  for (const { file, line, severity, message } of [...warnings, ...errors]) {
    print(`${file}${line ? `:${line}` : ""}: ${severity}: ${message}`);
  }
  print(`${count(tools, "tool")} checked: ${count(errors.length, "error")}, ${count(warnings.length, "warning")}.`);
}

export function register(program: Command): void {
  program
    .command("validate")
    .description("check a tool repository; needs no browser")
    .argument("[path]", "the repository, or a folder or file under its domains/", ".")
    .option("--fix", "rewrite README tables and inlined text")
    .option("--json", "print the result as JSON")
    .action(validate);
}
