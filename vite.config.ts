import { crx } from "@crxjs/vite-plugin";
import { defineConfig, type Plugin, type UserConfig } from "vite";
import { manifest } from "./extension/manifest.ts";
import { bundlePlugin } from "./scripts/bundle-plugin.ts";

const license = { fileName: "THIRD-PARTY-LICENSES.md" };
/** Most of a build is our own plugin's, which bundles the code for pages. */
const checks = { pluginTimings: false };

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
    license,
    modulePreload: false,
    // The service worker carries the PDF reader as text.
    chunkSizeWarningLimit: 3000,
    rolldownOptions: {
      checks,
      input: {
        offscreen: "extension/sandbox/offscreen.html",
        welcome: "extension/ui/welcome.html",
        cover: "extension/ui/cover.html",
      },
    },
  },
});

/** Everything is bundled: start-up is over twice as fast, and set-up can copy the folder as it is. */
const host = (): UserConfig => ({
  plugins: [bundlePlugin()],
  ssr: { noExternal: true },
  build: {
    ssr: true,
    outDir: "dist/host",
    target: "node20",
    license,
    rolldownOptions: {
      checks,
      input: {
        cli: "host/cli/main.ts",
        "native-host": "host/native/main.ts",
        "shell-session": "host/shell/main.ts",
        "quickjs-thread": "host/quickjs/thread.ts",
      },
      // Flat, so that every chunk finds its siblings from `import.meta.url`.
      output: { entryFileNames: "[name].js", chunkFileNames: "[name]-[hash].js" },
    },
  },
});

export default defineConfig(({ mode }) => ({ logLevel: "warn", ...(mode === "host" ? host() : extension()) }));
