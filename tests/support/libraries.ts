import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Route } from "./site.ts";
import { ROOT } from "./workspace.ts";

/** The route `*`: `/lib/<path>` is that file of node_modules, as a page would load it from its own server. */
export const libraryFiles: Route = async ({ path }) =>
  path.startsWith("/lib/")
    ? { body: await readFile(join(ROOT, "node_modules", path.slice("/lib/".length))) }
    : { status: 404, body: "Not found" };

export const scripts = (...paths: string[]) => paths.map((path) => `<script src="/lib/${path}"></script>`).join("");
