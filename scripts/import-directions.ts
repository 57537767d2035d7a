// Fails on an import that goes against the order of the folders. oxlint finds the cycles between files.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

/** For each folder that has layers, its subfolders. Each may import only from those that stand before it. */
const LAYERS: Record<string, string> = {
  shared: "base protocol tools policy saving page engine sandbox",
  "shared/page": "libraries gate popups webmcp runtime recorder",
  "shared/page/runtime": "dom targets seeing acting",
  "shared/engine": "debugger tab user catalog call gate effects page journal run repl serve",
  "shared/sandbox": "step code journal helpers call repl runner",
  extension: "public content sandbox ui background",
  host: "system quickjs machine library chrome install bridge backends connect native mcp shell setup demo cli",
  "host/backends": "extension kernel launch cdp",
  "host/library": "sources store authoring saving",
};

const IMPORT = /\b(?:from|import)\s*\(?"(\.[^"?]+)/g;

function problemWith(file: string, imported: string): string | undefined {
  const [from, to] = [file.split("/").slice(0, -1), imported.split("/").slice(0, -1)];
  const depth = from.findIndex((name, index) => name !== to[index]);
  const [own, other] = [from[depth], to[depth]];
  if (!own || !other) return undefined;
  if (depth === 0) return ["extension", "host"].includes(other) ? `${own}/ may not use ${other}/` : undefined;
  const parent = from.slice(0, depth).join("/");
  const order = LAYERS[parent]?.split(" ");
  return order && order.indexOf(other) > order.indexOf(own) ? `in ${parent}/, ${other} stands after ${own}` : undefined;
}

const undeclared = Object.entries(LAYERS).flatMap(([parent, order]) =>
  readdirSync(parent, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !order.split(" ").includes(entry.name))
    .map(({ name }) => `${parent}/${name} has no place in the order`),
);

const backwards = ["shared", "extension", "host"]
  .flatMap((root) =>
    readdirSync(root, { recursive: true }).map((path) => `${root}/${String(path).replaceAll("\\", "/")}`),
  )
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(IMPORT)].flatMap(([, path = ""]) => {
      const imported = posix.join(posix.dirname(file), path);
      const problem = problemWith(file, imported);
      return problem ? `${file} imports ${imported}: ${problem}` : [];
    }),
  );

for (const problem of [...undeclared, ...backwards]) {
  console.error(`${problem}. The order is in scripts/import-directions.ts.`);
  process.exitCode = 1;
}
