import type { Command } from "commander";
import { currentHome } from "../system/home.ts";
import type { TargetOptions } from "../chrome/locate.ts";
import { print, printJson } from "./output.ts";
import { addTargetOptions } from "./setup.ts";

export function register(program: Command): void {
  addTargetOptions(program.command("status"))
    .description("check every link to the browser, and name the repair for a broken one")
    .option("--json", "print the report as JSON")
    .action(async ({ json, ...options }: TargetOptions & { json?: boolean }) => {
      const { status, statusLines } = await import("../setup/doctor/status.ts");
      const report = await status(currentHome(), options);
      if (json) printJson(report);
      else print(statusLines(report).join("\n"));
      if (!report.ok) process.exitCode = 1;
    });
}
