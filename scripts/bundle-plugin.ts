import { build, type Plugin } from "vite";

const SUFFIX = "?bundle";

/** `import code from "./x.ts?bundle"`: checked TypeScript that must run in another realm, as one expression. */
export function bundlePlugin(): Plugin {
  return {
    name: "xwebmcp:bundle",
    enforce: "pre",
    async load(id) {
      if (!id.endsWith(SUFFIX)) return null;
      const built = await build({
        configFile: false,
        logLevel: "error",
        publicDir: false,
        plugins: [bundlePlugin()],
        build: {
          write: false,
          target: "es2023",
          lib: { entry: id.slice(0, -SUFFIX.length), formats: ["iife"], name: "bundled" },
        },
      });
      const [result] = [built].flat();
      if (!result || !("output" in result)) throw new Error(`${id} produced no output`);
      const expression = `(()=>{var bundled;${result.output[0].code}\nreturn bundled})()`;
      return { code: `export default ${JSON.stringify(expression)};`, moduleType: "js" };
    },
  };
}
