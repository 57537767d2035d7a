// Installs the locked dependencies unless they are all there. It runs before they are, so it is plain JavaScript.
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync } from "node:fs";

const readJson = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {});

function fail(message) {
  console.error(message);
  process.exit(1);
}

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) fail(`xwebmcp needs Node 20.19 or later; this is ${process.version}.`);

const { packages } = readJson("package-lock.json");
const stale = Object.keys(readJson("package.json").devDependencies)
  .map((name) => `node_modules/${name}`)
  .filter((folder) => readJson(`${folder}/package.json`).version !== packages[folder].version);

if (stale.length > 0) {
  if (lstatSync("node_modules", { throwIfNoEntry: false })?.isSymbolicLink()) {
    fail(`${stale[0]} is not the locked version, and node_modules is a link. Run \`npm ci\` where it points.`);
  }
  // Under `npm install --global <git URL>` or `npm pack --dry-run`, this npm inherits the outer one's settings.
  const local = "--global=false --location=project --dry-run=false --include=dev";
  const command = `npm ci ${local} --ignore-scripts --no-audit --no-fund`;
  // To stderr, because `npm pack` prints the tarball's name on stdout.
  const { status } = spawnSync(command, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) fail("The dependencies could not be installed.");
}
