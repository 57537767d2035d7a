import { existsSync } from "node:fs";
import { join } from "node:path";
import { crx } from "@crxjs/vite-plugin";
import { defineConfig, type Plugin, type UserConfig } from "vite";
import { manifest } from "./extension/manifest.ts";
import { bundlePlugin } from "./scripts/bundle-plugin.ts";

const present = (entries: Record<string, string>, root = ".") =>
  Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(`${root}/${file}`)));

/** crxjs lists content scripts as web-accessible, which would let any site detect the extension. */
const noWebAccessibleResources = {
  name: "xwebmcp:no-web-accessible-resources",
  enforce: "post",
  renderCrxManifest: (built: object) => ({ ...built, web_accessible_resources: undefined }),
} as Plugin;

const extension = (): UserConfig => ({
  root: "extension",
  plugins: [bundlePlugin(), crx({ manifest }), noWebAccessibleResources],
  build: {
    outDir: "../dist/extension",
    emptyOutDir: true,
    target: "es2023",
    modulePreload: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      input: present({ offscreen: "extension/sandbox/offscreen.html", welcome: "extension/ui/welcome.html" }),
    },
  },
});

/** Everything is bundled: start-up is over twice as fast, and set-up can copy the folder as it is. */
const host = (): UserConfig => ({
  plugins: [bundlePlugin()],
  resolve: { alias: { "../validation/ajv-provider.js": join(import.meta.dirname, "scripts/without-ajv.ts") } },
  ssr: { noExternal: true },
  build: {
    ssr: true,
    outDir: "dist/host",
    target: "node20",
    rolldownOptions: {
      input: present({
        cli: "host/cli/main.ts",
        "native-host": "host/bridge/main.ts",
        "quickjs-thread": "host/quickjs/thread.ts",
      }),
      // Flat, so that every chunk finds its siblings from `import.meta.url`.
      output: { entryFileNames: "[name].js", chunkFileNames: "[name]-[hash].js" },
    },
  },
});

export default defineConfig(({ mode }) => ({ logLevel: "warn", ...(mode === "host" ? host() : extension()) }));
