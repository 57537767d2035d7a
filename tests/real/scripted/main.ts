// Measures the scripted figures of docs/ab-testing.md. Its arguments go to `bench:ab`.
import { startWikiHarness } from "../wiki-harness.ts";
import { startScriptedBench } from "./bench.ts";

const harness = await startWikiHarness();
try {
  const { child, done } = startScriptedBench(harness.workspace, process.argv.slice(2));
  child.stdout.pipe(process.stdout);
  child.stderr.pipe(process.stderr);
  process.exitCode = (await done).code;
} finally {
  await harness.close();
}
