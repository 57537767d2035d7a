import type { Command } from "commander";
import { messageOf } from "../../shared/api/errors.ts";
import { count } from "../../shared/api/text.ts";
import { currentHome } from "../home.ts";
import { log, print } from "./output.ts";

async function remove(target: string): Promise<void> {
  const [{ removeFromLibrary }, { revokeAll }, { fullName }] = await Promise.all([
    import("../library/remove.ts"),
    import("../library/allowed.ts"),
    import("../library/lock.ts"),
  ]);
  const home = currentHome();
  const { tools, stillThere, emptied } = await removeFromLibrary(home, target);
  for (const tool of tools) print(`- ${fullName(tool)}`);
  print(`Removed ${count(tools.length, "tool")}.`);
  for (const name of stillThere) print(`${name} is still in the library, in the version of its other layer.`);
  const revoked = await revokeAll(home, emptied).catch((error: unknown) => log(`warning: ${messageOf(error)}`));
  for (const { namespace, domain } of revoked ?? []) print(`${namespace} is no longer allowed on ${domain}.`);
}

export function register(program: Command): void {
  program
    .command("remove")
    .description("take a source, a namespace or one tool out of the library")
    .argument("<target>", "a source as given to add, a namespace, or namespace/tool")
    .action(remove);
}
