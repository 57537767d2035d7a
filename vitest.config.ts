import { defineConfig } from "vitest/config";
import { bundlePlugin } from "./scripts/bundle-plugin.ts";
import { threadPlugin } from "./scripts/thread-plugin.ts";

const project = (name: string, timeout: number) => ({
  plugins: [bundlePlugin(), threadPlugin()],
  test: { name, include: [`tests/${name}/**/*.test.ts`], testTimeout: timeout, hookTimeout: timeout },
});

export default defineConfig({
  test: {
    // Each end-to-end file runs a browser of its own.
    maxWorkers: 2,
    projects: [project("unit", 30_000), project("e2e", 60_000), project("real", 120_000), project("package", 300_000)],
  },
});
