import type { Command } from "commander";
import { currentHome } from "../system/home.ts";
import { log, print } from "./output.ts";
import { startProgress } from "./progress.ts";

async function add(source: string, { diff }: { diff: boolean }): Promise<void> {
  const [{ addSource }, { addReportLines }] = await Promise.all([
    import("../library/add.ts"),
    import("../library/report.ts"),
  ]);
  // Git runs apart from the terminal, so Ctrl-C reaches it only through us.
  const interrupted = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.once(signal, () => interrupted.abort(new Error("Interrupted. The library is as it was.")));
  }
  const progress = startProgress();
  const warn = (message: string) => {
    progress.clear();
    log(`warning: ${message}`);
  };
  const options = { signal: interrupted.signal, onProgress: progress.show, onWarning: warn };
  const report = await addSource(currentHome(), source, options).finally(progress.stop);
  print(addReportLines(report, diff).join("\n"));
  for (const { message, kept } of report.skipped) {
    warn(`skipped ${message}${kept.length > 0 ? ` The earlier version of ${kept.join(", ")} stays.` : ""}`);
  }
}

export function register(program: Command): void {
  program
    .command("add")
    .description("install the tools of a repository, folder or file, or update them")
    .argument("<source>", "owner/repo[/path][@ref], a GitHub address, a git URL[#ref], or a local path")
    .option("--no-diff", "on an update, leave out the diffs")
    .action(add);
}
