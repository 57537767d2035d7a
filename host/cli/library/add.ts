import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import type { Choice } from "../../library/offer.ts";
import { currentHome } from "../../system/home.ts";
import { log, print, UsageError } from "../output.ts";
import { startProgress } from "../progress.ts";

/** `false` where there is nobody to ask. */
async function agrees(question: string, signal: AbortSignal): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const answer = await Promise.race([terminal.question(question, { signal }), closed]).catch(() => "");
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

async function add(source: string, { diff, yes = false, ...choice }: Choice & { diff: boolean; yes?: boolean }) {
  if (choice.as !== undefined && choice.at === undefined) throw new UsageError("--as goes with --at.");
  const [{ readOffer }, { addSource }, { addReportLines, acceptedLines, howToAccept }] = await Promise.all([
    import("../../library/offer.ts"),
    import("../../library/add.ts"),
    import("../../library/report.ts"),
  ]);
  // Git runs apart from the terminal, so Ctrl-C reaches it only through us.
  const interrupted = new AbortController();
  const { signal } = interrupted;
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.once(name, () => interrupted.abort(new Error("Interrupted. The library is as it was.")));
  }
  const progress = startProgress();
  const onWarning = (message: string) => {
    progress.clear();
    log(`warning: ${message}`);
  };
  const home = currentHome();
  const reading = readOffer(home, source, choice, { signal, onProgress: progress.show, onWarning });
  const offer = await reading.finally(progress.stop);
  const report = await addSource(home, offer, { yes, signal, onWarning });
  print(addReportLines(report, diff).join("\n"));
  for (const { message, kept } of report.skipped) {
    onWarning(`skipped ${message}${kept.length > 0 ? ` The earlier version of ${kept.join(", ")} stays.` : ""}`);
  }
  if (report.waiting.length === 0) return;
  if (!(await agrees("Let them touch those sites? [y/N] ", signal))) return print(howToAccept(report));
  print(acceptedLines(await addSource(home, offer, { yes: true, signal, onWarning })).join("\n"));
}

export function register(program: Command): void {
  program
    .command("add")
    .description("install the tools of a repository, folder or file, or update them")
    .argument("<source>", "owner/repo[/path][@ref], a GitHub address, a git URL[#ref], or a local path")
    .option("--only <namespace>", "take this one namespace of the source")
    .option("--at <base URL>", "install an application's tools for your own copy of it, under its host's name")
    .option("--as <namespace>", "with --at, this name in place of the host's")
    .option("-y, --yes", "on an update, let tools gain sites without asking")
    .option("--no-diff", "on an update, leave out the diffs")
    .action(add);
}
