#!/usr/bin/env node
import { CommanderError } from "commander";
import { CodedError, messageOf } from "../../shared/base/errors.ts";
import { log, UsageError } from "./output.ts";
import { program } from "./program.ts";

const FAILURE = 1;
const WRONG_USAGE = 2;

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
  log(`error${error instanceof CodedError ? ` (${error.code})` : ""}: ${messageOf(error)}`);
  return error instanceof UsageError ? WRONG_USAGE : FAILURE;
}

// A reader such as `head` may go before we have finished.
process.stdout.on("error", (error: NodeJS.ErrnoException) =>
  process.exit(error.code === "EPIPE" ? undefined : FAILURE),
);

program.parseAsync().catch((error: unknown) => {
  process.exitCode = report(error);
});
