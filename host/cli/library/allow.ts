import type { Command } from "commander";
import { currentHome } from "../../system/home.ts";
import { log, print, UsageError } from "../output.ts";

async function setAllowed(
  namespace: string,
  domain: string,
  options: { revoke?: boolean; for?: string },
): Promise<void> {
  const [{ namespaceSchema }, { allow, presentOwners, revoke }, { siteNamedBy }, { ownersIn, readLock }] =
    await Promise.all([
      import("../../../shared/protocol/tool-files.ts"),
      import("../../library/store/allowed.ts"),
      import("../../library/site-name.ts"),
      import("../../library/store/lock.ts"),
    ]);
  const [badNamespace] = namespaceSchema.safeParse(namespace).error?.issues ?? [];
  if (badNamespace) throw new UsageError(`"${namespace}" is not a namespace: ${badNamespace.message}.`);
  const site = siteNamedBy(domain);
  if (site === null) throw new UsageError("The domain must name one site, such as example.com.");

  const home = currentHome();
  if (options.revoke) {
    const revoked = await revoke(home, { namespace, owner: options.for, domain: site });
    return print(`${namespace} ${revoked.length > 0 ? "is no longer" : "had not been"} allowed on ${site}.`);
  }
  const lock = await readLock(home);
  const present = ownersIn(lock, namespace);
  const known = new Set([...present, "installed", "dev", "repl"]);
  if (options.for !== undefined && !known.has(options.for)) {
    throw new UsageError(`For ${namespace}, --for takes one of: ${[...known].join(", ")}.`);
  }
  const owners = options.for === undefined ? presentOwners(lock, namespace) : [options.for];
  const changed = await allow(home, namespace, owners, site);
  print(
    `${namespace} is ${changed ? "now" : "already"} allowed on ${site} and its subdomains, where Chrome grants them.`,
  );
  print(`That holds for its tools from ${owners.join(", ")}.`);
  if (present.length === 0 && options.for === undefined) {
    log(`warning: the library has no tool in ${namespace}. Check the name. For a source's tools, add it first.`);
  }
}

export function register(program: Command): void {
  program
    .command("allow")
    .description("let a namespace's tools work on one more granted site")
    .argument("<namespace>", "as `list` shows it")
    .argument("<domain>", "such as example.com")
    .option("--revoke", "take the permission back")
    .option("--for <owner>", "only for the tools of one source, or of installed, dev or repl")
    .action(setAllowed);
}
