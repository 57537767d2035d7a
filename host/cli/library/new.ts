import { join, relative } from "node:path";
import { type Command, Option } from "commander";
import type { ToolKind } from "../../../shared/protocol/shapes.ts";
import { print, UsageError } from "../output.ts";

async function create(target: string, { kind }: { kind: ToolKind }): Promise<void> {
  const [{ scaffoldTool }, { domainProblem }, { entrySchema }] = await Promise.all([
    import("../../library/authoring/scaffold.ts"),
    import("../../library/authoring/entry-rules.ts"),
    import("../../library/authoring/registry-schema.ts"),
  ]);
  const [, domain, name] = /^([^/]+)\/([^/]+)$/.exec(target) ?? [];
  if (!domain || !name) throw new UsageError("Give <domain>/<name>, such as example.com/find_order.");
  const badDomain = domainProblem(domain);
  if (badDomain) throw new UsageError(`${badDomain}.`);
  const [badName] = entrySchema.shape.tool.safeParse(name).error?.issues ?? [];
  if (badName) throw new UsageError(`The name ${badName.message}.`);

  const { root, written } = await scaffoldTool(process.cwd(), domain, name, kind);
  for (const file of written) print(`wrote ${relative(".", join(root, file))}`);
  print(
    `\nEdit it while \`xwebmcp dev ${relative(".", root) || "."}\` runs, and call it with \`xwebmcp invoke ${target}\`.`,
  );
}

export function register(program: Command): void {
  program
    .command("new")
    .description("add a working tool to the repository here, or start one")
    .argument("<domain/name>", "such as example.com/find_order")
    .addOption(
      new Option("--kind <kind>", "page runs in the page; cdp drives the tab").choices(["page", "cdp"]).default("page"),
    )
    .action(create);
}
