// Stands between an agent and its MCP server: `meter.ts <tally file> <command> [arguments]`.
// The tally is written as messages pass, so that it is whole however the agent ends us. It holds only sizes.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";

export interface Tally {
  calls: number;
  bytes: number;
}

const [tallyFile = "", command = "", ...args] = process.argv.slice(2);

function callsIn(line: string): number {
  try {
    const messages: { method?: unknown }[] = [JSON.parse(line)].flat();
    return messages.filter(({ method }) => method === "tools/call").length;
  } catch {
    return 0;
  }
}

function relay(from: Readable, to: Writable, countCalls: (line: string) => number) {
  to.on("error", () => from.destroy());
  return createInterface({ input: from }).on("line", (line) => {
    const tally: Tally = { calls: countCalls(line), bytes: Buffer.byteLength(line) + 1 };
    appendFileSync(tallyFile, `${JSON.stringify(tally)}\n`);
    to.write(`${line}\n`);
  });
}

const server = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
relay(process.stdin, server.stdin, callsIn).on("close", () => server.stdin.end());
relay(server.stdout, process.stdout, () => 0);
server.on("close", (code) => {
  process.exitCode = code ?? 1;
  process.stdin.destroy();
});
