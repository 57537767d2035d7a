import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { bundlePlugin } from "./scripts/bundle-plugin.ts";
import { threadPlugin } from "./scripts/thread-plugin.ts";

const project = (name: string, timeout: number) => ({
  plugins: [bundlePlugin(), threadPlugin()],
  test: { name, include: [`tests/${name}/**/*.test.ts`], testTimeout: timeout, hookTimeout: timeout },
});

/** Files that are short but take minutes, which costs least while the others run beside them. */
const SLOWEST = /\/(e2e\/(idle|user-focus)|real\/(saved-tools|look))\.test\.ts$/;

class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const slow = ({ moduleId }: TestSpecification) => Number(SLOWEST.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => slow(b) - slow(a));
  }
}

export default defineConfig({
  test: {
    // Each end-to-end file runs a browser of its own.
    maxWorkers: 2,
    sequence: { sequencer: SlowestFirst },
    projects: [
      project("unit", 30_000),
      project("e2e", 60_000),
      project("real", 120_000),
      project("package", 300_000),
      project("clients", 300_000),
    ],
  },
});
