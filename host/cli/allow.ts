import type { Command } from "commander";
import { currentHome } from "../system/home.ts";
import { log, print, UsageError } from "./output.ts";

async function allow(namespace: string, domain: string, { revoke = false }: { revoke?: boolean }): Promise<void> {
  const [{ namespaceSchema }, { setAllowed }, { siteNamedBy }, { allTools, readLock }] = await Promise.all([
    import("../../shared/protocol/tool-files.ts"),
    import("../library/store/allowed.ts"),
    import("../library/site-name.ts"),
    import("../library/store/lock.ts"),
  ]);
  const [badNamespace] = namespaceSchema.safeParse(namespace).error?.issues ?? [];
  if (badNamespace) throw new UsageError(`"${namespace}" is not a namespace: ${badNamespace.message}.`);
  const site = siteNamedBy(domain);
  if (site === null) throw new UsageError("The domain must name one site, such as example.com.");

  const home = currentHome();
  const changed = await setAllowed(home, namespace, site, !revoke);
  if (revoke) return print(`${namespace} ${changed ? "is no longer" : "had not been"} allowed on ${site}.`);
  print(
    `${namespace} is ${changed ? "now" : "already"} allowed on ${site} and its subdomains, where Chrome grants them.`,
  );
  const lock = await readLock(home).catch(() => null);
  if (lock && !allTools(lock).some((tool) => tool.namespace === namespace)) {
    log(`warning: the library has no tool in ${namespace}. Check the name, unless they come from \`xwebmcp dev\`.`);
  }
}

export function register(program: Command): void {
  program
    .command("allow")
    .description("let a namespace's tools work on one more granted site")
    .argument("<namespace>", "as `list` shows it")
    .argument("<domain>", "such as example.com")
    .option("--revoke", "take the permission back")
    .action(allow);
}
