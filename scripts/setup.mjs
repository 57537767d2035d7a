// `npm run setup`: from a clone, builds xwebmcp, installs its command and runs `setup chrome` with the arguments given.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const run = (args, stdio) => spawnSync(process.execPath, args, { stdio });
const npm = (args, stdio) => run([process.env.npm_execpath, ...args], stdio).status === 0;

console.log("Building xwebmcp. The first time, this also fetches its dependencies.");
const folder = mkdtempSync(join(tmpdir(), "xwebmcp-pack-"));
// A tarball, so that the command outlasts this clone. Packing builds it.
const built =
  run(["scripts/dependencies.mjs"], "inherit").status === 0 &&
  npm(
    ["pack", "--loglevel=error", "--ignore-scripts=false", "--pack-destination", folder],
    ["ignore", "ignore", "inherit"],
  );
const installed = built && npm(["install", "--global", "--offline", join(folder, readdirSync(folder)[0])], "ignore");
rmSync(folder, { recursive: true });
if (!built) process.exit(1);
if (!installed) {
  console.log(
    "npm could not install the global `xwebmcp` command. Use the full path of the command, as printed below.",
  );
}
process.exitCode = run(["dist/host/cli.js", "setup", "chrome", ...process.argv.slice(2)], "inherit").status ?? 1;
