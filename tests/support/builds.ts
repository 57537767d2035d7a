import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../shared/base/product.ts";
import { ROOT, type Workspace } from "./workspace.ts";

/** A copy of the built package that calls itself `version`. Gives its folder and its CLI. */
export function copyOfBuild(workspace: Workspace, version = VERSION) {
  const folder = join(workspace.dir, `package-${version}`);
  cpSync(join(ROOT, "dist"), join(folder, "dist"), { recursive: true });
  writeFileSync(join(folder, "package.json"), '{"type":"module"}');
  const quoted = new RegExp(`(?<=["'\`])${VERSION.replaceAll(".", "\\.")}(?=["'\`])`, "g");
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    const file = join(folder, name);
    if (/\.js(on)?$/.test(name)) writeFileSync(file, readFileSync(file, "utf8").replace(quoted, version));
  }
  return { folder, cli: join(folder, "dist", "host", "cli.js") };
}
