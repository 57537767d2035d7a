import type { Command } from "commander";
import { currentHome } from "../system/home.ts";
import { print } from "./output.ts";

export function register(program: Command): void {
  program
    .command("uninstall")
    .description("undo set-up; your tools are kept")
    .option("--purge", "also delete your tools, REPL memory, scratch files and launched profiles")
    .action(async ({ purge = false }: { purge?: boolean }) => {
      const { uninstall } = await import("../setup/uninstall.ts");
      for (const line of await uninstall(currentHome(), purge)) print(line);
    });
}
