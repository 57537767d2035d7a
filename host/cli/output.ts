import { stripVTControlCharacters } from "node:util";
import type { Warning } from "../../shared/protocol/shapes.ts";

/** What a terminal would obey instead of showing: controls but tab and newline, and changes of writing direction. */
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Wrong usage that the argument parser cannot see. It ends the command with status 2. */
export class UsageError extends Error {}

/** Text from pages and tool files, made safe for a terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(UNPRINTABLE, "").toWellFormed();
}

export function print(text = ""): void {
  process.stdout.write(`${plain(text)}\n`);
}

/** To stderr, so that stdout holds only a command's result. */
export function log(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

export function logWarnings(warnings: Warning[] = []): void {
  for (const { code, message } of warnings) log(`warning (${code}): ${message}`);
}

/** Escapes what `plain` would strip, so that a program reads back the exact value. */
export function printJson(value: unknown): void {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  process.stdout.write(`${JSON.stringify(value, null, 2).replace(UNPRINTABLE, escape)}\n`);
}

/** Aligned columns, one line a row whatever the cells hold. */
export function table(rows: string[][]): string {
  const cleaned = rows.map((row) => row.map((cell) => plain(cell).replace(/\s+/g, " ")));
  const widths: number[] = [];
  for (const row of cleaned) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return cleaned.map((row) => line(row).trimEnd()).join("\n");
}
