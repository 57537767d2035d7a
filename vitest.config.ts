import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { bundlePlugin } from "./scripts/bundle-plugin.ts";
import { threadPlugin } from "./scripts/thread-plugin.ts";

const project = (name: string, timeout: number) => ({
  plugins: [bundlePlugin(), threadPlugin()],
  test: { name, include: [`tests/${name}/**/*.test.ts`], testTimeout: timeout, hookTimeout: timeout },
});

/** The idle test waits for 90 s, which costs least while the other files run beside it. */
class IdleFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const idle = ({ moduleId }: TestSpecification) => Number(moduleId.endsWith("/idle.test.ts"));
    return (await super.sort(files)).toSorted((a, b) => idle(b) - idle(a));
  }
}

export default defineConfig({
  test: {
    // Each end-to-end file runs a browser of its own.
    maxWorkers: 2,
    sequence: { sequencer: IdleFirst },
    projects: [
      project("unit", 30_000),
      project("e2e", 60_000),
      project("real", 120_000),
      project("package", 300_000),
      project("clients", 300_000),
    ],
  },
});
