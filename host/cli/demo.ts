import type { Command } from "commander";
import { print } from "./output.ts";

export function register(program: Command): void {
  program
    .command("demo")
    .description("call three kinds of tool on a bundled site, in a throw-away browser profile")
    .option("--headed", "show the browser")
    .action(async ({ headed = false }: { headed?: boolean }) => {
      const { runDemo } = await import("../demo/demo.ts");
      await runDemo({ headed, print });
    });
}
