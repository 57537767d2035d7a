import type { Command } from "commander";
import { currentHome } from "../../system/home.ts";
import { logWarnings, print, printJson, table } from "../output.ts";

async function list({ json }: { json?: boolean }): Promise<void> {
  const { libraryOverview } = await import("../../library/overview.ts");
  const { lock, sections, warnings } = await libraryOverview(currentHome());
  if (json) printJson(lock);
  else if (sections.length === 0) print("The library is empty. Add tools with `xwebmcp add <source>`.");
  else print(sections.map(({ title, rows }) => `${title}\n${table(rows.map((row) => ["", ...row]))}`).join("\n\n"));
  logWarnings(warnings);
}

export function register(program: Command): void {
  program
    .command("list")
    .description("show the installed sources and tools")
    .option("--json", "print the lock")
    .action(list);
}
