import { createHash } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type Plugin } from "vite";
import { replaceFile } from "../host/system/files.ts";
import { bundlePlugin } from "./bundle-plugin.ts";

const inProject = (path: string) => new URL(`../${path}`, import.meta.url);

async function buildThread(): Promise<URL> {
  const built = await build({
    configFile: false,
    logLevel: "error",
    publicDir: false,
    plugins: [bundlePlugin()],
    ssr: { noExternal: true },
    build: {
      ssr: fileURLToPath(inProject("host/quickjs/thread.ts")),
      write: false,
      target: "node20",
      rolldownOptions: { output: { codeSplitting: false } },
    },
  });
  const [result] = [built].flat();
  if (!result || !("output" in result)) throw new Error("The QuickJS thread produced no output");
  const { code } = result.output[0];
  const url = inProject(`.cache/quickjs-thread-${createHash("sha256").update(code).digest("hex").slice(0, 12)}.mjs`);
  await mkdir(dirname(fileURLToPath(url)), { recursive: true });
  await replaceFile(fileURLToPath(url), code);
  return url;
}

/** A worker thread cannot load TypeScript, so tests that import the source get the thread built from it on demand. */
export function threadPlugin(): Plugin {
  return {
    name: "xwebmcp:thread",
    enforce: "pre",
    async load(id) {
      if (!id.endsWith("/host/quickjs/thread-url.ts")) return null;
      return `export const THREAD_URL = new URL(${JSON.stringify(await buildThread())});`;
    },
  };
}
