import type { Command } from "commander";
import { count } from "../../../shared/base/text.ts";
import { currentHome } from "../../system/home.ts";
import { log, print } from "../output.ts";

async function remove(target: string): Promise<void> {
  const [{ removeFromLibrary }, { fullName }, { revokedLine }] = await Promise.all([
    import("../../library/remove.ts"),
    import("../../library/store/lock.ts"),
    import("../../library/report.ts"),
  ]);
  const revoked: string[] = [];
  const { tools, stillThere } = await removeFromLibrary(currentHome(), target, {
    onRevoked: (gone) => revoked.push(...gone.map(revokedLine)),
    onWarning: (message) => log(`warning: ${message}`),
  });
  for (const tool of tools) print(`- ${fullName(tool)}`);
  print(`Removed ${count(tools.length, "tool")}.`);
  for (const name of stillThere) print(`${name} is still in the library, in the version of its other layer.`);
  for (const line of revoked) print(line);
}

export function register(program: Command): void {
  program
    .command("remove")
    .description("take a source, a namespace or one tool out of the library")
    .argument("<target>", "a source as given to add, a namespace, or namespace/tool")
    .action(remove);
}
