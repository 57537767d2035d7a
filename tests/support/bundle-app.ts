import { join } from "node:path";
import { build } from "vite";
import { ROOT } from "./workspace.ts";

/** The routes `/<name>` and `/<name>.js`, which serve tests/fixtures/apps/<name>.js with its real libraries. */
export async function appRoutes(name: string): Promise<Record<string, string>> {
  const built = await build({
    configFile: false,
    logLevel: "error",
    define: { "process.env.NODE_ENV": '"production"' },
    build: {
      write: false,
      minify: false,
      lib: { entry: join(ROOT, "tests/fixtures/apps", `${name}.js`), formats: ["iife"], name: "app" },
    },
  });
  return {
    [`/${name}`]: `<!doctype html><div id="app"></div><script src="/${name}.js"></script>`,
    [`/${name}.js`]: built[0].output[0].code,
  };
}
