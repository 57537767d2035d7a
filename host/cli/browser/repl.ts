import { type Command, InvalidArgumentError } from "commander";
import { TIMING } from "../../../shared/base/limits.ts";
import { fitCell } from "../../mcp/fit/cell.ts";
import { REPLY_CHARS } from "../../mcp/fit/room.ts";
import { endSession } from "../../shell/join.ts";
import { IDLE_MINUTES, sessionFile } from "../../shell/session.ts";
import { currentHome } from "../../system/home.ts";
import { addSessionOptions, type SessionOptions, timeoutOption, withSession } from "../browser-options.ts";
import { log, UsageError } from "../output.ts";
import { readArgument } from "./read-argument.ts";
import { showCell } from "./show-cell.ts";

interface ReplOptions extends SessionOptions {
  timeout: number;
  tab?: number;
  maxChars?: number;
  reset?: boolean;
  close?: boolean;
}

function positive(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number above 0.");
}

async function readCode(argument: string | undefined, reset = false): Promise<string> {
  if (argument === undefined && reset) return "";
  if (argument === undefined && process.stdin.isTTY) {
    throw new UsageError("Give a cell, such as: xwebmcp repl 'await gotoUrl(\"https://example.com\")'");
  }
  return argument === undefined || argument === "-" ? readArgument("-") : argument;
}

async function repl(argument: string | undefined, options: ReplOptions): Promise<void> {
  const { session, timeout, tab, maxChars, reset, close } = options;
  const home = currentHome();
  if (close) {
    if (argument !== undefined) throw new UsageError("--close takes no code. Run the cell first.");
    if (!(await endSession(sessionFile(home, session)))) log(`No session "${session}" was running.`);
    return;
  }
  const request = { code: await readCode(argument, reset), timeout_sec: timeout, tab_id: tab, reset };
  await withSession(options, { start: true }, async (browser, callOptions) =>
    showCell(await fitCell(await browser.repl(request, callOptions), home, maxChars, "--max-chars")),
  );
}

export function register(program: Command): void {
  addSessionOptions(program.command("repl"))
    .description(`run one cell in a REPL that keeps its variables and tab, until ${IDLE_MINUTES} idle minutes`)
    .argument("[code]", "JavaScript, or - for stdin")
    .addOption(timeoutOption(TIMING.cellSec))
    .option("--tab <id>", "work in this tab from now on", positive)
    .option("--max-chars <n>", `print up to this much; ${REPLY_CHARS} by default`, positive)
    .option("--reset", "clear the variables first")
    .option("--close", "end the session")
    .action(repl);
}
